using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>
    /// Measures and compares objects by value, with all that they hold. No answer depends on which objects are shared.
    /// A view needs that: a load copies a static object, and the state then mixes the copy with the original.
    /// </summary>
    internal sealed class ObjectValues
    {
        // A reference counts for more than its bytes, since it takes far longer to write.
        private const int TallestValue = 16, ReferenceBytes = 128;
        // Comparing each link of a chain of like objects with the first would take quadratic time.
        private const int MostPairsInVain = 1 << 14;

        private static readonly Extent Endless = new Extent { Bytes = int.MaxValue, Height = TallestValue + 1 };

        /// <summary>The objects that Open has met in fields and elements.</summary>
        public readonly List<object> Held = new List<object>();

        private readonly PackedWriter writer;
        private readonly Dictionary<object, Extent> extents = new Dictionary<object, Extent>(Identity.Comparer);
        private readonly HashSet<Pair> alike = new HashSet<Pair>(), unlike = new HashSet<Pair>();
        private readonly List<Pair> pending = new List<Pair>();
        private CodecCache codecs;
        private int pairsInVain;

        public ObjectValues(PackedWriter writer)
        {
            this.writer = writer;
        }

        /// <summary>Lets go of the game's objects.</summary>
        public void Clear()
        {
            extents.Clear();
            alike.Clear();
            unlike.Clear();
            pairsInVain = 0;
        }

        /// <summary>
        /// About how many bytes an object takes in full, with a reference for each entity in it. That is int.MaxValue
        /// if it holds a cycle or a long chain.
        /// </summary>
        public int SizeOf(object value) => (extents[value] = ExtentOf(value, TallestValue) ?? Endless).Bytes;

        public long HashOfId(object value, FieldsCodec codec)
        {
            int start = writer.Length;
            writer.Int32(codec.WholeShape(false).Tag);
            Homes survey = writer.Graph.Survey;
            writer.Graph.Survey = null;
            try
            {
                codec.PackId(writer, value);
            }
            catch (JsonFault)
            {
                // Packing the whole object meets the same fault, and knows its path.
            }
            writer.Graph.Survey = survey;
            return TakeHash(start);
        }

        /// <summary>A hash of an object's fields, without the objects that those hold.</summary>
        public long HashOfFields(object value)
        {
            int start = writer.Length;
            Open(value);
            Held.Clear();
            return TakeHash(start);
        }

        /// <summary>Pairs count as alike until a difference is found, which ends a cycle.</summary>
        public bool AreEqual(object first, object second)
        {
            if (pairsInVain > MostPairsInVain) return false;
            pending.Add(new Pair { First = first, Second = second, Holder = -1 });
            int next = 0;
            while (next < pending.Count && AreFieldsEqual(next)) ++next;
            bool areEqual = next == pending.Count;
            if (!areEqual)
            {
                pairsInVain += next;
                for (int i = 0; i <= next; ++i) alike.Remove(pending[i]);
                for (int i = next; i >= 0; i = pending[i].Holder) unlike.Add(pending[i]);
            }
            pending.Clear();
            return areEqual;
        }

        private FieldsCodec CodecOf(object value) => (FieldsCodec)codecs.Of(value.GetType());

        /// <summary>Null if the room ran out, which says nothing of an object that is lower down.</summary>
        private Extent? ExtentOf(object value, int room)
        {
            if (extents.TryGetValue(value, out Extent known)) return known;
            if (room == 0) return null;
            // Whatever meets this object before it is measured lies on a cycle.
            extents[value] = Endless;
            int start = writer.Length, first = Held.Count;
            bool isStored = Open(value);
            int bytes = writer.Length - start;
            writer.Length = start;
            Extent? extent = isStored && !HoldsEndless(value, first) ? WithHeld(bytes, first, room) : Endless;
            Held.RemoveRange(first, Held.Count - first);
            if (extent == null) extents.Remove(value);
            else extents[value] = extent.Value;
            return extent;
        }

        // This looks only one step ahead, which ends most searches in a web of objects.
        private bool HoldsEndless(object value, int first)
        {
            for (int i = first; i < Held.Count; ++i)
            {
                // A team that its units refer to would repeat all of them in each.
                bool isEndless = CodecOf(Held[i]).IsEntity
                    ? CodecOf(value).IsGroup
                    : extents.TryGetValue(Held[i], out Extent part) && part.Height > TallestValue;
                if (isEndless) return true;
            }
            return false;
        }

        private Extent? WithHeld(long bytes, int first, int room)
        {
            int height = 0;
            for (int i = first; i < Held.Count; ++i)
            {
                Extent? part =
                    CodecOf(Held[i]).IsEntity ? new Extent { Bytes = ReferenceBytes } : ExtentOf(Held[i], room - 1);
                if (part == null) return null;
                if (part.Value.Height >= TallestValue) return Endless;
                bytes += part.Value.Bytes;
                height = Math.Max(height, part.Value.Height);
            }
            return new Extent { Bytes = (int)Math.Min(bytes, int.MaxValue), Height = height + 1 };
        }

        private bool AreFieldsEqual(int index)
        {
            Pair pair = pending[index];
            if (unlike.Contains(pair)) return false;
            if (pair.First == pair.Second || !alike.Add(pair)) return true;
            int start = writer.Length;
            bool areEqual = Open(pair.First);
            int size = writer.Length - start, count = Held.Count;
            areEqual = areEqual && Open(pair.Second) && writer.Length == start + 2 * size && Held.Count == 2 * count;
            for (int i = start; areEqual && i < start + size; ++i) areEqual = writer.Bytes[i] == writer.Bytes[i + size];
            for (int i = 0; areEqual && i < count; ++i)
            {
                pending.Add(new Pair { First = Held[i], Second = Held[count + i], Holder = index });
            }
            writer.Length = start;
            Held.Clear();
            return areEqual;
        }

        private bool Open(object value) => writer.Graph.PackShallowly(value, CodecOf(value));

        // This is FNV-1a, over the bytes that it then drops.
        private long TakeHash(int start)
        {
            ulong hash = 14695981039346656037;
            byte[] bytes = writer.Bytes;
            for (int i = start, end = writer.Length; i < end; ++i) hash = unchecked((hash ^ bytes[i]) * 1099511628211);
            writer.Length = start;
            return unchecked((long)hash);
        }

        private struct Extent
        {
            public int Bytes, Height;
        }

        private struct Pair : IEquatable<Pair>
        {
            public object First, Second;
            /// <summary>The index of the pending pair whose fields hold these two.</summary>
            public int Holder;

            public bool Equals(Pair other) => First == other.First && Second == other.Second;

            public override int GetHashCode() =>
                unchecked(31 * RuntimeHelpers.GetHashCode(First) + RuntimeHelpers.GetHashCode(Second));
        }
    }

    /// <summary>Tells objects apart whatever their Equals says.</summary>
    internal sealed class Identity : IEqualityComparer<object>
    {
        public static readonly Identity Comparer = new Identity();

        bool IEqualityComparer<object>.Equals(object first, object second) => first == second;

        int IEqualityComparer<object>.GetHashCode(object value) => RuntimeHelpers.GetHashCode(value);
    }
}
