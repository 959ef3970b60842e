using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text;

namespace Replay
{
    /// <summary>How a value is laid out.</summary>
    internal enum Form
    {
        /// <summary>An object is written in full wherever it is reached, and a cycle is refused.</summary>
        Tree,
        /// <summary>Each object is written once, and dictionaries keep their order, for a load.</summary>
        Save,
        /// <summary>Equal states give equal bytes, so it can be hashed.</summary>
        View,
    }

    /// <summary>Writes a game's value in the packed form of formats/packed.md.</summary>
    internal sealed unsafe class PackedWriter : ByteBuffer
    {
        public const int HeaderBytes = 8;
        private const int Magic = 0x316b70ff;
        private const int DeepestLevel = 128;

        public readonly ObjectGraph Graph;
        public readonly Sorter Sorter = new Sorter();
        public readonly SpareArrays Spares = new SpareArrays();
        public readonly SharedCollections Collections = new SharedCollections();
        public readonly Printer Printer;
        public Purpose Purpose;
        public Form Form;
        /// <summary>Whether this is inside a class or a struct, which a game can read back only as a whole.</summary>
        public bool IsInTypedValue;
        /// <summary>How many blocks of a view are open. Their bytes are hashed as they are.</summary>
        public int HashedBlocks;
        public int Depth;
        /// <summary>Whether this view lacks something that a save would keep, such as a dictionary's order.</summary>
        public bool DiffersFromSave;

        // These are the shapes that the value has used so far, in the order of their tags.
        private readonly List<TaggedShape> used = new List<TaggedShape>();
        private bool[] isUsed = new bool[0];

        public PackedWriter()
        {
            Graph = new ObjectGraph(this);
            Printer = new Printer(this);
        }

        /// <summary>Whether a load of this view would give all that a save does.</summary>
        public bool ServesAsSave => !DiffersFromSave && Collections.Seen.AllDiffer();

        /// <summary>Replaces the contents with a packed value. `what` and `part` name it in an error.</summary>
        public ByteBuffer Pack(object value, Purpose purpose, Form form, string what, string part = null)
        {
            PackData(value, purpose, form, what, part);
            SetInt32(0, Magic);
            SetInt32(4, Length - HeaderBytes);
            for (int i = 0; i < used.Count; ++i)
            {
                Byte(i == 0 ? '{' : ',');
                Append(used[i].Entry);
            }
            Byte('}');
            return this;
        }

        /// <summary>Returns a value's JSON text, which lasts until this writer is used again.</summary>
        public ByteBuffer Print(object value, Purpose purpose, Form form, string what, string part = null)
        {
            PackData(value, purpose, form, what, part);
            return Printer.TextAt(HeaderBytes, Shape.Any);
        }

        /// <summary>Drops all that was written, to begin a pass over the value.</summary>
        public void Restart()
        {
            for (int i = 0; i < used.Count; ++i) isUsed[used[i].Number] = false;
            used.Clear();
            Collections.Seen.Clear();
            Length = HeaderBytes;
            Depth = HashedBlocks = Sorter.Count = 0;
            IsInTypedValue = false;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Tag(TaggedShape shape)
        {
            if (shape.Number >= isUsed.Length || !isUsed[shape.Number]) Use(shape);
            Int32(shape.Tag);
        }

        /// <summary>The shape of a tag that has been written.</summary>
        public TaggedShape ShapeOf(int tag)
        {
            int i = 0;
            while (used[i].Tag != tag) ++i;
            return used[i];
        }

        /// <summary>Call this for each list or object, and lower Depth after it.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Descend()
        {
            if (++Depth > DeepestLevel) throw TooDeep();
        }

        /// <summary>Leaves room for the count of the bytes that follow, and returns where those begin.</summary>
        public int BeginCount()
        {
            Int32(0);
            return Length;
        }

        public void EndCount(int start) => SetInt32(start - 4, Length - start);

        public void Text(string text)
        {
            int count = text.Length;
            Reserve(4 + (long)count);
            int seen = 0;
            fixed (byte* start = &Bytes[Length])
            {
                byte* to = start + 4;
                *(int*)start = count;
                for (int i = 0; i < text.Length; ++i)
                {
                    seen |= text[i];
                    to[i] = (byte)text[i];
                }
            }
            if (seen < 0x80) Length += 4 + count;
            else fixed (char* letters = text) Text(letters, count);
        }

        public void Text(char* letters, int count)
        {
            for (int i = 0; i < count; ++i)
            {
                if (!char.IsSurrogate(letters[i])) continue;
                if (++i < count && char.IsSurrogatePair(letters[i - 1], letters[i])) continue;
                throw new JsonFault("the text holds half of a surrogate pair; remove it");
            }
            int start = BeginCount();
            Reserve(3L * count);
            fixed (byte* to = &Bytes[Length]) Length += Encoding.UTF8.GetBytes(letters, count, to, 3 * count);
            EndCount(start);
        }

        private void PackData(object value, Purpose purpose, Form form, string what, string part)
        {
            Purpose = purpose;
            Form = form;
            DiffersFromSave = false;
            try
            {
                Graph.PackRoot(value);
                if (form == Form.Save && Collections.Number()) Graph.PackRoot(value);
            }
            catch (JsonFault fault)
            {
                throw (part == null ? fault : fault.Within(part)).In(what);
            }
            finally
            {
                Collections.ForgetNumbers();
                if (form == Form.Save) Collections.Seen.Clear();
            }
        }

        private void Use(TaggedShape shape)
        {
            int at = 0;
            while (at < used.Count && used[at].Tag < shape.Tag) ++at;
            if (at < used.Count && used[at].Tag == shape.Tag)
            {
                throw new JsonFault($"the types {shape.Name} and {used[at].Name} cannot be told apart; rename one");
            }
            if (shape.Number >= isUsed.Length) Array.Resize(ref isUsed, 2 * shape.Number);
            isUsed[shape.Number] = true;
            used.Insert(at, shape);
        }

        private static JsonFault TooDeep() =>
            new JsonFault("it refers to itself, or is nested over 128 levels deep; " +
                          "refer to objects by an id, or mark the field [NonSerialized]");
    }
}
