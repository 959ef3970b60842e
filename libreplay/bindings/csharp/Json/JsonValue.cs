using System;
using System.Text;

namespace Replay
{
    /// <summary>A command, a config or a state as JSON, which As turns into the game's own types.</summary>
    public struct JsonValue
    {
        private const int LargestSpare = 1 << 16;
        private static readonly byte[] Null = Encoding.ASCII.GetBytes("null");
        [ThreadStatic] private static PackedWriter spareWriter;

        private readonly byte[] text;
        // A member's references lead to other parts of the whole value. These say where in that the member is.
        private readonly References references;
        private readonly int position;

        internal JsonValue(byte[] text, References references = null, int position = 0)
        {
            this.text = text;
            this.references = references;
            this.position = position;
        }

        internal byte[] Text => text ?? Null;

        /// <summary>A member of an object. It is JSON's null if there is no such member.</summary>
        public JsonValue this[string name]
        {
            get
            {
                try
                {
                    JsonReader reader = Open(references ?? References.In(Text));
                    References all = reader.References;
                    if (all != null && References.IsNext(reader)) reader = all.Follow(reader, out string unused);
                    if (!References.Unwrapped(reader).Find(name)) return default(JsonValue);
                    int start = reader.Position;
                    return new JsonValue(reader.Value(), all, all == null ? 0 : start);
                }
                catch (JsonFault fault)
                {
                    throw fault.In(name);
                }
            }
        }

        /// <summary>
        /// The JSON that the binding writes for a value. Throws ReplayException if As would not give the value back.
        /// </summary>
        public static JsonValue From(object value)
        {
            // Packing a value may lead here again.
            PackedWriter writer = spareWriter ?? new PackedWriter();
            spareWriter = null;
            var json = new JsonValue(writer.Print(value, Purpose.Load, Form.Save, "value").ToArray());
            if (writer.Bytes.Length < LargestSpare) spareWriter = writer;
            return json;
        }

        /// <summary>Takes JSON text as it is. A fault in it is reported when it is used.</summary>
        public static JsonValue Parse(string json) => new JsonValue(Encoding.UTF8.GetBytes(json));

        /// <summary>
        /// A new T with these contents. Members that T lacks are ignored, and fields that the JSON lacks
        /// keep their defaults. Throws ReplayException, with the field's path, if a value does not fit.
        /// </summary>
        public T As<T>()
        {
            try
            {
                JsonReader reader = Open(position > 0 ? references : References.In(Text));
                bool isWhole = reader.Position == 0;
                var value = (T)CodecOf<T>.Value.Read(reader);
                if (isWhole && reader.Peek() >= 0) throw reader.Expected("the end");
                reader.References?.Finish();
                return value;
            }
            catch (JsonFault fault)
            {
                throw fault.In(typeof(T).Name);
            }
        }

        /// <summary>The JSON text.</summary>
        public override string ToString() => Encoding.UTF8.GetString(Text);

        /// <summary>A state whose members share objects, even if a game reads them one by one.</summary>
        internal JsonValue AsState() => new JsonValue(text, References.In(Text));

        private JsonReader Open(References all) =>
            all == null ? new JsonReader(Text) : position > 0 ? all.At(position) : all.AtRoot();

        private static class CodecOf<T>
        {
            public static readonly Codec Value = Codec.Of(typeof(T));
        }
    }
}
