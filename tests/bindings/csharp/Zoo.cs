using System;
using System.Collections.Generic;
using Replay;

/// <summary>
/// A game with every kind of value that release 0.2.0 could store. That release recorded zoo-0.2.0.rply with Record,
/// so this game must not change.
/// </summary>
public sealed class Zoo : Game, ILoadable
{
    private static readonly Diet Hay = new Diet { Food = "hay é😀" }, Fish = new Diet { Food = "\"fish\"\n" };
    private Park park;

    public override string Name => "zoo";
    public override object State => park;
    public override IReadOnlyDictionary<string, object> Channels =>
        new Dictionary<string, object> { ["animals"] = park.Animals, ["prices"] = park.Prices };

    public static bool Record(string path)
    {
        var recorder = new Recorder(path, new Zoo(), new RecorderOptions { Seed = 5, KeyframeInterval = 150 });
        for (int tick = 0; tick < 400; ++tick)
        {
            if (tick % 9 == 0) recorder.Add("keeper", new Spot { X = tick / 8f, Y = tick });
            recorder.Step();
        }
        return recorder.Finish();
    }

    public void Load(JsonValue state) => park = state.As<Park>();

    public override void Start(ulong seed, JsonValue config) => park = new Park { Random = seed };

    public override unsafe void Step(Tick tick)
    {
        foreach (Command command in tick.Commands) park.Signs[command.Value.As<Spot>()] = (char)('a' + Next(26));
        Animal born = Next(3) == 0 ? new Bird { Perch = new Spot { X = Next(99) / 4f } } : new Animal();
        born.Id = (int)tick.Number;
        born.Diet = Next(2) == 0 ? Hay : Fish;
        born.Mood = (Mood)Next(4);
        int bits = Next(1 << 30) * 4;
        born.Weight = Next(9) == 0 ? float.NegativeInfinity : Next(9) == 0 ? float.NaN : *(float*)&bits;
        born.Visits.Add(Next(100) - 50);
        park.Animals.Add(born);
        park.ById[born.Id] = park.Star = born;
        park.Open.Add(Next(30));
        park.Open.Remove(Next(30));
        park.Prices["item " + Next(20)] = Next(1000) / 100m;
        park.Heights[Next(2), Next(3)] = Next(1 << 30) / 7.0;
        if (park.Animals.Count <= 20) return;
        Animal gone = park.Animals[Next(20)];
        park.Animals.Remove(gone);
        park.ById.Remove(gone.Id);
    }

    private int Next(int bound)
    {
        park.Random = unchecked(park.Random * 6364136223846793005 + 1442695040888963407);
        return (int)(park.Random >> 33) % bound;
    }

    private enum Mood : byte { Calm, Hungry, Asleep }
    private struct Spot { public float X; public long Y; }
    private sealed class Diet { public string Food; }
    private sealed class Bird : Animal { public Spot? Perch; }

    private class Animal
    {
        public int Id;
        public float Weight;
        public Mood Mood;
        public Diet Diet;
        public List<int> Visits = new List<int>();
    }

    private sealed class Park
    {
        public ulong Random;
        public Animal Star;
        public List<Animal> Animals = new List<Animal>();
        public Dictionary<int, Animal> ById = new Dictionary<int, Animal>();
        public Dictionary<Spot, char> Signs = new Dictionary<Spot, char>();
        public Dictionary<string, decimal> Prices = new Dictionary<string, decimal>();
        public HashSet<int> Open = new HashSet<int>();
        public double[,] Heights = new double[2, 3];
    }
}
