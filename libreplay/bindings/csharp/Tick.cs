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

    /// <summary>Where the rejections, markers and channels of a step go.</summary>
    internal unsafe interface IStepSink
    {
        void Reject(UIntPtr command, byte* reason);
        void Mark(byte* name);
        void Channel(byte* name, byte* hash, UIntPtr size);
    }

    /// <summary>One step's input. The game also reports through it.</summary>
    public unsafe class Tick
    {
        private readonly Command[] commands;
        private List<string> markers;

        internal Tick(replay_tick* tick, Command[] commands)
        {
            Number = tick->number;
            if (tick->microseconds >= 0) Microseconds = tick->microseconds;
            this.commands = commands;
        }

        /// <summary>Counted from the replay's first tick, which is usually 0.</summary>
        public long Number { get; }

        /// <summary>The tick's length, if ticks vary in length.</summary>
        public long? Microseconds { get; }

        /// <summary>In the order in which they were added.</summary>
        public IReadOnlyList<Command> Commands => commands;

        /// <summary>In Step: names this moment, such as "boss beaten".</summary>
        public void Mark(string name) => (markers ?? (markers = new List<string>())).Add(name);

        /// <summary>The one way in which a game is stepped, whether it is recorded or replayed.</summary>
        internal static void Play(Game game, replay_tick* native, SourceNames sources, IStepSink sink)
        {
            int count = (int)native->command_count;
            var commands = count == 0 ? Array.Empty<Command>() : new Command[count];
            for (int i = 0; i < count; ++i)
            {
                replay_command* each = native->commands + i;
                commands[i] = new Command(sources.Read(each->source), Utf8.Json(each->payload, each->size));
            }
            var tick = new Tick(native, commands);
            game.Step(tick);
            tick.Report(sink);
        }

        private void Report(IStepSink sink)
        {
            for (int i = 0; i < commands.Length; ++i)
            {
                if (commands[i].Rejection == null) continue;
                fixed (byte* reason = Utf8.Ended(commands[i].Rejection)) sink.Reject((UIntPtr)i, reason);
            }
            for (int i = 0; i < markers?.Count; ++i)
            {
                fixed (byte* name = Utf8.Ended(markers[i])) sink.Mark(name);
            }
        }
    }
}
