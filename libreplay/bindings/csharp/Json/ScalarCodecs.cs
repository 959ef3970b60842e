using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Replay
{
    /// <summary>Integers, floats and truth values.</summary>
    internal sealed unsafe class NumberCodec : Codec, IFlatCodec
    {
        private readonly Type type;
        private readonly TypeCode code;

        public NumberCodec(Type declared, Type type) : base(declared)
        {
            this.type = type;
            code = Type.GetTypeCode(type);
            if (declared == type) Sample = Convert.ChangeType(1, code, null);
        }

        public object Sample { get; }

        public void WriteAt(JsonWriter writer, byte* place)
        {
            switch (code)
            {
                case TypeCode.Single: writer.Real(*(float*)place); break;
                case TypeCode.Double: writer.Real(*(double*)place); break;
                case TypeCode.Boolean: writer.Ascii(*place != 0 ? "true" : "false"); break;
                case TypeCode.UInt64: writer.Integer(*(ulong*)place); break;
                default: writer.Integer(IntegerAt(place)); break;
            }
        }

        public void ReadAt(JsonReader reader, byte* place)
        {
            if (code == TypeCode.Single) *(float*)place = reader.Single();
            else if (code == TypeCode.Double) *(double*)place = reader.Double();
            else if (code != TypeCode.Boolean) ReadInteger(reader, place);
            else if (reader.Take("true")) *place = 1;
            else if (reader.Take("false")) *place = 0;
            else throw reader.Expected("true or false");
        }

        public long IntegerAt(byte* place)
        {
            switch (code)
            {
                case TypeCode.SByte: return *(sbyte*)place;
                case TypeCode.Byte: return *place;
                case TypeCode.Int16: return *(short*)place;
                case TypeCode.UInt16: return *(ushort*)place;
                case TypeCode.Int32: return *(int*)place;
                case TypeCode.UInt32: return *(uint*)place;
                default: return *(long*)place;
            }
        }

        public void SetIntegerAt(byte* place, long value)
        {
            if (code <= TypeCode.Byte) *place = unchecked((byte)value);
            else if (code <= TypeCode.UInt16) *(short*)place = unchecked((short)value);
            else if (code <= TypeCode.UInt32) *(int*)place = unchecked((int)value);
            else *(long*)place = value;
        }

        protected override void WriteValue(JsonWriter writer, object value)
        {
            fixed (byte* place = &FieldMemory.Of(value).First) WriteAt(writer, place);
        }

        protected override object ReadValue(JsonReader reader) => ReadBoxed(reader, this, type);

        private void ReadInteger(JsonReader reader, byte* place)
        {
            int start = reader.Position;
            ulong magnitude = reader.Integer(out bool isNegative);
            long value = unchecked(isNegative ? -(long)magnitude : (long)magnitude);
            SetIntegerAt(place, value);
            bool keptSign = magnitude == 0 || (code == TypeCode.UInt64 ? !isNegative : value < 0 == isNegative);
            if (keptSign && IntegerAt(place) == value) return;
            reader.Position = start;
            throw reader.Expected("a value that fits " + code);
        }
    }

    /// <summary>A name where the value has one, and otherwise its number, as for combined flags.</summary>
    internal sealed unsafe class EnumCodec : Codec, IFlatCodec
    {
        private readonly Type type;
        private readonly NumberCodec number;
        private readonly Dictionary<string, long> values = new Dictionary<string, long>();
        private readonly Dictionary<long, byte[]> names = new Dictionary<long, byte[]>();

        public EnumCodec(Type declared, Type type) : base(declared)
        {
            this.type = type;
            number = (NumberCodec)Of(Enum.GetUnderlyingType(type));
            if (declared == type) Sample = Enum.ToObject(type, 1);
            // Where a value has two names, every runtime must pick the same one.
            foreach (string name in Enum.GetNames(type).OrderByDescending(each => each, StringComparer.Ordinal))
            {
                fixed (byte* place = &FieldMemory.Of(Enum.Parse(type, name)).First)
                {
                    values[name] = number.IntegerAt(place);
                }
                names[values[name]] = JsonValue.From(name).Text;
            }
        }

        public object Sample { get; }

        public void WriteAt(JsonWriter writer, byte* place)
        {
            if (names.TryGetValue(number.IntegerAt(place), out byte[] name)) writer.Raw(name);
            else number.WriteAt(writer, place);
        }

        public void ReadAt(JsonReader reader, byte* place)
        {
            string name = reader.Peek() == '"' ? reader.Text() : null;
            if (name == null) number.ReadAt(reader, place);
            else if (values.TryGetValue(name, out long value)) number.SetIntegerAt(place, value);
            else throw new JsonFault($"{type.Name} has no \"{name}\"; use one of {string.Join(", ", values.Keys)}");
        }

        protected override void WriteValue(JsonWriter writer, object value)
        {
            fixed (byte* place = &FieldMemory.Of(value).First) WriteAt(writer, place);
        }

        protected override object ReadValue(JsonReader reader) => ReadBoxed(reader, this, type);
    }

    /// <summary>Strings, characters, and decimals, whose digits a double could not hold.</summary>
    internal sealed class TextCodec : Codec
    {
        private readonly TypeCode code;

        public TextCodec(Type declared, Type type) : base(declared)
        {
            code = Type.GetTypeCode(type);
        }

        protected override void WriteValue(JsonWriter writer, object value) =>
            writer.Text(value as string ?? Convert.ToString(value, CultureInfo.InvariantCulture));

        protected override object ReadValue(JsonReader reader)
        {
            if (code == TypeCode.String) return reader.Text();
            string text = reader.Peek() == '"' ? reader.Text() : new JsonValue(reader.Value()).ToString();
            if (code == TypeCode.Char && text.Length == 1) return text[0];
            if (code == TypeCode.Decimal &&
                decimal.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out decimal number))
            {
                return number;
            }
            throw new JsonFault($"expected a value that fits {code}, found {text}");
        }
    }
}
