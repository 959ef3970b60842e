using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;

namespace Replay
{
    /// <summary>
    /// Packs the values of one declared type, and reads them from JSON. It uses reflection, and emits no code.
    /// A `place` is the address of such a value in a pinned object or array.
    /// </summary>
    internal abstract unsafe class Codec
    {
        public static readonly AnyCodec Any = new AnyCodec();
        private static readonly ConcurrentDictionary<Type, Codec> Known = new ConcurrentDictionary<Type, Codec>();

        public readonly Type Type;
        public readonly bool IsReference;
        private readonly bool allowsNull;
        // What depends on other codecs is found on first use, because a type may contain itself.
        private TaggedShape tagged;
        private volatile int hasLinks = -1;

        protected Codec(Type type)
        {
            Type = type;
            IsReference = !type.IsValueType;
            allowsNull = IsReference || Nullable.GetUnderlyingType(type) != null;
        }

        /// <summary>What Pack writes.</summary>
        public virtual Shape Shape => Shape.Any;

        /// <summary>A boxed value in which some byte is not zero. Null for a reference or an empty struct.</summary>
        public virtual object Sample => null;

        public virtual int SetByteOfSample => FieldMemory.FirstSetByte(Sample);

        /// <summary>Whether a value is nothing but numbers, which AddTo can list.</summary>
        public virtual bool IsFlat => false;

        public virtual bool CanReadAt => false;

        /// <summary>Whether a value can be or hold an object of a class, which other places may share.</summary>
        public bool CanLink => IsLink || HasLinks;

        /// <summary>Whether any field or element can link.</summary>
        public bool HasLinks
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get { return (hasLinks >= 0 ? hasLinks : hasLinks = FindLinks(new HashSet<Codec>()) ? 1 : 0) == 1; }
        }

        /// <summary>The codecs of its fields or elements.</summary>
        protected virtual IEnumerable<Codec> Parts => Enumerable.Empty<Codec>();

        protected virtual bool IsLink => false;

        public static Codec Of(Type type) =>
            Known.TryGetValue(type, out Codec codec) ? codec : Known.GetOrAdd(type, Make(type));

        public static bool IsOfTheRuntime(Type type) =>
            (type.Namespace + ".").StartsWith("System.", StringComparison.Ordinal);

        /// <summary>A type's name for a tag. It is the same for every compiler and runtime.</summary>
        public static string NameOf(Type type)
        {
            if (type.IsArray) return NameOf(type.GetElementType()) + "[" + type.GetArrayRank() + "]";
            if (type.Name[0] == '<')
            {
                var fields = FieldsCodec.FieldsOf(type).Select(each => $"{Field.NameOf(each)}:{NameOf(each.FieldType)}")
                    .OrderBy(each => each, StringComparer.Ordinal);
                return "{" + string.Join(",", fields) + "}";
            }
            if (!type.IsGenericType) return type.FullName;
            string arguments = string.Join(",", type.GetGenericArguments().Select(NameOf));
            return $"{type.GetGenericTypeDefinition().FullName}<{arguments}>";
        }

        public virtual void AddTo(Row row, int offset) => throw new NotSupportedException();

        public virtual void Pack(PackedWriter writer, byte* place) =>
            PackOrNull(writer, *(byte**)place == null ? null : FieldMemory.Load(place));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void PackOrNull(PackedWriter writer, object value)
        {
            if (value == null) writer.Tag(TaggedShape.Null);
            else PackAsAny(writer, value);
        }

        /// <summary>Packs a value that is not null, with a tag in front.</summary>
        public virtual void PackAsAny(PackedWriter writer, object value)
        {
            writer.Tag(tagged ?? (tagged = TaggedShape.Of(NameOf(Type), Shape)));
            fixed (byte* place = &FieldMemory.Of(value).First) Pack(writer, place);
        }

        /// <summary>Gives a value to the writer's sorter. The caller drops the bytes that this writes.</summary>
        public virtual void AddToOrder(PackedWriter writer, byte* place, int index)
        {
            int start = writer.Length;
            writer.Graph.Sketch(this, place);
            writer.Sorter.Add(index, 0, start, writer.Length);
        }

        public object Read(JsonReader reader)
        {
            if (allowsNull && reader.Take("null")) return null;
            bool isShared = reader.References != null && References.IsSharedCollectionNext(reader);
            return isShared ? reader.References.ReadSharedCollection(reader, this) : ReadValue(reader);
        }

        public virtual void ReadAt(JsonReader reader, byte* place) => throw new NotSupportedException();

        protected virtual object ReadValue(JsonReader reader)
        {
            object value = FormatterServices.GetUninitializedObject(Type);
            fixed (byte* place = &FieldMemory.Of(value).First) ReadAt(reader, place);
            return value;
        }

        /// <summary>The type arguments with which a type is, or implements, a generic interface.</summary>
        protected static Type[] ArgumentsOf(Type type, Type generic) =>
            type.GetInterfaces().Concat(new[] { type })
                .FirstOrDefault(each => each.IsGenericType && each.GetGenericTypeDefinition() == generic)
                ?.GetGenericArguments();

        private bool FindLinks(HashSet<Codec> seen) =>
            Parts.Any(part => part.IsLink || (seen.Add(part) && part.FindLinks(seen)));

        private static Codec Make(Type type)
        {
            if (Nullable.GetUnderlyingType(type) != null) return new NullableCodec(type);
            if (type == typeof(object)) return Any;
            if (type == typeof(JsonValue)) return new VerbatimCodec();
            if (type.IsEnum) return new EnumCodec(type);
            if (type == typeof(string)) return new StringCodec();
            if (type == typeof(char) || type == typeof(decimal)) return new TextCodec(type);
            if (type.IsPrimitive && Type.GetTypeCode(type) != TypeCode.Object) return new NumberCodec(type);
            if (type.IsArray && type.GetArrayRank() > 1) return new GridCodec(type);
            // On Mono, an array of enums is also an IEnumerable of their integers.
            if (type.IsArray) return new ListCodec(type, type.GetElementType());
            // A game's own class may be enumerable and still have other fields.
            if (!IsOfTheRuntime(type)) return new FieldsCodec(type);
            Type[] pair = ArgumentsOf(type, typeof(IDictionary<,>)) ??
                          ArgumentsOf(type, typeof(IReadOnlyDictionary<,>));
            if (pair != null) return new DictionaryCodec(type, pair);
            Type[] element = ArgumentsOf(type, typeof(IEnumerable<>));
            if (element != null) return new ListCodec(type, element[0]);
            return new FieldsCodec(type);
        }
    }

    /// <summary>Remembers the codecs of the few types that one place holds, since Codec.Of is slow.</summary>
    internal struct CodecCache
    {
        private const int MostCodecs = 16;
        private Codec[] codecs;

        public Codec Of(Type type)
        {
            Codec[] known = codecs ?? Array.Empty<Codec>();
            foreach (Codec each in known)
            {
                if ((object)each.Type == (object)type) return each;
            }
            Codec codec = Codec.Of(type);
            if (known.Length < MostCodecs) codecs = known.Concat(new[] { codec }).ToArray();
            return codec;
        }
    }
}
