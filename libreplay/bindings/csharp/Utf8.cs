using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using static Replay.Native;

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

    /// <summary>What a C struct points to. It stays in place until this is disposed.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private readonly List<GCHandle> pins = new List<GCHandle>();

        public byte* Add(string text) => Add(Utf8.Ended(text));

        public byte* Add(Array items)
        {
            GCHandle pin = GCHandle.Alloc(items, GCHandleType.Pinned);
            pins.Add(pin);
            return (byte*)pin.AddrOfPinnedObject();
        }

        public replay_entry* Add<T>(IDictionary<string, T> values, Func<T, byte[]> toBytes)
        {
            var entries = (replay_entry*)Add(new byte[values.Count * sizeof(replay_entry)]);
            replay_entry* next = entries;
            foreach (var each in values)
            {
                byte[] data = toBytes(each.Value);
                *next++ = new replay_entry { name = Add(each.Key), data = Add(data), size = (UIntPtr)data.Length };
            }
            return entries;
        }

        public void Dispose()
        {
            foreach (GCHandle pin in pins) pin.Free();
            pins.Clear();
        }
    }
}
