using System;
using System.Collections.Generic;
using System.Linq;
using Replay;
using static Check;

public static class ReferencesTest
{
    private interface IThing { }
    private sealed class Team : IThing { public int Score; public Team Rival; }
    private sealed class Kind { public int Speed; }
    private sealed class Colour { public readonly int Hue = 3; }
    private sealed class Node { public int Value; public Node Next, Previous; }
    private sealed class Pair<A, B> { public A First; public B Second; }

    private class Unit
    {
        public int Id, Health;
        public Unit Target;
    }

    private sealed class Scout : Unit { public Kind Kind; }

    private sealed class Name
    {
        public string Text;
        public override int GetHashCode() => Text.Length;
        public override bool Equals(object other) => Text == (other as Name)?.Text;
    }

    private static Pair<A, B> Both<A, B>(A first, B second) => new Pair<A, B> { First = first, Second = second };

    private static List<Unit> Units(int count) =>
        Enumerable.Range(1, count).Select(id => new Unit { Id = id }).ToList();

    private static string Text(JsonValue value) => value.ToString().Replace('"', '\'');

    private static T Loaded<T>(T value)
    {
        T loaded = JsonValue.From(value).As<T>();
        Same(Holder.HashOf(loaded), Holder.HashOf(value));
        return loaded;
    }

    public static void AReferenceNamesTheListAndTheId()
    {
        List<Unit> units = Units(2);
        units[0].Target = units[1];
        units[1].Target = units[0];
        var state = Both(new List<Unit> { units[1] }, units);
        Same(Text(Holder.ViewOf(state)), "{'first':[{'$ref':'#/second','id':2}],'second':[" +
             "{'health':0,'id':1,'target':{'$ref':'#/second','id':2}}," +
             "{'health':0,'id':2,'target':{'$ref':'#/second','id':1}}]}");
        state = Loaded(state);
        Same(state.First[0], state.Second[1]);
        Same(state.Second[0].Target.Target, state.Second[0]);
    }

    public static void AnObjectWithNoUniqueIdIsNamedByItsPlace()
    {
        Team[] teams = { new Team(), new Team { Score = 4 } };
        teams[1].Rival = teams[1];
        var state = Both((IThing)teams[1], new Dictionary<string, Team[]> { ["a/~b"] = teams });
        Same(Text(Holder.ViewOf(state)["first"]), "{'$ref':'#/second/a~1~0b/1','$type':'Team'}");
        Same(Holder.ViewOf(state)["first"]["score"].As<int>(), 4);
        state = Loaded(state);
        Same(state.First, state.Second["a/~b"][1]);

        Unit[] twins = { new Unit(), new Unit { Health = 1 }, new Scout() };
        Same(Text(Holder.ViewOf(Both(twins, twins[1]))["second"]), "{'$ref':'#/first/1','id':0}");
        Same(Loaded(Both(twins[2], twins)).First is Scout, true);
    }

    public static void AChangeInASharedObjectIsOneDifference()
    {
        List<Unit> units = Units(40);
        foreach (Unit each in units) each.Target = units[30];
        Holder.HashOf(units);
        units[30].Health = 1;
        Same(Host.Verify("held.rply", new Holder { Value = units }).Fields.Single().Path, "[id=31].health");
    }

    public static void ALongChainTakesNoStack()
    {
        var head = new Node();
        Node last = head;
        for (int i = 1; i < 20000; ++i) last = last.Next = new Node { Value = i, Previous = last };
        string hash = Holder.HashOf(head);
        foreach (Node loaded in new[] { Holder.ViewOf(head).As<Node>(), Loaded(new[] { head })[0] })
        {
            int count = 1;
            for (Node node = loaded; node.Next != null; node = node.Next, ++count)
            {
                Same(node.Next.Value, count);
                Same(node.Next.Previous, node);
            }
            Same(count, 20000);
        }
        last.Value = 0;
        Same(Holder.HashOf(head) == hash, false);

        List<Unit> units = Units(5000);
        for (int i = 1; i < units.Count; ++i) units[i - 1].Target = units[i];
        Same(Text(Holder.ViewOf(units)).Contains("$more"), false);
    }

    public static void AnObjectThatLeftItsListIsStoredWhole()
    {
        List<Unit> units = Units(2);
        units[0].Target = units[1].Target = new Unit { Id = 9, Health = 5 };
        Same(Holder.ViewOf(units).As<List<Unit>>().Sum(each => each.Target.Health), 10);
        units = Loaded(units);
        Same(units[0].Target, units[1].Target);
        Throws<ReplayException>("[0].target: the reference to # with the id 9 leads to no object", () =>
            JsonValue.Parse("[{\"id\":1,\"target\":{\"$ref\":\"#\",\"id\":9}}]").As<List<Unit>>());
    }

    public static void AStaticObjectAndItsLoadedCopyHashAlike()
    {
        var kind = new Kind { Speed = 3 };
        var colour = new Colour();
        var state = Both(new List<Unit> { new Scout { Kind = kind }, new Scout { Kind = kind } },
                         new[] { colour, colour });
        var loaded = Loaded(state);
        Same(loaded.Second[0], loaded.Second[1]);
        foreach (var each in new[] { state, loaded })
        {
            each.First.Add(new Scout { Kind = kind });
            each.Second[1] = colour;
        }
        Same(Holder.HashOf(loaded), Holder.HashOf(state));
    }

    public static void SetsAndKeysHoldTheSameObjectsAfterALoad()
    {
        List<Unit> units = Units(20);
        var stray = new Unit { Id = 77 };
        stray.Target = stray;
        var state = Loaded(Both(Both(new HashSet<Unit> { units[7], units[2] },
                                     new Dictionary<Unit, Unit> { [units[3]] = units[4], [stray] = stray }), units));
        Same(state.First.First.SetEquals(new[] { state.Second[2], state.Second[7] }), true);
        Same(state.First.Second[state.Second[3]], state.Second[4]);
        Same(state.First.Second.Count(each => each.Key == each.Value && each.Key.Target == each.Key), 1);

        Name[] names = { new Name { Text = "a" }, new Name { Text = "bc" } };
        Same(Loaded(Both(new Dictionary<Name, int> { [names[1]] = 5 }, names)).First[names[1]], 5);
        Same(Loaded(Both(new HashSet<Name> { names[1] }, names)).First.Contains(names[1]), true);
    }

    public static void MembersThatAreLoadedOneByOneShareObjects()
    {
        var game = new Parts { Units = Units(3) };
        game.Chosen = game.Units[1];
        var again = new Parts { Units = Units(0) };
        new Recorder("parts.rply", again, new RecorderOptions { StartState = game.State }).Dispose();
        Same(again.Chosen.Id, 2);
        Same(again.Chosen, again.Units[1]);
    }

    public static void ACommandHoldsEachObjectInFull()
    {
        var team = new Team();
        var node = new Node();
        node.Next = node;
        using (var recorder = new Recorder("commands.rply", new Holder()))
        {
            recorder.Add("p1", new[] { team, team });
            Same(Text(recorder.Step().Commands[0].Value), "[{'rival':null,'score':0},{'rival':null,'score':0}]");
            Throws<ReplayException>("command.next.next.next", () => recorder.Add("p1", node));
        }
    }

    public static void AFaultAmongSharedObjectsIsNamedByItsPath()
    {
        var team = new Team();
        Throws<ReplayException>("value.second.first.second: a Random is not plain data", () =>
            JsonValue.From(Both(team, Both(Both(team, new Random()), team))));
    }

    private sealed class Parts : Holder, ILoadable
    {
        public Unit Chosen;
        public List<Unit> Units;

        public override object State => new { Chosen, Units };

        public void Load(JsonValue state)
        {
            Chosen = state["chosen"].As<Unit>();
            Units = state["units"].As<List<Unit>>();
        }
    }
}
