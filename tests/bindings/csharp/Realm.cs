using System.Collections.Generic;
using System.Linq;
using Replay;

/// <summary>
/// A game that keeps bringing static objects into its state, in the usual ways. After a load, the state mixes them with
/// their copies. It also holds one list in several places, and relies on that.
/// </summary>
public sealed class Realm : Game, ILoadable
{
    private static readonly Phase Day = new Phase { Light = 9 }, Night = new Phase();
    private static readonly Card[] Cards =
        Enumerable.Range(0, 3).Select(id => new Card { Id = id, Effects = new List<int> { id } }).ToArray();
    private static readonly Tech[] Techs = TechTree();
    private static readonly Recipe Bread = new Recipe { Needs = Techs[2] };
    private static readonly Rules Standard = new Rules();
    private World world;

    public override string Name => "realm";
    public override object State => world;

    public static bool Record(string path)
    {
        var recorder = new Recorder(path, new Realm(), new RecorderOptions { Seed = 3, KeyframeInterval = 50 });
        for (int tick = 0; tick < 400; ++tick) recorder.Step();
        return recorder.Finish();
    }

    public void Load(JsonValue state) => world = state.As<World>();

    public override void Start(ulong seed, JsonValue config)
    {
        world = new World { Random = seed, Phase = Day, LastPhase = Day };
        world.Teams = Enumerable.Range(0, 2).Select(unused => new Team { Log = world.Log }).ToArray();
    }

    public override void Step(Tick tick)
    {
        world.LastPhase = world.Phase;
        world.Phase = Next(2) == 0 ? Day : Night;
        world.Ground[Next(4), Next(4)] = world.Phase;
        world.Hand.Enqueue(Cards[Next(3)]);
        if (world.Hand.Count > 17) world.Hand.Dequeue();
        world.Research[Next(3)] = Techs[Next(Techs.Length)];
        world.Menu[Next(2)] = Bread;

        Team team = world.Teams[Next(2)];
        var born = new Unit { Id = (int)tick.Number, Team = team, World = world };
        if (Next(9) == 0) born.Rules = Standard;
        born.Target = world.Units.Count == 0 ? null : world.Units[Next(world.Units.Count)];
        world.Units.Add(born);
        team.Members.Add(born);
        team.Log.Add(born.Id);
        if (world.Units.Count <= 18) return;
        world.Log.RemoveAt(0);
        Unit gone = world.Units[Next(18)];
        world.Units.Remove(gone);
        gone.Team.Members.Remove(gone);
        gone.Target = null;
    }

    private static Tech[] TechTree()
    {
        Tech[] all = Enumerable.Range(0, 4).Select(i => new Tech { Id = "tech " + i }).ToArray();
        for (int i = 1; i < all.Length; ++i)
        {
            all[i].Requires = all[i / 2];
            all[i / 2].Unlocks.Add(all[i]);
        }
        return all;
    }

    private int Next(int bound)
    {
        world.Random = unchecked(world.Random * 6364136223846793005 + 1442695040888963407);
        return (int)(world.Random >> 33) % bound;
    }

    private sealed class Phase { public int Light; }
    private sealed class Card { public int Id; public List<int> Effects; }
    private sealed class Tech { public string Id; public Tech Requires; public List<Tech> Unlocks = new List<Tech>(); }
    private sealed class Recipe { public Tech Needs; }
    private sealed class Rules { public long[] Costs = new long[600]; }
    private sealed class Team { public List<Unit> Members = new List<Unit>(); public List<int> Log; }

    private sealed class Unit
    {
        public int Id;
        public Unit Target;
        public Team Team;
        public World World;
        public Rules Rules;
    }

    private sealed class World
    {
        public ulong Random;
        public Phase Phase, LastPhase;
        public Phase[,] Ground = new Phase[4, 4];
        public Queue<Card> Hand = new Queue<Card>();
        public Tech[] Research = new Tech[3];
        public Recipe[] Menu = new Recipe[2];
        public Team[] Teams;
        public List<Unit> Units = new List<Unit>();
        public List<int> Log = new List<int>();
    }
}
