namespace Replay
{
    /// <summary>What a value is written for. The text is the same for each, but each refuses more.</summary>
    internal enum Purpose
    {
        /// <summary>It is compared with a replay, which may have been recorded from any such value.</summary>
        Compare,
        /// <summary>It goes into a new replay, so all of it has to be in the text.</summary>
        Record,
        /// <summary>It also has to be read back as a value that behaves the same.</summary>
        Load,
    }
}
