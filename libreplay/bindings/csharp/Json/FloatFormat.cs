using System;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>A decimal number, as Digits times ten to the power of Exponent.</summary>
    internal struct DecimalNumber
    {
        public ulong Digits;
        public int Exponent;
    }

    /// <summary>
    /// Converts the bits of a positive float to decimal and back, exactly and alike on every
    /// runtime. Mono's own conversions misread about one double in 2,500, and are slow.
    /// </summary>
    internal sealed class FloatFormat
    {
        public static readonly FloatFormat Single = new FloatFormat(23, -149, 0xff);
        public static readonly FloatFormat Double = new FloatFormat(52, -1074, 0x7ff);

        private const int LargestPower = 350;
        private static readonly PowerOfTen[] Powers = new PowerOfTen[2 * LargestPower + 1];

        private readonly int fractionBits;
        private readonly int leastExponent;
        private readonly ulong infinity;

        private FloatFormat(int fractionBits, int leastExponent, ulong infiniteExponent)
        {
            this.fractionBits = fractionBits;
            this.leastExponent = leastExponent;
            infinity = infiniteExponent << fractionBits;
        }

        /// <summary>The shortest decimal that reads back as bits, by the Schubfach method.</summary>
        public DecimalNumber ToDecimal(ulong bits)
        {
            ulong one = 1UL << fractionBits;
            int stored = (int)(bits >> fractionBits);
            ulong significand = stored == 0 ? bits : bits & (one - 1) | one;
            int exponent = leastExponent + Math.Max(stored - 1, 0);
            // At a power of two, the float below is only half as far away as the one above.
            bool isUneven = significand == one && stored > 1;
            int scale = (exponent * 1262611 - (isUneven ? 524031 : 0)) >> 22;
            PowerOfTen power = Power(-scale);
            int shift = exponent + power.Log2 + 1;

            // These three count quarters of ten to the power of scale.
            ulong value = power.Scale(4 * significand << shift);
            ulong odd = significand & 1;
            ulong least = power.Scale((4 * significand - (isUneven ? 1UL : 2UL)) << shift) + odd;
            ulong most = power.Scale((4 * significand + 2) << shift) - odd;

            ulong digits = value / 4;
            ulong tens = digits / 10 * 10;
            if (digits >= 10 && 4 * tens >= least) digits = tens;
            else if (digits >= 10 && 4 * (tens + 10) <= most) digits = tens + 10;
            else if (4 * digits < least) ++digits;
            else if (4 * digits + 4 <= most && (value & 3) + (digits & 1) > 2) ++digits;
            for (; digits % 10 == 0; digits /= 10) ++scale;
            return new DecimalNumber { Digits = digits, Exponent = scale };
        }

        /// <summary>The bits of the float nearest to digits times ten to the exponent.</summary>
        public ulong FromDecimal(ulong digits, int exponent)
        {
            if (digits == 0) return 0;
            if (Math.Abs(exponent) > LargestPower) return exponent < 0 ? 0 : infinity;
            int shift = 64 - BitLength(digits);
            PowerOfTen power = Power(exponent);
            ulong high = power.Multiply(digits << shift, out ulong low);
            // The power is rounded up, which can carry into `high` only if `low` ends near zero.
            if (low <= 1) return FromDecimal(new BigInteger(digits), exponent);
            return Round(high, true, power.Log2 + 1 - shift);
        }

        /// <summary>The same for any number of digits, and slow.</summary>
        public ulong FromDecimal(BigInteger digits, int exponent)
        {
            if (digits.IsZero) return 0;
            double magnitude = BigInteger.Log10(digits) + exponent;
            if (Math.Abs(magnitude) > LargestPower) return magnitude < 0 ? 0 : infinity;
            int shift = 60 - (int)(magnitude / Math.Log10(2));
            BigInteger quotient = Scaled(digits, exponent, shift, out BigInteger rest);
            return Round((ulong)quotient, !rest.IsZero, -shift);
        }

        /// <summary>Rounds value times two to the exponent to the nearest float, or the even one.</summary>
        private ulong Round(ulong value, bool isRoundedDown, int exponent)
        {
            int dropped = Math.Max(BitLength(value) - fractionBits - 1, leastExponent - exponent);
            if (dropped > 64) return 0;
            int stored = exponent + dropped - leastExponent;
            if (stored >= (int)(infinity >> fractionBits)) return infinity;
            ulong halves = value >> (dropped - 1);
            bool isPastHalf = isRoundedDown || halves << (dropped - 1) != value;
            ulong significand = halves / 2 + (halves & (isPastHalf ? 1 : halves / 2) & 1);
            return Math.Min(((ulong)stored << fractionBits) + significand, infinity);
        }

        private static int BitLength(ulong value)
        {
            int length = 1;
            for (int step = 32; step > 0; step /= 2)
            {
                if (value >> step == 0) continue;
                value >>= step;
                length += step;
            }
            return length;
        }

        private static BigInteger Scaled(BigInteger value, int tens, int twos, out BigInteger rest)
        {
            return BigInteger.DivRem(
                value * BigInteger.Pow(10, Math.Max(tens, 0)) << Math.Max(twos, 0),
                BigInteger.Pow(10, Math.Max(-tens, 0)) << Math.Max(-twos, 0), out rest);
        }

        // Threads that race here store equal values.
        private static PowerOfTen Power(int exponent) =>
            Powers[exponent + LargestPower] ?? (Powers[exponent + LargestPower] = new PowerOfTen(exponent));

        /// <summary>The leading 128 bits of a power of ten, rounded up.</summary>
        private sealed class PowerOfTen
        {
            public readonly int Log2;
            private readonly ulong high;
            private readonly ulong low;

            public PowerOfTen(int exponent)
            {
                Log2 = (exponent * 1741647) >> 19;
                BigInteger bits = Scaled(1, exponent, 127 - Log2, out BigInteger rest);
                if (!rest.IsZero) bits += 1;
                high = (ulong)(bits >> 64);
                low = (ulong)(bits & ulong.MaxValue);
            }

            /// <summary>The top 64 bits of the product, made odd if any below them were dropped.</summary>
            public ulong Scale(ulong factor)
            {
                return Multiply(factor, out ulong below) | (below > 1 ? 1UL : 0UL);
            }

            /// <summary>The top 64 bits of the 192-bit product, and the 64 below those.</summary>
            public ulong Multiply(ulong factor, out ulong below)
            {
                ulong carried = HighHalf(factor, low);
                below = unchecked(factor * high + carried);
                return HighHalf(factor, high) + (below < carried ? 1UL : 0UL);
            }

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            private static ulong HighHalf(ulong a, ulong b)
            {
                const ulong Half = uint.MaxValue;
                ulong first = (a >> 32) * (b & Half) + ((a & Half) * (b & Half) >> 32);
                ulong second = (a & Half) * (b >> 32) + (first & Half);
                return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
            }
        }
    }
}
