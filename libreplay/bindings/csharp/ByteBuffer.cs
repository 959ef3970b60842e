using System;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>Bytes that grow at the end. The memory is used again, so writing makes no garbage.</summary>
    internal unsafe class ByteBuffer
    {
        // The library takes no larger state.
        private const int MostBytes = 1 << 30;

        public byte[] Bytes = new byte[64];
        public int Length;

        /// <summary>Makes room for count bytes, and for one more so that their place always has an address.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Reserve(long count)
        {
            if (Length + count >= Bytes.Length) Grow(Length + count);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Byte(int value)
        {
            Reserve(1);
            Bytes[Length++] = (byte)value;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Int32(int value)
        {
            Reserve(4);
            SetInt32(Length, value);
            Length += 4;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void SetInt32(int at, int value)
        {
            fixed (byte* place = &Bytes[at]) *(int*)place = value;
        }

        public void Append(byte[] bytes) => Append(bytes, 0, bytes.Length);

        public void Append(byte[] bytes, int start, int count)
        {
            Reserve(count);
            // On Mono, the call costs more than a short copy does.
            if (count < 4 || count > 16) Buffer.BlockCopy(bytes, start, Bytes, Length, count);
            else
            {
                fixed (byte* from = &bytes[start], to = &Bytes[Length])
                {
                    // The bytes may be this buffer's own later ones, which the loop would overwrite.
                    int last = *(int*)(from + count - 4);
                    for (int at = 0; at < count - 4; at += 4) *(int*)(to + at) = *(int*)(from + at);
                    *(int*)(to + count - 4) = last;
                }
            }
            Length += count;
        }

        public byte[] ToArray()
        {
            var copy = new byte[Length];
            Buffer.BlockCopy(Bytes, 0, copy, 0, Length);
            return copy;
        }

        private void Grow(long needed)
        {
            if (needed >= MostBytes) throw new JsonFault("it takes over 1 GiB; leave some of it out");
            Array.Resize(ref Bytes, (int)Math.Min(2 * needed, MostBytes));
        }
    }
}
