using System;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>
    /// Tells cheaply that no object was reached twice. It compares addresses, since an object's hash code costs more
    /// on Mono than packing the object.
    /// </summary>
    internal sealed unsafe class SeenObjects
    {
        private static readonly ArrayLayout Layout = new ArrayLayout(typeof(object));

        /// <summary>Lower this to drop objects that are about to be added again.</summary>
        public int Count;
        private object[] objects = new object[16];
        private uint[] table = new uint[0];

        public object this[int index] => objects[index];

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Add(object value)
        {
            if (Count == objects.Length) Array.Resize(ref objects, 2 * Count);
            objects[Count++] = value;
        }

        public void Add(object[] values, int length)
        {
            if (Count + length > objects.Length) Array.Resize(ref objects, 2 * (Count + length));
            Array.Copy(values, 0, objects, Count, length);
            Count += length;
        }

        public void Clear()
        {
            if (Count == 1) objects[0] = null;
            else if (Count > 1) Array.Clear(objects, 0, Count);
            Count = 0;
        }

        /// <summary>True is certain. False may be wrong, as when the garbage collector has just moved them.</summary>
        public bool AllDiffer()
        {
            if (Count < 2) return true;
            int bits = 4;
            while (1 << bits < 3 * Count) ++bits;
            if (table.Length < 1 << bits) table = new uint[1 << bits];
            Array.Clear(table, 0, 1 << bits);
            fixed (byte* start = &FieldMemory.Of(objects).First)
            fixed (uint* slots = table)
            {
                var first = (byte**)(start + Layout.Start);
                return Insert(first, first + Count, slots, bits, out ulong sum) && SumOf(first, first + Count) == sum;
            }
        }

        private static bool Insert(byte** next, byte** end, uint* slots, int bits, out ulong total)
        {
            ulong sum = total = 0;
            for (uint mask = (1u << bits) - 1; next < end; ++next)
            {
                ulong address = (ulong)*next;
                sum = unchecked(3 * sum + address);
                uint key = unchecked((uint)(address >> 2) | 1), slot = unchecked(key * 2654435769) >> 32 - bits;
                for (; slots[slot] != 0; slot = slot + 1 & mask)
                {
                    if (slots[slot] == key) return false;
                }
                slots[slot] = key;
            }
            total = sum;
            return true;
        }

        private static ulong SumOf(byte** next, byte** end)
        {
            ulong sum = 0;
            for (; next < end; ++next) sum = unchecked(3 * sum + (ulong)*next);
            return sum;
        }
    }
}
