using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>Copies some numbers from their offsets in an object to one after another, with no padding.</summary>
    internal sealed unsafe class Row
    {
        public int Size;
        private readonly List<Move> added = new List<Move>();
        // These are sorted by kind, so that a loop for each kind replaces a jump for each field.
        private Move[] moves = { new Move { Kind = Kind.End } };

        private enum Kind { Four, Float, Eight, Double, One, Bool, Two, End }

        public void Add(int offset, Shape number)
        {
            Kind kind = number.Code == TypeCode.Single ? Kind.Float
                : number.Code == TypeCode.Double ? Kind.Double
                : number.Code == TypeCode.Boolean ? Kind.Bool
                : number.Size == 1 ? Kind.One : number.Size == 2 ? Kind.Two : number.Size == 4 ? Kind.Four : Kind.Eight;
            Move last = added.LastOrDefault();
            bool joins = added.Count > 0 && kind == Kind.Four && last.Kind == kind && last.From + 4 == offset;
            if (joins) added[added.Count - 1] = new Move { Kind = Kind.Eight, From = last.From, To = last.To };
            else added.Add(new Move { Kind = kind, From = offset, To = Size });
            Size += number.Size;
            moves = added.OrderBy(each => each.Kind).Concat(new[] { moves.Last() }).ToArray();
        }

        public void Pack(ByteBuffer output, byte* from)
        {
            output.Reserve(Size);
            fixed (byte* start = &output.Bytes[output.Length])
            fixed (Move* first = &moves[0])
            {
                output.Length += Size;
                Copy(first, from, start);
            }
        }

        /// <summary>Packs the elements of a pinned array.</summary>
        public void Pack(ByteBuffer output, byte* from, long stride, int count)
        {
            output.Reserve((long)Size * count);
            fixed (byte* start = &output.Bytes[output.Length])
            fixed (Move* first = &moves[0])
            {
                output.Length += Size * count;
                byte* to = start;
                for (; count >= 4; count -= 4, from += 4 * stride, to += 4 * Size)
                {
                    CopyFour(first, from, from + stride, from + 2 * stride, from + 3 * stride, to, Size);
                }
                for (; count > 0; --count, from += stride, to += Size) Copy(first, from, to);
            }
        }

        /// <summary>Packs objects of one class.</summary>
        public void Pack(ByteBuffer output, object[] objects, int count)
        {
            output.Reserve((long)Size * count);
            int done = 0;
            fixed (byte* start = &output.Bytes[output.Length])
            fixed (Move* first = &moves[0])
            {
                for (; done + 4 <= count; done += 4)
                {
                    fixed (byte* a = &FieldMemory.Of(objects[done]).First, b = &FieldMemory.Of(objects[done + 1]).First,
                           c = &FieldMemory.Of(objects[done + 2]).First, d = &FieldMemory.Of(objects[done + 3]).First)
                    {
                        CopyFour(first, a, b, c, d, start + done * Size, Size);
                    }
                }
            }
            output.Length += done * Size;
            for (; done < count; ++done)
            {
                fixed (byte* from = &FieldMemory.Of(objects[done]).First) Pack(output, from);
            }
        }

        private static void Copy(Move* m, byte* from, byte* to)
        {
            for (; m->Kind == Kind.Four; ++m) *(int*)(to + m->To) = *(int*)(from + m->From);
            for (; m->Kind == Kind.Float; ++m) *(int*)(to + m->To) = Float(from + m->From);
            for (; m->Kind == Kind.Eight; ++m) *(long*)(to + m->To) = *(long*)(from + m->From);
            for (; m->Kind == Kind.Double; ++m) *(long*)(to + m->To) = Double(from + m->From);
            for (; m->Kind == Kind.One; ++m) to[m->To] = from[m->From];
            for (; m->Kind == Kind.Bool; ++m) to[m->To] = Bool(from + m->From);
            for (; m->Kind == Kind.Two; ++m) *(short*)(to + m->To) = *(short*)(from + m->From);
        }

        // On Mono, a turn of a loop costs more than a move does.
        private static void CopyFour(Move* m, byte* a, byte* b, byte* c, byte* d, byte* row, long size)
        {
            for (; m->Kind != Kind.End; ++m)
            {
                long from = m->From;
                byte* to = row + m->To;
                switch (m->Kind)
                {
                    case Kind.Four:
                        *(int*)to = *(int*)(a + from);
                        *(int*)(to += size) = *(int*)(b + from);
                        *(int*)(to += size) = *(int*)(c + from);
                        *(int*)(to + size) = *(int*)(d + from);
                        break;
                    case Kind.Float:
                        *(int*)to = Float(a + from);
                        *(int*)(to += size) = Float(b + from);
                        *(int*)(to += size) = Float(c + from);
                        *(int*)(to + size) = Float(d + from);
                        break;
                    case Kind.Eight:
                        *(long*)to = *(long*)(a + from);
                        *(long*)(to += size) = *(long*)(b + from);
                        *(long*)(to += size) = *(long*)(c + from);
                        *(long*)(to + size) = *(long*)(d + from);
                        break;
                    case Kind.Double:
                        *(long*)to = Double(a + from);
                        *(long*)(to += size) = Double(b + from);
                        *(long*)(to += size) = Double(c + from);
                        *(long*)(to + size) = Double(d + from);
                        break;
                    case Kind.One:
                        *to = a[from];
                        *(to += size) = b[from];
                        *(to += size) = c[from];
                        *(to + size) = d[from];
                        break;
                    case Kind.Bool:
                        *to = Bool(a + from);
                        *(to += size) = Bool(b + from);
                        *(to += size) = Bool(c + from);
                        *(to + size) = Bool(d + from);
                        break;
                    case Kind.Two:
                        *(short*)to = *(short*)(a + from);
                        *(short*)(to += size) = *(short*)(b + from);
                        *(short*)(to += size) = *(short*)(c + from);
                        *(short*)(to + size) = *(short*)(d + from);
                        break;
                }
            }
        }

        // The bits of a NaN depend on the processor that made it, so these two store all NaNs alike.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static int Float(byte* place)
        {
            int bits = *(int*)place;
            if ((bits & int.MaxValue) > 0x7f800000) bits = 0x7fc00000;
            return bits;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static long Double(byte* place)
        {
            long bits = *(long*)place;
            if ((bits & long.MaxValue) > 0x7ff0000000000000) bits = 0x7ff8000000000000;
            return bits;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static byte Bool(byte* place) => (byte)((*place + 255) >> 8);

        private struct Move
        {
            public Kind Kind;
            public long From, To;
        }
    }
}
