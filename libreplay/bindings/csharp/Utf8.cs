using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Replay
{
    /// <summary>Text to and from C. .NET Standard 2.0 cannot marshal UTF-8 by itself.</summary>
    internal static unsafe class Utf8
    {
        /// <summary>The text's bytes and a zero.</summary>
        public static byte[] Ended(string text) => Encoding.UTF8.GetBytes(text + "\0");

        public static string Read(byte* text) => text == null ? "" : Encoding.UTF8.GetString(text, LengthOf(text));

        public static JsonValue Json(byte* text) => Json(text, (UIntPtr)LengthOf(text));

        public static JsonValue Json(byte* text, UIntPtr size) => new JsonValue(Copy(text, size));

        public static byte[] Copy(byte* data, UIntPtr size)
        {
            var copy = new byte[(int)size];
            if (copy.Length > 0) Marshal.Copy((IntPtr)data, copy, 0, copy.Length);
            return copy;
        }

        private static int LengthOf(byte* text)
        {
            int length = 0;
            while (text[length] != 0) ++length;
            return length;
        }
    }

    /// <summary>Strings that a C struct points to. They stay in place until this is disposed.</summary>
    internal sealed unsafe class PinnedStrings : IDisposable
    {
        private readonly List<GCHandle> pins = new List<GCHandle>();

        public byte* Add(string text)
        {
            GCHandle pin = GCHandle.Alloc(Utf8.Ended(text), GCHandleType.Pinned);
            pins.Add(pin);
            return (byte*)pin.AddrOfPinnedObject();
        }

        public Native.replay_bytes AddBytes(string text) =>
            new Native.replay_bytes { data = Add(text), size = (UIntPtr)Encoding.UTF8.GetByteCount(text) };

        public void Dispose()
        {
            foreach (GCHandle pin in pins) pin.Free();
            pins.Clear();
        }
    }
}
