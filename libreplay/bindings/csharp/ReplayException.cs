using System;

namespace Replay
{
    /// <summary>What the library or the binding refused, with the cause and a remedy.</summary>
    public sealed class ReplayException : Exception
    {
        internal ReplayException(string message) : base(message) { }
    }
}
