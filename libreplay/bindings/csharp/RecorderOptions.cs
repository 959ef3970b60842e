using System;
using System.Collections.Generic;

namespace Replay
{
    /// <summary>How a game starts, and what its replay keeps.</summary>
    public sealed class RecorderOptions
    {
        /// <summary>Given to Game.Start.</summary>
        public ulong Seed { get; set; }

        /// <summary>Given to Game.Start, as JSON.</summary>
        public object Config { get; set; }

        /// <summary>
        /// A saved State, for a game that is resumed. It is loaded after Start. The game must be ILoadable.
        /// </summary>
        public object StartState { get; set; }

        /// <summary>Text that the tools show.</summary>
        public IDictionary<string, string> Metadata { get; } =
            new SortedDictionary<string, string>(StringComparer.Ordinal);

        /// <summary>Replaces a file that exists.</summary>
        public bool Overwrite { get; set; }

        /// <summary>
        /// Stores what changed in each tick, so that verify gives the fields at the very tick that differs.
        /// </summary>
        public bool History { get; set; }

        /// <summary>
        /// If not 0, the file keeps only the last ticks: up to twice this many. The game must be ILoadable.
        /// </summary>
        public long KeepLastTicks { get; set; }

        /// <summary>
        /// Ticks from one hash to the next, or 0 for only those needed. State is not read between them.
        /// </summary>
        public long HashInterval { get; set; } = 1;

        /// <summary>Ticks from one keyframe to the next, or 0 for only the last.</summary>
        public long KeyframeInterval { get; set; } = 300;
    }
}
