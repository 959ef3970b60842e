using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.Serialization;

namespace Replay
{
    /// <summary>Writes and reads the values of one declared type. It uses reflection, and emits no code.</summary>
    internal abstract class Codec
    {
        public static readonly Codec Any = new AnyCodec();
        private static readonly ConcurrentDictionary<Type, Codec> Known = new ConcurrentDictionary<Type, Codec>();

        private readonly bool allowsNull;

        protected Codec(Type type)
        {
            allowsNull = !type.IsValueType || Nullable.GetUnderlyingType(type) != null;
        }

        public static Codec Of(Type type) => Known.GetOrAdd(type, Make);

        public void Write(JsonWriter writer, object value)
        {
            if (value == null) writer.Ascii("null");
            else WriteValue(writer, value);
        }

        public object Read(JsonReader reader) => allowsNull && reader.Take("null") ? null : ReadValue(reader);

        protected abstract void WriteValue(JsonWriter writer, object value);

        protected abstract object ReadValue(JsonReader reader);

        protected static unsafe object ReadBoxed(JsonReader reader, IFlatCodec codec, Type type)
        {
            object value = FormatterServices.GetUninitializedObject(type);
            fixed (byte* place = &FieldMemory.Of(value).First) codec.ReadAt(reader, place);
            return value;
        }

        /// <summary>The type arguments with which a type is, or implements, a generic interface.</summary>
        protected static Type[] ArgumentsOf(Type type, Type generic) =>
            type.GetInterfaces().Concat(new[] { type })
                .FirstOrDefault(each => each.IsGenericType && each.GetGenericTypeDefinition() == generic)
                ?.GetGenericArguments();

        private static Codec Make(Type declared)
        {
            Type type = Nullable.GetUnderlyingType(declared) ?? declared;
            if (type == typeof(object)) return Any;
            if (type == typeof(JsonValue)) return new VerbatimCodec();
            if (type.IsEnum) return new EnumCodec(declared, type);
            if (type == typeof(string) || type == typeof(char) || type == typeof(decimal))
            {
                return new TextCodec(declared, type);
            }
            if (type.IsPrimitive && Type.GetTypeCode(type) != TypeCode.Object) return new NumberCodec(declared, type);
            if (type.IsArray && type.GetArrayRank() > 1) return new GridCodec(type);
            // A game's own class may be enumerable and still have other fields.
            if (!type.IsArray && !IsOfTheRuntime(type)) return new FieldsCodec(declared, type);
            Type[] pair = ArgumentsOf(type, typeof(IDictionary<,>)) ??
                          ArgumentsOf(type, typeof(IReadOnlyDictionary<,>));
            if (pair != null) return new DictionaryCodec(type, pair);
            Type[] element = ArgumentsOf(type, typeof(IEnumerable<>));
            if (element != null) return new ListCodec(type, element[0]);
            return new FieldsCodec(declared, type);
        }

        public static bool IsOfTheRuntime(Type type) =>
            (type.Namespace + ".").StartsWith("System.", StringComparison.Ordinal);

        /// <summary>For `object`: writes what the value is, and reads plain lists and dictionaries.</summary>
        private sealed class AnyCodec : Codec
        {
            // One value is usually followed by another of its type.
            private Tuple<Type, Codec> last;

            public AnyCodec() : base(typeof(object)) { }

            protected override void WriteValue(JsonWriter writer, object value)
            {
                Tuple<Type, Codec> known = last;
                if (known?.Item1 != value.GetType()) last = known = Tuple.Create(value.GetType(), Of(value.GetType()));
                if (writer.Purpose == Purpose.Load && writer.IsInTypedValue && !IsReadAsItself(value))
                {
                    throw new JsonFault($"a {known.Item1.Name} that is declared as object would be read back as " +
                                        "another type; declare its own type or a base class");
                }
                Codec codec = known.Item2;
                if (codec == this) writer.Ascii("{}");
                else codec.WriteValue(writer, value);
            }

            private static bool IsReadAsItself(object value) =>
                value is string || value is bool || value is long || value is List<object> ||
                value is Dictionary<string, object>;

            protected override object ReadValue(JsonReader reader)
            {
                switch (reader.Peek())
                {
                    case '{': return Of(typeof(Dictionary<string, object>)).ReadValue(reader);
                    case '[': return Of(typeof(List<object>)).ReadValue(reader);
                    case '"': return reader.Text();
                    case 't':
                    case 'f': return Of(typeof(bool)).ReadValue(reader);
                }
                var number = new JsonValue(reader.Value());
                if (long.TryParse(number.ToString(), NumberStyles.AllowLeadingSign,
                                  CultureInfo.InvariantCulture, out long whole)) return whole;
                if (number.Text.All(digit => digit >= '0' && digit <= '9') &&
                    ulong.TryParse(number.ToString(), out ulong large)) return large;
                return number.As<double>();
            }
        }

        private sealed class VerbatimCodec : Codec
        {
            public VerbatimCodec() : base(typeof(JsonValue)) { }

            protected override void WriteValue(JsonWriter writer, object value) => writer.Raw(((JsonValue)value).Text);

            protected override object ReadValue(JsonReader reader) => new JsonValue(reader.Value());
        }
    }
}
