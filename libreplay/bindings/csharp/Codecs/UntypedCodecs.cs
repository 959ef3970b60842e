using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Replay
{
    /// <summary>For `object`: writes what the value is, and reads plain lists and dictionaries.</summary>
    internal sealed class AnyCodec : Codec
    {
        private static readonly TaggedShape Empty = TaggedShape.Of("object", Shape.Constant("{}"));
        private CodecCache actual;

        public AnyCodec() : base(typeof(object)) { }

        protected override bool IsLink => true;

        public override void PackAsAny(PackedWriter writer, object value)
        {
            Codec codec = actual.Of(value.GetType());
            if (writer.Purpose == Purpose.Load && writer.IsInTypedValue && !IsReadAsItself(value))
            {
                throw new JsonFault($"a {codec.Type.Name} that is declared as object would be read back as " +
                                    "another type; declare its own type or a base class");
            }
            if (codec == this) writer.Tag(Empty);
            else if (writer.Graph.Survey == null || codec.CanLink) codec.PackAsAny(writer, value);
        }

        protected override object ReadValue(JsonReader reader)
        {
            switch (reader.Peek())
            {
                case '{': return Of(typeof(Dictionary<string, object>)).Read(reader);
                case '[': return Of(typeof(List<object>)).Read(reader);
                case '"': return reader.Text();
                case 't':
                case 'f': return Of(typeof(bool)).Read(reader);
            }
            var number = new JsonValue(reader.Value());
            if (long.TryParse(number.ToString(), NumberStyles.AllowLeadingSign,
                              CultureInfo.InvariantCulture, out long whole)) return whole;
            if (number.Text.All(digit => digit >= '0' && digit <= '9') &&
                ulong.TryParse(number.ToString(), out ulong large)) return large;
            return number.As<double>();
        }

        private static bool IsReadAsItself(object value) =>
            value is string || value is bool || value is long || value is List<object> ||
            value is Dictionary<string, object>;
    }

    /// <summary>A JsonValue, as its text.</summary>
    internal sealed unsafe class VerbatimCodec : Codec
    {
        private readonly Field text = new Field(typeof(JsonValue), FieldsCodec.FieldsOf(typeof(JsonValue))
            .Single(each => each.FieldType == typeof(byte[])));

        public VerbatimCodec() : base(typeof(JsonValue)) { }

        public override Shape Shape => Shape.Json;

        public override object Sample
        {
            get
            {
                object sample = default(JsonValue);
                text.Mark(sample);
                return sample;
            }
        }

        public override void Pack(PackedWriter writer, byte* place)
        {
            byte[] json = new JsonValue((byte[])FieldMemory.Load(place + text.Offset)).Text;
            int start = writer.BeginCount();
            writer.DiffersFromSave |= writer.HashedBlocks > 0;
            if (writer.HashedBlocks > 0) WriteOneWay(new JsonReader(json), writer, true);
            else writer.Append(json);
            writer.EndCount(start);
        }

        protected override object ReadValue(JsonReader reader) => new JsonValue(reader.Value());

        // A load changes a text's spaces and escapes, so neither may be hashed. Nor may the order of members.
        private static void WriteOneWay(JsonReader reader, ByteBuffer output, bool isWhole = false)
        {
            int first = reader.Peek();
            if (first == '"') output.Append(Quoted(reader.Text()));
            else if (first != '[' && first != '{') output.Append(reader.Value());
            else
            {
                char last = first == '[' ? ']' : '}';
                var parts = new List<Tuple<string, byte[]>>();
                for (bool more = reader.Open((char)first); more; more = reader.Next(last))
                {
                    string name = first == '{' ? reader.Name() : "";
                    parts.Add(Tuple.Create(name, reader.Value()));
                }
                int separator = first;
                foreach (var part in parts.OrderBy(each => each.Item1, StringComparer.Ordinal))
                {
                    output.Byte(separator);
                    separator = ',';
                    if (first == '{') output.Append(Quoted(part.Item1).Concat(new[] { (byte)':' }).ToArray());
                    WriteOneWay(new JsonReader(part.Item2), output);
                }
                if (parts.Count == 0) output.Byte(first);
                output.Byte(last);
            }
            if (isWhole && reader.Peek() >= 0) throw reader.Expected("the end");
        }

        private static byte[] Quoted(string text) => JsonValue.From(text).Text;
    }
}
