using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;

namespace Replay
{
    /// <summary>
    /// The memory of an object's fields. On Mono, FieldInfo.GetValue costs many times as much as all else that is done
    /// with a number, and IL2CPP rules out generating code. Offsets are found by probing, so no layout is assumed.
    /// </summary>
    internal sealed unsafe class FieldMemory
    {
        // A reference must never be held as a number, which the garbage collector would not update. These two are
        // given the address of a pinned field, and their methods take it as a `ref object`.
        public static readonly Loader Load = new Overlay { Value = (RefLoader)LoadRef }.Loader;
        public static readonly Storer Store = new Overlay { Value = (RefStorer)StoreRef }.Storer;

        // This object never moves or dies, so its address is safe in any word of a probe.
        private static readonly IntPtr Marker = PinForever(new byte[1]);

        /// <summary>Fixing this pins the object, and gives the address of its fields.</summary>
        public byte First = 0;

        public delegate object Loader(byte* place);
        public delegate void Storer(byte* place, object value);
        private delegate object RefLoader(ref object place);
        private delegate void RefStorer(ref object place, object value);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static FieldMemory Of(object value) => new Overlay { Value = value }.Memory;

        /// <summary>An instance with every field zero. No constructor or finaliser runs on it.</summary>
        public static object Blank(Type type)
        {
            object blank = FormatterServices.GetUninitializedObject(type);
            GC.SuppressFinalize(blank);
            return blank;
        }

        /// <summary>Finds a field of a value type by setting it to a sample, in which some byte is not zero.</summary>
        public static int OffsetOf(Type type, FieldInfo field, object sample, int setByte)
        {
            object probe = Blank(type);
            field.SetValue(probe, sample);
            return FirstSetByte(probe) - setByte;
        }

        /// <summary>Finds a reference field, by marking one word after another until it is not null.</summary>
        public static int OffsetOfReference(Type type, FieldInfo field)
        {
            object probe = Blank(type);
            fixed (byte* start = &Of(probe).First)
            {
                for (var word = (IntPtr*)start; ; ++word)
                {
                    *word = Marker;
                    bool isFound = field.GetValue(probe) != null;
                    *word = IntPtr.Zero;
                    if (isFound) return (int)((byte*)word - start);
                }
            }
        }

        /// <summary>Makes the reference at this offset of a sample other than null.</summary>
        public static void Mark(object sample, int offset)
        {
            fixed (byte* start = &Of(sample).First) *(IntPtr*)(start + offset) = Marker;
        }

        public static int FirstSetByte(object value, int from = 0)
        {
            fixed (byte* start = &Of(value).First)
            {
                while (start[from] == 0) ++from;
            }
            return from;
        }

        private static object LoadRef(ref object place) => place;

        private static void StoreRef(ref object place, object value) => place = value;

        private static IntPtr PinForever(object value)
        {
            GCHandle.Alloc(value, GCHandleType.Pinned);
            int first = new ArrayLayout(typeof(object)).Start;
            fixed (byte* start = &Of(new[] { value }).First) return *(IntPtr*)(start + first);
        }

        [StructLayout(LayoutKind.Explicit)]
        private struct Overlay
        {
            [FieldOffset(0)] public object Value;
            [FieldOffset(0)] public FieldMemory Memory;
            [FieldOffset(0)] public Loader Loader;
            [FieldOffset(0)] public Storer Storer;
        }
    }

    /// <summary>Where an array's elements are, counted from FieldMemory.First.</summary>
    internal unsafe struct ArrayLayout
    {
        public readonly int Start, Stride;

        public ArrayLayout(Type element, int rank = 1)
        {
            var lengths = new int[rank];
            for (int i = 0; i < rank; ++i) lengths[i] = i == 0 ? 2 : 1;
            Array probe = Array.CreateInstance(element, lengths);
            fixed (byte* start = &FieldMemory.Of(probe).First)
            {
                Start = (int)((byte*)Marshal.UnsafeAddrOfPinnedArrayElement(probe, 0) - start);
                Stride = (int)((byte*)Marshal.UnsafeAddrOfPinnedArrayElement(probe, 1) - start) - Start;
            }
        }
    }
}
