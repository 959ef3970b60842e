namespace Replay
{
    /// <summary>Writes the pieces of JSON text as UTF-8.</summary>
    internal sealed unsafe class JsonWriter : ByteBuffer
    {
        private const int LongestNumber = 32;

        /// <summary>Ends a list or an object, in which a comma follows every element.</summary>
        public void Close(char bracket)
        {
            if (Bytes[Length - 1] == ',') --Length;
            Byte(bracket);
        }

        public void Ascii(string text)
        {
            Reserve(text.Length);
            foreach (char letter in text) Bytes[Length++] = (byte)letter;
        }

        public void Text(byte* text, int count)
        {
            Reserve(2 + 6L * count);
            fixed (byte* start = &Bytes[Length])
            {
                byte* to = start;
                *to++ = (byte)'"';
                for (byte* end = text + count; text < end; ++text)
                {
                    byte next = *text;
                    if (next == '"' || next == '\\') *to++ = (byte)'\\';
                    if (next >= ' ') *to++ = next;
                    else foreach (char letter in "\\u" + next.ToString("x4")) *to++ = (byte)letter;
                }
                *to++ = (byte)'"';
                Length += (int)(to - start);
            }
        }

        public void Integer(long value)
        {
            if (value < 0) Byte('-');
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
            if (double.IsNaN(value)) Ascii("\"NaN\"");
            else if (double.IsInfinity(value)) Ascii(isNegative ? "\"-Infinity\"" : "\"Infinity\"");
            else if (bits == 0) Ascii(isNegative ? "-0.0" : "0");
            else
            {
                if (isNegative) Byte('-');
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
                Byte('e');
                Integer(beforePoint - 1);
            }
            else if (beforePoint <= 0)
            {
                DigitsWithPoint(number.Digits, 1 - number.Exponent, 1);
            }
            else
            {
                DigitsWithPoint(number.Digits, count, beforePoint);
                for (int zeros = number.Exponent; zeros > 0; --zeros) Byte('0');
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
    }
}
