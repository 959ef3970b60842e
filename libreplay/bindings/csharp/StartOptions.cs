using System;
using System.Text;
using static Replay.Native;

namespace Replay
{
    /// <summary>How a game starts.</summary>
    public abstract class StartOptions
    {
        /// <summary>Given to Game.Start.</summary>
        public ulong Seed { get; set; }

        /// <summary>Given to Game.Start, as JSON.</summary>
        public object Config { get; set; }

        /// <summary>
        /// A saved State, for a game that is resumed. It is loaded after Start. The game must be ILoadable.
        /// </summary>
        public object StartState { get; set; }

        /// <summary>The number of the first tick, for a game that is resumed.</summary>
        public long FirstTick { get; set; }

        internal static string TextOf(object value, string what,
            Purpose use = Purpose.Compare, Form form = Form.Tree) =>
            value == null ? "" : Encoding.UTF8.GetString(new PackedWriter().Print(value, use, form, what).ToArray());

        internal unsafe replay_header Header(Pins pins)
        {
            byte[] save = Encoding.UTF8.GetBytes(TextOf(StartState, "StartState", Purpose.Load, Form.Save));
            return new replay_header
            {
                abi_version = AbiVersion,
                seed = Seed,
                config = pins.Add(TextOf(Config, "config")),
                first_tick = FirstTick,
                start_state = { data = save.Length > 0 ? pins.Add(save) : null, size = (UIntPtr)save.Length },
            };
        }
    }
}
