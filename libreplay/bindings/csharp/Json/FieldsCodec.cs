using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;

namespace Replay
{
    /// <summary>A class or a struct, as an object with a member for each field, private ones too.</summary>
    internal sealed unsafe class FieldsCodec : Codec, IFlatCodec
    {
        private const BindingFlags Own =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
        private const string TypeMember = "$type";

        private readonly Type type;
        private readonly bool isStruct;
        private readonly bool isAbstract;
        private readonly bool isDerived;
        private readonly bool hasName;
        private readonly bool hasConstructor;
        private readonly bool hasUnwrittenFields;
        // Both are found on first use, because a type may contain itself.
        private Field[] fields;
        private Type[] subtypes;

        public FieldsCodec(Type declared, Type type) : base(declared)
        {
            this.type = type;
            isStruct = type.IsValueType && declared == type;
            isAbstract = type.IsAbstract;
            isDerived = type.IsClass && type.BaseType != typeof(object);
            hasName = !type.IsDefined(typeof(CompilerGeneratedAttribute));
            hasConstructor = type.GetConstructor(Own, null, Type.EmptyTypes, null) != null;
            hasUnwrittenFields = FieldsOf(type).Any(info => info.IsNotSerialized);
        }

        public object Sample
        {
            get
            {
                // ReadAt would not run a constructor, nor clear a field that is not serialized.
                if (!isStruct || hasConstructor || hasUnwrittenFields) return null;
                if (Fields.Length == 0 || Fields.Any(each => each.Flat == null)) return null;
                object sample = FieldMemory.Blank(type);
                Fields[0].Info.SetValue(sample, Fields[0].Flat.Sample);
                return sample;
            }
        }

        public void WriteAt(JsonWriter writer, byte* place) => WriteFields(writer, null, place, false);

        public void ReadAt(JsonReader reader, byte* place) => ReadFields(reader, null, place);

        private Field[] Fields => fields ?? (fields = FindFields());

        protected override void WriteValue(JsonWriter writer, object value)
        {
            Type actual = value.GetType();
            if (actual == type) WriteFields(writer, value, isDerived);
            else if (Of(actual) is FieldsCodec) ((FieldsCodec)Of(actual)).WriteFields(writer, value, true);
            else throw new JsonFault($"a {actual.Name} cannot be read back as a {type.Name}; declare its own type");
        }

        protected override object ReadValue(JsonReader reader)
        {
            JsonReader ahead = Subtypes.Length == 0 ? null : reader.Fork();
            if (ahead == null || !ahead.Find(TypeMember)) return ReadFields(reader);
            string name = ahead.Text();
            Type[] named = Subtypes.Concat(new[] { type }).Where(each => each.Name == name).ToArray();
            if (named.Length == 1) return ((FieldsCodec)Of(named[0])).ReadFields(reader);
            throw new JsonFault(
                $"{type.Name} needs exactly one subclass named {name} in its assembly, and has {named.Length}");
        }

        private Type[] Subtypes => subtypes ?? (subtypes = FindSubtypes());

        // Only the game's own types can be named, so a replay cannot make any other object.
        private Type[] FindSubtypes()
        {
            if (type.IsSealed || IsOfTheRuntime(type)) return Type.EmptyTypes;
            Type[] all;
            try
            {
                all = type.Assembly.GetTypes();
            }
            catch (ReflectionTypeLoadException partly)
            {
                // A game that is served without its engine lacks the base classes of its other types.
                all = partly.Types;
            }
            return all.Where(each => each != type && type.IsAssignableFrom(each)).ToArray();
        }

        private void WriteFields(JsonWriter writer, object value, bool namesType)
        {
            fixed (byte* place = &FieldMemory.Of(value).First) WriteFields(writer, value, place, namesType);
        }

        private void WriteFields(JsonWriter writer, object value, byte* place, bool namesType)
        {
            writer.Open('{');
            if (namesType)
            {
                writer.Ascii("\"" + TypeMember + "\":");
                writer.Text(type.Name);
                writer.Symbol(',');
            }
            bool wasTyped = writer.IsInTypedValue;
            writer.IsInTypedValue |= hasName;
            foreach (Field field in Fields)
            {
                writer.Raw(field.Label);
                try
                {
                    if (field.Flat != null) field.Flat.WriteAt(writer, place + field.Offset);
                    else field.Codec.Write(writer, field.Get(value));
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(field.Name);
                }
                writer.Symbol(',');
            }
            writer.IsInTypedValue = wasTyped;
            writer.Close('}');
        }

        private object ReadFields(JsonReader reader)
        {
            if (isAbstract) throw reader.Expected($"an object whose {TypeMember} names a kind of {type.Name}");
            // A constructor is slow to call and may have side effects, so it runs only if the JSON leaves it work.
            bool constructs = hasConstructor && hasUnwrittenFields;
            object value =
                constructs ? Activator.CreateInstance(type, true) : FormatterServices.GetUninitializedObject(type);
            List<Field> missing;
            fixed (byte* place = &FieldMemory.Of(value).First) missing = ReadFields(reader, value, place);
            if (constructs || !hasConstructor || missing == null || missing.Count == 0) return value;
            object defaults = Activator.CreateInstance(type, true);
            foreach (Field field in missing) field.Set(value, field.Get(defaults));
            return value;
        }

        /// <summary>Returns the fields that the JSON lacks, or null if it has them all in order.</summary>
        private List<Field> ReadFields(JsonReader reader, object value, byte* place)
        {
            Field[] all = Fields;
            List<Field> missing = null;
            int next = 0;
            for (bool more = reader.Open('{'); more; more = reader.Next('}'))
            {
                if (missing == null && (next == all.Length || !reader.Take(all[next].Label)))
                {
                    missing = all.Skip(next).ToList();
                }
                Field field = missing == null ? all[next++] : Named(reader.Name());
                missing?.Remove(field);
                if (field == null)
                {
                    reader.Skip();
                    continue;
                }
                try
                {
                    if (field.Flat != null) field.Flat.ReadAt(reader, place + field.Offset);
                    else field.Set(value, field.Codec.Read(reader));
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(field.Name);
                }
            }
            return missing ?? (next == all.Length ? null : all.Skip(next).ToList());
        }

        private Field Named(string name) => Array.Find(Fields, field => field.Name == name);

        public static IEnumerable<FieldInfo> FieldsOf(Type type)
        {
            for (Type owner = type; owner != null; owner = owner.BaseType)
            {
                foreach (FieldInfo info in owner.GetFields(Own)) yield return info;
            }
        }

        private Field[] FindFields()
        {
            var found = new SortedDictionary<string, Field>(StringComparer.Ordinal);
            // Reflection reaches only the first element. .NET Standard has no such attribute to refer to.
            if (type.CustomAttributes.Any(each => each.AttributeType.Name == "InlineArrayAttribute"))
            {
                throw new JsonFault($"{type.Name} is an inline array; use an ordinary array");
            }
            foreach (FieldInfo info in FieldsOf(type))
            {
                Type owner = info.DeclaringType;
                // The private fields of the runtime's own types differ from one runtime to the next.
                bool isHidden = !info.IsPublic && owner.Name != typeof(KeyValuePair<,>).Name;
                if (isHidden && IsOfTheRuntime(owner)) throw Unfit($"a {owner.Name} is not plain data");
                if (info.IsNotSerialized) continue;
                if (info.FieldType.IsPointer || info.IsDefined(typeof(FixedBufferAttribute)))
                {
                    throw Unfit($"{info.Name} is a pointer or a fixed buffer");
                }
                var field = new Field(type, info);
                if (found.ContainsKey(field.Name))
                {
                    throw new JsonFault($"two fields are named {field.Name}; rename one");
                }
                found.Add(field.Name, field);
            }
            return found.Values.ToArray();
        }

        private static JsonFault Unfit(string why) =>
            new JsonFault(why + "; use a type of your own, or mark the field [NonSerialized]");
    }
}
