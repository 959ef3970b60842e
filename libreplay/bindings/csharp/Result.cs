using System.Collections.Generic;
using static Replay.Native;

namespace Replay
{
    /// <summary>What Host.Verify found.</summary>
    public sealed class Result
    {
        private readonly string description;

        internal unsafe Result(replay_result* result)
        {
            Verdict = Utf8.Read(result->verdict);
            Cause = Utf8.Read(result->cause);
            description = Utf8.Read(result->description);
            Ticks = result->ticks;
            HashesChecked = result->hashes_checked;
            if (result->failing_tick >= 0) FailingTick = result->failing_tick;
            if (result->fields_tick >= 0) FieldsTick = result->fields_tick;
            var fields = new FieldDifference[(int)result->field_count];
            for (int i = 0; i < fields.Length; ++i) fields[i] = new FieldDifference(result->fields + i);
            Fields = fields;
        }

        /// <summary>
        /// "ok", "diverged", "failed", "crashed", "incomplete", "unchecked", "incompatible" or "corrupt".
        /// </summary>
        public string Verdict { get; }

        /// <summary>Whether the verdict is "ok".</summary>
        public bool IsOk => Verdict == "ok";

        /// <summary>Why the verdict is not "ok". For an exception in the game, its text and its stack trace.</summary>
        public string Cause { get; }

        /// <summary>How many the replay has.</summary>
        public long Ticks { get; }

        /// <summary>How many recorded hashes were compared.</summary>
        public long HashesChecked { get; }

        /// <summary>Where the game diverged or threw.</summary>
        public long? FailingTick { get; }

        /// <summary>The tick that Fields are of: FailingTick with history, and otherwise the next keyframe.</summary>
        public long? FieldsTick { get; }

        /// <summary>The fields of the state that differ.</summary>
        public IReadOnlyList<FieldDifference> Fields { get; }

        /// <summary>The whole result, for a test's failure message.</summary>
        public override string ToString() => description;
    }

    /// <summary>A field that differs. A side that lacks it has JSON's null.</summary>
    public sealed class FieldDifference
    {
        internal unsafe FieldDifference(replay_field* field)
        {
            Path = Utf8.Read(field->path);
            Expected = Utf8.Json(field->expected);
            Actual = Utf8.Json(field->actual);
        }

        /// <summary>Such as "workers[id=17].x".</summary>
        public string Path { get; }

        /// <summary>The replay's value.</summary>
        public JsonValue Expected { get; }

        /// <summary>The game's value.</summary>
        public JsonValue Actual { get; }
    }
}
