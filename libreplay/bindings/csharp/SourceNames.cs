namespace Replay
{
    /// <summary>
    /// Converts the names of sources or channels to and from C. It remembers the last few, as they recur.
    /// </summary>
    internal sealed unsafe class SourceNames
    {
        private const int Remembered = 16;
        private readonly string[] names = new string[Remembered];
        private readonly byte[][] encoded = new byte[Remembered][];
        private int next;

        public byte[] Ended(string name, string what = "a command's source")
        {
            for (int i = 0; i < Remembered && names[i] != null; ++i)
            {
                if (names[i] == name) return encoded[i];
            }
            // The game must get the same name now as it will from the replay.
            fixed (byte* stored = Utf8.Ended(name))
            {
                if (Utf8.Read(stored) == name) return encoded[Remember(name)];
            }
            throw new ReplayException(what + " has a zero character or half a surrogate pair; remove it");
        }

        public string Read(byte* name)
        {
            for (int i = 0; i < Remembered && names[i] != null; ++i)
            {
                byte[] known = encoded[i];
                for (int at = 0; known[at] == name[at]; ++at)
                {
                    if (name[at] == 0) return names[i];
                }
            }
            return names[Remember(Utf8.Read(name))];
        }

        private int Remember(string name)
        {
            int slot = next;
            next = (next + 1) % Remembered;
            names[slot] = name;
            encoded[slot] = Utf8.Ended(name);
            return slot;
        }
    }
}
