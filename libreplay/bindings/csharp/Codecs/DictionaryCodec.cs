using System;
using System.Collections;
using System.Collections.Generic;
using System.Text;

namespace Replay
{
    /// <summary>A dictionary, as an object. A key that is not text is named by its JSON.</summary>
    internal sealed unsafe class DictionaryCodec : CollectionCodec
    {
        private readonly Codec key;
        private readonly FieldsCodec pairs;
        private readonly Type made;
        private readonly CollectionCheck check;
        private readonly Elements elements;
        // The packed form has these two kinds of key. Any other is printed here, and stored as text.
        private readonly bool keyIsInteger, keyIsString;
        private Shape keyShape;

        public DictionaryCodec(Type type, Type[] pair) : base(type, pair[1])
        {
            key = Of(pair[0]);
            keyIsInteger = (key as NumberCodec)?.IsFloat == false;
            keyIsString = key is StringCodec;
            pairs = (FieldsCodec)Of(typeof(KeyValuePair<,>).MakeGenericType(pair));
            made = type.IsInterface ? typeof(Dictionary<,>).MakeGenericType(pair) : type;
            check = new CollectionCheck(type, made);
            elements = new Elements(pairs.Type, check.IsKnown ? made : null);
        }

        protected override IEnumerable<Codec> Parts => new[] { key, Element };

        protected override void PackCollection(PackedWriter writer, object value)
        {
            if (!(value is IDictionary))
            {
                throw new JsonFault($"{value.GetType().Name} cannot be listed; use a Dictionary");
            }
            check.Check(value, writer.Purpose);
            Array items = elements.Of(value, writer.Spares, out int count, out bool isBorrowed);
            int block = Begin(writer, count >= FewestInBlock ? Packed.Block : Packed.Small);
            writer.Descend();
            writer.Int32(count);
            int order = writer.Sorter.Count;
            fixed (byte* start = &FieldMemory.Of(items).First)
            {
                // The order depends on what was once removed. It must reach neither a block, nor the choice of homes.
                bool sorts = writer.Form == Form.View && (writer.HashedBlocks > 0 || HasLinks || writer.Graph.IsSketch);
                if (sorts) Sort(writer, start + elements.Layout.Start, count);
                PackPairs(writer, items, start + elements.Layout.Start, count, sorts ? order : -1);
            }
            writer.Sorter.Count = order;
            --writer.Depth;
            End(writer, block);
            if (isBorrowed) elements.GiveBack(items, count, writer.Spares);
        }

        protected override TaggedShape ShapeWith(Shape element, string name) => TaggedShape.Of(
            $"map from {NameOf(key.Type)} to {name}", Shape.Map(keyIsInteger ? key.Shape : Shape.Text, element));

        protected override object ReadValue(JsonReader reader)
        {
            if (made.GetConstructor(Type.EmptyTypes) == null)
            {
                throw new JsonFault($"{Type.Name} cannot be filled; use a Dictionary");
            }
            var dictionary = (IDictionary)Activator.CreateInstance(made);
            for (bool more = reader.Open('{'); more; more = reader.Next('}'))
            {
                string name = reader.Name();
                try
                {
                    object read = ReadKey(name, reader.References), value = Element.Read(reader);
                    if (reader.References == null || !key.CanLink) dictionary[read] = value;
                    else reader.References.FillLater(() => dictionary[read] = value);
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(name);
                }
            }
            return dictionary;
        }

        private void Sort(PackedWriter writer, byte* first, int count)
        {
            int order = writer.Sorter.Count, start = writer.Length, keyOffset = pairs.Layout.Fields[0].Offset;
            for (int index = 0; index < count; ++index)
            {
                byte* place = first + (long)index * elements.Layout.Stride;
                // Two keys that are objects may look alike, and then their values decide.
                if (!keyIsInteger && key.CanLink) pairs.AddToOrder(writer, place, index);
                else key.AddToOrder(writer, place + keyOffset, index);
            }
            writer.Sorter.Sort(order, writer.Bytes);
            writer.Length = start;
            for (int i = 0; i < count && !writer.DiffersFromSave; ++i)
            {
                writer.DiffersFromSave = writer.Sorter[order + i] != i;
            }
        }

        private void PackPairs(PackedWriter writer, Array items, byte* first, int count, int order)
        {
            int keyOffset = pairs.Layout.Fields[0].Offset, valueOffset = pairs.Layout.Fields[1].Offset, index = 0;
            Homes survey = writer.Graph.Survey;
            int dictionary = survey?.Current ?? 0;
            try
            {
                for (int done = 0; done < count; ++done)
                {
                    index = order < 0 ? done : writer.Sorter[order + done];
                    byte* place = first + (long)index * elements.Layout.Stride;
                    if (survey != null) SurveyKey(writer, dictionary, place + keyOffset);
                    else if (keyIsInteger) key.Pack(writer, place + keyOffset);
                    else PackName(writer, place + keyOffset);
                    if (survey == null || Element.CanLink) Element.Pack(writer, place + valueOffset);
                }
            }
            catch (JsonFault fault)
            {
                throw fault.Within(pairs.Layout.Fields[0].Info.GetValue(items.GetValue(index)).ToString());
            }
        }

        private void SurveyKey(PackedWriter writer, int dictionary, byte* place)
        {
            Homes survey = writer.Graph.Survey;
            if (!keyIsInteger && key.CanLink)
            {
                survey.Take(dictionary, Homes.StepKind.Unnamed, null, 0);
                key.Pack(writer, place);
                survey.Take(dictionary, Homes.StepKind.Unnamed, null, 0);
                return;
            }
            int start = writer.Length;
            // The survey skips most fields, and the name needs them all.
            writer.Graph.Survey = null;
            try
            {
                if (keyIsInteger) key.Pack(writer, place);
                else PackName(writer, place);
            }
            finally
            {
                writer.Graph.Survey = survey;
            }
            survey.Take(dictionary, Homes.StepKind.Key, Packed.Small.Shape.Key, survey.Keys.Length);
            survey.Keys.Append(writer.Bytes, start, writer.Length - start);
        }

        private void PackName(PackedWriter writer, byte* place)
        {
            if (keyIsString)
            {
                writer.Text((string)FieldMemory.Load(place));
                return;
            }
            if (writer.Purpose == Purpose.Load && key == Any && !(FieldMemory.Load(place) is string))
            {
                throw new JsonFault("the key would be read back as a string; declare the keys' own type");
            }
            int start = writer.Length;
            key.Pack(writer, place);
            if (writer.Graph.IsSketch && key.CanLink) return;
            ByteBuffer name = writer.Printer.NameAt(writer.Bytes, start, keyShape ?? (keyShape = key.Shape));
            writer.Length = start;
            writer.Int32(name.Length);
            writer.Append(name.Bytes, 0, name.Length);
        }

        private object ReadKey(string name, References references)
        {
            if (keyIsString || key == Any) return name;
            Type type = Nullable.GetUnderlyingType(key.Type) ?? key.Type;
            bool isText = type == typeof(char) || (type.IsEnum && Enum.IsDefined(type, name));
            byte[] json = isText ? JsonValue.From(name).Text : Encoding.UTF8.GetBytes(name);
            return key.Read(new JsonReader(json) { References = references }) ??
                   throw new JsonFault("a key cannot be null");
        }
    }
}
