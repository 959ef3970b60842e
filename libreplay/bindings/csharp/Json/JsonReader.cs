using System;
using System.Globalization;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;

namespace Replay
{
    /// <summary>Reads the pieces of JSON text in UTF-8, from front to back.</summary>
    internal sealed unsafe class JsonReader
    {
        private const int DeepestLevel = 140;

        private readonly byte[] text;
        private int depth;

        public JsonReader(byte[] text)
        {
            this.text = text;
        }

        public int Position;
        /// <summary>This is set if the text has references.</summary>
        public References References;

        // Mono inlines almost nothing unless it is told to.
        private int Current
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get { return Position < text.Length ? text[Position] : -1; }
        }

        /// <summary>The next byte that is not white space, or -1 at the end.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int Peek()
        {
            int next = Current;
            return next > ' ' ? next : SkipSpace();
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Take(string word)
        {
            if (Peek() != word[0] || !IsAt(word)) return false;
            Position += word.Length;
            return true;
        }

        /// <summary>Passes a member's name if it is spelled just so, which saves making a string.</summary>
        public bool Take(byte[] name)
        {
            byte[] all = text;
            int start = Position;
            if (start + name.Length > all.Length) return false;
            for (int i = 0; i < name.Length; ++i)
            {
                if (all[start + i] != name[i]) return false;
            }
            Position += name.Length;
            return true;
        }

        /// <summary>Enters a list or an object, and returns whether it has an element.</summary>
        public bool Open(char bracket)
        {
            if (Peek() != bracket) throw Expected(bracket == '[' ? "a list" : "an object");
            if (++depth > DeepestLevel) throw new JsonFault("it is nested too deeply; flatten it");
            ++Position;
            return !Close(bracket == '[' ? ']' : '}');
        }

        /// <summary>After an element: whether another follows.</summary>
        public bool Next(char closing)
        {
            if (Close(closing)) return false;
            if (Current != ',') throw Expected("a comma or " + closing);
            ++Position;
            return true;
        }

        public string Name()
        {
            string name = Text();
            if (!Take(":")) throw Expected("a colon");
            return name;
        }

        public string Text()
        {
            if (Peek() != '"') throw Expected("text");
            StringBuilder escaped = null;
            for (++Position; ; )
            {
                int start = Position;
                int seen = 0;
                for (int next; (next = Current) >= 0 && next != '"' && next != '\\'; ++Position) seen |= next;
                if (Current < 0) throw Expected("a closing quote");
                string run = seen < 0x80 ? Ascii(start) : Encoding.UTF8.GetString(text, start, Position - start);
                if (text[Position++] == '"') return escaped == null ? run : escaped.Append(run).ToString();
                escaped = (escaped ?? new StringBuilder()).Append(run).Append(Escape());
            }
        }

        /// <summary>Reads 12, 12.0 and "12" alike.</summary>
        public ulong Integer(out bool isNegative)
        {
            bool isQuoted = Take("\"");
            int start = Position;
            bool fits = Number(out isNegative, out ulong digits, out int exponent);
            for (; exponent < 0 && digits % 10 == 0; ++exponent) digits /= 10;
            for (; exponent > 0 && digits <= ulong.MaxValue / 10; --exponent) digits *= 10;
            if (fits && exponent == 0 && (!isQuoted || Take("\""))) return digits;
            Position = start;
            throw Expected("a whole number of at most 64 bits");
        }

        public double Double()
        {
            if (IsAtWord()) return NotFinite();
            ulong bits = Real(FloatFormat.Double, out bool isNegative) | (isNegative ? 1UL << 63 : 0);
            return *(double*)&bits;
        }

        public float Single()
        {
            if (IsAtWord()) return (float)NotFinite();
            uint bits = (uint)Real(FloatFormat.Single, out bool isNegative) | (isNegative ? 1U << 31 : 0);
            return *(float*)&bits;
        }

        /// <summary>Passes one value, and returns its text.</summary>
        public byte[] Value()
        {
            Peek();
            int start = Position;
            Skip();
            var value = new byte[Position - start];
            Buffer.BlockCopy(text, start, value, 0, value.Length);
            return value;
        }

        public void Skip()
        {
            int first = Peek();
            if (first == '"') Text();
            else if (first == '[' || first == '{')
            {
                for (bool more = Open((char)first); more; more = Next(first == '[' ? ']' : '}'))
                {
                    if (first == '{') Name();
                    Skip();
                }
            }
            else if (!Take("null") && !Take("true") && !Take("false")) Double();
        }

        /// <summary>Moves to the value of a member of the object that is next, if it has one.</summary>
        public bool Find(string name)
        {
            if (Peek() != '{') return false;
            for (bool more = Open('{'); more; more = Next('}'))
            {
                if (Name() == name) return true;
                Skip();
            }
            return false;
        }

        /// <summary>Whether an object is next, and its first member has this name in quotes.</summary>
        public bool IsFirstMember(byte[] name)
        {
            if (Peek() != '{') return false;
            int start = Position++;
            Peek();
            bool isFirst = Take(name);
            Position = start;
            return isFirst;
        }

        public bool Reads(byte[] other) => text == other;

        public JsonReader Fork() => new JsonReader(text) { Position = Position };

        public JsonFault Expected(string what)
        {
            int shown = Math.Min(text.Length - Position, 30);
            string found = shown == 0 ? "the end" : Encoding.UTF8.GetString(text, Position, shown);
            return new JsonFault($"expected {what}, found {found}");
        }

        // For short text this is several times as fast as Mono's Encoding.
        private string Ascii(int start)
        {
            var made = new string('\0', Position - start);
            fixed (char* letters = made)
            {
                for (int i = 0; i < made.Length; ++i) letters[i] = (char)text[start + i];
            }
            return made;
        }

        private int SkipSpace()
        {
            int next;
            while ((next = Current) == ' ' || next == '\n' || next == '\r' || next == '\t') ++Position;
            return next;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private bool Close(char bracket)
        {
            if (Peek() != bracket) return false;
            ++Position;
            --depth;
            return true;
        }

        private bool IsAt(string word)
        {
            for (int i = 0; i < word.Length; ++i)
            {
                if (Position + i == text.Length || text[Position + i] != word[i]) return false;
            }
            return true;
        }

        private char Escape()
        {
            int letter = Current < 0 ? -1 : "\"\\/bfnrt".IndexOf((char)Current);
            ushort code = letter < 0 ? (ushort)0 : "\"\\/\b\f\n\r\t"[letter];
            if (letter < 0 && (Current != 'u' || Position + 5 > text.Length ||
                               !ushort.TryParse(Encoding.ASCII.GetString(text, Position + 1, 4),
                                                NumberStyles.AllowHexSpecifier, null, out code)))
            {
                throw Expected("an escape");
            }
            Position += letter < 0 ? 5 : 1;
            return (char)code;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private bool IsAtWord()
        {
            int first = Peek();
            return first == '-' ? Position + 1 < text.Length && text[Position + 1] > '9' : first == '"' || first > '9';
        }

        /// <summary>This binding writes the words in quotes, and other programs write them bare.</summary>
        private double NotFinite()
        {
            if (Take("\"NaN\"") || Take("NaN")) return double.NaN;
            if (Take("\"Infinity\"") || Take("Infinity")) return double.PositiveInfinity;
            if (Take("\"-Infinity\"") || Take("-Infinity")) return double.NegativeInfinity;
            throw Expected("a number");
        }

        private ulong Real(FloatFormat format, out bool isNegative)
        {
            int start = Position;
            if (Number(out isNegative, out ulong digits, out int exponent)) return format.FromDecimal(digits, exponent);
            string all = Encoding.ASCII.GetString(text, start, Position - start).Split('e', 'E')[0];
            return format.FromDecimal(BigInteger.Parse(all.TrimStart('-').Replace(".", "")), exponent);
        }

        /// <summary>Returns false if the digits need over 64 bits. The exponent is right even then.</summary>
        private bool Number(out bool isNegative, out ulong digits, out int exponent)
        {
            isNegative = Current == '-';
            if (isNegative) ++Position;
            digits = 0;
            exponent = 0;
            bool fits = Digits(ref digits);
            if (Current == '.')
            {
                int start = ++Position;
                fits &= Digits(ref digits);
                exponent = start - Position;
            }
            if (Current != 'e' && Current != 'E') return fits;
            ++Position;
            int sign = Current == '-' ? -1 : 1;
            if (Current == '-' || Current == '+') ++Position;
            ulong power = 0;
            exponent += sign * (int)Math.Min(Digits(ref power) ? power : ulong.MaxValue, 1000000);
            return fits;
        }

        private bool Digits(ref ulong value)
        {
            int start = Position;
            bool fits = true;
            for (int digit; (digit = Current - '0') >= 0 && digit <= 9; ++Position)
            {
                const ulong Tenth = ulong.MaxValue / 10;
                fits &= value < Tenth || (value == Tenth && digit <= 5);
                value = unchecked(value * 10 + (ulong)digit);
            }
            if (Position == start) throw Expected("a number");
            return fits;
        }
    }
}
