using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using static Replay.Native;

namespace Replay
{
    /// <summary>
    /// A game as a replay_plugin, for recording, verifying and serving. No exception may unwind through the library,
    /// so each is handed to the host.
    /// </summary>
    internal sealed unsafe class HostedGame : IDisposable
    {
        // IL2CPP can call back only to static methods. These fields keep their delegates from being collected.
        private static readonly plugin_describe DescribeCallback = Describe;
        private static readonly plugin_start StartCallback = Start;
        private static readonly plugin_step StepCallback = Step;
        private static readonly plugin_hash HashCallback = Hash;
        private static readonly plugin_save ViewCallback = View, SaveCallback = Save, PictureCallback = DrawPicture;
        private static readonly replay_call CallCallback = Call;
        private static readonly plugin_load LoadCallback = Load;
        private static readonly plugin_create_ai CreateAiCallback = CreateAi;
        private static readonly plugin_propose ProposeCallback = Propose;
        private static readonly recorder_setup_write WriteCallback = Write;

        private static readonly byte[] Schema = Utf8.Ended("packed");

        [ThreadStatic] private static HostedGame current;

        /// <summary>The callbacks get this one if their `game` is not null.</summary>
        public HostedGame Spare;
        public Stream Output;
        public string OutputFailure;
        public Tick LastTick;
        /// <summary>Whether Step ends by giving the state, which spares a callback.</summary>
        public bool StepsGiveState;
        public bool IsServed;
        /// <summary>A recorder is told of each exception of the game's, before the library is.</summary>
        public Action<Exception> OnCrash;

        private readonly Game game;
        private readonly Purpose purpose;
        private readonly StateEncoder state;
        private readonly PackedWriter writer = new PackedWriter();
        private readonly SourceNames sources = new SourceNames(), channelNames = new SourceNames();
        private readonly NoteTrace notes = new NoteTrace();
        private readonly Pins strings = new Pins();
        private readonly List<Func<long, IEnumerable<object>>> ais = new List<Func<long, IEnumerable<object>>>();
        private replay_host* host;
        private host_write write;
        private host_hash_channel hashChannel;
        // A lambda that captured these two would be garbage in every tick.
        private replay_tick* nextTick;
        private ulong ownHash;
        private Exception thrown, lastThrown;
        private bool owesChannels;

        public HostedGame(Game game, bool isRecorded = false)
        {
            this.game = game ?? throw new ArgumentNullException(nameof(game));
            purpose = !isRecorded ? Purpose.Compare : game is ILoadable ? Purpose.Load : Purpose.Record;
            state = new StateEncoder(game, purpose);
        }

        public IntPtr WriteFunction => PointerTo(WriteCallback, Output != null);

        public replay_plugin Table() => new replay_plugin
        {
            abi_version = AbiVersion,
            has_globals = 1,
            describe = PointerTo(DescribeCallback),
            start = PointerTo(StartCallback),
            step = PointerTo(StepCallback),
            hash = PointerTo(HashCallback, game is IOwnHash),
            view = PointerTo(ViewCallback),
            save = PointerTo(SaveCallback, game is ILoadable),
            load = PointerTo(LoadCallback, game is ILoadable),
            create_ai = PointerTo(CreateAiCallback),
            propose = PointerTo(ProposeCallback),
            draw_picture = PointerTo(PictureCallback),
        };

        /// <summary>Sends this thread's callbacks to this game, until the result is disposed.</summary>
        public Scope Enter()
        {
            var scope = new Scope { Outer = current };
            current = this;
            state.MayHaveChanged = true;
            thrown = null;
            return scope;
        }

        /// <summary>
        /// Throws the game's first exception since Enter, with its stack trace. A ReplayException counts only if the
        /// call failed: otherwise it was for a state that cannot be stored, and the game plays on.
        /// </summary>
        public void Rethrow(bool callFailed)
        {
            if (thrown == null || (thrown is ReplayException && !callFailed)) return;
            ExceptionDispatchInfo.Capture(thrown).Throw();
        }

        public void Dispose()
        {
            strings.Dispose();
            Spare?.Dispose();
        }

        private static IntPtr PointerTo<T>(T callback, bool isWanted = true) =>
            isWanted ? Marshal.GetFunctionPointerForDelegate(callback) : IntPtr.Zero;

        private static T At<T>(IntPtr function) => Marshal.GetDelegateForFunctionPointer<T>(function);

        private static HostedGame Of(IntPtr game) => game == IntPtr.Zero ? current : current.Spare;

        private static void Guard(IntPtr game, replay_host* host, Action<HostedGame> action, bool isStep = false)
        {
            HostedGame hosted = Of(game);
            try
            {
                hosted.host = host;
                action(hosted);
            }
            catch (Exception error)
            {
                hosted.thrown = hosted.thrown ?? error;
                bool isRefusal = error is ReplayException && hosted.purpose != Purpose.Compare;
                hosted.lastThrown = error;
                if (isStep || !(error is ReplayException)) hosted.OnCrash?.Invoke(error);
                // The program shows the stack of a failed step itself.
                string text = isStep && hosted.IsServed ? $"{error.GetType()}: {error.Message}" : error.ToString();
                hosted.Say(host->fail, isRefusal ? error.Message : text);
            }
        }

        [MonoPInvokeCallback(typeof(plugin_describe))]
        private static void Describe(IntPtr game, replay_info* info, replay_host* host) =>
            Guard(game, host, hosted => *info = hosted.Describe());

        [MonoPInvokeCallback(typeof(plugin_start))]
        private static void Start(IntPtr game, ulong seed, byte* config, replay_host* host) =>
            Guard(game, host, hosted =>
            {
                hosted.state.Forget();
                using (hosted.notes.Listen()) hosted.game.Start(seed, Game.ConfigOf(Utf8.Read(config)));
            });

        [MonoPInvokeCallback(typeof(plugin_step))]
        private static void Step(IntPtr game, replay_tick* tick, replay_host* host)
        {
            Of(game).nextTick = tick;
            Guard(game, host, hosted => hosted.Step(hosted.nextTick), isStep: true);
        }

        [MonoPInvokeCallback(typeof(plugin_hash))]
        private static ulong Hash(IntPtr game, replay_host* host)
        {
            Guard(game, host, hosted => hosted.GiveChannels());
            Guard(game, host, hosted => hosted.ownHash = ((IOwnHash)hosted.game).OwnHash());
            return Of(game).ownHash;
        }

        [MonoPInvokeCallback(typeof(plugin_save))]
        private static void View(IntPtr game, replay_host* host) =>
            Guard(game, host, hosted => hosted.GiveState(Form.View));

        [MonoPInvokeCallback(typeof(plugin_save))]
        private static void Save(IntPtr game, replay_host* host) =>
            Guard(game, host, hosted => hosted.GiveState(Form.Save));

        [MonoPInvokeCallback(typeof(replay_call))]
        private static void Call(IntPtr game, byte* name, byte* arguments, replay_host* host)
        {
            string call = Utf8.Read(name);
            if (call == "useStateSchema")
            {
                Guard(game, host, hosted => hosted.state.UsesText = Utf8.Json(arguments).As<string>() == "json");
            }
            // The library would otherwise trace the runtime's own machine code.
            if (call == "trace") Guard(game, host, hosted => hosted.Give(hosted.notes.Arm(), "answer"));
            if (call == "takeTrace") Guard(game, host, hosted => hosted.Give(hosted.notes.Take(), "trace"));
            if (call == "takeStack") Guard(game, host, hosted => hosted.GiveStack());
        }

        [MonoPInvokeCallback(typeof(plugin_load))]
        private static int Load(IntPtr game, byte* save, UIntPtr size, replay_host* host)
        {
            Guard(game, host, hosted =>
            {
                hosted.state.PrepareLoad();
                ((ILoadable)hosted.game).Load(Utf8.Json(save, size).AsState());
            });
            return 1;
        }

        [MonoPInvokeCallback(typeof(plugin_save))]
        private static void DrawPicture(IntPtr game, replay_host* host) => Guard(game, host, hosted =>
        {
            object picture = hosted.game.DrawPicture();
            if (picture != null) hosted.Give(picture, "picture");
        });

        [MonoPInvokeCallback(typeof(plugin_create_ai))]
        private static IntPtr CreateAi(IntPtr game, byte* source, byte* style, ulong seed, replay_host* host)
        {
            Func<long, IEnumerable<object>> ai = null;
            Guard(game, host, hosted => ai = hosted.game.CreateAi(Utf8.Read(source), Utf8.Read(style), seed));
            if (ai == null) return IntPtr.Zero;
            current.ais.Add(ai);
            return (IntPtr)current.ais.Count;
        }

        [MonoPInvokeCallback(typeof(plugin_propose))]
        private static void Propose(IntPtr ai, long tick, replay_host* host) => Guard(IntPtr.Zero, host, hosted =>
        {
            foreach (object command in hosted.ais[(int)ai - 1](tick)) hosted.Give(command, "command");
        });

        [MonoPInvokeCallback(typeof(recorder_setup_write))]
        private static int Write(IntPtr context, byte* data, UIntPtr size)
        {
            try
            {
                current.Output.Write(Utf8.Copy(data, size), 0, (int)size);
                current.Output.Flush();
                return 0;
            }
            catch (Exception error)
            {
                current.OutputFailure = "the recording has ended, since writing it threw " + error;
                return 1;
            }
        }

        private replay_info Describe()
        {
            // This is what replay_set_call does.
            IntPtr call = PointerTo(CallCallback);
            At<host_write>(host->write)(host, (byte*)&call, (UIntPtr)sizeof(IntPtr));
            return new replay_info
            {
                name = strings.Add(game.Name),
                version = strings.Add(game.Version),
                content = strings.Add(game.Content),
                ticks = game.TickRate.Ticks,
                seconds = game.TickRate.Seconds,
                command_schema = strings.Add("json"),
                state_schema = strings.Add(Schema),
            };
        }

        private void Step(replay_tick* native)
        {
            int count = (int)native->command_count;
            var commands = count == 0 ? Array.Empty<Command>() : new Command[count];
            for (int i = 0; i < count; ++i)
            {
                replay_command* each = native->commands + i;
                commands[i] = new Command(sources.Read(each->source), Utf8.Json(each->payload, each->size));
            }
            if (count == 0 && LastTick != null && LastTick.IsEmpty) LastTick.Become(native);
            else LastTick = new Tick(native, commands);
            Tick tick = LastTick;
            state.Forget();
            using (notes.Listen()) game.Step(tick);
            for (int i = 0; i < count; ++i)
            {
                string reason = commands[i].Rejection;
                if (reason == null) continue;
                fixed (byte* text = Utf8.Ended(reason)) At<host_reject>(host->reject)(host, (UIntPtr)i, text);
            }
            for (int i = 0; i < tick.NewMarkers?.Count; ++i) Say(host->mark, tick.NewMarkers[i]);
            if (tick.BrokenInvariant != null) Say(host->break_invariant, tick.BrokenInvariant);
            // A recorder gets the channels with the hash, and so only in the ticks that store one.
            owesChannels = true;
            if (purpose == Purpose.Compare) GiveChannels();
            StepsGiveState = StepsGiveState && game.Channels == null;
            try
            {
                if (StepsGiveState) Give(state.View());
            }
            catch (ReplayException)
            {
                StepsGiveState = false; // The library then asks for the state, and gets the cause.
            }
        }

        private void GiveStack()
        {
            // The binding's own refusals are told apart by their texts.
            if (IsServed && !(lastThrown is ReplayException)) Give(ExceptionStack.Of(lastThrown), "stack");
            lastThrown = null;
        }

        private void GiveChannels()
        {
            IReadOnlyDictionary<string, object> parts = owesChannels ? game.Channels : null;
            owesChannels = false;
            // Going through the interface would box an enumerator.
            var dictionary = parts as Dictionary<string, object>;
            if (dictionary != null) foreach (var part in dictionary) GiveChannel(part.Key, part.Value);
            else if (parts != null) foreach (var part in parts) GiveChannel(part.Key, part.Value);
        }

        private void GiveChannel(string name, object value)
        {
            ByteBuffer part = state.Channel(name, value);
            ulong hash;
            // A text has the same hash under either schema.
            fixed (byte* schema = Schema, bytes = part.Bytes)
            {
                Library.C.Check(Library.C.HashState(schema, bytes, (UIntPtr)part.Length, &hash));
            }
            long highestFirst = System.Net.IPAddress.HostToNetworkOrder((long)hash);
            hashChannel = hashChannel ?? At<host_hash_channel>(host->hash_channel);
            fixed (byte* text = channelNames.Ended(name, "a channel's name"))
            {
                hashChannel(host, text, (byte*)&highestFirst, (UIntPtr)sizeof(long));
            }
        }

        private void GiveState(Form form)
        {
            GiveChannels();
            ByteBuffer value = form == Form.View ? state.View() : state.Save();
            if (value != null) Give(value);
        }

        private void Give(object value, string what) => Give(writer.Print(value, Purpose.Compare, Form.Tree, what));

        private void Give(ByteBuffer value)
        {
            // Making a delegate is slow, and this one is needed in every tick.
            write = write ?? At<host_write>(host->write);
            fixed (byte* bytes = value.Bytes) write(host, bytes, (UIntPtr)value.Length);
        }

        private void Say(IntPtr function, string text)
        {
            fixed (byte* bytes = Utf8.Ended(text)) At<host_mark>(function)(host, bytes);
        }

        public struct Scope : IDisposable
        {
            public HostedGame Outer;

            public void Dispose() => current = Outer;
        }

        /// <summary>IL2CPP knows this attribute by its name, so the binding need not refer to Unity's.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type signature) { }
        }
    }
}
