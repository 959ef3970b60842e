using System;

namespace Replay
{
    /// <summary>
    /// Sorts a collection's elements by a rank and then by some bytes, with no garbage and in linear time. It is a
    /// stack, so that an element can hold a sorted collection of its own: lower Count to drop the latest entries.
    /// </summary>
    internal sealed unsafe class Sorter
    {
        private const int FewEntries = 32;
        private const int BytesInRank = 7;

        public int Count;
        private Entry[] entries = new Entry[16];
        private Entry[] spare = new Entry[16];

        /// <summary>The index of the element that is at this place in the order.</summary>
        public int this[int place] => entries[place].Index;

        public void Add(int index, ulong rank, int start, int end)
        {
            if (Count == entries.Length) Array.Resize(ref entries, 2 * Count);
            ref Entry entry = ref entries[Count++];
            entry.Rank = rank;
            entry.Index = index;
            entry.Start = start;
            entry.Length = end - start;
        }

        /// <summary>Sorts the entries from first on, and returns whether all differ.</summary>
        public bool Sort(int first, byte[] bytes)
        {
            if (spare.Length < entries.Length) spare = new Entry[entries.Length];
            fixed (Entry* all = entries, other = spare) return Sort(all + first, Count - first, other, bytes);
        }

        private static bool Sort(Entry* all, int count, Entry* other, byte[] bytes)
        {
            if (count < 2) return true;
            while (!SortByRank(all, count, other))
            {
                if (!RankNextBytes(all, count, bytes)) return false;
            }
            bool allDiffer = true;
            for (int from = 0, to = 1; from < count; from = to++)
            {
                while (to < count && all[to].Rank == all[from].Rank) ++to;
                if (to - from > 1) allDiffer &= Sort(all + from, to - from, other, bytes);
            }
            return allDiffer;
        }

        /// <summary>Replaces each rank with the entry's next few bytes. Returns false if none has any left.</summary>
        private static bool RankNextBytes(Entry* all, int count, byte[] bytes)
        {
            bool hasMore = false;
            for (Entry* each = all; each < all + count; ++each)
            {
                int taken = Math.Min(each->Length, BytesInRank);
                ulong rank = (ulong)taken;
                for (int i = 0; i < taken; ++i) rank |= (ulong)bytes[each->Start + i] << 8 * (BytesInRank - i);
                each->Rank = rank;
                each->Start += taken;
                each->Length -= taken;
                hasMore |= taken > 0;
            }
            return hasMore;
        }

        /// <summary>Returns false if all ranks are equal.</summary>
        private static bool SortByRank(Entry* all, int count, Entry* other)
        {
            ulong differing = 0;
            bool isSorted = true;
            for (Entry* each = all + 1, end = all + count; each < end; ++each)
            {
                differing |= each->Rank ^ each[-1].Rank;
                isSorted &= each->Rank >= each[-1].Rank;
            }
            if (!isSorted && count < FewEntries) SortByInsertion(all, count);
            else if (!isSorted) SortByRadix(all, count, other, differing);
            return differing != 0;
        }

        private static void SortByInsertion(Entry* all, int count)
        {
            for (int i = 1; i < count; ++i)
            {
                Entry moved = all[i];
                int at = i;
                for (; at > 0 && all[at - 1].Rank > moved.Rank; --at) all[at] = all[at - 1];
                all[at] = moved;
            }
        }

        private static void SortByRadix(Entry* all, int count, Entry* other, ulong differing)
        {
            int* places = stackalloc int[256];
            Entry* from = all;
            for (int digit = 0; digit < 8; ++digit)
            {
                if ((byte)(differing >> 8 * digit) == 0) continue;
                Entry* to = from == all ? other : all, end = from + count;
                for (int i = 0; i < 256; ++i) places[i] = 0;
                for (Entry* each = from; each < end; ++each) ++places[((byte*)each)[digit]];
                for (int i = 0, sum = 0; i < 256; ++i) places[i] = (sum += places[i]) - places[i];
                for (Entry* each = from; each < end; ++each) to[places[((byte*)each)[digit]]++] = *each;
                from = to;
            }
            if (from != all) Buffer.MemoryCopy(from, all, (long)count * sizeof(Entry), (long)count * sizeof(Entry));
        }

        private struct Entry
        {
            public ulong Rank;
            public int Index, Start, Length;
        }
    }
}
