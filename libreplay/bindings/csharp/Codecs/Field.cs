using System;
using System.Reflection;
using System.Text;

namespace Replay
{
    /// <summary>One field of a class or a struct: its name in JSON, and its place in memory.</summary>
    internal sealed unsafe class Field
    {
        public readonly FieldInfo Info;
        public readonly Codec Codec;
        public readonly string Name;
        /// <summary>The name in quotes, and the colon.</summary>
        public readonly byte[] Label;
        /// <summary>From FieldMemory.First. It is 0 for a struct that holds nothing.</summary>
        public readonly int Offset;
        private readonly bool isReference;

        public Field(Type type, FieldInfo info)
        {
            Info = info;
            Codec = Codec.Of(info.FieldType);
            Name = NameOf(info);
            Label = Encoding.UTF8.GetBytes($"\"{Name}\":");
            isReference = !info.FieldType.IsValueType;
            object sample = Codec.Sample;
            if (isReference) Offset = FieldMemory.OffsetOfReference(type, info);
            else if (sample != null) Offset = FieldMemory.OffsetOf(type, info, sample, Codec.SetByteOfSample);
        }

        public static string NameOf(FieldInfo info)
        {
            // The compiler calls the field behind a property <Name>Something.
            string name = info.Name[0] == '<' ? info.Name.Substring(1, info.Name.IndexOf('>') - 1) : info.Name;
            // The tools look for `id` and `type` in lower case.
            return char.ToLowerInvariant(name[0]) + name.Substring(1);
        }

        /// <summary>Sets some byte of this field in a blank struct. Returns false if it has none.</summary>
        public bool Mark(object blank)
        {
            if (isReference) FieldMemory.Mark(blank, Offset);
            else if (Codec.Sample != null) Info.SetValue(blank, Codec.Sample);
            else return false;
            return true;
        }

        /// <summary>Reads this field of a pinned owner. That may be null if the codec can read in place.</summary>
        public void Read(JsonReader reader, object owner, byte* fields)
        {
            if (Codec is StringCodec) FieldMemory.Store(fields + Offset, Codec.Read(reader));
            else if (Codec.CanReadAt) Codec.ReadAt(reader, fields + Offset);
            else Info.SetValue(owner, Codec.Read(reader));
        }
    }
}
