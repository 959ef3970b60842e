using System;
using System.Collections.Generic;
using System.Linq;

namespace Replay
{
    /// <summary>An array of several dimensions, as lists of lists.</summary>
    internal sealed unsafe class GridCodec : CollectionCodec
    {
        private readonly ArrayLayout layout;

        public GridCodec(Type type) : base(type, type.GetElementType())
        {
            layout = new ArrayLayout(Element.Type, type.GetArrayRank());
        }

        protected override void PackCollection(PackedWriter writer, object value)
        {
            var grid = (Array)value;
            for (int i = 0; writer.Purpose == Purpose.Load && i < grid.Rank; ++i)
            {
                bool losesLength = i > 0 && grid.GetLength(i - 1) == 0 && grid.GetLength(i) > 0;
                if (losesLength || grid.GetLowerBound(i) != 0)
                {
                    throw new JsonFault("the array's bounds would be lost in a load; use an array of arrays");
                }
            }
            int block = Begin(writer, grid.Length >= FewestInBlock ? Packed.Block : Packed.Small);
            fixed (byte* start = &FieldMemory.Of(grid).First) PackRows(writer, grid, 0, start + layout.Start);
            End(writer, block);
        }

        protected override TaggedShape ShapeWith(Shape element, string name)
        {
            for (int i = 0; i < Type.GetArrayRank(); ++i) element = Shape.List(element);
            return TaggedShape.Of($"grid {Type.GetArrayRank()} of {name}", element);
        }

        protected override object ReadValue(JsonReader reader)
        {
            Type nested = Type.GetElementType();
            var lengths = new int[Type.GetArrayRank()];
            foreach (int unused in lengths) nested = nested.MakeArrayType();
            var cells = new List<object> { Of(nested).Read(reader) };
            for (int dimension = 0; dimension < lengths.Length && cells.Count > 0; ++dimension)
            {
                int length = lengths[dimension] = ((Array)cells[0])?.Length ?? 0;
                if (cells.Any(row => ((Array)row)?.Length != length)) throw new JsonFault("its rows differ in length");
                cells = cells.SelectMany(row => ((Array)row).Cast<object>()).ToList();
            }
            Array grid = Array.CreateInstance(Type.GetElementType(), lengths);
            var place = new int[lengths.Length];
            foreach (object cell in cells)
            {
                grid.SetValue(cell, place);
                for (int i = place.Length - 1; i >= 0 && ++place[i] == lengths[i]; --i) place[i] = 0;
            }
            return grid;
        }

        /// <summary>Returns the place after the last cell that it wrote.</summary>
        private byte* PackRows(PackedWriter writer, Array grid, int dimension, byte* next)
        {
            int count = grid.GetLength(dimension);
            if (dimension + 1 == grid.Rank)
            {
                PackElements(writer, next, layout.Stride, count);
                return next + (long)count * layout.Stride;
            }
            Homes survey = writer.Graph.Survey;
            int list = survey?.Current ?? 0;
            writer.Descend();
            writer.Int32(count);
            for (int index = 0; index < count; ++index)
            {
                survey?.Take(list, Homes.StepKind.Index, null, index);
                next = PackRows(writer, grid, dimension + 1, next);
            }
            --writer.Depth;
            return next;
        }
    }
}
