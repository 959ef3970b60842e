using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;

namespace Replay
{
    /// <summary>Gives a collection's elements as an array. The usual collections make no garbage.</summary>
    internal sealed unsafe class Elements
    {
        private static int made;

        public readonly ArrayLayout Layout;
        private readonly int number = Interlocked.Increment(ref made);
        private readonly Type element;
        private readonly Type list;
        private readonly Type copyable;
        private readonly int itemsOffset, sizeOffset;
        private readonly ISetCopier setCopier;

        /// <summary>`usual` is the type of most values, if it is known to be no more than its elements.</summary>
        public Elements(Type element, Type usual)
        {
            this.element = element;
            Layout = new ArrayLayout(element);
            if (usual == null) return;
            FieldInfo[] fields = FieldsCodec.FieldsOf(usual).ToArray();
            FieldInfo items = fields.FirstOrDefault(each => each.Name == "_items");
            FieldInfo size = fields.FirstOrDefault(each => each.Name == "_size");
            if (CollectionCheck.IsOneOf(usual, typeof(List<>)) && items != null && size != null)
            {
                list = usual;
                itemsOffset = FieldMemory.OffsetOfReference(list, items);
                sizeOffset = FieldMemory.OffsetOf(list, size, -1, 0);
            }
            if (CollectionCheck.IsOneOf(usual, typeof(HashSet<>))) setCopier = SetCopierOf(element);
            if (setCopier != null || typeof(ICollection).IsAssignableFrom(usual)) copyable = usual;
        }

        private interface ISetCopier
        {
            int CountOf(object set);
            void Copy(object set, Array to);
        }

        /// <summary>The array may be longer than count. If it is borrowed, pass it to GiveBack.</summary>
        public Array Of(object collection, SpareArrays spares, out int count, out bool isBorrowed)
        {
            object type = collection.GetType();
            isBorrowed = false;
            Array items;
            if (type == (object)list)
            {
                fixed (byte* fields = &FieldMemory.Of(collection).First)
                {
                    items = (Array)FieldMemory.Load(fields + itemsOffset);
                    count = Math.Min(*(int*)(fields + sizeOffset), items.Length);
                }
                return items;
            }
            items = collection as Array;
            if (items == null && type == (object)copyable)
            {
                isBorrowed = true;
                count = setCopier?.CountOf(collection) ?? ((ICollection)collection).Count;
                items = spares.Take(number, element, count);
                if (setCopier != null) setCopier.Copy(collection, items);
                else ((ICollection)collection).CopyTo(items, 0);
                return items;
            }
            items = items ?? ToArray(((IEnumerable)collection).Cast<object>().ToList());
            count = items.Length;
            return items;
        }

        public void GiveBack(Array items, int count, SpareArrays spares)
        {
            Array.Clear(items, 0, count);
            spares.GiveBack(number, items);
        }

        // On Mono, ArrayList.ToArray cannot make an array of nullable values.
        public Array ToArray(List<object> all)
        {
            Array items = Array.CreateInstance(element, all.Count);
            for (int i = 0; i < all.Count; ++i) items.SetValue(all[i], i);
            return items;
        }

        private static ISetCopier SetCopierOf(Type element)
        {
            try
            {
                return (ISetCopier)Activator.CreateInstance(typeof(SetCopier<>).MakeGenericType(element));
            }
            catch (SystemException)
            {
                return null; // A runtime that compiles ahead of time may lack this class. The set is then enumerated.
            }
        }

        // HashSet is the one usual collection that has no CopyTo for an untyped array.
        private sealed class SetCopier<T> : ISetCopier
        {
            public int CountOf(object set) => ((HashSet<T>)set).Count;

            public void Copy(object set, Array to) => ((HashSet<T>)set).CopyTo((T[])to);
        }
    }

    /// <summary>The arrays that one writer copies collections into, kept by the number of their Elements.</summary>
    internal sealed class SpareArrays
    {
        private readonly List<Stack<Array>> spares = new List<Stack<Array>>();

        public Array Take(int number, Type element, int count)
        {
            while (spares.Count <= number) spares.Add(null);
            Stack<Array> own = spares[number] ?? (spares[number] = new Stack<Array>());
            Array spare = own.Count > 0 ? own.Pop() : null;
            return spare?.Length >= count ? spare : Array.CreateInstance(element, count + count / 2 + 4);
        }

        public void GiveBack(int number, Array items) => spares[number].Push(items);
    }
}
