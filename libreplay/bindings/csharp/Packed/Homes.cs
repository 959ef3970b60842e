using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>
    /// Finds the home of each object in a value: the one place at which it is written in full. That is the place
    /// nearest to the root, and among those the fullest collection. The search goes by breadth, so a long chain of
    /// references takes no stack.
    /// </summary>
    internal sealed class Homes
    {
        /// <summary>An object that is nested this deep moves to the list "$more" at the root.</summary>
        public const int DeepestHome = 48;
        public const int RootStep = 0, MoreStep = 1, DepthOfMore = 2;
        // A view repeats a shared object up to this size. A part has no home of its own, and so may be larger.
        private const int LargestCopy = 4 << 10, LargestCopyOfPart = 64 << 10;

        /// <summary>The objects. The first stands for the place that holds the root.</summary>
        public Node[] Nodes = new Node[16];
        public Step[] Steps = new Step[16];
        /// <summary>The steps that end at an object, in the order in which they were taken.</summary>
        public int[] Links = new int[16];
        /// <summary>The nodes that have their homes in "$more".</summary>
        public readonly List<int> More = new List<int>();
        /// <summary>The packed keys that steps refer to.</summary>
        public readonly ByteBuffer Keys = new ByteBuffer();
        /// <summary>The step that leads to the value that is being surveyed.</summary>
        public int Current;

        private readonly PackedWriter writer;
        private readonly ObjectValues values;
        // These are a view's entities by a hash of the id. Those that share an id go by a hash of their fields.
        private readonly Dictionary<long, int> entities = new Dictionary<long, int>();
        private int[] table = new int[32];
        private int nodeCount, stepCount, linkCount;
        private bool needsPlan;

        public Homes(PackedWriter writer, ObjectValues values)
        {
            this.writer = writer;
            this.values = values;
        }

        public enum StepKind : byte { Field, Index, Key, Unnamed }

        /// <summary>Returns whether any object or id is reached twice, or an object lies too deep.</summary>
        public bool Find(object root)
        {
            needsPlan = false;
            Take(RootStep, StepKind.Field, null, 0);
            Take(RootStep, StepKind.Field, References.MoreMember, 0);
            Nodes[nodeCount++] = new Node { Value = root, Home = RootStep };
            for (int owner = 0, nextGeneration = 1; owner < nodeCount; ++owner)
            {
                if (owner == nextGeneration) nextGeneration = nodeCount;
                if (Nodes[owner].Depth >= DeepestHome) MoveToMore(owner);
                int first = Nodes[owner].FirstLink = linkCount;
                if (owner == 0 || Nodes[owner].Codec.HasLinks) SurveyFields(owner);
                Nodes[owner].EndLink = linkCount;
                for (int link = first; link < linkCount; ++link) OfferHome(Links[link], owner, nextGeneration);
            }
            for (int node = 1; needsPlan && node < nodeCount; ++node)
            {
                if (Nodes[node].IsShared && Steps[Nodes[node].Home].IsUnnamed) MoveToMore(node);
            }
            return needsPlan || More.Count > 0;
        }

        /// <summary>Lets go of the game's objects.</summary>
        public void Clear()
        {
            Array.Clear(Nodes, 0, nodeCount);
            Array.Clear(table, 0, table.Length);
            More.Clear();
            entities.Clear();
            values.Clear();
            nodeCount = stepCount = linkCount = Keys.Length = 0;
        }

        /// <summary>Whether the object at the end of a link is written in full there.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool IsWhole(int step) => Nodes[Steps[step].Target].Home == step;

        /// <summary>Goes from a step to one of its fields or elements, which becomes Current.</summary>
        public void Take(int parent, StepKind kind, object label, int index)
        {
            if (stepCount == Steps.Length) Array.Resize(ref Steps, 2 * stepCount);
            ref Step step = ref Steps[Current = stepCount++];
            step = default(Step);
            step.Parent = parent;
            step.Kind = kind;
            step.Label = label;
            step.Index = index;
            ref Step above = ref Steps[parent];
            step.IsUnnamed = above.IsUnnamed || kind == StepKind.Unnamed;
            step.IsInCollection = above.IsInCollection || kind != StepKind.Field;
            if (kind != StepKind.Field) ++above.Elements;
        }

        /// <summary>Notes that the current step ends at this object.</summary>
        public void Link(object value, FieldsCodec codec)
        {
            if (linkCount == Links.Length) Array.Resize(ref Links, 2 * linkCount);
            Links[linkCount++] = Current;
            ref Step step = ref Steps[Current];
            step.Target = NodeOf(value, codec);
            step.Depth = writer.Depth;
            if (step.Kind != StepKind.Field) ++Steps[step.Parent].Objects;
        }

        private void SurveyFields(int owner)
        {
            writer.Length = 0;
            writer.IsInTypedValue = false;
            writer.Depth = Nodes[owner].Depth < DeepestHome ? Nodes[owner].Depth : DepthOfMore;
            Current = Nodes[owner].Home;
            try
            {
                if (owner == 0) Codec.Any.PackOrNull(writer, Nodes[owner].Value);
                else Nodes[owner].Codec.PackWhole(writer, Nodes[owner].Value, false);
            }
            catch (JsonFault)
            {
                // The next pass meets the same fault, and knows its whole path.
            }
        }

        /// <summary>
        /// In a view, a static object must look the same whether or not it is mixed with the copy that a load made of
        /// it. So equal entities get one node, and a small object of another type gets a node wherever it is reached.
        /// </summary>
        private int NodeOf(object value, FieldsCodec codec)
        {
            int slot = SlotOf(value), known = table[slot];
            bool isView = writer.Form == Form.View;
            if (known != 0)
            {
                needsPlan = true;
                if (!isView || codec.IsEntity || !IsRepeated(ref Nodes[known])) return known;
                writer.DiffersFromSave = true;
                return Add(value, codec);
            }
            if (isView && codec.IsEntity && (known = EqualEntity(value, codec)) != 0)
            {
                writer.DiffersFromSave = true;
                return known;
            }
            table[slot] = Add(value, codec);
            if (2 * nodeCount > table.Length) GrowTable();
            return nodeCount - 1;
        }

        private int Add(object value, FieldsCodec codec)
        {
            if (nodeCount == Nodes.Length) Array.Resize(ref Nodes, 2 * nodeCount);
            ref Node node = ref Nodes[nodeCount];
            node.Value = value;
            node.Codec = codec;
            node.Home = -1;
            node.IsPart = Steps[Current].IsInCollection && Steps[Current].Kind == StepKind.Field;
            return nodeCount++;
        }

        private void GrowTable()
        {
            int[] old = table;
            table = new int[2 * old.Length];
            foreach (int node in old)
            {
                if (node != 0) table[SlotOf(Nodes[node].Value)] = node;
            }
        }

        private bool IsRepeated(ref Node node)
        {
            if (node.Size == 0) node.Size = values.SizeOf(node.Value);
            return node.Value != Nodes[0].Value && node.Size <= (node.IsPart ? LargestCopyOfPart : LargestCopy);
        }

        /// <summary>The node of an equal entity; or else 0, and this one has to be added next.</summary>
        private int EqualEntity(object value, FieldsCodec codec)
        {
            long hash = values.HashOfId(value, codec);
            if (entities.TryGetValue(hash, out int node))
            {
                needsPlan = true;
                entities[hash] = 0;
                if (node != 0) entities[~values.HashOfFields(Nodes[node].Value)] = node;
                hash = ~values.HashOfFields(value);
                if (entities.TryGetValue(hash, out node)) return values.AreEqual(Nodes[node].Value, value) ? node : 0;
            }
            entities.Add(hash, nodeCount);
            return 0;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private int SlotOf(object value)
        {
            uint mixed = unchecked((uint)RuntimeHelpers.GetHashCode(value) * 2654435769);
            int slot = (int)(mixed * (ulong)table.Length >> 32);
            while (table[slot] != 0 && Nodes[table[slot]].Value != value) slot = slot + 1 & table.Length - 1;
            return slot;
        }

        private void OfferHome(int link, int owner, int nextGeneration)
        {
            ref Step step = ref Steps[link];
            ref Step parent = ref Steps[step.Parent];
            ref Node node = ref Nodes[step.Target];
            bool isField = step.Kind == StepKind.Field;
            // A list of units beats a selection from it, and a sparse grid that holds the same units.
            int rank = step.IsUnnamed ? -1 : isField ? 0 : 2 * parent.Objects + (parent.HasGaps ? 0 : 1);
            if (node.Home >= 0)
            {
                node.IsShared = true;
                bool canMove = step.Target >= nextGeneration || (step.Target > owner && !parent.IsInCollection);
                if (!canMove || rank <= node.Rank) return;
            }
            node.Home = link;
            node.Rank = rank;
            // All that an object in "$more" holds goes there too, which keeps a chain's paths short.
            node.Depth = Math.Max(step.Depth, Nodes[owner].Depth);
        }

        private void MoveToMore(int node)
        {
            Take(MoreStep, StepKind.Index, null, More.Count);
            Steps[Current].Target = node;
            ++Steps[MoreStep].Objects;
            Nodes[node].Home = Current;
            More.Add(node);
        }

        public struct Node
        {
            public object Value;
            public FieldsCodec Codec;
            public int Home, Rank, Depth, Size, FirstLink, EndLink;
            public bool IsShared;
            /// <summary>Whether it was first reached in a field of a collection's element.</summary>
            public bool IsPart;
        }

        /// <summary>A move from a value to one of its fields or elements.</summary>
        public struct Step
        {
            /// <summary>A field's name, or a key's shape.</summary>
            public object Label;
            /// <summary>An element's index, or where its key begins in Keys.</summary>
            public int Index;
            public int Parent, Depth;
            /// <summary>The node at which this ends, or 0.</summary>
            public int Target;
            /// <summary>How many of a collection's elements are not null, and how many of those are objects.</summary>
            public int Elements, Objects;
            /// <summary>HomePaths keeps this step's path here.</summary>
            public int PathStart, PathLength;
            public StepKind Kind;
            /// <summary>Whether this is in a dictionary whose keys hold objects, where no path can lead.</summary>
            public bool IsUnnamed;
            public bool IsInCollection, HasGaps, AreIdsChecked, AreIdsUnique;
        }
    }
}
