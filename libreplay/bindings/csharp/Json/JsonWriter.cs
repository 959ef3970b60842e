using System;
using System.Runtime.CompilerServices;
using System.Text;

namespace Replay
{
    /// <summary>Writes the pieces of JSON text as UTF-8, into a buffer that is used again.</summary>
    internal sealed unsafe class JsonWriter
    {
        // The library refuses JSON that is nested much deeper.
        private const int DeepestLevel = 128;
        private const int LongestNumber = 32;

        public byte[] Bytes = new byte[64];
        public int Length;
        public Purpose Purpose;
        /// <summary>Whether this is inside a class or a struct, which a game can read back only as a whole.</summary>
        public bool IsInTypedValue;
        private int depth;

        /// <summary>Replaces the contents with the text of a value.</summary>
        public JsonWriter Set(object value, string what, Purpose purpose = Purpose.Compare)
        {
            Length = depth = 0;
            Purpose = purpose;
            IsInTypedValue = false;
            try
            {
                Codec.Any.Write(this, value);
            }
            catch (JsonFault fault)
            {
                throw fault.In(what);
            }
            return this;
        }

        /// <summary>Removes and returns what was written since start.</summary>
        public byte[] Cut(int start)
        {
            var text = new byte[Length - start];
            Buffer.BlockCopy(Bytes, start, text, 0, text.Length);
            Length = start;
            return text;
        }

        public void Open(char bracket)
        {
            if (++depth > DeepestLevel)
            {
                throw new JsonFault("it refers to itself, or is nested over 128 levels deep; " +
                                    "refer to objects by an id, or mark the field [NonSerialized]");
            }
            Symbol(bracket);
        }

        /// <summary>Ends a list or an object, in which a comma follows every element.</summary>
        public void Close(char bracket)
        {
            --depth;
            if (Bytes[Length - 1] == ',') --Length;
            Symbol(bracket);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Symbol(char symbol)
        {
            Reserve(1);
            Bytes[Length++] = (byte)symbol;
        }

        public void Ascii(string text)
        {
            Reserve(text.Length);
            foreach (char letter in text) Bytes[Length++] = (byte)letter;
        }

        public void Raw(byte[] text)
        {
            Reserve(text.Length);
            byte[] bytes = Bytes;
            int start = Length;
            for (int i = 0; i < text.Length; ++i) bytes[start + i] = text[i];
            Length = start + text.Length;
        }

        public void Text(string text)
        {
            Symbol('"');
            for (int i = 0; i < text.Length; ++i)
            {
                char letter = text[i];
                if (letter == '"' || letter == '\\') Symbol('\\');
                if (letter < ' ') Ascii("\\u" + ((int)letter).ToString("x4"));
                else if (letter < 0x80) Symbol(letter);
                else if (!char.IsSurrogate(letter)) Encode(text, i, 1);
                else if (char.IsSurrogatePair(text, i)) Encode(text, i++, 2);
                else throw new JsonFault("the text holds half of a surrogate pair; remove it");
            }
            Symbol('"');
        }

        public void Integer(long value)
        {
            if (value < 0) Symbol('-');
            Integer(unchecked((ulong)(value < 0 ? -value : value)));
        }

        public void Integer(ulong value) => Digits(value, DigitCount(value));

        public void Real(double value)
        {
            long bits = *(long*)&value;
            Real(value, bits < 0, (ulong)(bits & long.MaxValue), FloatFormat.Double);
        }

        public void Real(float value)
        {
            int bits = *(int*)&value;
            Real(value, bits < 0, (ulong)(bits & int.MaxValue), FloatFormat.Single);
        }

        private void Real(double value, bool isNegative, ulong bits, FloatFormat format)
        {
            if (double.IsNaN(value)) Text("NaN");
            else if (double.IsInfinity(value)) Text(isNegative ? "-Infinity" : "Infinity");
            else if (bits == 0) Ascii(isNegative ? "-0.0" : "0");
            else
            {
                if (isNegative) Symbol('-');
                Decimal(format.ToDecimal(bits));
            }
        }

        private void Decimal(DecimalNumber number)
        {
            int count = DigitCount(number.Digits);
            int beforePoint = count + number.Exponent;
            // Long runs of digits with no point would be taken for an exact integer.
            if (beforePoint > 15 || beforePoint < -5)
            {
                DigitsWithPoint(number.Digits, count, 1);
                Symbol('e');
                Integer(beforePoint - 1);
            }
            else if (beforePoint <= 0)
            {
                DigitsWithPoint(number.Digits, 1 - number.Exponent, 1);
            }
            else
            {
                DigitsWithPoint(number.Digits, count, beforePoint);
                for (int zeros = number.Exponent; zeros > 0; --zeros) Symbol('0');
            }
        }

        private void DigitsWithPoint(ulong value, int count, int beforePoint)
        {
            int point = Length + beforePoint;
            Digits(value, count);
            if (beforePoint >= count) return;
            for (int i = Length++; i > point; --i) Bytes[i] = Bytes[i - 1];
            Bytes[point] = (byte)'.';
        }

        private void Digits(ulong value, int count)
        {
            Reserve(LongestNumber);
            byte[] bytes = Bytes;
            for (int start = Length, i = start + count - 1; i >= start; --i)
            {
                // Mono divides slowly, so small values are multiplied by a tenth instead.
                ulong tenth = value <= uint.MaxValue ? value * 0xcccccccd >> 35 : value / 10;
                bytes[i] = (byte)('0' + (value - tenth * 10));
                value = tenth;
            }
            Length += count;
        }

        private static int DigitCount(ulong value)
        {
            int count = 1;
            for (ulong bound = 10; count < 20 && value >= bound; bound = unchecked(bound * 10)) ++count;
            return count;
        }

        private void Encode(string text, int start, int count)
        {
            Reserve(4);
            Length += Encoding.UTF8.GetBytes(text, start, count, Bytes, Length);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Reserve(int count)
        {
            if (Length + count > Bytes.Length) Array.Resize(ref Bytes, 2 * Length + count);
        }
    }
}
