using System;
using System.Collections.Generic;

namespace Replay
{
    /// <summary>How a game starts, and what its replay keeps.</summary>
    public sealed class RecorderOptions : StartOptions
    {
        /// <summary>Text that the tools show.</summary>
        public IDictionary<string, string> Metadata { get; } =
            new SortedDictionary<string, string>(StringComparer.Ordinal);

        /// <summary>Any bytes, by name.</summary>
        public IDictionary<string, byte[]> Attachments { get; } =
            new SortedDictionary<string, byte[]>(StringComparer.Ordinal);

        /// <summary>A second instance that shares no state. With KeepLastTicks, Load is checked on it.</summary>
        public Game SpareGame { get; set; }

        /// <summary>An option of the library by its name, such as ["compression"] = "max". Null unsets it.</summary>
        public object this[string name]
        {
            get => Named.TryGetValue(name, out object value) ? value : null;
            set
            {
                if (value == null) Named.Remove(name);
                else Named[name] = value;
            }
        }

        /// <summary>Replaces a file that exists.</summary>
        public bool Overwrite { get => Get("overwrite", false); set => this["overwrite"] = value; }

        /// <summary>
        /// Whether to store what changed in each tick, so that verify gives the exact fields. If it is null, history is
        /// stored for as long as it stays within the option "history_budget".
        /// </summary>
        public bool? History { get => this["history"] as bool?; set => this["history"] = value; }

        /// <summary>If not 0, the file keeps only the last ticks: up to twice this many. It needs ILoadable.</summary>
        public long KeepLastTicks { get => Get("keep_last_ticks", 0L); set => this["keep_last_ticks"] = value; }

        /// <summary>Ticks from one hash to the next, or 0 for only those needed. State is not read between.</summary>
        public long HashInterval { get => Get("hash_interval", 1L); set => this["hash_interval"] = value; }

        /// <summary>Ticks from one keyframe to the next, or 0 for only the last.</summary>
        public long KeyframeInterval
        {
            get => Get("keyframe_interval", 300L);
            set => this["keyframe_interval"] = value;
        }

        /// <summary>For a game with rollback: the most ticks that Recorder.Rewind may take back.</summary>
        public long RollbackWindow { get => Get("rollback_window", 0L); set => this["rollback_window"] = value; }

        /// <summary>Whether the finished file keeps the discarded plays, and the ticks that are not final.</summary>
        public bool KeepDiscardedPlays
        {
            get => Get("keep_discarded_plays", false);
            set => this["keep_discarded_plays"] = value;
        }

        /// <summary>The states of this many ticks are kept in memory for Recorder.ReportDesync.</summary>
        public long RecentStateTicks
        {
            get => Get("recent_state_ticks", 0L);
            set => this["recent_state_ticks"] = value;
        }

        /// <summary>The most bytes that those states may take.</summary>
        public long RecentStateBudget
        {
            get => Get("recent_state_budget", 64L << 20);
            set => this["recent_state_budget"] = value;
        }

        /// <summary>Whether the replay's metadata names the runtime, the system and the processor.</summary>
        public bool NoteSystem { get => Get("note_system", false); set => this["note_system"] = value; }

        internal Dictionary<string, object> Named { get; } = new Dictionary<string, object>();

        private T Get<T>(string name, T usual) =>
            Named.TryGetValue(name, out object value) ? (T)Convert.ChangeType(value, typeof(T)) : usual;
    }
}
