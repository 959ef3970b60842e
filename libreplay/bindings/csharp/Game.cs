using System;
using System.Collections.Generic;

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

        /// <summary>
        /// Returns an AI that plays as this source, or null if the game has none. Given a tick's number, the AI returns
        /// the commands that it wants in that tick. It may read the game, and must never change it.
        /// </summary>
        public virtual Func<long, IEnumerable<object>> CreateAi(string source, string style, ulong seed) => null;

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

    /// <summary>For a game that hashes its own state. State is then read only for keyframes and history.</summary>
    public interface IOwnHash
    {
        /// <summary>A hash of all of State, of any width.</summary>
        ulong OwnHash();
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
