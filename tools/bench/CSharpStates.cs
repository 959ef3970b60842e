// Times a recorded frame of 5,000 entities, with every tick hashed and no history, against packing them by hand.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Replay;
using static CSharpRecording;

public static unsafe class CSharpStates
{
    private const int Count = 5000;
    private static readonly byte[] Buffer = new byte[Count * 64];
    private static string path;
    private static int ticks, repeats;

    public static void MeasureAll(string file, int tickCount, int repeatCount)
    {
        path = file;
        ticks = tickCount;
        repeats = repeatCount;
        List<Entity> list = Make<Entity>();
        Particle[] array = list.Select(each => new Particle { Id = each.Id, X = each.X, Y = each.Y }).ToArray();
        Measure("a List of classes", list, () => PackByHand(list), "; target 5");
        Measure("an array of structs", array, () => PackByHand(array), "; target 5");

        // The others hold more than the baseline packs, so they have no target.
        Action baseline = () => PackByHand(list);
        Measure("with a string, a struct and a list", Make<Citizen>(), baseline);
        Measure("three subclasses", list.Select(
            each => each.Id % 7 < 3 ? new Archer() : each.Id % 7 < 5 ? new Rider() : each).ToList(), baseline);
        Measure("a Dictionary<int, Entity>", list.OrderBy(each => each.Id * 7919 % Count).ToDictionary(each => each.Id),
                baseline);
        List<Hunter> hunters = Make<Hunter>();
        foreach (Hunter each in hunters) each.Target = each.Id % 4 == 0 ? null : hunters[each.Id * 7919 % Count];
        Measure("referring to each other", hunters, baseline);
        Measure("a List of classes, and again as a channel", list, baseline, "", true);
    }

    private static List<T> Make<T>() where T : Entity, new() =>
        Enumerable.Range(1, Count).Select(id => new T { Id = id, X = id / 7f, Y = id / 3f }).ToList();

    private static void Measure(string name, object entities, Action byHand, string target = "", bool isChannel = false)
    {
        var game = new Still(entities, isChannel);
        double ours = double.MaxValue, hand = ours;
        long garbage = 0;
        for (int round = 0; round < repeats; ++round)
        {
            var options = new RecorderOptions { Overwrite = true, History = false, KeyframeInterval = 0 };
            var recorder = new Recorder(path, game, options);
            recorder.Step();
            long allocated = GC.GetAllocatedBytesForCurrentThread(), start = Now();
            for (int tick = 0; tick < ticks; ++tick) recorder.Step();
            ours = Math.Min(ours, Now() - start);
            garbage = Math.Max(garbage, GC.GetAllocatedBytesForCurrentThread() - allocated);
            if (recorder.Failure != null) throw new IOException(recorder.Failure);
            recorder.Dispose();
            start = Now();
            for (int tick = 0; tick < ticks; ++tick) byHand();
            hand = Math.Min(hand, Now() - start);
        }
        Print($"C#, 5,000 entities, {name}: a frame\t{ours / ticks / 1000}\tµs");
        Print($"  against packing ten fields by hand\t{ours / hand}\ttimes the time{target}");
        Print($"  garbage\t{(double)garbage / ticks}\tbytes a frame; target 0");
    }

    private static void PackByHand(List<Entity> entities)
    {
        fixed (byte* start = Buffer)
        {
            byte* to = start;
            foreach (Entity each in entities)
            {
                *(int*)to = each.Id;
                *(float*)(to + 4) = each.X;
                *(float*)(to + 8) = each.Y;
                *(float*)(to + 12) = each.SpeedX;
                *(float*)(to + 16) = each.SpeedY;
                *(int*)(to + 20) = each.Health;
                *(int*)(to + 24) = each.Owner;
                *(Job*)(to + 28) = each.Job;
                *(long*)(to + 32) = each.Born;
                *(bool*)(to + 40) = each.IsAlive;
                to += 41;
            }
        }
    }

    private static void PackByHand(Particle[] particles)
    {
        fixed (byte* start = Buffer)
        {
            byte* to = start;
            for (int i = 0; i < particles.Length; ++i, to += 41)
            {
                ref Particle each = ref particles[i];
                *(int*)to = each.Id;
                *(float*)(to + 4) = each.X;
                *(float*)(to + 8) = each.Y;
                *(float*)(to + 12) = each.SpeedX;
                *(float*)(to + 16) = each.SpeedY;
                *(int*)(to + 20) = each.Health;
                *(int*)(to + 24) = each.Owner;
                *(Job*)(to + 28) = each.Job;
                *(long*)(to + 32) = each.Born;
                *(bool*)(to + 40) = each.IsAlive;
            }
        }
    }

    public enum Job { Idle, Walking, Fighting }

    public class Entity
    {
        public int Id;
        public float X, Y, SpeedX, SpeedY;
        public int Health, Owner;
        public Job Job;
        public long Born;
        public bool IsAlive;
    }

    public struct Particle
    {
        public int Id;
        public float X, Y, SpeedX, SpeedY;
        public int Health, Owner;
        public Job Job;
        public long Born;
        public bool IsAlive;
    }

    public struct Cell { public int X, Y; }

    public sealed class Citizen : Entity
    {
        public string Name = "a citizen";
        public Cell Home;
        public List<int> Goods = new List<int> { 1, 2, 3 };
    }

    public sealed class Archer : Entity { public int Arrows; }

    public sealed class Rider : Entity { public double Stamina; }

    public sealed class Hunter : Entity { public Hunter Target; }

    public sealed class World { public long Tick; public object Entities; }

    private sealed class Still : Game
    {
        private readonly World world = new World();

        public Still(object entities, bool isChannel)
        {
            world.Entities = entities;
            if (isChannel) Channels = new Dictionary<string, object> { ["entities"] = entities };
        }

        public override string Name => "still";
        public override object State => world;
        public override IReadOnlyDictionary<string, object> Channels { get; }

        public override void Start(ulong seed, JsonValue config) { }

        public override void Step(Tick tick) => ++world.Tick;
    }
}
