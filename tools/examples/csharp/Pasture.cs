using System;
using System.Collections.Generic;
using Replay;

/// <summary>A dog herds sheep into the pen at the east end of a field. The state is plain classes.</summary>
public sealed class Pasture : Game, ILoadable
{
    private const float Size = 20;
    private World world;

    public override string Name => "pasture";
    public override TickRate TickRate => new TickRate(20);
    public override object State => world;

    public void Load(JsonValue state) => world = state.As<World>();

    public override void Start(ulong seed, JsonValue config)
    {
        world = new World { Random = seed, Dog = new Point { Y = Size / 2 } };
        int flock = config.As<Rules>().Flock;
        for (int id = 1; id <= flock; ++id)
        {
            world.Flock.Add(new Sheep { Id = id, Place = new Point { X = 4 + 4 * Chance(), Y = 8 + 4 * Chance() } });
        }
    }

    public override void Step(Tick tick)
    {
        foreach (Command command in tick.Commands)
        {
            Run run = command.Value.As<Run>();
            if (Math.Abs(run.X) > 1 || Math.Abs(run.Y) > 1) command.Reject("no dog is that fast");
            else world.Heading = new Point { X = run.X, Y = run.Y };
        }
        world.Dog = Moved(world.Dog, world.Heading.X / 8, world.Heading.Y / 8);
        foreach (Sheep sheep in world.Flock)
        {
            if (sheep.Mood == Mood.Penned) continue;
            Wander(sheep);
            if (sheep.Place.X < Size - 2) continue;
            sheep.Mood = Mood.Penned;
            world.Score += 10;
            tick.Mark("penned");
        }
    }

    public override object DrawPicture()
    {
        var shapes = new List<object> { new { x = Size - 2, width = 2, height = Size, color = "#db8", label = "pen" } };
        foreach (Sheep sheep in world.Flock) shapes.Add(Dot(sheep.Place, "#999", $"sheep {sheep.Id}, {sheep.Mood}"));
        shapes.Add(Dot(world.Dog, "#741", "dog"));
        return new { width = Size, height = Size, shapes };
    }

    private static object Dot(Point at, string color, string label) =>
        new { shape = "circle", x = at.X - 0.5, y = at.Y - 0.5, color, label };

    private void Wander(Sheep sheep)
    {
        double x = sheep.Place.X - world.Dog.X, y = sheep.Place.Y - world.Dog.Y;
        double distance = Math.Sqrt(x * x + y * y) + 0.01;
        sheep.Mood = distance < 5 ? Mood.Fleeing : Mood.Grazing;
        if (sheep.Mood == Mood.Fleeing) sheep.Place = Moved(sheep.Place, x / distance / 6, y / distance / 60);
        else sheep.Place = Moved(sheep.Place, (Chance() - 0.5) / 20, (Chance() - 0.5) / 20);
    }

    private static Point Moved(Point from, double x, double y) =>
        new Point { X = Math.Max(0, Math.Min(Size, from.X + x)), Y = Math.Max(0, Math.Min(Size, from.Y + y)) };

    // System.Random differs between runtimes, and hides its state.
    private double Chance()
    {
        world.Random = unchecked(world.Random * 6364136223846793005 + 1442695040888963407);
        return (world.Random >> 40) / 16777216.0;
    }

    /// <summary>The one command: where the dog runs from now on.</summary>
    public struct Run
    {
        public double X, Y;
    }

    private struct Point
    {
        public double X, Y;
    }

    private enum Mood { Grazing, Fleeing, Penned }

    private sealed class Sheep
    {
        public int Id;
        public Point Place;
        public Mood Mood;
    }

    private sealed class World
    {
        public ulong Random;
        public Point Dog, Heading;
        public readonly List<Sheep> Flock = new List<Sheep>();
        public int Score;
    }

    private sealed class Rules
    {
        public int Flock = 6;
    }
}
