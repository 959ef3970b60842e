using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Threading;

namespace Replay
{
    internal enum ShapeKind { Number, Enum, Text, Json, Any, Constant, Optional, List, Map, Struct, Block }

    /// <summary>A type of the packed form, as formats/packed.md lists them.</summary>
    internal sealed class Shape
    {
        public static readonly Shape Text = new Shape(ShapeKind.Text, "\"text\"");
        public static readonly Shape Json = new Shape(ShapeKind.Json, "\"json\"");
        public static readonly Shape Any = new Shape(ShapeKind.Any, "\"any\"");

        public readonly ShapeKind Kind;
        /// <summary>The JSON that describes this among a packed value's types.</summary>
        public readonly string Description;
        public TypeCode Code;
        public int Size;
        public Shape Element, Key;
        public Member[] Members;
        /// <summary>The JSON of an enum's values by their numbers. A constant's is under 0.</summary>
        public Dictionary<long, byte[]> Names;

        private Shape(ShapeKind kind, string description)
        {
            Kind = kind;
            Description = description;
        }

        public static Shape Number(TypeCode code)
        {
            // TypeCode lists the integers by their size, each signed one before the unsigned.
            int integer = code - TypeCode.SByte;
            int size = code == TypeCode.Boolean ? 1 : code < TypeCode.Single ? 1 << integer / 2 : 4 << integer % 2;
            string family = code >= TypeCode.Single ? "float" : integer % 2 == 0 ? "int" : "uint";
            string name = code == TypeCode.Boolean ? "bool" : family + 8 * size;
            return new Shape(ShapeKind.Number, $"\"{name}\"") { Code = code, Size = size };
        }

        public static Shape Enum(Shape integer, SortedDictionary<long, string> names)
        {
            Func<long, IFormattable> exact = each => integer.Code == TypeCode.UInt64 ? (ulong)each : (IFormattable)each;
            string listed = string.Join(",", names.Select(
                each => $"\"{exact(each.Key).ToString(null, CultureInfo.InvariantCulture)}\":\"{each.Value}\""));
            return new Shape(ShapeKind.Enum, $"{{\"enum\":{integer.Description},\"names\":{{{listed}}}}}")
            {
                Element = integer,
                Names = names.ToDictionary(each => each.Key, each => Encoding.UTF8.GetBytes($"\"{each.Value}\"")),
            };
        }

        public static Shape Constant(string json) => new Shape(ShapeKind.Constant, "{\"const\":" + json + "}")
        {
            Names = new Dictionary<long, byte[]> { [0] = Encoding.UTF8.GetBytes(json) },
        };

        public static Shape Optional(Shape element) => Around(ShapeKind.Optional, "optional", element);

        public static Shape List(Shape element) => Around(ShapeKind.List, "list", element);

        public static Shape Block(Shape element) => Around(ShapeKind.Block, "block", element);

        public static Shape Map(Shape key, Shape element) =>
            new Shape(ShapeKind.Map, "{\"map\":" + element.Description + ",\"key\":" + key.Description + "}")
            {
                Key = key,
                Element = element,
            };

        public static Shape Struct(IEnumerable<Member> members)
        {
            Member[] all = members.Where(each => each != null).ToArray();
            string listed = string.Join(",", all.Select(each => $"\"{each.Name}\":{each.Shape.Description}"));
            return new Shape(ShapeKind.Struct, "{\"struct\":{" + listed + "}}") { Members = all };
        }

        private static Shape Around(ShapeKind kind, string word, Shape element) =>
            new Shape(kind, "{\"" + word + "\":" + element.Description + "}") { Element = element };
    }

    /// <summary>A field of a struct in the packed form. Its name needs no escapes.</summary>
    internal sealed class Member
    {
        public readonly string Name;
        public readonly Shape Shape;
        /// <summary>The name in quotes, and the colon.</summary>
        public readonly byte[] Label;

        public Member(string name, Shape shape)
        {
            Name = name;
            Shape = shape;
            Label = Encoding.UTF8.GetBytes($"\"{name}\":");
        }
    }

    /// <summary>A shape that an "any" can hold. Its tag depends only on its name.</summary>
    internal sealed class TaggedShape
    {
        private static readonly ConcurrentDictionary<string, TaggedShape> Known =
            new ConcurrentDictionary<string, TaggedShape>();
        private static int made;

        public static readonly TaggedShape Null = Of("null", Shape.Constant("null"));

        public readonly string Name;
        public readonly Shape Shape;
        public readonly int Tag;
        /// <summary>Its member of a packed value's types.</summary>
        public readonly byte[] Entry;
        /// <summary>An index for a writer's own tables. It differs from one process to the next.</summary>
        public readonly int Number = Interlocked.Increment(ref made);

        private TaggedShape(string name, Shape shape)
        {
            Name = name;
            Shape = shape;
            // This is FNV-1a. Tags are hashed inside blocks, so another function would break replays.
            uint tag = name.Aggregate(2166136261, (hash, letter) => unchecked((hash ^ letter) * 16777619));
            Tag = unchecked((int)tag);
            Entry = Encoding.UTF8.GetBytes($"\"{tag}\":{shape.Description}");
        }

        public static TaggedShape Of(string name, Shape shape) =>
            Known.GetOrAdd(name + shape.Description, key => new TaggedShape(name, shape));

        /// <summary>The same value as a block. Its data has a count in front.</summary>
        public TaggedShape AsBlock() => Of("block of " + Name, Shape.Block(Shape));
    }
}
