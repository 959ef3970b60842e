using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Replay
{
    /// <summary>Integers, floats and truth values.</summary>
    internal unsafe class NumberCodec : Codec
    {
        protected readonly Shape Number;
        private readonly TypeCode code;
        private readonly Row alone = new Row();

        public NumberCodec(Type type) : base(type)
        {
            code = Type.GetTypeCode(type);
            Number = Shape.Number(code);
            alone.Add(0, Number);
        }

        public override Shape Shape => Number;
        public override object Sample => Convert.ChangeType(1, code, null);
        public override bool IsFlat => true;
        public override bool CanReadAt => true;
        public bool IsFloat => code >= TypeCode.Single;

        public static long IntegerAt(byte* place, TypeCode code)
        {
            switch (code)
            {
                case TypeCode.SByte: return *(sbyte*)place;
                case TypeCode.Boolean:
                case TypeCode.Byte: return *place;
                case TypeCode.Int16: return *(short*)place;
                case TypeCode.UInt16: return *(ushort*)place;
                case TypeCode.Int32: return *(int*)place;
                case TypeCode.UInt32: return *(uint*)place;
                default: return *(long*)place;
            }
        }

        public override void AddTo(Row row, int offset) => row.Add(offset, Number);

        public override void Pack(PackedWriter writer, byte* place)
        {
            if (code == TypeCode.Int32) writer.Int32(*(int*)place);
            else alone.Pack(writer, place);
        }

        public override void AddToOrder(PackedWriter writer, byte* place, int index)
        {
            if (IsFloat) base.AddToOrder(writer, place, index);
            else writer.Sorter.Add(index, unchecked((ulong)IntegerAt(place, code)), 0, 0);
        }

        public override void ReadAt(JsonReader reader, byte* place)
        {
            // In a union, another field may have set the exact bits of a NaN or of `true`. Those have to stay.
            if (code == TypeCode.Single)
            {
                float value = reader.Single();
                if (!float.IsNaN(value) || !float.IsNaN(*(float*)place)) *(float*)place = value;
            }
            else if (code == TypeCode.Double)
            {
                double value = reader.Double();
                if (!double.IsNaN(value) || !double.IsNaN(*(double*)place)) *(double*)place = value;
            }
            else if (code != TypeCode.Boolean) ReadInteger(reader, place);
            else if (reader.Take("true")) *place = Math.Max(*place, (byte)1);
            else if (reader.Take("false")) *place = 0;
            else throw reader.Expected("true or false");
        }

        protected void SetIntegerAt(byte* place, long value)
        {
            if (code <= TypeCode.Byte) *place = unchecked((byte)value);
            else if (code <= TypeCode.UInt16) *(short*)place = unchecked((short)value);
            else if (code <= TypeCode.UInt32) *(int*)place = unchecked((int)value);
            else *(long*)place = value;
        }

        private void ReadInteger(JsonReader reader, byte* place)
        {
            int start = reader.Position;
            ulong magnitude = reader.Integer(out bool isNegative);
            long value = unchecked(isNegative ? -(long)magnitude : (long)magnitude);
            SetIntegerAt(place, value);
            bool keptSign = magnitude == 0 || (code == TypeCode.UInt64 ? !isNegative : value < 0 == isNegative);
            if (keptSign && IntegerAt(place, code) == value) return;
            reader.Position = start;
            throw reader.Expected("a value that fits " + code);
        }
    }

    /// <summary>A name where the value has one, and otherwise its number, as for combined flags.</summary>
    internal sealed unsafe class EnumCodec : NumberCodec
    {
        private readonly Dictionary<string, long> values = new Dictionary<string, long>();

        public EnumCodec(Type type) : base(type)
        {
            var names = new SortedDictionary<long, string>();
            // Where a value has two names, every runtime must pick the same one.
            foreach (string name in Enum.GetNames(type).OrderByDescending(each => each, StringComparer.Ordinal))
            {
                fixed (byte* place = &FieldMemory.Of(Enum.Parse(type, name)).First)
                {
                    values[name] = IntegerAt(place, Number.Code);
                }
                names[values[name]] = name;
            }
            Shape = Shape.Enum(Number, names);
        }

        public override Shape Shape { get; }
        public override object Sample => Enum.ToObject(Type, 1);

        public override void ReadAt(JsonReader reader, byte* place)
        {
            string name = reader.Peek() == '"' ? reader.Text() : null;
            if (name == null) base.ReadAt(reader, place);
            else if (values.TryGetValue(name, out long value)) SetIntegerAt(place, value);
            else throw new JsonFault($"{Type.Name} has no \"{name}\"; use one of {string.Join(", ", values.Keys)}");
        }
    }

    internal sealed unsafe class StringCodec : Codec
    {
        private static readonly TaggedShape Tagged = TaggedShape.Of("text", Shape.Text);

        public StringCodec() : base(typeof(string)) { }

        public override Shape Shape { get; } = Shape.Optional(Shape.Text);

        public override void Pack(PackedWriter writer, byte* place)
        {
            var text = (string)FieldMemory.Load(place);
            writer.Byte(text == null ? 0 : 1);
            if (text != null) writer.Text(text);
        }

        public override void PackAsAny(PackedWriter writer, object value)
        {
            writer.Tag(Tagged);
            writer.Text((string)value);
        }

        protected override object ReadValue(JsonReader reader) => reader.Text();
    }

    /// <summary>Characters, and decimals, whose digits a double could not hold. Both are written as text.</summary>
    internal sealed unsafe class TextCodec : Codec
    {
        private readonly TypeCode code;

        public TextCodec(Type type) : base(type)
        {
            code = Type.GetTypeCode(type);
        }

        public override Shape Shape => Shape.Text;
        public override object Sample => Convert.ChangeType(1, code, null);

        public override void Pack(PackedWriter writer, byte* place)
        {
            if (code == TypeCode.Char) writer.Text((char*)place, 1);
            else writer.Text((*(decimal*)place).ToString(CultureInfo.InvariantCulture));
        }

        protected override object ReadValue(JsonReader reader)
        {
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

    /// <summary>A value that may be null.</summary>
    internal sealed unsafe class NullableCodec : Codec
    {
        private readonly Codec inner;
        private readonly Lazy<int[]> offsets;

        public NullableCodec(Type type) : base(type)
        {
            inner = Of(Nullable.GetUnderlyingType(type));
            offsets = new Lazy<int[]>(FindOffsets);
        }

        public override Shape Shape => Shape.Optional(inner.Shape);
        // A field that is given a blank value has only its flag set.
        public override object Sample => FieldMemory.Blank(inner.Type);
        public override int SetByteOfSample => offsets.Value[0];
        protected override IEnumerable<Codec> Parts => new[] { inner };

        public override void Pack(PackedWriter writer, byte* place)
        {
            int[] at = offsets.Value;
            writer.Byte(place[at[0]] != 0 ? 1 : 0);
            if (place[at[0]] != 0) inner.Pack(writer, place + at[1]);
        }

        protected override object ReadValue(JsonReader reader) => inner.Read(reader);

        /// <summary>The offsets of the flag and the value. A box has no flag, so this probes an array.</summary>
        private int[] FindOffsets()
        {
            int start = new ArrayLayout(Type).Start;
            Array probe = Array.CreateInstance(Type, 1);
            probe.SetValue(Sample, 0);
            int flag = FieldMemory.FirstSetByte(probe, start);
            if (inner.Sample == null) return new[] { flag - start, 0 };
            probe.SetValue(inner.Sample, 0);
            fixed (byte* bytes = &FieldMemory.Of(probe).First) bytes[flag] = 0;
            return new[] { flag - start, FieldMemory.FirstSetByte(probe, start) - start - inner.SetByteOfSample };
        }
    }
}
