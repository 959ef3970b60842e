using System.Text;

namespace Replay
{
    /// <summary>A command, a config or a state as JSON, which As turns into the game's own types.</summary>
    public struct JsonValue
    {
        private static readonly byte[] Null = Encoding.ASCII.GetBytes("null");
        private readonly byte[] text;

        internal JsonValue(byte[] text)
        {
            this.text = text;
        }

        internal byte[] Text => text ?? Null;

        /// <summary>A member of an object. It is JSON's null if there is no such member.</summary>
        public JsonValue this[string name]
        {
            get
            {
                var reader = new JsonReader(Text);
                try
                {
                    return new JsonValue(reader.Find(name) ? reader.Value() : null);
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
        public static JsonValue From(object value) =>
            new JsonValue(new JsonWriter().Set(value, "value", Purpose.Load).Cut(0));

        /// <summary>Takes JSON text as it is. A fault in it is reported when it is used.</summary>
        public static JsonValue Parse(string json) => new JsonValue(Encoding.UTF8.GetBytes(json));

        /// <summary>
        /// A new T with these contents. Members that T lacks are ignored, and fields that the JSON lacks
        /// keep their defaults. Throws ReplayException, with the field's path, if a value does not fit.
        /// </summary>
        public T As<T>()
        {
            var reader = new JsonReader(Text);
            try
            {
                var value = (T)CodecOf<T>.Value.Read(reader);
                if (reader.Peek() >= 0) throw reader.Expected("the end");
                return value;
            }
            catch (JsonFault fault)
            {
                throw fault.In(typeof(T).Name);
            }
        }

        /// <summary>The JSON text.</summary>
        public override string ToString() => Encoding.UTF8.GetString(Text);

        private static class CodecOf<T>
        {
            public static readonly Codec Value = Codec.Of(typeof(T));
        }
    }
}
