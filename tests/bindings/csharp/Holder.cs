using System.Linq;
using Replay;
using static Check;

/// <summary>A game whose state is any given value. It shows what the library makes of that.</summary>
public class Holder : Game
{
    public object Value;

    public override string Name => "holder";
    public override object State => Value;

    /// <summary>Records one tick, and returns it with its hash and its keyframe.</summary>
    public static RecordedTick Recorded(Holder game)
    {
        var recorder = new Recorder("held.rply", game, new RecorderOptions { Overwrite = true, ["hash_bits"] = 64 });
        recorder.Step();
        recorder.Finish();
        Same(recorder.Failure, null);
        using (var reader = new Reader("held.rply")) return reader.Ticks().Single();
    }

    public static string HashOf(object state) => Recorded(new Holder { Value = state }).Hashes[""];

    public static JsonValue ViewOf(object state) => Recorded(new Holder { Value = state }).Keyframe.Value;

    public override void Start(ulong seed, JsonValue config) { }

    public override void Step(Tick tick) { }
}
