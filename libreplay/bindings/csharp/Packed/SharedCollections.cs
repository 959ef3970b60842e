using System;
using System.Collections.Generic;

namespace Replay
{
    /// <summary>
    /// Finds the collections that a value holds twice. A save writes one in full in each place, as
    /// {"$referent":0,"$type":"List`1","$value":[…]}, and a load makes one collection for each number.
    /// </summary>
    internal sealed class SharedCollections
    {
        private static readonly TaggedShape Numbered = TaggedShape.Of("shared collection", Shape.Struct(new[]
        {
            new Member(References.ReferentMember, Shape.Number(TypeCode.Int32)),
            new Member(References.TypeMember, Shape.Text),
            new Member(References.ValueMember, Shape.Any),
        }));

        /// <summary>The collections that the latest pass has written.</summary>
        public readonly SeenObjects Seen = new SeenObjects();
        private readonly HashSet<object> distinct = new HashSet<object>(Identity.Comparer);
        private readonly Dictionary<object, int> numbers = new Dictionary<object, int>(Identity.Comparer);

        /// <summary>Numbers those that were seen twice, for the next pass. Returns false if there are none.</summary>
        public bool Number()
        {
            if (Seen.AllDiffer()) return false;
            for (int i = 0; i < Seen.Count; ++i)
            {
                if (!distinct.Add(Seen[i]) && !numbers.ContainsKey(Seen[i])) numbers.Add(Seen[i], numbers.Count);
            }
            distinct.Clear();
            return numbers.Count > 0;
        }

        public void ForgetNumbers() => numbers.Clear();

        /// <summary>Returns true if it has begun the object that numbers this collection.</summary>
        public bool Begin(PackedWriter writer, object collection)
        {
            Seen.Add(collection);
            if (writer.Form != Form.Save || !numbers.TryGetValue(collection, out int number)) return false;
            writer.Tag(Numbered);
            writer.Int32(number);
            writer.Text(collection is Array ? nameof(Array) : collection.GetType().Name);
            writer.Descend();
            return true;
        }
    }
}
