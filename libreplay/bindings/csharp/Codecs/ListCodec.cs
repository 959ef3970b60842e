using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Reflection;

namespace Replay
{
    /// <summary>Arrays, lists, queues, stacks and sets, as JSON lists.</summary>
    internal sealed unsafe class ListCodec : CollectionCodec
    {
        private readonly bool isSet;
        private readonly Type made;
        private readonly CollectionCheck check;
        private readonly Elements elements;
        private readonly FieldsCodec objects;
        private TaggedShape table;

        public ListCodec(Type type, Type elementType) : base(type, elementType)
        {
            isSet = ArgumentsOf(type, typeof(ISet<>)) != null;
            Type usual = isSet ? typeof(HashSet<>) : typeof(List<>);
            made = type.IsInterface ? usual.MakeGenericType(elementType) : type;
            check = new CollectionCheck(type, made);
            elements = new Elements(elementType, check.IsKnown ? made : null);
            if (Element.IsReference && !isSet) objects = Element as FieldsCodec;
        }

        /// <summary>The codec of the sequence with this name, or null if this type cannot hold one.</summary>
        public Codec Named(string name)
        {
            Type named = name == nameof(Array)
                ? Element.Type.MakeArrayType()
                : Array.Find(CollectionCheck.Lists, each => each.Name == name)?.MakeGenericType(Element.Type);
            return Type.IsAssignableFrom(named) ? Of(named) : null;
        }

        protected override void PackCollection(PackedWriter writer, object value)
        {
            check.Check(value, writer.Purpose);
            Array items = elements.Of(value, writer.Spares, out int count, out bool isBorrowed);
            bool isBlock = count >= FewestInBlock;
            if (!isBlock || objects == null || !PackTable(writer, (object[])items, count))
            {
                int block = Begin(writer, isBlock ? Packed.Block : Packed.Small);
                fixed (byte* start = &FieldMemory.Of(items).First)
                {
                    if (isSet) PackSorted(writer, start + elements.Layout.Start, count);
                    else PackElements(writer, start + elements.Layout.Start, elements.Layout.Stride, count);
                }
                End(writer, block);
            }
            if (isBorrowed) elements.GiveBack(items, count, writer.Spares);
        }

        protected override TaggedShape ShapeWith(Shape element, string name) =>
            TaggedShape.Of("list of " + name, Shape.List(element));

        protected override object ReadValue(JsonReader reader)
        {
            var read = new List<object>();
            for (bool more = reader.Open('['); more; more = reader.Next(']'))
            {
                try
                {
                    read.Add(Element.Read(reader));
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(read.Count);
                }
            }
            // A stack is listed from its top, and filled from its bottom.
            if (CollectionCheck.IsOneOf(Type, typeof(Stack<>), typeof(ConcurrentStack<>))) read.Reverse();
            Array array = elements.ToArray(read);
            if (Type.IsArray) return array;
            if (isSet && reader.References != null && Element.CanLink) return SetFilledLater(reader, array);
            // A Collection wraps the list that it is given, and could not grow if that were an array.
            if (CollectionCheck.IsOneOf(made, typeof(Collection<>)))
            {
                Type list = typeof(List<>).MakeGenericType(Element.Type);
                return Activator.CreateInstance(made, Activator.CreateInstance(list, new object[] { array }));
            }
            var constructor = made.GetConstructor(new[] { array.GetType() });
            if (constructor == null) throw new JsonFault($"{Type.Name} cannot be filled; use an array or a List");
            return constructor.Invoke(new object[] { array });
        }

        private object SetFilledLater(JsonReader reader, Array items)
        {
            MethodInfo add = typeof(ICollection<>).MakeGenericType(Element.Type).GetMethod("Add");
            if (!check.IsKnown) throw new JsonFault($"{Type.Name} cannot be filled; use an array or a List");
            object set = Activator.CreateInstance(made);
            reader.References.FillLater(() =>
            {
                foreach (object each in items) add.Invoke(set, new[] { each });
            });
            return set;
        }

        /// <summary>If all objects have the declared class and their homes here, they need no tags.</summary>
        private bool PackTable(PackedWriter writer, object[] items, int count)
        {
            writer.Descend();
            bool isTable = writer.Graph.Survey == null && AllHave(objects.Type, items, count) &&
                           writer.Graph.AreWhole(count);
            if (isTable)
            {
                TaggedShape row = objects.WholeShape(false);
                int block = Begin(writer, table ?? (table = ShapeWith(row.Shape, "whole " + row.Name).AsBlock()));
                writer.Int32(count);
                writer.Graph.PackAll(items, count, objects);
                End(writer, block);
            }
            --writer.Depth;
            return isTable;
        }

        private static bool AllHave(object type, object[] items, int count)
        {
            for (int i = 0; i < count; ++i)
            {
                object each = items[i];
                if (each == null || (object)each.GetType() != type) return false;
            }
            return true;
        }

        // A set's order depends on what was once removed from it, which a load does not restore.
        private void PackSorted(PackedWriter writer, byte* first, int count)
        {
            int order = writer.Sorter.Count, start = writer.Length, stride = elements.Layout.Stride;
            int seen = writer.Collections.Seen.Count;
            // An object's text may depend on the order, through its references.
            bool goesByText = writer.Form == Form.Tree || !Element.CanLink;
            writer.Descend();
            for (int index = 0; index < count; ++index)
            {
                if (goesByText) AddTextToOrder(writer, first + (long)index * stride, index);
                else Element.AddToOrder(writer, first + (long)index * stride, index);
            }
            --writer.Depth;
            writer.Sorter.Sort(order, writer.Bytes);
            writer.Length = start;
            writer.Collections.Seen.Count = seen;
            PackElements(writer, first, stride, count, order);
            writer.Sorter.Count = order;
        }

        private void AddTextToOrder(PackedWriter writer, byte* place, int index)
        {
            int start = writer.Length;
            Element.Pack(writer, place);
            ByteBuffer text = writer.Printer.TextAt(start, Packed.Small.Shape.Element);
            writer.Length = start;
            for (int i = 0; i < text.Length; ++i)
            {
                // The order is that of UTF-16, which puts the characters from U+E000 to U+FFFF last.
                writer.Byte((text.Bytes[i] & 0xfe) == 0xee ? text.Bytes[i] + 0x10 : text.Bytes[i]);
            }
            writer.Sorter.Add(index, 0, start, writer.Length);
        }
    }
}
