using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>Values that `replay blame` compares between two builds.</summary>
    public static class Notes
    {
        /// <summary>
        /// Notes a number, an enum or a text, such as each draw of a random generator. It does nothing but test a
        /// flag until a tick is traced, and never enters a replay. Any thread may call it.
        /// </summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void Note<T>(string label, T value, [CallerFilePath] string file = "",
                                   [CallerLineNumber] int line = 0, [CallerMemberName] string function = "")
        {
            if (NoteTrace.Listening != null) NoteTrace.Add(label, value, file, line, function);
        }
    }
}
