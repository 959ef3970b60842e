using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;

namespace Replay
{
    /// <summary>A class or a struct, as an object with a member for each field, private ones too.</summary>
    internal sealed unsafe class FieldsCodec : Codec
    {
        private const BindingFlags Own =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        /// <summary>Whether it has an id, and the declared types of its fields lead back to it.</summary>
        public readonly bool IsEntity;
        /// <summary>Whether they lead back to it, and it has a collection of objects, as a team does.</summary>
        public readonly bool IsGroup;

        private readonly bool isDerived;
        private readonly bool hasName;
        private readonly bool hasConstructor;
        private readonly bool hasUnwrittenFields;
        // Each of these is found on first use. Threads that race store equal values.
        private FieldLayout layout;
        private Type[] subtypes;
        private Field[] id, linkingFields;
        private readonly TaggedShape[] wholeShapes = new TaggedShape[2], referenceShapes = new TaggedShape[2];
        private CodecCache subclasses;

        public FieldsCodec(Type type) : base(type)
        {
            isDerived = type.IsClass && type.BaseType != typeof(object);
            hasName = !type.IsDefined(typeof(CompilerGeneratedAttribute));
            hasConstructor = type.GetConstructor(Own, null, Type.EmptyTypes, null) != null;
            hasUnwrittenFields = FieldsOf(type).Any(info => info.IsNotSerialized);
            bool canHoldItself =
                IsReference && TypesHeldBy(type).Any(each => each != typeof(object) && each.IsAssignableFrom(type));
            IsEntity = canHoldItself && FieldsOf(type).Any(IsId);
            IsGroup = canHoldItself && PartsOf(type).Any(IsCollectionOfObjects);
        }

        public FieldLayout Layout
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get { return layout ?? (layout = new FieldLayout(Type)); }
        }

        public Row Row => Layout.Row;

        /// <summary>The field that a reference shows, or null.</summary>
        public Field Id
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get { return (id ?? (id = FindId()))[0]; }
        }

        public override Shape Shape => IsReference ? Shape.Any : WholeShape(false).Shape;
        public override bool IsFlat => !IsReference && Row != null;

        // Reading in place would not run a constructor, nor clear a field that is not serialized.
        public override bool CanReadAt => IsFlat && !hasConstructor && !hasUnwrittenFields &&
                                          Array.TrueForAll(Layout.Fields, each => each.Codec.CanReadAt);

        public override object Sample
        {
            get
            {
                if (IsReference) return null;
                object sample = FieldMemory.Blank(Type);
                return Layout.Fields.Any(each => each.Mark(sample)) ? sample : null;
            }
        }

        protected override bool IsLink => IsReference;
        protected override IEnumerable<Codec> Parts => Layout.Fields.Select(each => each.Codec);

        public static IEnumerable<FieldInfo> FieldsOf(Type type)
        {
            for (Type owner = type; owner != null; owner = owner.BaseType)
            {
                foreach (FieldInfo info in owner.GetFields(Own)) yield return info;
            }
        }

        /// <summary>What PackWhole writes. A subclass always names its type.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public TaggedShape WholeShape(bool namesType) =>
            wholeShapes[namesType ? 1 : 0] ?? (wholeShapes[namesType ? 1 : 0] = MakeWholeShape(namesType || isDerived));

        /// <summary>A path, and what PackId writes.</summary>
        public TaggedShape ReferenceShape(bool namesType) =>
            referenceShapes[namesType ? 1 : 0] ?? (referenceShapes[namesType ? 1 : 0] = MakeReferenceShape(namesType));

        public override void AddTo(Row row, int offset)
        {
            foreach (Field field in Layout.Fields) field.Codec.AddTo(row, offset + field.Offset);
        }

        public override void Pack(PackedWriter writer, byte* place)
        {
            if (!IsReference) PackFields(writer, place);
            else if (*(byte**)place == null) writer.Tag(TaggedShape.Null);
            else PackAsAny(writer, FieldMemory.Load(place));
        }

        public override void PackAsAny(PackedWriter writer, object value)
        {
            Type actual = value.GetType();
            FieldsCodec codec = (object)actual == (object)Type ? this : subclasses.Of(actual) as FieldsCodec;
            if (codec == null)
            {
                throw new JsonFault($"a {actual.Name} cannot be read back as a {Type.Name}; declare its own type");
            }
            if (codec.IsReference) writer.Graph.Pack(value, codec, codec != this);
            else codec.PackWhole(writer, value, codec != this);
        }

        public void PackWhole(PackedWriter writer, object value, bool namesType)
        {
            writer.Tag(WholeShape(namesType));
            fixed (byte* place = &FieldMemory.Of(value).First)
            {
                Row row = Layout.Row;
                if (row != null) row.Pack(writer, place);
                else PackFields(writer, place);
            }
        }

        public void PackFields(PackedWriter writer, byte* place)
        {
            FieldLayout known = Layout;
            if (known.Fault != null) throw known.Fault;
            writer.Descend();
            bool wasTyped = writer.IsInTypedValue;
            writer.IsInTypedValue |= hasName;
            if (writer.Graph.Survey != null) Survey(writer, place);
            else PackRuns(writer, place, known.Runs);
            writer.IsInTypedValue = wasTyped;
            --writer.Depth;
        }

        public void PackId(PackedWriter writer, object value)
        {
            fixed (byte* place = &FieldMemory.Of(value).First) Id?.Codec.Pack(writer, place + Id.Offset);
        }

        /// <summary>The codec of the object that is next, by its "$type" unless a name is given.</summary>
        public FieldsCodec KindAt(JsonReader reader, string name)
        {
            Type[] all = subtypes ?? (subtypes = FindSubtypes());
            JsonReader ahead = all.Length == 0 || name != null ? null : reader.Fork();
            if (ahead != null && ahead.Find(References.TypeMember)) name = ahead.Text();
            if (name != null) return SubtypeNamed(name);
            if (!Type.IsAbstract) return this;
            throw reader.Expected($"an object whose {References.TypeMember} names a kind of {Type.Name}");
        }

        // A constructor is slow to call and may have side effects, so it runs only if the JSON leaves it work.
        public object Create() => hasConstructor && hasUnwrittenFields
            ? Activator.CreateInstance(Type, true)
            : FormatterServices.GetUninitializedObject(Type);

        public void Fill(JsonReader reader, object value)
        {
            List<Field> missing;
            fixed (byte* place = &FieldMemory.Of(value).First) missing = ReadFields(reader, value, place);
            if (!hasConstructor || hasUnwrittenFields || missing == null || missing.Count == 0) return;
            object defaults = Activator.CreateInstance(Type, true);
            foreach (Field field in missing) field.Info.SetValue(value, field.Info.GetValue(defaults));
        }

        public override void ReadAt(JsonReader reader, byte* place) => ReadFields(reader, null, place);

        protected override object ReadValue(JsonReader reader)
        {
            if (IsReference && reader.References != null) return reader.References.Read(reader, this);
            FieldsCodec codec = KindAt(reader, null);
            object value = codec.Create();
            codec.Fill(reader, value);
            return value;
        }

        private static void PackRuns(PackedWriter writer, byte* place, FieldLayout.Run[] runs)
        {
            Field field = null;
            try
            {
                foreach (FieldLayout.Run run in runs)
                {
                    run.Row?.Pack(writer, place);
                    if (run.Field == null) break;
                    field = run.Field;
                    field.Codec.Pack(writer, place + field.Offset);
                }
            }
            catch (JsonFault fault) when (field != null)
            {
                throw fault.Within(field.Name);
            }
        }

        private void Survey(PackedWriter writer, byte* place)
        {
            Homes survey = writer.Graph.Survey;
            int owner = survey.Current;
            linkingFields = linkingFields ?? Array.FindAll(Layout.Fields, each => each.Codec.CanLink);
            foreach (Field field in linkingFields)
            {
                if (field.Codec.IsReference && *(byte**)(place + field.Offset) == null) continue;
                survey.Take(owner, Homes.StepKind.Field, field.Name, 0);
                field.Codec.Pack(writer, place + field.Offset);
            }
        }

        private static bool IsValue(Type type) => type.IsValueType || type.IsGenericParameter || type == typeof(string);

        private static bool IsId(FieldInfo info) =>
            !info.IsNotSerialized && Field.NameOf(info) == "id" && IsValue(info.FieldType) &&
            TypesHeldBy(info.FieldType).All(IsValue);

        private static bool IsCollectionOfObjects(Type type) =>
            typeof(IEnumerable).IsAssignableFrom(type) && !TypesHeldBy(type).All(IsValue);

        private static HashSet<Type> TypesHeldBy(Type holder)
        {
            var found = new HashSet<Type>();
            var unread = new Stack<Type>(PartsOf(holder));
            while (unread.Count > 0)
            {
                Type next = unread.Pop();
                if (!found.Add(next) || next.IsGenericParameter) continue;
                // A generic class may hold ever larger instances of itself, so only its definition is followed.
                Type general = next.IsGenericType ? next.GetGenericTypeDefinition() : next;
                foreach (Type part in PartsOf(general).Concat(next.GetGenericArguments())) unread.Push(part);
            }
            return found;
        }

        private static IEnumerable<Type> PartsOf(Type type) =>
            type.HasElementType ? new[] { type.GetElementType() }
            : IsOfTheRuntime(type) ? type.GetGenericArguments()
            : FieldsOf(type).Where(each => !each.IsNotSerialized).Select(each => each.FieldType);

        private Field[] FindId() => new[] { Array.Find(Layout.Fields, each => IsId(each.Info)) };

        private Member TypeMember() => new Member(References.TypeMember, Shape.Constant($"\"{Type.Name}\""));

        private TaggedShape MakeWholeShape(bool namesType)
        {
            var members = Layout.Fields.Select(each => new Member(each.Name, each.Codec.Shape));
            if (namesType) members = new[] { TypeMember() }.Concat(members);
            return TaggedShape.Of((namesType ? "named " : "") + NameOf(Type), Shape.Struct(members));
        }

        // The home of a subclass names its type anyway.
        private TaggedShape MakeReferenceShape(bool namesType)
        {
            namesType &= !isDerived;
            Shape shape = Shape.Struct(new[]
            {
                new Member(References.PathMember, Shape.Text),
                namesType ? TypeMember() : null,
                Id == null ? null : new Member(Id.Name, Id.Codec.Shape),
            });
            return TaggedShape.Of((namesType ? "reference to named " : "reference to ") + NameOf(Type), shape);
        }

        private FieldsCodec SubtypeNamed(string name)
        {
            Type[] named =
                subtypes.Concat(new[] { Type }).Where(each => each.Name == name && !each.IsAbstract).ToArray();
            if (named.Length == 1) return (FieldsCodec)Of(named[0]);
            throw new JsonFault(
                $"{Type.Name} needs exactly one subclass named {name} in its assembly, and has {named.Length}");
        }

        // Only the game's own types can be named, so a replay cannot make any other object.
        private Type[] FindSubtypes()
        {
            if (Type.IsSealed || IsOfTheRuntime(Type)) return Type.EmptyTypes;
            Type[] all;
            try
            {
                all = Type.Assembly.GetTypes();
            }
            catch (ReflectionTypeLoadException partly)
            {
                // A game that is served without its engine lacks the base classes of its other types.
                all = partly.Types;
            }
            return all.Where(each => each != Type && Type.IsAssignableFrom(each)).ToArray();
        }

        /// <summary>Returns the fields that the JSON lacks, or null if it has them all in order.</summary>
        private List<Field> ReadFields(JsonReader reader, object value, byte* place)
        {
            if (Layout.Fault != null) throw Layout.Fault;
            Field[] all = Layout.Fields;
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
                    field.Read(reader, value, place);
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(field.Name);
                }
            }
            return missing ?? (next == all.Length ? null : all.Skip(next).ToList());
        }

        private Field Named(string name)
        {
            // A struct would otherwise be read from a reference as if all of its fields were missing.
            if (name == References.PathMember) throw new JsonFault($"a {Type.Name} cannot be read from a reference");
            return Array.Find(Layout.Fields, field => field.Name == name);
        }
    }
}
