using System;
using System.Collections.Generic;
using System.Linq;

namespace Replay
{
    /// <summary>What lists, grids and dictionaries share. Each is an "any", so a large one can be a block.</summary>
    internal abstract unsafe class CollectionCodec : Codec
    {
        // A smaller collection is quick to hash as JSON, and then has the same hash as in other languages.
        private const int FewestObjectsInBlock = 16, FewestScalarsInBlock = 1024;

        protected readonly Codec Element;
        protected readonly int FewestInBlock;
        private readonly bool isArray;
        private Packing packing;
        private Field[] structFields;

        protected CollectionCodec(Type type, Type element) : base(type)
        {
            Element = Of(element);
            isArray = type.IsArray;
            bool isScalar = Type.GetTypeCode(Nullable.GetUnderlyingType(element) ?? element) != TypeCode.Object;
            FewestInBlock = isScalar ? FewestScalarsInBlock : FewestObjectsInBlock;
        }

        protected override IEnumerable<Codec> Parts => new[] { Element };

        protected Packing Packed => packing ?? (packing = new Packing(this));

        // A few of the runtime's collections, such as ArraySegment, are structs. Each of those holds a reference.
        public override object Sample => IsReference ? null : SampleOfStruct();

        public override void Pack(PackedWriter writer, byte* place) =>
            PackOrNull(writer, IsReference ? FieldMemory.Load(place) : Box(place));

        public sealed override void PackAsAny(PackedWriter writer, object value)
        {
            // Nobody can tell whether an empty array is shared, and Array.Empty often is.
            bool mayBeShared = writer.Form != Form.Tree && !writer.Graph.IsSketch && !(isArray && IsEmpty(value));
            bool isNumbered = mayBeShared && writer.Collections.Begin(writer, value);
            PackCollection(writer, value);
            if (isNumbered) --writer.Depth;
        }

        protected abstract void PackCollection(PackedWriter writer, object value);

        /// <summary>The collection's shape, given its elements' shape and the name of their type.</summary>
        protected abstract TaggedShape ShapeWith(Shape element, string name);

        /// <summary>Writes the tag, and returns what End needs.</summary>
        protected static int Begin(PackedWriter writer, TaggedShape shape)
        {
            writer.Tag(shape);
            if (shape.Shape.Kind != ShapeKind.Block) return 0;
            if (writer.Form == Form.View) ++writer.HashedBlocks;
            return writer.BeginCount();
        }

        protected static void End(PackedWriter writer, int blockStart)
        {
            if (blockStart == 0) return;
            if (writer.Form == Form.View) --writer.HashedBlocks;
            writer.EndCount(blockStart);
        }

        /// <summary>Packs a pinned array. `order` is where its entries begin in the sorter, if it is sorted.</summary>
        protected void PackElements(PackedWriter writer, byte* first, int stride, int count, int order = -1)
        {
            writer.Descend();
            writer.Int32(count);
            Row row = Packed.Row;
            if (row != null && order < 0) row.Pack(writer, first, stride, count);
            else PackEach(writer, first, stride, count, order);
            --writer.Depth;
        }

        private static bool IsEmpty(object array) => ((Array)array).Length == 0;

        /// <summary>Whether a survey has to look at an element. It need not if that is null.</summary>
        private bool Enters(Homes survey, int collection, byte* place)
        {
            if (!Element.IsReference || *(byte**)place != null) return true;
            survey.Steps[collection].HasGaps = true;
            return false;
        }

        private object SampleOfStruct()
        {
            object sample = FieldMemory.Blank(Type);
            new Field(Type, FieldsCodec.FieldsOf(Type).First(each => !each.FieldType.IsValueType)).Mark(sample);
            return sample;
        }

        private object Box(byte* place)
        {
            object box = FieldMemory.Blank(Type);
            fixed (byte* to = &FieldMemory.Of(box).First)
            {
                foreach (Field field in structFields ?? (structFields = StructFields()))
                {
                    int at = field.Offset;
                    if (field.Codec.IsReference) FieldMemory.Store(to + at, FieldMemory.Load(place + at));
                    else if (field.Codec.Type == typeof(int)) *(int*)(to + at) = *(int*)(place + at);
                    else throw new JsonFault($"a {Type.Name} cannot be listed; use an array or a List");
                }
            }
            return box;
        }

        private Field[] StructFields() => FieldsCodec.FieldsOf(Type).Select(each => new Field(Type, each)).ToArray();

        private void PackEach(PackedWriter writer, byte* first, int stride, int count, int order)
        {
            Homes survey = writer.Graph.Survey;
            int list = survey?.Current ?? 0, index = 0;
            try
            {
                for (; index < count; ++index)
                {
                    byte* place = first + (long)stride * (order < 0 ? index : writer.Sorter[order + index]);
                    if (survey != null && !Enters(survey, list, place)) continue;
                    survey?.Take(list, Homes.StepKind.Index, null, index);
                    Element.Pack(writer, place);
                }
            }
            catch (JsonFault fault)
            {
                throw fault.Within(index);
            }
        }

        /// <summary>What depends on the elements' fields, and so is found on first use.</summary>
        protected sealed class Packing
        {
            public readonly TaggedShape Small, Block;
            /// <summary>This packs an element, if that is only numbers.</summary>
            public readonly Row Row;

            public Packing(CollectionCodec codec)
            {
                Codec element = codec.Element;
                Small = codec.ShapeWith(element.Shape, NameOf(element.Type));
                Block = Small.AsBlock();
                if (element.IsFlat) element.AddTo(Row = new Row(), 0);
            }
        }
    }
}
