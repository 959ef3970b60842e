using System;
using System.Text;

namespace Replay
{
    /// <summary>
    /// Turns what a PackedWriter has written into JSON text. The library's printer would not do: the names of keys, the
    /// order of sets and the hashes under the schema "json" all depend on how this binding spells a float.
    /// </summary>
    internal sealed unsafe class Printer
    {
        private readonly PackedWriter writer;
        private readonly JsonWriter json = new JsonWriter();
        private byte* next;

        public Printer(PackedWriter writer)
        {
            this.writer = writer;
        }

        /// <summary>The text of the writer's value that begins at start. It lasts until the next call.</summary>
        public ByteBuffer TextAt(int start, Shape shape) => TextAt(writer.Bytes, start, shape, false);

        /// <summary>The name that a key gives its member: its text without quotes, or else its JSON.</summary>
        public ByteBuffer NameAt(byte[] bytes, int start, Shape shape) => TextAt(bytes, start, shape, true);

        private ByteBuffer TextAt(byte[] bytes, int start, Shape shape, bool isName)
        {
            json.Length = 0;
            fixed (byte* first = bytes)
            {
                next = first + start;
                Print(shape);
            }
            if (!isName || json.Bytes[0] != '"') return json;
            bool hasEscapes = Array.IndexOf(json.Bytes, (byte)'\\', 0, json.Length) >= 0;
            int count = json.Length - 2;
            json.Length = 0;
            if (hasEscapes) json.Append(Encoding.UTF8.GetBytes(new JsonReader(json.Bytes).Text()));
            else json.Append(json.Bytes, 1, count);
            return json;
        }

        private void Print(Shape shape)
        {
            switch (shape.Kind)
            {
                case ShapeKind.Number: PrintNumber(shape); break;
                case ShapeKind.Enum: PrintEnum(shape); break;
                case ShapeKind.Constant: json.Append(shape.Names[0]); break;
                case ShapeKind.Any: Print(writer.ShapeOf(Count()).Shape); break;
                case ShapeKind.Optional: Print(*next++ != 0 ? shape.Element : TaggedShape.Null.Shape); break;
                case ShapeKind.Struct: PrintStruct(shape); break;
                case ShapeKind.List:
                case ShapeKind.Map: PrintElements(shape); break;
                case ShapeKind.Block:
                    Count();
                    Print(shape.Element);
                    break;
                case ShapeKind.Text:
                    int count = Count();
                    json.Text(next, count);
                    next += count;
                    break;
                case ShapeKind.Json:
                    for (int left = Count(); left > 0; --left) json.Byte(*next++);
                    break;
            }
        }

        private int Count()
        {
            next += 4;
            return *(int*)(next - 4);
        }

        private void PrintNumber(Shape shape)
        {
            byte* place = next;
            next += shape.Size;
            // Some processors cannot load a float from an odd address.
            long bits = NumberCodec.IntegerAt(place, shape.Code == TypeCode.Single ? TypeCode.Int32 : shape.Code);
            switch (shape.Code)
            {
                case TypeCode.Single: json.Real(*(float*)&bits); break;
                case TypeCode.Double: json.Real(*(double*)&bits); break;
                case TypeCode.Boolean: json.Ascii(bits != 0 ? "true" : "false"); break;
                case TypeCode.UInt64: json.Integer(unchecked((ulong)bits)); break;
                default: json.Integer(bits); break;
            }
        }

        private void PrintEnum(Shape shape)
        {
            if (!shape.Names.TryGetValue(NumberCodec.IntegerAt(next, shape.Element.Code), out byte[] name))
            {
                PrintNumber(shape.Element);
                return;
            }
            json.Append(name);
            next += shape.Element.Size;
        }

        private void PrintStruct(Shape shape)
        {
            json.Byte('{');
            foreach (Member member in shape.Members)
            {
                json.Append(member.Label);
                Print(member.Shape);
                json.Byte(',');
            }
            json.Close('}');
        }

        private void PrintElements(Shape shape)
        {
            json.Byte(shape.Key == null ? '[' : '{');
            for (int left = Count(); left > 0; --left)
            {
                if (shape.Key != null) PrintKey(shape.Key);
                Print(shape.Element);
                json.Byte(',');
            }
            json.Close(shape.Key == null ? ']' : '}');
        }

        // A key is a text, a number, a truth value or an enum.
        private void PrintKey(Shape shape)
        {
            bool isText = shape.Kind == ShapeKind.Text || shape.Kind == ShapeKind.Enum &&
                          shape.Names.ContainsKey(NumberCodec.IntegerAt(next, shape.Element.Code));
            if (!isText) json.Byte('"');
            Print(shape);
            json.Ascii(isText ? ":" : "\":");
        }
    }
}
