using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Replay;

/// <summary>States of random types. Reflection builds and compares them, and not the binding.</summary>
public static class RandomStatesTest
{
    private enum Small : sbyte { Low = -1, High = 1 }
    private enum Wide : ulong { One = 1, Top = 1UL << 63 }
    private struct Nothing { }
    private struct Tuple<A, B, C> { public A First; public B Second; public C Third; }
    private class Base<A> { public int Id; public A First; public Base<A> Link; }
    private sealed class Plain<A, B, C> { public C Third; public A First; public B Second; }
    private abstract class Shape { public short Size; }
    private sealed class Dot : Shape { }
    private sealed class Box : Shape { public string Label; public Shape Inner; }

    private static readonly Type[] Keys = { typeof(int), typeof(string), typeof(long), typeof(Small), typeof(char) };
    private static readonly Type[] Leaves = Keys.Concat(new[]
    {
        typeof(bool), typeof(byte), typeof(sbyte), typeof(short), typeof(ushort), typeof(uint), typeof(ulong),
        typeof(float), typeof(double), typeof(decimal), typeof(Wide), typeof(Nothing), typeof(Shape),
    }).ToArray();
    private static readonly Type[] Generics =
    {
        typeof(Tuple<,,>), typeof(Tuple<,,>), typeof(Plain<,,>), typeof(Plain<,,>), typeof(Base<>), typeof(Nullable<>),
        typeof(List<>), typeof(Queue<>), typeof(Dictionary<,>), typeof(Array),
    };

    public static void EveryValueIsKeptAndHashed()
    {
        for (int seed = 0; seed < 120; ++seed)
        {
            var random = new Random(seed);
            Type type = typeof(List<>).MakeGenericType(RandomType(random, 3));
            var maker = new Maker(seed, -1);
            object state = maker.Make(type, 0);
            RecordedTick tick = Holder.Recorded(new Holder { Value = state });
            string hash = tick.Hashes[""];
            Same(Differs(state, Read(tick.Keyframe.Value, type), null, new HashSet<object>()), false, seed);

            object loaded = Read(JsonValue.From(state), type);
            Same(Differs(state, loaded, new Dictionary<object, object>(), null), false, seed);
            Same(Holder.HashOf(loaded), hash, seed);
            for (int i = 0; i < 2 && maker.LeafCount > 0; ++i)
            {
                object changed = new Maker(seed, random.Next(maker.LeafCount)).Make(type, 0);
                Same(Holder.HashOf(changed) == hash, false, seed);
            }
        }
    }

    private static void Same<T>(T actual, T expected, int seed) =>
        Check.Same($"{actual} for {seed}", $"{expected} for {seed}");

    private static object Read(JsonValue json, Type type) =>
        typeof(JsonValue).GetMethod("As").MakeGenericMethod(type).Invoke(json, null);

    private static Type RandomType(Random random, int depth)
    {
        if (depth == 0 || random.Next(4) == 0) return Leaves[random.Next(Leaves.Length)];
        Type generic = Generics[random.Next(Generics.Length)], inner = RandomType(random, depth - 1);
        if (generic == typeof(Array)) return inner.MakeArrayType();
        if (generic == typeof(Dictionary<,>)) return generic.MakeGenericType(Keys[random.Next(Keys.Length)], inner);
        bool allowsNull = !inner.IsValueType || Nullable.GetUnderlyingType(inner) != null;
        if (generic == typeof(Nullable<>) && allowsNull) return inner;
        return generic.MakeGenericType(generic.GetGenericArguments()
            .Select((each, i) => i == 0 ? inner : RandomType(random, depth - 1)).ToArray());
    }

    /// <summary>With `twins`, the two must also share the same objects. With `seen`, only their values count.</summary>
    private static bool Differs(object a, object b, Dictionary<object, object> twins, HashSet<object> seen)
    {
        if (a == null || b == null || a.GetType() != b.GetType()) return a != b;
        Func<object, object, bool> differs = (x, y) => Differs(x, y, twins, seen);
        if (a is IConvertible) return !a.Equals(b);
        if (a is IDictionary)
        {
            IDictionary first = (IDictionary)a, second = (IDictionary)b;
            bool isReordered = twins != null && !first.Keys.Cast<object>().SequenceEqual(second.Keys.Cast<object>());
            return isReordered || first.Count != second.Count ||
                   first.Keys.Cast<object>().Any(key => !second.Contains(key) || differs(first[key], second[key]));
        }
        if (a is ICollection)
        {
            return ((ICollection)a).Count != ((ICollection)b).Count ||
                   ((ICollection)a).Cast<object>().Zip(((ICollection)b).Cast<object>(), differs).Any(each => each);
        }
        if (!a.GetType().IsValueType)
        {
            if (twins != null && twins.ContainsKey(a)) return twins[a] != b;
            if (twins != null) twins[a] = b;
            else if (!seen.Add(b)) return false;
        }
        return a.GetType().GetFields().Any(field => differs(field.GetValue(a), field.GetValue(b)));
    }

    /// <summary>The same seed makes the same state, but for the one leaf that is to be changed.</summary>
    private sealed class Maker
    {
        public int LeafCount;
        private readonly Random random;
        private readonly int changedLeaf;
        private readonly bool shares, hasNulls;
        private readonly List<object> objects = new List<object>();

        public Maker(int seed, int changedLeaf)
        {
            random = new Random(seed);
            this.changedLeaf = changedLeaf;
            shares = seed % 3 == 0;
            hasNulls = seed % 2 == 0;
        }

        public object Make(Type type, int depth)
        {
            Type inner = Nullable.GetUnderlyingType(type);
            bool mayBeNull = depth > 0 && (inner != null || !type.IsValueType);
            if (mayBeNull && (depth > 5 || (hasNulls && random.Next(6) == 0))) return null;
            type = inner ?? type;
            if (typeof(IConvertible).IsAssignableFrom(type)) return Leaf(type, LeafCount++ == changedLeaf);
            if (typeof(ICollection).IsAssignableFrom(type)) return Collection(type, depth);
            object[] known = shares ? objects.Where(type.IsInstanceOfType).ToArray() : new object[0];
            if (known.Length > 0 && random.Next(3) == 0) return known[random.Next(known.Length)];
            if (type.IsAbstract) type = random.Next(2) == 0 ? typeof(Dot) : typeof(Box);
            object made = Activator.CreateInstance(type);
            if (!type.IsValueType) objects.Add(made);
            foreach (FieldInfo field in type.GetFields().OrderBy(each => each.Name))
            {
                field.SetValue(made, Make(field.FieldType, depth + 1));
            }
            return made;
        }

        private object Collection(Type type, int depth)
        {
            int count = random.Next(depth == 0 || random.Next(20) == 0 ? 50 : 4);
            Type[] arguments = type.IsArray ? new[] { type.GetElementType() } : type.GetGenericArguments();
            if (arguments.Length == 2)
            {
                var dictionary = (IDictionary)Activator.CreateInstance(type);
                for (int i = 0; i < count; ++i)
                {
                    object key = Leaf(arguments[0], false);
                    if (!dictionary.Contains(key)) dictionary[key] = Make(arguments[1], depth + 1);
                }
                return dictionary;
            }
            Array items = Array.CreateInstance(arguments[0], count);
            for (int i = 0; i < count; ++i) items.SetValue(Make(arguments[0], depth + 1), i);
            return type.IsArray ? items : type.GetConstructor(new[] { items.GetType() }).Invoke(new object[] { items });
        }

        private unsafe object Leaf(Type type, bool isChanged)
        {
            long bits = ((long)random.Next() << 33 ^ (long)random.Next() << 2 ^ random.Next(4)) >> random.Next(2) * 62;
            if (isChanged) bits ^= 1;
            // These floats are finite, since a changed NaN is no change.
            long wide = bits & ~(1L << 52);
            int narrow = (int)bits & ~(1 << 23);
            object value;
            switch (Type.GetTypeCode(type))
            {
                case TypeCode.Boolean: return (bits & 1) == 1;
                case TypeCode.Single: return *(float*)&narrow;
                case TypeCode.Double: return *(double*)&wide;
                case TypeCode.Decimal: return bits / 100m;
                case TypeCode.Char: return (char)(bits & 0xfff);
                case TypeCode.String: return ((bits & 2) == 0 ? "" : "é\"/~😀\n") + (bits & 0xfff);
                case TypeCode.Byte: value = (byte)bits; break;
                case TypeCode.SByte: value = (sbyte)bits; break;
                case TypeCode.Int16: value = (short)bits; break;
                case TypeCode.UInt16: value = (ushort)bits; break;
                case TypeCode.Int32: value = (int)bits; break;
                case TypeCode.UInt32: value = (uint)bits; break;
                case TypeCode.UInt64: value = (ulong)bits; break;
                default: value = bits; break;
            }
            return type.IsEnum ? Enum.ToObject(type, value) : value;
        }
    }
}
