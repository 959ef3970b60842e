using System;
using System.Reflection;

namespace Replay
{
    /// <summary>One field of a class or a struct: its name in JSON, and the fastest way to reach it.</summary>
    internal sealed class Field
    {
        public readonly FieldInfo Info;
        public readonly Codec Codec;
        public readonly string Name;
        /// <summary>The name in quotes, and the colon.</summary>
        public readonly byte[] Label;
        /// <summary>If this is set, the field is used at Offset and not through reflection.</summary>
        public readonly IFlatCodec Flat;
        public readonly int Offset;
        private readonly int word = -1;

        public Field(Type type, FieldInfo info)
        {
            Info = info;
            Codec = Codec.Of(info.FieldType);
            // The compiler calls the field behind a property <Name>Something.
            string name = info.Name[0] == '<' ? info.Name.Substring(1, info.Name.IndexOf('>') - 1) : info.Name;
            // The tools look for `id` and `type` in lower case.
            Name = char.ToLowerInvariant(name[0]) + name.Substring(1);
            Label = JsonValue.Parse(JsonValue.From(Name) + ":").Text;
            if (info.FieldType == typeof(string)) word = FieldMemory.WordOf(type, info);
            object sample = SampleOf(Codec as IFlatCodec, Name);
            if (sample == null) return;
            Flat = (IFlatCodec)Codec;
            Offset = FieldMemory.OffsetOf(type, info, sample);
        }

        public object Get(object owner) => word < 0 ? Info.GetValue(owner) : FieldMemory.StringAt(owner, word);

        public void Set(object owner, object value)
        {
            if (word < 0) Info.SetValue(owner, value);
            else FieldMemory.StringAt(owner, word) = value;
        }

        private static object SampleOf(IFlatCodec codec, string name)
        {
            try
            {
                return codec?.Sample;
            }
            catch (JsonFault fault)
            {
                throw fault.Within(name);
            }
        }
    }
}
