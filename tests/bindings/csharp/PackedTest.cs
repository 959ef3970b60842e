using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Replay;
using static Check;

public static class PackedTest
{
    private struct Point { public float X; public double Y; }
    private sealed class Item { public int Id; public string Name; public Item Other; public Point? Goal; }
    private sealed class Note { public JsonValue Text; public ArraySegment<int> Part; }

    private static List<T> Many<T>(Func<int, T> make) => Enumerable.Range(0, 100).Select(make).ToList();

    public static void AReplayOfAnEarlierReleaseVerifies()
    {
        Same(Zoo.Record("zoo.rply"), true);
        // One game plays both kinds of replay, in either order.
        var game = new Zoo();
        foreach (string path in new[] { "zoo.rply", "zoo-0.2.0.rply", "zoo.rply" })
        {
            Result result = Host.Verify(path, game);
            Same(result.IsOk ? "" : result.ToString(), "");
            Same(result.HashesChecked, 400L);
        }
    }

    public static void ASmallStateHasTheCanonicalHash()
    {
        var state = new { items = new[] { new Item { Id = 1, Goal = new Point { X = 0.1f } } }, tiles = new int[64] };
        Same(Holder.HashOf(state), Holder.HashOf(JsonValue.From(state)));
    }

    public static unsafe void TheLibraryPrintsFloatsAsTheBindingDoes()
    {
        var random = new Random(3);
        var floats = new List<float>();
        for (int bits = 0; bits < 0x7f800000; bits += random.Next(1, 40000))
        {
            int copy = bits;
            floats.Add(*(float*)&copy);
        }
        for (int power = -149; power < 128; ++power) floats.Add((float)Math.Pow(2, power));
        double[] library = Holder.ViewOf(floats).As<double[]>(), binding = JsonValue.From(floats).As<double[]>();
        for (int i = 0; i < floats.Count; ++i) Same(library[i], binding[i]);
    }

    public static unsafe void AllNansHashAlike()
    {
        Func<int, long, string> hash = (narrow, wide) =>
        {
            var point = new Point { X = *(float*)&narrow, Y = *(double*)&wide };
            return Holder.HashOf(new object[] { Many(i => point), Many(i => new Item { Goal = point }),
                                                Many(i => new { point }) });
        };
        Same(hash(-1, -1), hash(0x7fc00000, 0x7ff8000000000000));
    }

    public static void ADictionarysOrderIsLoadedButNotHashed()
    {
        List<Item> items = Many(i => new Item { Id = i * 7919 % 1009 - 500, Name = "a long name, number " + i });
        foreach (Item each in items) each.Other = items[5];
        Func<IEnumerable<Item>, object> keyed = all => new object[]
        {
            all.ToDictionary(each => each.Id), all.ToDictionary(each => each.Name, each => new Point()),
            all.ToDictionary(each => new Point { X = each.Id }), all.ToDictionary(each => each), new HashSet<Item>(all),
        };
        Same(Holder.HashOf(keyed(items)), Holder.HashOf(keyed(Enumerable.Reverse(items))));

        var game = new Keyed { Value = items.ToDictionary(each => each.Id) };
        var options = new RecorderOptions { KeepLastTicks = 2, KeyframeInterval = 1, SpareGame = new Keyed() };
        var recorder = new Recorder("keyed.rply", game, options);
        for (int tick = 0; tick < 10; ++tick) recorder.Step();
        Same(recorder.Finish(), true);
        var again = new Keyed();
        Same(Host.Verify("keyed.rply", again).IsOk, true);
        Same(((Dictionary<int, Item>)again.Value).Keys.SequenceEqual(items.Select(each => each.Id)), true);
    }

    public static void AChangeAfterTheLastStepIsNotSaved()
    {
        Dictionary<int, Item> items = Many(i => new Item { Id = 100 - i }).ToDictionary(each => each.Id);
        var recorder = new Recorder("ended.rply", new Keyed { Value = items });
        recorder.Step();
        recorder.Step();
        items[7].Name = "late";
        Same(recorder.Finish(), true);
        items[7].Name = null;
        Same(Host.Verify("ended.rply", new Keyed { Value = items }).IsOk, true);
    }

    public static void TheSpellingOfAJsonValueIsNotHashed()
    {
        Func<string, object> notes = json => Many(i => new Note
        {
            Text = JsonValue.Parse(json), Part = new ArraySegment<int>(new[] { 1, 2, 3 }, 1, 1),
        });
        Same(Holder.HashOf(notes("{ \"b\": [ ], \"a\": \"\\n\" }")),
             Holder.HashOf(notes("{\"a\":\"\\u000a\",\"b\":[]}")));
        Contains(Holder.ViewOf(notes("[1, {}]")).ToString(), "{\"part\":[2],\"text\":[1,{}]}");
    }

    public static void AFrameMakesNoGarbage()
    {
        // .NET Standard 2.0 does not declare this method.
        var allocated = (Func<long>)Delegate.CreateDelegate(
            typeof(Func<long>), typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread"));
        List<Item> items = Many(i => new Item { Id = -i, Name = "é" + i, Goal = new Point() });
        var state = new
        {
            items, points = new Point[100], byName = items.ToDictionary(each => each.Name, each => 1.5),
            set = new HashSet<int> { 1, 2 }, queue = new Queue<int>(new[] { 1 }),
        };
        var options = new RecorderOptions { Overwrite = true };
        foreach (Item other in new[] { null, items[3] })
        {
            items[0].Other = other;
            using (var recorder = new Recorder("garbage.rply", new Channelled(state), options))
            {
                for (int tick = 0; tick < 3; ++tick) recorder.Step();
                long before = allocated();
                for (int tick = 0; tick < 50; ++tick) recorder.Step();
                Same(allocated() - before, 0L);
            }
        }
    }

    public static void ObjectsMayMoveWhileTheyAreRead()
    {
        bool isDone = false;
        var collector = new Thread(() =>
        {
            for (; !Volatile.Read(ref isDone); Thread.Sleep(1)) GC.Collect(0);
        }) { IsBackground = true };
        collector.Start();
        var options = new RecorderOptions { Overwrite = true, ["hash_bits"] = 64 };
        foreach (bool shares in new[] { false, true })
        {
            var recorder = new Recorder("moving.rply", new Renewing(shares), options);
            for (int tick = 0; tick < 60; ++tick) recorder.Step();
            Same(recorder.Finish(), true);
            using (var reader = new Reader("moving.rply"))
            {
                Same(reader.Ticks().Select(tick => tick.Hashes[""]).Distinct().Count(), 1);
            }
        }
        Volatile.Write(ref isDone, true);
        collector.Join();
    }

    public static void HistoryCanStayUnset()
    {
        var options = new RecorderOptions();
        Same(options.History, null);
        options.History = false;
        Same(options["history"], (object)false);
        options.History = null;
        Same(options["history"], null);
    }

    private sealed class Keyed : Holder, ILoadable
    {
        public void Load(JsonValue state) => Value = state.As<Dictionary<int, Item>>();
    }

    private sealed class Channelled : Holder
    {
        public Channelled(object state)
        {
            Value = state;
            Channels = new Dictionary<string, object> { ["all"] = state };
        }

        public override IReadOnlyDictionary<string, object> Channels { get; }
    }

    /// <summary>Its state is always the same, and always young, so that each collection moves it.</summary>
    private sealed class Renewing : Holder
    {
        private readonly bool shares;

        public Renewing(bool shares) { this.shares = shares; }

        public override void Step(Tick tick)
        {
            List<Item> items = Enumerable.Range(0, 2000).Select(i => new Item { Id = i, Name = "n" + i }).ToList();
            items[1999].Other = shares ? items[0] : new Item();
            Value = items;
        }
    }
}
