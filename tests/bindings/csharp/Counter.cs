using System;
using System.Collections.Generic;
using Replay;

/// <summary>Adds up its commands. It cannot load.</summary>
public class Counter : Game
{
    public Tally World;
    public Action<long, Tally> AfterStep = (tick, world) => { };

    public override string Name => "counter";
    public override string Version => "3";
    public override TickRate TickRate => new TickRate(60000, 1001);
    public override object State => World;

    public override IReadOnlyDictionary<string, object> Channels =>
        new Dictionary<string, object> { ["sum"] = World.Total, ["physics"] = World.Drift };

    public override void Start(ulong seed, JsonValue config) =>
        World = new Tally { Seed = seed, Total = config["from"].As<int?>() ?? 0 };

    public override void Step(Tick tick)
    {
        foreach (Command command in tick.Commands)
        {
            int add = command.Value["add"].As<int>();
            if (add < 0) command.Reject("only upwards");
            World.Total += Math.Max(add, 0);
            World.ByTick[tick.Number] = command.Source;
        }
        World.Drift = World.Drift * 1.01 + (tick.Microseconds ?? 0);
        if (tick.Number == 100) tick.Mark("a hundred");
        AfterStep(tick.Number, World);
    }
}

public sealed class LoadingCounter : Counter, ILoadable
{
    public void Load(JsonValue state) => World = state.As<Tally>();
}

public sealed class Tally
{
    public ulong Seed;
    public int Total;
    public double Drift = 0.1;
    public Dictionary<long, string> ByTick = new Dictionary<long, string>();
    public object Extra;
}
