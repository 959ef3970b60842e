using System;
using System.Collections.Generic;
using static Replay.Native;

namespace Replay
{
    /// <summary>
    /// A deterministic game with no graphics. The same seed, config and commands give the same states.
    /// </summary>
    public abstract class Game
    {
        /// <summary>A replay plays only on a game of the name that recorded it.</summary>
        public abstract string Name { get; }

        /// <summary>For people. Any version may play any replay.</summary>
        public virtual string Version => "";

        /// <summary>A fingerprint of external data, such as mods. It has to match the replay's.</summary>
        public virtual string Content => "";

        /// <summary>Only for showing ticks as times, and for pacing.</summary>
        public virtual TickRate TickRate => new TickRate(60);

        /// <summary>All that is hashed and compared: plain classes, structs, collections, enums and numbers.</summary>
        public abstract object State { get; }

        /// <summary>
        /// Parts of the state, by name. Each is hashed apart, so that a check can name the one that differs.
        /// </summary>
        public virtual IReadOnlyDictionary<string, object> Channels => null;

        /// <summary>Begins a game afresh. It may be called again at any time. With no config, that is {}.</summary>
        public abstract void Start(ulong seed, JsonValue config);

        /// <summary>Applies the tick's commands, and advances by one tick.</summary>
        public abstract void Step(Tick tick);

        /// <summary>
        /// Draws the state for a report page, and never changes it. Return null for no picture, or an object such as
        /// new { width = 16, height = 9, shapes = new[] { new { shape = "circle", x = 3, y = 4 } } }.
        /// </summary>
        public virtual object DrawPicture() => null;

        internal unsafe replay_info Describe(PinnedStrings strings)
        {
            byte* json = strings.Add("json");
            return new replay_info
            {
                name = strings.Add(Name),
                version = strings.Add(Version),
                content = strings.Add(Content),
                ticks = TickRate.Ticks,
                seconds = TickRate.Seconds,
                command_schema = json,
                state_schema = json,
            };
        }

        internal unsafe void HashChannels(JsonWriter json, IStepSink sink, Purpose purpose = Purpose.Compare)
        {
            IReadOnlyDictionary<string, object> parts = Channels;
            if (parts == null) return;
            foreach (var part in parts)
            {
                ulong hash = HashOf(json.Set(part.Value, "channels." + part.Key, purpose));
                byte[] highestFirst = BitConverter.GetBytes(hash);
                Array.Reverse(highestFirst);
                fixed (byte* name = Utf8.Ended(part.Key), bytes = highestFirst)
                {
                    sink.Channel(name, bytes, (UIntPtr)sizeof(ulong));
                }
            }
        }

        /// <summary>Throws ReplayException if the library refuses the text.</summary>
        internal static unsafe ulong HashOf(JsonWriter json)
        {
            ulong hash;
            fixed (byte* text = json.Bytes) Library.C.Check(Library.C.HashJson(text, (UIntPtr)json.Length, &hash));
            return hash;
        }

        internal static JsonValue ConfigOf(string text) => JsonValue.Parse(text == "" ? "{}" : text);
    }

    /// <summary>
    /// For a game that can go on from its State, bit for bit. Its replays can then be sought in and cut.
    /// </summary>
    public interface ILoadable
    {
        /// <summary>Replaces the state. It is called after Start.</summary>
        void Load(JsonValue state);
    }

    /// <summary>So many ticks in so many seconds.</summary>
    public struct TickRate
    {
        /// <summary>Such as (50), or (60000, 1001).</summary>
        public TickRate(uint ticks, uint seconds = 1)
        {
            Ticks = ticks;
            Seconds = seconds;
        }

        /// <summary>The numerator.</summary>
        public uint Ticks { get; }

        /// <summary>The denominator.</summary>
        public uint Seconds { get; }
    }
}
