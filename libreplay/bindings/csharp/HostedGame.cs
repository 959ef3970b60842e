using System;
using System.Runtime.InteropServices;
using static Replay.Native;

namespace Replay
{
    /// <summary>
    /// A game as a replay_plugin. No exception may unwind through the library, so each is handed to the host.
    /// </summary>
    internal sealed unsafe class HostedGame : IDisposable, IStepSink
    {
        // IL2CPP can call back only to static methods. These fields keep their delegates from being collected.
        private static readonly plugin_describe DescribeCallback = Describe;
        private static readonly plugin_start StartCallback = Start;
        private static readonly plugin_step StepCallback = Step;
        private static readonly plugin_save WriteStateCallback = WriteState;
        private static readonly plugin_load LoadCallback = Load;
        private static readonly plugin_draw_picture DrawPictureCallback = DrawPicture;

        private readonly Game game;
        private readonly JsonWriter json = new JsonWriter();
        private readonly SourceNames sources = new SourceNames();
        private readonly PinnedStrings strings = new PinnedStrings();
        private GCHandle self;
        private replay_host* host;
        private host_write write;
        private IntPtr writeAddress;

        public HostedGame(Game game)
        {
            if (game == null) throw new ArgumentNullException(nameof(game));
            this.game = game;
            self = GCHandle.Alloc(this);
        }

        /// <summary>What the callbacks are given as their `game`.</summary>
        public IntPtr Address => GCHandle.ToIntPtr(self);

        public replay_plugin Table()
        {
            IntPtr writeState = Marshal.GetFunctionPointerForDelegate(WriteStateCallback);
            bool canLoad = game is ILoadable;
            return new replay_plugin
            {
                abi_version = AbiVersion,
                has_globals = 1,
                describe = Marshal.GetFunctionPointerForDelegate(DescribeCallback),
                start = Marshal.GetFunctionPointerForDelegate(StartCallback),
                step = Marshal.GetFunctionPointerForDelegate(StepCallback),
                view = canLoad ? IntPtr.Zero : writeState,
                save = canLoad ? writeState : IntPtr.Zero,
                load = canLoad ? Marshal.GetFunctionPointerForDelegate(LoadCallback) : IntPtr.Zero,
                draw_picture = Marshal.GetFunctionPointerForDelegate(DrawPictureCallback),
            };
        }

        public void Dispose()
        {
            strings.Dispose();
            self.Free();
        }

        void IStepSink.Reject(UIntPtr command, byte* reason) => At<host_reject>(host->reject)(host, command, reason);

        void IStepSink.Mark(byte* name) => At<host_mark>(host->mark)(host, name);

        void IStepSink.Channel(byte* name, byte* hash, UIntPtr size) =>
            At<host_hash_channel>(host->hash_channel)(host, name, hash, size);

        private static T At<T>(IntPtr function) => Marshal.GetDelegateForFunctionPointer<T>(function);

        private static void Guard(IntPtr address, replay_host* host, Action<HostedGame> action)
        {
            try
            {
                var hosted = (HostedGame)GCHandle.FromIntPtr(address).Target;
                hosted.host = host;
                action(hosted);
            }
            catch (Exception error)
            {
                fixed (byte* message = Utf8.Ended(error.ToString())) At<host_fail>(host->fail)(host, message);
            }
        }

        [MonoPInvokeCallback(typeof(plugin_describe))]
        private static void Describe(IntPtr address, replay_info* info, replay_host* host) =>
            Guard(address, host, hosted => *info = hosted.game.Describe(hosted.strings));

        [MonoPInvokeCallback(typeof(plugin_start))]
        private static void Start(IntPtr address, ulong seed, byte* config, replay_host* host) =>
            Guard(address, host, hosted => hosted.game.Start(seed, Game.ConfigOf(Utf8.Read(config))));

        [MonoPInvokeCallback(typeof(plugin_step))]
        private static void Step(IntPtr address, replay_tick* tick, replay_host* host) =>
            Guard(address, host, hosted => hosted.Step(tick));

        [MonoPInvokeCallback(typeof(plugin_save))]
        private static void WriteState(IntPtr address, replay_host* host) =>
            Guard(address, host, hosted => hosted.Write(hosted.game.State, "state"));

        [MonoPInvokeCallback(typeof(plugin_load))]
        private static int Load(IntPtr address, byte* save, UIntPtr size, replay_host* host)
        {
            Guard(address, host, hosted => hosted.Load(Utf8.Json(save, size)));
            return 1;
        }

        [MonoPInvokeCallback(typeof(plugin_draw_picture))]
        private static void DrawPicture(IntPtr address, replay_host* host) =>
            Guard(address, host, hosted => hosted.DrawPicture());

        private void Step(replay_tick* tick)
        {
            Tick.Play(game, tick, sources, this);
            game.HashChannels(json, this);
        }

        private void Load(JsonValue save)
        {
            // This throws for a state that would load as another value.
            json.Set(game.State, "state", Purpose.Load);
            ((ILoadable)game).Load(save);
        }

        private void DrawPicture()
        {
            object picture = game.DrawPicture();
            if (picture != null) Write(picture, "picture");
        }

        private void Write(object value, string what)
        {
            // Making a delegate is slow, and this one is needed in every tick.
            if (writeAddress != host->write) write = At<host_write>(writeAddress = host->write);
            json.Set(value, what);
            fixed (byte* text = json.Bytes) write(host, text, (UIntPtr)json.Length);
        }

        /// <summary>IL2CPP knows this attribute by its name, so the binding need not refer to Unity's.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type signature) { }
        }
    }
}
