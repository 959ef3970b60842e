using System;
using static Replay.Native;

namespace Replay
{
    /// <summary>Records a game from its own loop. Use it from one thread at a time.</summary>
    public sealed unsafe class Recorder : IDisposable, IStepSink
    {
        private readonly Functions c = Library.C;
        private readonly JsonWriter json = new JsonWriter();
        private readonly SourceNames sources = new SourceNames();
        private readonly Game game;
        private readonly int canLoad;
        private readonly Purpose purpose;
        private readonly bool hashesEveryTick;
        private readonly long ticksToForget;
        private IntPtr handle;
        private bool isInStep;
        private bool owesState;
        private long ticksWithheld;
        private string loss;

        /// <summary>
        /// Starts the game, and a replay of it. Throws ReplayException if the library is missing, the path is
        /// refused, or the state is not plain data.
        /// </summary>
        public Recorder(string path, Game game, RecorderOptions options = null)
        {
            options = options ?? new RecorderOptions();
            this.game = game;
            canLoad = game is ILoadable ? 1 : 0;
            purpose = game is ILoadable ? Purpose.Load : Purpose.Record;
            hashesEveryTick = options.HashInterval == 1;
            ticksToForget = options.KeepLastTicks > 0 ? 2 * options.KeepLastTicks : long.MaxValue;
            if (canLoad == 0 && (options.StartState != null || options.KeepLastTicks != 0))
            {
                throw new ReplayException(
                    $"StartState and KeepLastTicks need a game that can load; make {game.GetType().Name} ILoadable");
            }
            // The game gets each value back from its JSON, just as it will from the replay.
            string config = TextOf(options.Config, "config", Purpose.Compare);
            string save = TextOf(options.StartState, "StartState", purpose);
            game.Start(options.Seed, Game.ConfigOf(config));
            if (save != "") ((ILoadable)game).Load(JsonValue.Parse(save));
            // A state that cannot be stored is best found now, before there is a file.
            json.Set(game.State, "state", purpose);
            handle = Open(path, config, save, options);
        }

        /// <summary>
        /// The first thing that could not be stored, or else why ticks now wait for room on the disk, or null. The
        /// game plays on.
        /// </summary>
        public string Failure { get; private set; }

        private IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(Recorder));

        /// <summary>Copies a command into the next tick. Throws ReplayException if a replay cannot hold it.</summary>
        public void Add(string source, object command)
        {
            if (source == null) throw new ArgumentNullException(nameof(source));
            json.Set(command, "command");
            fixed (byte* name = sources.Ended(source), text = json.Bytes)
            {
                c.Check(c.RecorderAdd(Handle, name, text, (UIntPtr)json.Length));
            }
        }

        /// <summary>
        /// Writes the tick's commands, steps the game, and stores its hash. An exception from the game passes
        /// through, and the file then ends with the tick that caused it.
        /// </summary>
        public void Step(long? microseconds = null)
        {
            var tick = (replay_tick*)c.Check(c.RecorderBeginTick(Handle, microseconds ?? -1));
            if (isInStep) WithholdStates("an exception cut a tick short");
            isInStep = true;
            owesState = false;
            Tick.Play(game, tick, sources, this);
            if (ticksWithheld > 0) --ticksWithheld;
            else if (hashesEveryTick || c.RecorderWantsState(Handle) != 0) StoreState();
            else owesState = true;
            isInStep = false;
        }

        /// <summary>Puts a person's bookmark on the most recent tick.</summary>
        public void Mark(string name)
        {
            fixed (byte* text = Utf8.Ended(name)) Note(c.RecorderMark(Handle, text, 0));
        }

        /// <summary>
        /// Ends and closes the replay. Returns false if there has been a Failure. Commands that no Step has taken are
        /// one: the replay keeps them, and is incomplete.
        /// </summary>
        public bool Finish()
        {
            if (owesState) StoreState();
            Note(c.RecorderFinish(Handle));
            Dispose();
            return Failure == null;
        }

        /// <summary>Closes the file. Without Finish, that leaves it readable but incomplete.</summary>
        public void Dispose()
        {
            if (handle != IntPtr.Zero) c.RecorderClose(handle);
            handle = IntPtr.Zero;
        }

        void IStepSink.Reject(UIntPtr command, byte* reason) => Note(c.RecorderReject(Handle, command, reason));

        void IStepSink.Mark(byte* name) => Note(c.RecorderMark(Handle, name, 1));

        void IStepSink.Channel(byte* name, byte* hash, UIntPtr size) =>
            Note(c.RecorderHashChannel(Handle, name, hash, size));

        private string TextOf(object value, string what, Purpose use) =>
            value == null ? "" : new JsonValue(json.Set(value, what, use).Cut(0)).ToString();

        private IntPtr Open(string path, string config, string save, RecorderOptions options)
        {
            var settings = new replay_recorder_options
            {
                abi_version = AbiVersion,
                overwrite = options.Overwrite ? 1 : 0,
                history = options.History ? 1 : 0,
                keep_last_ticks = options.KeepLastTicks,
                hash_interval = options.HashInterval == 0 ? Never : options.HashInterval,
                keyframe_interval = options.KeyframeInterval == 0 ? Never : options.KeyframeInterval,
            };
            using (var strings = new PinnedStrings())
            {
                var metadata = new replay_entry[options.Metadata.Count];
                int count = 0;
                foreach (var entry in options.Metadata)
                {
                    replay_bytes value = strings.AddBytes(entry.Value ?? "");
                    metadata[count++] =
                        new replay_entry { name = strings.Add(entry.Key), data = value.data, size = value.size };
                }
                fixed (replay_entry* entries = metadata)
                {
                    var header = new replay_header
                    {
                        abi_version = AbiVersion,
                        info = game.Describe(strings),
                        seed = options.Seed,
                        config = strings.Add(config),
                        metadata = entries,
                        metadata_count = (UIntPtr)count,
                    };
                    if (save != "") header.start_state = strings.AddBytes(save);
                    return (IntPtr)c.Check(c.RecorderOpenWith(strings.Add(path), &header, &settings));
                }
            }
        }

        private void StoreState()
        {
            try
            {
                // The channels come first, so that a tick which lacks one gets no hash either.
                game.HashChannels(json, this, Purpose.Record);
                json.Set(game.State, "state", purpose);
                int status;
                fixed (byte* state = json.Bytes)
                {
                    status = c.RecorderSetState(Handle, state, (UIntPtr)json.Length, canLoad);
                }
                // This throws if the fault is the state's, and not the file's.
                if (status < 0) Game.HashOf(json);
                Note(status);
            }
            catch (ReplayException error)
            {
                WithholdStates(error.Message);
            }
        }

        // A later hash would let the replay pass, though a tick went unchecked. A flight recorder goes on from a new
        // save once its file can no longer hold that tick.
        private void WithholdStates(string cause)
        {
            ticksWithheld = ticksToForget;
            Failure = loss = loss ?? "the replay's hashes stop here: " + cause;
        }

        private void Note(int status)
        {
            if (status < 0 && loss == null) loss = c.Error().Message;
            Failure = loss ?? (status > 0 ? c.Error().Message : null);
        }
    }
}
