using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;
using static Replay.Native;

namespace Replay
{
    /// <summary>Records a game from its own loop. Use it from one thread at a time.</summary>
    public sealed unsafe class Recorder : IDisposable
    {
        private readonly Functions c = Library.C;
        private readonly PackedWriter writer = new PackedWriter();
        private readonly SourceNames sources = new SourceNames();
        private readonly HostedGame hosted;
        private IntPtr handle;
        private int thread = Environment.CurrentManagedThreadId;

        /// <summary>
        /// Starts the game, and a replay of it. Throws ReplayException if the library is missing, the path or an
        /// option is refused, or the state is not plain data.
        /// </summary>
        public Recorder(string path, Game game, RecorderOptions options = null) : this(path, null, game, options) { }

        /// <summary>Records into a stream, which stays open. Such a replay is not repacked.</summary>
        public Recorder(Stream output, Game game, RecorderOptions options = null)
            : this("the recording", output ?? throw new ArgumentNullException(nameof(output)), game, options) { }

        private Recorder(string path, Stream output, Game game, RecorderOptions options)
        {
            options = options ?? new RecorderOptions();
            hosted = new HostedGame(game, true) { Output = output };
            hosted.StepsGiveState = (options["hash_interval"] ?? 1).ToString() == "1" && !(game is IOwnHash);
            if (options.SpareGame == game) throw new ReplayException("SpareGame is the game; give a second instance");
            if (options.SpareGame != null) hosted.Spare = new HostedGame(options.SpareGame);
            // A recorder that the game has dropped may still hold the file.
            if (output == null && File.Exists(path)) OpenRecorders.CloseDropped();
            replay_plugin table = hosted.Table();
            using (var pins = new Pins())
            using (hosted.Enter())
            {
                var setup = new replay_recorder_setup
                {
                    header = HeaderOf(options, pins),
                    options = pins.Add(StartOptions.TextOf(options.Named, "options")),
                    plugin = &table,
                    spare_game = (IntPtr)(hosted.Spare != null ? 1 : 0),
                    write = hosted.WriteFunction,
                    has_late_channels = 1,
                };
                handle = (IntPtr)c.RecorderStart(pins.Add(path), &setup);
            }
            hosted.Dispose();
            hosted.Rethrow(true);
            c.Check((void*)handle);
            hosted.OnCrash = WriteCrash;
            OpenRecorders.Add(this);
        }

        /// <summary>Closes the file of a recorder that was dropped, as when Unity reloads its scripts.</summary>
        ~Recorder()
        {
            // At the end of the process another thread may still be stepping, and the system closes the file.
            bool isExiting = Environment.HasShutdownStarted && AppDomain.CurrentDomain.IsDefaultAppDomain();
            if (handle == IntPtr.Zero || isExiting) return;
            // The game's stream may have been finalized already.
            if (hosted.Output != null) hosted.Output = Stream.Null;
            Dispose();
        }

        /// <summary>What could not be stored, or else why ticks now wait for room on the disk, or null.</summary>
        public string Failure { get; private set; }

        /// <summary>How many ticks Finish has left out of the file, since they were not final.</summary>
        public long TicksLeftOut { get; private set; }

        private IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(Recorder));

        /// <summary>Copies a command into the next tick. Throws ReplayException if a replay cannot hold it.</summary>
        public void Add(string source, object command)
        {
            if (source == null) throw new ArgumentNullException(nameof(source));
            ByteBuffer json = writer.Print(command, Purpose.Compare, Form.Tree, "command");
            fixed (byte* name = sources.Ended(source), text = json.Bytes)
            {
                Check(c.RecorderAdd(Handle, name, text, (UIntPtr)json.Length));
            }
        }

        /// <summary>
        /// Writes the tick's commands, steps the game, stores its hash, and returns the tick. An exception from the
        /// game passes through, and the file then ends with the tick that caused it. A tick in which nothing was
        /// added, marked or reported is used again, so its Number is valid only until the next Step.
        /// </summary>
        public Tick Step(long? microseconds = null)
        {
            int status;
            thread = Environment.CurrentManagedThreadId;
            using (hosted.Enter()) status = c.RecorderStep(Handle, microseconds ?? -1);
            hosted.Rethrow(status < 0);
            Note(c.Check(status));
            return hosted.LastTick;
        }

        /// <summary>Puts a person's bookmark on the most recent tick.</summary>
        public void Mark(string name)
        {
            fixed (byte* text = Utf8.Ended(name)) Note(c.RecorderMark(Handle, text, 0));
        }

        /// <summary>Stores any bytes with the most recent tick.</summary>
        public void Attach(string name, byte[] data)
        {
            fixed (byte* text = Utf8.Ended(name), bytes = data)
            {
                Note(c.RecorderAttach(Handle, text, bytes, (UIntPtr)data.Length));
            }
        }

        /// <summary>
        /// Says what ends the recording. That is done for an exception in Step, and for an unhandled one on the thread
        /// that steps. If the game plays on, the replay keeps the first such crash as one that it survived.
        /// </summary>
        public void NoteCrash(Exception error)
        {
            if (error == null) throw new ArgumentNullException(nameof(error));
            using (hosted.Enter()) WriteCrash(error);
        }

        /// <summary>The same for an error in the game's own words.</summary>
        public void NoteCrash(string message)
        {
            using (hosted.Enter()) WriteCrash("error", "", message, "");
        }

        /// <summary>
        /// Call this when the game has loaded: the tick is the next to be played again. It needs a RollbackWindow. If
        /// the tick is final, it throws ReplayException and changes nothing.
        /// </summary>
        public void Rewind(long tick) => Check(c.RecorderRewind(Handle, tick));

        /// <summary>Makes the ticks up to and including this one final. It has to have been played.</summary>
        public void Confirm(long tick) => Check(c.RecorderConfirm(Handle, tick));

        /// <summary>
        /// Confirms the tick, and writes the states that RecentStateTicks has kept into the file. Returns why the file
        /// then lacks the state of that tick, or else null.
        /// </summary>
        public string ReportDesync(long tick)
        {
            using (hosted.Enter()) return c.Check(c.RecorderReportDesync(Handle, tick)) > 0 ? c.Error().Message : null;
        }

        /// <summary>
        /// Ends and closes the replay. Returns false if there has been a Failure. Commands that no Step has taken are
        /// one: the replay keeps them, and is incomplete.
        /// </summary>
        public bool Finish()
        {
            using (hosted.Enter()) Note(c.RecorderFinish(Handle));
            try { hosted.Rethrow(false); }
            finally { Dispose(); }
            return Failure == null;
        }

        /// <summary>Closes the file. Without Finish, that leaves it readable but incomplete.</summary>
        public void Dispose()
        {
            OpenRecorders.Remove(this);
            GC.SuppressFinalize(this);
            if (handle != IntPtr.Zero) TicksLeftOut = c.RecorderTicksLeftOut(handle);
            using (hosted.Enter()) c.RecorderClose(handle);
            handle = IntPtr.Zero;
            hosted.Dispose();
        }

        internal void OnUnhandled(UnhandledExceptionEventArgs unhandled)
        {
            // On another thread, the recorder may be in the middle of a tick.
            if (thread != Environment.CurrentManagedThreadId) return;
            if (unhandled.ExceptionObject is Exception error) NoteCrash(error);
        }

        private void WriteCrash(Exception error)
        {
            var frames = ExceptionStack.FramesOf(error)
                .Where(frame => !((string)frame["function"]).StartsWith("Replay.", StringComparison.Ordinal)).ToList();
            Exception cause = error.GetBaseException();
            WriteCrash("exception", cause.GetType().FullName, cause.Message, JsonValue.From(frames).ToString());
        }

        private void WriteCrash(string kind, string type, string message, string stack)
        {
            if (handle == IntPtr.Zero) return;
            using (var pins = new Pins())
            {
                c.RecorderNoteCrash(handle, pins.Add(kind), pins.Add(type), pins.Add(message), pins.Add(stack));
            }
        }

        private static replay_header HeaderOf(RecorderOptions options, Pins pins)
        {
            var metadata = new SortedDictionary<string, string>(options.Metadata, StringComparer.Ordinal);
            if (options.NoteSystem && !metadata.ContainsKey("build.runtime"))
            {
                // Mono goes on to say who built it.
                metadata["build.runtime"] = Regex.Match(RuntimeInformation.FrameworkDescription, @"^\D*[\d.]*").Value;
            }
            replay_header header = options.Header(pins);
            header.metadata = pins.Add(metadata, text => Encoding.UTF8.GetBytes(text ?? ""));
            header.metadata_count = (UIntPtr)metadata.Count;
            header.attachments = pins.Add(options.Attachments, data => data);
            header.attachment_count = (UIntPtr)options.Attachments.Count;
            return header;
        }

        private void Check(long status)
        {
            c.Check(status);
            // Otherwise the finalizer could close the recorder during the call that gave the status.
            GC.KeepAlive(this);
        }

        private void Note(long status) => Failure = hosted.OutputFailure ?? (status != 0 ? c.Error().Message : null);
    }
}
