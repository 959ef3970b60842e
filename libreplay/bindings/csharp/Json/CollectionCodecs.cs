using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Linq;
using System.Runtime.InteropServices;

namespace Replay
{
    /// <summary>Arrays, lists, queues, stacks and sets, as JSON lists.</summary>
    internal sealed class ListCodec : Codec
    {
        private readonly Type type;
        private readonly Type elementType;
        private readonly Codec element;
        private readonly NumberCodec number;
        private readonly bool isSet;
        private readonly Type made;
        private readonly CollectionCheck check;

        public ListCodec(Type type, Type elementType) : base(type)
        {
            this.type = type;
            this.elementType = elementType;
            element = Of(elementType);
            if (type.IsArray && elementType.IsPrimitive) number = element as NumberCodec;
            isSet = ArgumentsOf(type, typeof(ISet<>)) != null;
            Type usual = isSet ? typeof(HashSet<>) : typeof(List<>);
            made = type.IsInterface ? usual.MakeGenericType(elementType) : type;
            check = new CollectionCheck(type, made);
        }

        protected override void WriteValue(JsonWriter writer, object value)
        {
            check.Check(value, writer.Purpose);
            writer.Open('[');
            if (isSet) WriteSorted(writer, (IEnumerable)value);
            else if (number != null) WriteNumbers(writer, (Array)value);
            else WriteEach(writer, (IEnumerable)value);
            writer.Close(']');
        }

        protected override object ReadValue(JsonReader reader)
        {
            var read = new ArrayList();
            for (bool more = reader.Open('['); more; more = reader.Next(']'))
            {
                try
                {
                    read.Add(element.Read(reader));
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(read.Count);
                }
            }
            // A stack is listed from its top, and filled from its bottom.
            if (CollectionCheck.IsOneOf(type, typeof(Stack<>), typeof(ConcurrentStack<>))) read.Reverse();
            Array array = read.ToArray(elementType);
            if (type.IsArray) return array;
            // A Collection wraps the list that it is given, and could not grow if that were an array.
            if (CollectionCheck.IsOneOf(made, typeof(Collection<>)))
            {
                Type list = typeof(List<>).MakeGenericType(elementType);
                return Activator.CreateInstance(made, Activator.CreateInstance(list, new object[] { array }));
            }
            var constructor = made.GetConstructor(new[] { array.GetType() });
            if (constructor == null) throw new JsonFault($"{type.Name} cannot be filled; use an array or a List");
            return constructor.Invoke(new object[] { array });
        }

        private void WriteEach(JsonWriter writer, IEnumerable values)
        {
            int index = 0;
            try
            {
                foreach (object each in values)
                {
                    element.Write(writer, each);
                    writer.Symbol(',');
                    ++index;
                }
            }
            catch (JsonFault fault)
            {
                throw fault.Within(index);
            }
        }

        // A set's order depends on what was once removed from it, which a load does not restore.
        private void WriteSorted(JsonWriter writer, IEnumerable values)
        {
            var texts = new List<string>();
            foreach (object each in values)
            {
                int start = writer.Length;
                element.Write(writer, each);
                texts.Add(new JsonValue(writer.Cut(start)).ToString());
            }
            texts.Sort(StringComparer.Ordinal);
            writer.Raw(JsonValue.Parse(string.Join(",", texts)).Text);
        }

        // Large states are mostly such arrays, and this saves boxing each number.
        private unsafe void WriteNumbers(JsonWriter writer, Array numbers)
        {
            int size = Buffer.ByteLength(numbers);
            GCHandle pin = GCHandle.Alloc(numbers, GCHandleType.Pinned);
            try
            {
                var start = (byte*)pin.AddrOfPinnedObject();
                for (int at = 0, width = size / Math.Max(numbers.Length, 1); at < size; at += width)
                {
                    number.WriteAt(writer, start + at);
                    writer.Symbol(',');
                }
            }
            finally
            {
                pin.Free();
            }
        }
    }

    /// <summary>An array of several dimensions, as lists of lists.</summary>
    internal sealed class GridCodec : Codec
    {
        private readonly Type type;

        public GridCodec(Type type) : base(type)
        {
            this.type = type;
        }

        protected override void WriteValue(JsonWriter writer, object value)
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
            WriteRows(writer, grid, 0, grid.GetEnumerator(), Of(type.GetElementType()));
        }

        protected override object ReadValue(JsonReader reader)
        {
            Type nested = type.GetElementType();
            var lengths = new int[type.GetArrayRank()];
            foreach (int unused in lengths) nested = nested.MakeArrayType();
            var cells = new List<object> { Of(nested).Read(reader) };
            for (int dimension = 0; dimension < lengths.Length && cells.Count > 0; ++dimension)
            {
                int length = lengths[dimension] = ((Array)cells[0])?.Length ?? 0;
                if (cells.Any(row => ((Array)row)?.Length != length)) throw new JsonFault("its rows differ in length");
                cells = cells.SelectMany(row => ((Array)row).Cast<object>()).ToList();
            }
            Array grid = Array.CreateInstance(type.GetElementType(), lengths);
            var place = new int[lengths.Length];
            foreach (object cell in cells)
            {
                grid.SetValue(cell, place);
                for (int i = place.Length - 1; i >= 0 && ++place[i] == lengths[i]; --i) place[i] = 0;
            }
            return grid;
        }

        private static void WriteRows(JsonWriter writer, Array grid, int dimension, IEnumerator cells, Codec cell)
        {
            writer.Open('[');
            for (int i = 0; i < grid.GetLength(dimension); ++i)
            {
                if (dimension + 1 < grid.Rank) WriteRows(writer, grid, dimension + 1, cells, cell);
                else if (cells.MoveNext()) cell.Write(writer, cells.Current);
                writer.Symbol(',');
            }
            writer.Close(']');
        }
    }

    /// <summary>A dictionary, as an object. A key that is not text is named by its JSON.</summary>
    internal sealed class DictionaryCodec : Codec
    {
        private readonly Type type;
        private readonly Type[] pair;
        private readonly Codec key;
        private readonly Codec element;
        private readonly Type made;
        private readonly CollectionCheck check;

        public DictionaryCodec(Type type, Type[] pair) : base(type)
        {
            this.type = type;
            this.pair = pair;
            key = Of(pair[0]);
            element = Of(pair[1]);
            made = type.IsInterface ? typeof(Dictionary<,>).MakeGenericType(pair) : type;
            check = new CollectionCheck(type, made);
        }

        protected override void WriteValue(JsonWriter writer, object value)
        {
            var dictionary = value as IDictionary;
            if (dictionary == null) throw new JsonFault($"{value.GetType().Name} cannot be listed; use a Dictionary");
            check.Check(value, writer.Purpose);
            writer.Open('{');
            for (IDictionaryEnumerator entry = dictionary.GetEnumerator(); entry.MoveNext(); writer.Symbol(','))
            {
                try
                {
                    if (writer.Purpose == Purpose.Load && key == Any && !(entry.Key is string))
                    {
                        throw new JsonFault("the key would be read back as a string; declare the keys' own type");
                    }
                    int start = writer.Length;
                    key.Write(writer, entry.Key);
                    if (writer.Bytes[start] != '"') writer.Text(new JsonValue(writer.Cut(start)).ToString());
                    writer.Symbol(':');
                    element.Write(writer, entry.Value);
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(entry.Key.ToString());
                }
            }
            writer.Close('}');
        }

        protected override object ReadValue(JsonReader reader)
        {
            if (made.GetConstructor(Type.EmptyTypes) == null)
            {
                throw new JsonFault($"{type.Name} cannot be filled; use a Dictionary");
            }
            var dictionary = (IDictionary)Activator.CreateInstance(made);
            for (bool more = reader.Open('{'); more; more = reader.Next('}'))
            {
                string name = reader.Name();
                try
                {
                    dictionary[ReadKey(name)] = element.Read(reader);
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(name);
                }
            }
            return dictionary;
        }

        private object ReadKey(string name)
        {
            if (pair[0] == typeof(string) || pair[0] == typeof(object)) return name;
            bool isText = pair[0] == typeof(char) || (pair[0].IsEnum && Enum.IsDefined(pair[0], name));
            object read = key.Read(new JsonReader((isText ? JsonValue.From(name) : JsonValue.Parse(name)).Text));
            if (read == null) throw new JsonFault("a key cannot be null");
            return read;
        }
    }
}
