using System;
using System.Collections.Generic;
using static Replay.Native;

namespace Replay
{
    /// <summary>What a source, such as a player, did in a tick.</summary>
    public sealed class Command
    {
        internal Command(string source, JsonValue value)
        {
            Source = source;
            Value = value;
        }

        /// <summary>Who issued it.</summary>
        public string Source { get; }

        /// <summary>The command as it is stored, so a game sees the same when recording and replaying.</summary>
        public JsonValue Value { get; }

        /// <summary>Why the game refused it, or null.</summary>
        public string Rejection { get; private set; }

        /// <summary>In Step: says that the rules refuse this command. That is recorded, and verified.</summary>
        public void Reject(string reason) => Rejection = reason ?? "";
    }

    /// <summary>One step's input. The game also reports through it.</summary>
    public unsafe class Tick
    {
        private readonly Command[] commands;
        internal List<string> NewMarkers;

        internal Tick(replay_tick* tick, Command[] commands)
        {
            this.commands = commands;
            Become(tick);
        }

        /// <summary>Counted from the replay's first tick, which is usually 0.</summary>
        public long Number { get; private set; }

        /// <summary>The tick's length, if ticks vary in length.</summary>
        public long? Microseconds { get; private set; }

        /// <summary>In the order in which they were added.</summary>
        public IReadOnlyList<Command> Commands => commands;

        /// <summary>In Step: names this moment, such as "boss beaten".</summary>
        public void Mark(string name) => (NewMarkers ?? (NewMarkers = new List<string>())).Add(name);

        /// <summary>In Step: says what is wrong with the state. That gives the verdict "failed".</summary>
        public void BreakInvariant(string which) => BrokenInvariant = which ?? "";

        /// <summary>What BreakInvariant was given, or null.</summary>
        public string BrokenInvariant { get; private set; }

        /// <summary>Whether nothing happened in it, so that it can stand for a later tick with no commands.</summary>
        internal bool IsEmpty => commands.Length == 0 && NewMarkers == null && BrokenInvariant == null;

        internal void Become(replay_tick* tick)
        {
            Number = tick->number;
            Microseconds = tick->microseconds >= 0 ? tick->microseconds : (long?)null;
        }
    }
}
