using System;
using System.Linq;
using System.Threading;
using Replay;
using static Check;

/// <summary>A recorder that is never disposed, as when Unity's editor stops and plays again.</summary>
public static class Dropping
{
    private static Recorder kept;

    public static void Run()
    {
        // Mono takes any word on a stack for a reference, so the stack has to end.
        var play = new Thread(() => Play("dropped.rply"));
        play.Start();
        play.Join();
        kept = Play("dropped.rply");
        Throws<ReplayException>("being recorded", () => Play("dropped.rply"));
        Same(kept.Finish(), true);

        AppDomain scripts = AppDomain.CreateDomain("scripts");
        scripts.DoCallBack(() => kept = Play("unloaded.rply"));
        AppDomain.Unload(scripts);
        using (var reader = new Reader("unloaded.rply")) Same(reader.Ticks().Count(), 5);
        Play("unloaded.rply").Dispose();
    }

    private static Recorder Play(string path)
    {
        var recorder = new Recorder(path, new Counter(), new RecorderOptions { Overwrite = true });
        for (int tick = 0; tick < 5; ++tick) recorder.Step();
        return recorder;
    }
}
