using System;
using System.Collections.Generic;
using System.Text;
using static Replay.Native;

namespace Replay
{
    /// <summary>Reads a replay of any game, tick by tick. A damaged file throws ReplayException.</summary>
    public sealed class Reader : IDisposable
    {
        private readonly Functions c = Library.C;
        private readonly SourceNames sources = new SourceNames();
        private IntPtr handle;

        /// <summary>
        /// Opens a replay in any format that the `replay` program reads. maxExpansion raises the limit on time and
        /// memory for each byte of a file that you trust; 0 is the default.
        /// </summary>
        public unsafe Reader(string path, uint maxExpansion = 0)
        {
            fixed (byte* name = Utf8.Ended(path)) handle = (IntPtr)c.Check(c.ReaderOpen(name, null, maxExpansion));
            replay_header* header = c.ReaderHeader(handle);
            Name = Utf8.Read(header->info.name);
            Version = Utf8.Read(header->info.version);
            TickRate = new TickRate(header->info.ticks, header->info.seconds);
            Seed = header->seed;
            Config = Game.ConfigOf(Utf8.Read(header->config));
            if (header->start_state.data != null)
            {
                StartState = Utf8.Json(header->start_state.data, header->start_state.size);
            }
            FirstTick = header->first_tick;
            Metadata = ByName(header->metadata, header->metadata_count, Encoding.UTF8.GetString);
            Attachments = ByName(header->attachments, header->attachment_count, bytes => bytes);
        }

        /// <summary>The game's name.</summary>
        public string Name { get; }

        /// <summary>The game's version.</summary>
        public string Version { get; }

        /// <summary>The game's tick rate.</summary>
        public TickRate TickRate { get; }

        /// <summary>What Game.Start was given.</summary>
        public ulong Seed { get; }

        /// <summary>What Game.Start was given.</summary>
        public JsonValue Config { get; }

        /// <summary>What a clip or a resumed game loads after Start. It is JSON only if the game's state is.</summary>
        public JsonValue? StartState { get; }

        /// <summary>0, unless the replay is a clip.</summary>
        public long FirstTick { get; }

        /// <summary>Free text, by name.</summary>
        public IReadOnlyDictionary<string, string> Metadata { get; }

        /// <summary>The header's attachments, by name.</summary>
        public IReadOnlyDictionary<string, byte[]> Attachments { get; }

        /// <summary>How many ticks the replay has.</summary>
        public long TickCount => c.Check(c.ReaderTickCount(Handle));

        /// <summary>False if the file was cut off. It is null until the last tick has been read.</summary>
        public bool? IsComplete { get; private set; }

        /// <summary>What ended the recording, if that is known. It is null until the last tick has been read.</summary>
        public Crash Crash { get; private set; }

        /// <summary>The first failure that the game went on after. It is known when Crash is.</summary>
        public Crash SurvivedCrash { get; private set; }

        private IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(Reader));

        /// <summary>The ticks that have not been read yet.</summary>
        public IEnumerable<RecordedTick> Ticks()
        {
            for (RecordedTick tick; (tick = Next()) != null;) yield return tick;
        }

        /// <summary>Closes the file. What was read stays valid.</summary>
        public void Dispose()
        {
            if (handle != IntPtr.Zero) c.ReaderClose(handle);
            handle = IntPtr.Zero;
        }

        private unsafe RecordedTick Next()
        {
            replay_tick* tick;
            if (c.Check(c.ReaderNext(Handle, &tick)) == 0)
            {
                IsComplete = c.Check(c.ReaderIsComplete(handle)) == 1;
                Crash = Crash.From(Utf8.Json((byte*)c.Check(c.ReaderCrash(handle, 0))));
                SurvivedCrash = Crash.From(Utf8.Json((byte*)c.Check(c.ReaderCrash(handle, 1))));
                return null;
            }
            var commands = new Command[(int)tick->command_count];
            for (int i = 0; i < commands.Length; ++i)
            {
                JsonValue value = Utf8.Json((byte*)c.Check(c.ReaderCommandJson(handle, (UIntPtr)i)));
                commands[i] = new Command(sources.Read(tick->commands[i].source), value);
            }
            var details = (replay_details*)c.Check(c.ReaderDetails(handle));
            for (int i = 0; i < (int)details->rejection_count; ++i)
            {
                commands[(int)details->rejections[i].command].Reject(Utf8.Read(details->rejections[i].reason));
            }
            var markers = new Marker[(int)details->marker_count];
            for (int i = 0; i < markers.Length; ++i)
            {
                replay_marker marker = details->markers[i];
                markers[i] = new Marker { Name = Utf8.Read(marker.name), ByGame = marker.by_game != 0 };
            }
            var read = new RecordedTick(tick, commands) { Markers = markers };
            read.Hashes = ByName(details->hashes, details->hash_count, Hex);
            read.Attachments = ByName(details->attachments, details->attachment_count, bytes => bytes);
            if (details->view.data != null) read.Keyframe = Utf8.Json((byte*)c.Check(c.ReaderViewJson(handle)));
            return read;
        }

        private static string Hex(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();

        private static unsafe Dictionary<string, T> ByName<T>(
            replay_entry* entries, UIntPtr count, Func<byte[], T> show)
        {
            var values = new Dictionary<string, T>();
            for (int i = 0; i < (int)count; ++i)
            {
                values[Utf8.Read(entries[i].name)] = show(Utf8.Copy(entries[i].data, entries[i].size));
            }
            return values;
        }
    }

    /// <summary>A tick with all that its replay holds about it. It can be passed to Game.Step.</summary>
    public sealed class RecordedTick : Tick
    {
        internal unsafe RecordedTick(replay_tick* tick, Command[] commands) : base(tick, commands) { }

        /// <summary>The moments that were named in this tick.</summary>
        public IReadOnlyList<Marker> Markers { get; internal set; }

        /// <summary>Hex digits by channel. The one named "" is the whole state's, or a short mix of that.</summary>
        public IReadOnlyDictionary<string, string> Hashes { get; internal set; }

        /// <summary>The bytes that were attached to this tick, by name.</summary>
        public IReadOnlyDictionary<string, byte[]> Attachments { get; internal set; }

        /// <summary>The state after this tick, if it is stored.</summary>
        public JsonValue? Keyframe { get; internal set; }
    }

    /// <summary>A named moment.</summary>
    public sealed class Marker
    {
        internal Marker() { }

        /// <summary>Such as "boss beaten".</summary>
        public string Name { get; internal set; }

        /// <summary>False for a person's bookmark.</summary>
        public bool ByGame { get; internal set; }
    }
}
