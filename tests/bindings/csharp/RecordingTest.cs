using System;
using System.IO;
using System.Linq;
using Replay;
using static Check;

public static class RecordingTest
{
    private static void Record(string path, Game game, RecorderOptions options)
    {
        var recorder = new Recorder(path, game, options);
        for (int tick = 0; tick < 400; ++tick)
        {
            // More sources than the binding remembers.
            if (tick % 7 == 0) recorder.Add("p" + tick % 20, new { add = tick });
            if (tick == 14) recorder.Add("spëler", new { add = -1 });
            recorder.Step(tick == 3 ? 250 : (long?)null);
            if (tick == 5) recorder.Mark("look");
            if (tick == 5) recorder.Attach("shot", new byte[] { 0, 255 });
        }
        Same(recorder.Finish(), true);
    }

    private static Counter ChangedAt(long when, Action<Tally> change, Counter game = null)
    {
        game = game ?? new LoadingCounter();
        game.AfterStep = (tick, world) => { if (tick == when) change(world); };
        return game;
    }

    private static string Text(object value) => JsonValue.From(value).ToString().Replace('"', '\'');

    public static void TheLimitOnWorkCanBeRaised()
    {
        File.WriteAllText("idle.jsonl",
            "{\"replay\":{\"model\":\"g\",\"commandSchema\":\"json\",\"ticks\":100000000}}");
        Same(Host.Verify("idle.jsonl", new LoadingCounter()).Cause.Contains("max_expansion"), true);
        var options = new RefereeOptions { MaxExpansion = 100000 };
        Same(Host.Referee("idle.jsonl", new LoadingCounter(), options).Refused, "model");
        using (var reader = new Reader("idle.jsonl", 100000)) Same(reader.Name, "g");
        File.WriteAllText("idle.jsonl", File.ReadAllText("idle.jsonl").Replace("100000000", "10000"));
        Same(Host.Verify("idle.jsonl", new LoadingCounter(), 1).Cause.Contains("max_expansion"), true);
    }

    public static void AReaderGivesBackWhatWasRecorded()
    {
        var game = new LoadingCounter();
        Record("plain.rply", game,
            new RecorderOptions { Seed = ulong.MaxValue, Config = new { From = 5 }, Metadata = { ["map"] = "é" } });
        var reader = new Reader("plain.rply");
        Same(Text(new object[] { reader.Name, reader.Version, reader.TickRate, reader.Seed, reader.Config,
            reader.Metadata, reader.TickCount }),
             "['counter','3',{'seconds':1001,'ticks':60000},18446744073709551615,{'from':5},{'map':'é'},400]");
        RecordedTick[] ticks = reader.Ticks().ToArray();
        reader.Dispose();
        Same(reader.IsComplete, true);
        Same(Text(ticks[14].Commands),
             "[{'rejection':null,'source':'p14','value':{'add':14}}," +
             "{'rejection':'only upwards','source':'spëler','value':{'add':-1}}]");
        Same(Text(new[] { ticks[3].Microseconds, ticks[4].Microseconds }), "[250,null]");
        Same(Text(ticks.SelectMany(tick => tick.Markers).ToList()),
            "[{'byGame':false,'name':'look'},{'byGame':true,'name':'a hundred'}]");
        Same(System.BitConverter.ToString(ticks[5].Attachments["shot"]), "00-FF");
        Same(ticks[8].Hashes[""].Length, 8);
        Same(ticks[8].Hashes["sum"], ticks[9].Hashes["sum"]);
        Same(Text(ticks[399].Keyframe), Text(game.World));
        Same(game.World.ByTick[399], "p19");
        Same(ticks[398].Keyframe.HasValue, false);
        Throws<ObjectDisposedException>("Reader", () => reader.Ticks().First());

        var again = new Counter();
        again.Start(reader.Seed, reader.Config);
        foreach (Tick tick in ticks) again.Step(tick);
        Same(Text(again.World), Text(game.World));
    }

    public static void VerifyFindsTheTickAndTheField()
    {
        Record("história.rply", new LoadingCounter(), new RecorderOptions { History = true });
        Result result = Host.Verify("história.rply", ChangedAt(200, world => GC.Collect()));
        Same(Text(new object[] { result.IsOk, result.Ticks, result.HashesChecked, result.FailingTick }),
            "[true,400,400,null]");
        result = Host.Verify("história.rply", ChangedAt(123, world =>
            world.Drift = BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(world.Drift) + 1)));
        Same(Text(new object[] { result.Verdict, result.FailingTick, result.FieldsTick, result.Fields.Single().Path }),
            "['diverged',123,123,'drift']");
        Contains(result.ToString(), "physics");
    }

    public static void AReaderGivesTheStateThatAGameWasResumedFrom()
    {
        Record("resumed.rply", new LoadingCounter(), new RecorderOptions { StartState = new Tally { Total = 77 } });
        using (var reader = new Reader("resumed.rply")) Same(reader.StartState.Value.As<Tally>().Total, 77);
    }

    public static void AnExceptionInTheGameIsAVerdict()
    {
        Result result = Host.Verify("plain.rply", ChangedAt(42, world => world.Extra.ToString()));
        Same(Text(new object[] { result.Verdict, result.FailingTick }), "['crashed',42]");
        Contains(result.Cause, "NullReferenceException");
        Contains(result.Cause, "Counter.Step");
        Contains(Host.Verify("plain.rply", ChangedAt(1, world => world.Extra = new Random())).Cause, "state.extra");
        Same(Host.Verify("absent.rply", new Counter()).Verdict, "unchecked");
    }

    public static void ACommandThatCannotBeStoredThrows()
    {
        var recorder = new Recorder("huge.rply", new Counter());
        Throws<ReplayException>("16 MiB", () => recorder.Add("p1", new string('x', 17000000)));
        Throws<ReplayException>("source", () => recorder.Add("p\0one", 1));
        Throws<ReplayException>("source", () => recorder.Add("p" + (char)0xd800, 1));
        Same(recorder.Finish(), true);
    }

    public static void AReplayKeepsWhatEndedIt()
    {
        using (var recorder = new Recorder("crash.rply", ChangedAt(1, world => throw new IOException("no unit 7"))))
        {
            recorder.Step();
            Throws<IOException>("no unit 7", () => recorder.Step());
            recorder.Step();
            recorder.NoteCrash("lost the server");
        }
        using (var reader = new Reader("crash.rply"))
        {
            Same(reader.Ticks().Count(), 3);
            Crash first = reader.SurvivedCrash, last = reader.Crash;
            Same(Text(new object[] { first.Type, first.Message, first.Tick, last.Kind, last.Message, last.Tick }),
                "['System.IO.IOException','no unit 7',1,'error','lost the server',2]");
            Contains(first.Stack.ToString(), "Counter.Step");
        }
    }

    public static void MistakesAreNamed()
    {
        Throws<ReplayException>("plain.rply", () => new Recorder("plain.rply", new Counter()));
        Throws<ReplayException>("absent.rply", () => new Reader("absent.rply"));
        Throws<ReplayException>("config.dice", () =>
            new Recorder("no.rply", new Counter(), new RecorderOptions { Config = new { dice = new Random() } }));
        Same(File.Exists("no.rply"), false);
    }
}
