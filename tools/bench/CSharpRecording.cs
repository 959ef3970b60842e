// Times recording through the C# binding against its foreign calls alone, and then large states.
// Usage: FOLDER TICKS REPEATS. Each line of output is a figure's name, value and remark, with tabs between them.

using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Replay;

public static unsafe class CSharpRecording
{
    // The binding has loaded this by then, so the system needs no path to find it.
    private const string Native = "libreplay_c.so.1";
    private const int ProcessClock = 2;

    private static string path;
    private static int ticks, repeats;

    public static void Main(string[] arguments)
    {
        path = Path.Combine(arguments[0], "game.rply");
        ticks = int.Parse(arguments[1]);
        repeats = int.Parse(arguments[2]);
        var small = new Player { X = 12, Y = 34, Score = 5600 };
        var move = new Move { Type = "move", X = 3, Y = 4 };
        Measure("no command", small, move, 0);
        Measure("one command a tick", small, move, 1);
        Measure("ten strings a tick", small, "left", 10);
        Measure("ten objects a tick", small, move, 10);
        CSharpStates.MeasureAll(path, ticks / 100 + 1, repeats);
    }

    private static void Measure<T>(string name, object state, T command, int count)
    {
        var game = new Idle<T>(state);
        double ours = double.MaxValue, same = ours, nothing = ours;
        for (int round = 0; round < repeats; ++round)
        {
            byte[] file = ThroughBinding(game, command, count, ref ours);
            if (!file.SequenceEqual(Bare(state, command, count, ref same)))
            {
                throw new InvalidOperationException("the binding and the bare calls recorded different files");
            }
            Empty(ticks * (count + 2), ref nothing);
        }
        Print($"C#, {name}: a call\t{ours / ticks / (count + 2)}\tns");
        Print($"  against the same calls, bare\t{ours / same}\ttimes the time; target 2");
        Print($"  against a call that does nothing\t{ours / nothing}\ttimes the time");
    }

    public static void Print(FormattableString line) => Console.WriteLine(FormattableString.Invariant(line));

    /// <summary>Keeps the least nanoseconds of processor time, and returns the file.</summary>
    private static byte[] ThroughBinding<T>(Game game, T command, int count, ref double least)
    {
        var recorder = new Recorder(path, game, new RecorderOptions { Overwrite = true, History = false });
        long start = Now();
        for (int tick = 0; tick < ticks; ++tick)
        {
            for (int i = 0; i < count; ++i) recorder.Add("p1", command);
            recorder.Step();
        }
        least = Math.Min(least, Now() - start);
        if (!recorder.Finish()) throw new IOException(recorder.Failure);
        return File.ReadAllBytes(path);
    }

    /// <summary>A loop of its own straight through DllImport, with every argument prepared and no check.</summary>
    private static byte[] Bare(object state, object command, int count, ref double least)
    {
        var pins = new Pins();
        var setup = new Replay.Native.replay_recorder_setup();
        setup.options = pins.Add("{\"overwrite\":true,\"history\":false}");
        setup.header.abi_version = Replay.Native.AbiVersion;
        setup.header.info.name = pins.Add("idle");
        setup.header.info.command_schema = pins.Add("json");
        setup.header.info.state_schema = pins.Add("packed");
        var handle = (IntPtr)Library.C.RecorderStart(pins.Add(path), &setup);
        pins.Dispose();
        byte[] packed = new PackedWriter().Pack(state, Purpose.Record, Form.View, "state").ToArray();
        byte[] commandJson = Encoding.UTF8.GetBytes(JsonValue.From(command).ToString());
        UIntPtr stateSize = (UIntPtr)packed.Length, commandSize = (UIntPtr)commandJson.Length;
        long start = Now();
        fixed (byte* source = Encoding.UTF8.GetBytes("p1\0"), stateBytes = packed, commandText = commandJson)
        {
            for (int tick = 0; tick < ticks; ++tick)
            {
                for (int i = 0; i < count; ++i) replay_recorder_add(handle, source, commandText, commandSize);
                replay_recorder_begin_tick(handle, -1);
                replay_recorder_set_state(handle, stateBytes, stateSize, 0);
            }
        }
        least = Math.Min(least, Now() - start);
        Library.C.RecorderFinish(handle);
        Library.C.RecorderClose(handle);
        return File.ReadAllBytes(path);
    }

    private static void Empty(int calls, ref double least)
    {
        long start = Now();
        for (int i = 0; i < calls; ++i) replay_abi_version();
        least = Math.Min(least, Now() - start);
    }

    public static long Now()
    {
        long* time = stackalloc long[2];
        clock_gettime(ProcessClock, time);
        return time[0] * 1000000000 + time[1];
    }

    [DllImport("libc")]
    private static extern int clock_gettime(int clock, long* time);
    [DllImport(Native)]
    private static extern uint replay_abi_version();
    [DllImport(Native)]
    private static extern int replay_recorder_add(IntPtr recorder, byte* source, byte* payload, UIntPtr size);
    [DllImport(Native)]
    private static extern void* replay_recorder_begin_tick(IntPtr recorder, long microseconds);
    [DllImport(Native)]
    private static extern int replay_recorder_set_state(IntPtr recorder, byte* state, UIntPtr size, int canLoad);

    public sealed class Player { public int X, Y, Score; }

    public sealed class Move { public string Type; public int X, Y; }

    /// <summary>Does nothing but read each command back, as any game must.</summary>
    private sealed class Idle<T> : Game
    {
        public Idle(object state) { State = state; }

        public override string Name => "idle";
        public override object State { get; }

        public override void Start(ulong seed, JsonValue config) { }

        public override void Step(Tick tick)
        {
            for (int i = 0; i < tick.Commands.Count; ++i) tick.Commands[i].Value.As<T>();
        }
    }
}
