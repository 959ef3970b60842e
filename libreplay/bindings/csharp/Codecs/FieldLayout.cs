using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>The stored fields of a class or a struct, sorted by name, and how they are packed.</summary>
    internal sealed class FieldLayout
    {
        /// <summary>Why no value of the type can be stored, or null. It then has no fields.</summary>
        public readonly JsonFault Fault;
        public readonly Field[] Fields = { };
        /// <summary>The fields again, with neighbours that are only numbers joined into rows.</summary>
        public readonly Run[] Runs;
        /// <summary>This packs all fields, if they are only numbers.</summary>
        public readonly Row Row;

        public FieldLayout(Type type)
        {
            try
            {
                if (!type.IsAbstract) Fields = FindFields(type);
            }
            catch (JsonFault fault)
            {
                Fault = fault;
            }
            var runs = new List<Run> { new Run() };
            foreach (Field field in Fields)
            {
                if (runs.Last().Field != null) runs.Add(new Run());
                Run run = runs.Last();
                if (field.Codec.IsFlat) field.Codec.AddTo(run.Row ?? (run.Row = new Row()), field.Offset);
                else run.Field = field;
            }
            Runs = runs.ToArray();
            if (Fault == null && Runs[0].Field == null) Row = Runs[0].Row ?? new Row();
        }

        private static Field[] FindFields(Type type)
        {
            var found = new SortedDictionary<string, Field>(StringComparer.Ordinal);
            // Reflection reaches only the first element. .NET Standard has no such attribute to refer to.
            if (type.CustomAttributes.Any(each => each.AttributeType.Name == "InlineArrayAttribute"))
            {
                throw new JsonFault($"{type.Name} is an inline array; use an ordinary array");
            }
            foreach (FieldInfo info in FieldsCodec.FieldsOf(type).Where(IsStored).ToArray())
            {
                var field = new Field(type, info);
                if (found.ContainsKey(field.Name))
                {
                    throw new JsonFault($"two fields are named {field.Name}; rename one");
                }
                found.Add(field.Name, field);
            }
            return found.Values.ToArray();
        }

        private static bool IsStored(FieldInfo info)
        {
            Type owner = info.DeclaringType;
            // The private fields of the runtime's own types differ from one runtime to the next.
            bool isHidden = !info.IsPublic && owner.Name != typeof(KeyValuePair<,>).Name;
            if (isHidden && Codec.IsOfTheRuntime(owner)) throw Unfit($"a {owner.Name} is not plain data");
            if (info.IsNotSerialized) return false;
            if (info.FieldType.IsPointer || info.IsDefined(typeof(FixedBufferAttribute)))
            {
                throw Unfit($"{info.Name} is a pointer or a fixed buffer");
            }
            return true;
        }

        private static JsonFault Unfit(string why) =>
            new JsonFault(why + "; use a type of your own, or mark the field [NonSerialized]");

        /// <summary>A row and then one other field. Either may be null.</summary>
        public sealed class Run
        {
            public Row Row;
            public Field Field;
        }
    }
}
