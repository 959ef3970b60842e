using System.Collections.Generic;
using static Replay.Native;

namespace Replay
{
    /// <summary>What Host.Referee insists on, and what it reports.</summary>
    public sealed class RefereeOptions : StartOptions
    {
        /// <summary>The fields of the final state to report, such as "Score".</summary>
        public List<string> Values { get; } = new List<string>();

        /// <summary>Who may give commands. If it is empty, anyone may.</summary>
        public List<string> Sources { get; } = new List<string>();

        /// <summary>Lets the replay choose its seed. Compare Ruling.Seed with the one that you gave out.</summary>
        public bool AnySeed { get; set; }

        /// <summary>A replay with more ticks is refused. If it is null, the limit is a million.</summary>
        public long? MaxTicks { get; set; }

        /// <summary>A replay with more commands is refused. If it is null, the limit is ten million.</summary>
        public long? MaxCommands { get; set; }

        /// <summary>The limit on time and memory for each byte of the replay. If it is null, it is 4096.</summary>
        public uint? MaxExpansion { get; set; }

        internal Dictionary<string, object> Named()
        {
            var named = new Dictionary<string, object>
            {
                ["values"] = Values,
                ["sources"] = Sources,
                ["any_seed"] = AnySeed,
            };
            if (MaxTicks != null) named["max_ticks"] = MaxTicks.Value;
            if (MaxCommands != null) named["max_commands"] = MaxCommands.Value;
            if (MaxExpansion != null) named["max_expansion"] = (long)MaxExpansion.Value;
            return named;
        }
    }

    /// <summary>What Host.Referee found.</summary>
    public sealed class Ruling
    {
        internal unsafe Ruling(replay_ruling* ruling)
        {
            Verdict = Utf8.Read(ruling->verdict);
            Cause = Utf8.Read(ruling->cause);
            Refused = Utf8.Read(ruling->refused);
            RecordedVersion = Utf8.Read(ruling->recorded_version);
            ModelVersion = Utf8.Read(ruling->model_version);
            Seed = ruling->seed;
            if (ruling->failing_tick >= 0) FailingTick = ruling->failing_tick;
            Ticks = ruling->ticks;
            Commands = ruling->commands;
            Rejected = ruling->rejected;
            var values = new Dictionary<string, JsonValue>();
            for (replay_entry* each = ruling->values; each < ruling->values + (int)ruling->value_count; ++each)
            {
                values[Utf8.Read(each->name)] = Utf8.Json(each->data, each->size);
            }
            Values = values;
        }

        /// <summary>
        /// "ok", "incompatible", "diverged", "unchecked", "failed", "crashed", "incomplete" or "corrupt".
        /// </summary>
        public string Verdict { get; }

        /// <summary>Whether the verdict is "ok": the commands are a possible run of the game.</summary>
        public bool IsOk => Verdict == "ok";

        /// <summary>Why the verdict is not "ok".</summary>
        public string Cause { get; }

        /// <summary>The part that is refused, such as "seed". Otherwise it is empty.</summary>
        public string Refused { get; }

        /// <summary>Each field's final value, by its path. There are none unless every tick was played.</summary>
        public IReadOnlyDictionary<string, JsonValue> Values { get; }

        /// <summary>How many ticks were played.</summary>
        public long Ticks { get; }

        /// <summary>How many commands were played.</summary>
        public long Commands { get; }

        /// <summary>How many of those the game rejected.</summary>
        public long Rejected { get; }

        /// <summary>Where the game failed, or the replay was refused.</summary>
        public long? FailingTick { get; }

        /// <summary>The seed that the game was started with.</summary>
        public ulong Seed { get; }

        /// <summary>The version that the file claims to be of.</summary>
        public string RecordedVersion { get; }

        /// <summary>The version that played it.</summary>
        public string ModelVersion { get; }
    }
}
