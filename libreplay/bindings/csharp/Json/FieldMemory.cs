using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;

namespace Replay
{
    /// <summary>A codec whose values hold no reference, and so can be copied straight from and to memory.</summary>
    internal unsafe interface IFlatCodec
    {
        /// <summary>A boxed value in which some byte is not zero, or null if this type is not flat after all.</summary>
        object Sample { get; }

        void WriteAt(JsonWriter writer, byte* place);
        void ReadAt(JsonReader reader, byte* place);
    }

    /// <summary>
    /// The memory of an object's fields. On Mono, FieldInfo.GetValue costs several times as much as
    /// all else that is done with a number, and IL2CPP rules out generating code.
    /// </summary>
    internal sealed unsafe class FieldMemory
    {
        /// <summary>Fixing this pins the object, and gives the address of its fields.</summary>
        public byte First = 0;

        public static FieldMemory Of(object value) => new Overlay { Value = value }.Memory;

        /// <summary>An instance with every field zero. No constructor or finaliser runs on it.</summary>
        public static object Blank(Type type)
        {
            object blank = FormatterServices.GetUninitializedObject(type);
            GC.SuppressFinalize(blank);
            return blank;
        }

        /// <summary>Finds a field by setting it in a blank object, so that no runtime's layout is assumed.</summary>
        public static int OffsetOf(Type type, FieldInfo field, object sample)
        {
            object probe = Blank(type);
            field.SetValue(probe, sample);
            return FirstSetByte(probe) - FirstSetByte(sample);
        }

        /// <summary>Which word of the object a string field is, or -1 if StringAt does not reach that far.</summary>
        public static int WordOf(Type type, FieldInfo field)
        {
            object probe = Blank(type);
            field.SetValue(probe, "");
            int word = 0;
            fixed (byte* start = &Of(probe).First)
            {
                while (((IntPtr*)start)[word] == IntPtr.Zero) ++word;
            }
            return word < 4 ? word : -1;
        }

        // A reference must not go through a pointer, where the garbage collector would not see it.
        public static ref object StringAt(object value, int word)
        {
            Words words = new Overlay { Value = value }.Words;
            switch (word)
            {
                case 0: return ref words.First;
                case 1: return ref words.Second;
                case 2: return ref words.Third;
                default: return ref words.Fourth;
            }
        }

        private static int FirstSetByte(object value)
        {
            int offset = 0;
            fixed (byte* start = &Of(value).First)
            {
                while (start[offset] == 0) ++offset;
            }
            return offset;
        }

        private sealed class Words
        {
            public object First = null, Second = null, Third = null, Fourth = null;
        }

        [StructLayout(LayoutKind.Explicit)]
        private struct Overlay
        {
            [FieldOffset(0)] public object Value;
            [FieldOffset(0)] public FieldMemory Memory;
            [FieldOffset(0)] public Words Words;
        }
    }
}
