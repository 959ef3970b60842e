using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Replay;
using static Check;

/// <summary>A load restores all that was saved, and changes no later hash.</summary>
public static class LoadsTest
{
    private sealed class Pair<A, B> { public A First; public B Second; }
    private sealed class Tile { public int Cost; }
    private sealed class Card { public int Id; public List<int> Effects = new List<int>(); }
    private sealed class Tech { public int Id, Cost; public Tech Other; public Tile Tile; }
    private sealed class Unit { public int Id; public List<Unit> All; }
    private sealed class Spell { public string Id; public Card Cost; public Effect Effect; public Spell[] Needs; }
    private sealed class Effect { public Spell Casts; public Tile Makes; }
    private sealed class Link { public Link Next; }
    private sealed class Map { public int[] Heights = new int[2000]; }
    private sealed class Tagged { public Guid Id; public Tagged Next; }

    [StructLayout(LayoutKind.Explicit)]
    private struct Union
    {
        [FieldOffset(0)] public long Bits;
        [FieldOffset(0)] public double Real;
        [FieldOffset(0)] public float Single;
        [FieldOffset(0)] public bool Truth;
    }

    private static Pair<A, B> Both<A, B>(A first, B second) => new Pair<A, B> { First = first, Second = second };

    private static T Copy<T>(T value) => JsonValue.From(value).As<T>();

    private static Tech Ring(int length, int lastCost = 0)
    {
        Tech[] all = Enumerable.Range(0, length).Select(id => new Tech { Id = id, Tile = new Tile() }).ToArray();
        for (int i = 0; i < length; ++i) all[i].Other = all[(i + 1) % length];
        all[length - 1].Tile.Cost = lastCost;
        return all[0];
    }

    private static Spell[] Spells(Random random)
    {
        Spell[] all = Enumerable.Range(0, random.Next(1, 25)).Select(i => new Spell { Id = "spell " + i }).ToArray();
        Func<Spell> any = () => all[random.Next(all.Length)];
        foreach (Spell each in all)
        {
            each.Cost = any().Cost ?? new Card { Id = random.Next(3) };
            each.Effect = any().Effect ?? new Effect { Casts = any(), Makes = any().Effect?.Makes ?? new Tile() };
            each.Needs = Enumerable.Range(0, random.Next(3)).Select(i => any()).ToArray();
        }
        return all;
    }

    /// <summary>The value as a game loads it from a flight recorder's file.</summary>
    private static T Resumed<T>(T value) where T : class
    {
        var options = new RecorderOptions { Overwrite = true, KeepLastTicks = 1, KeyframeInterval = 1 };
        var recorder = new Recorder("loaded.rply", new Loadable<T> { Value = value }, options);
        for (int tick = 0; tick < 4; ++tick) recorder.Step();
        Same(recorder.Finish(), true);
        var again = new Loadable<T>();
        Result result = Host.Verify("loaded.rply", again);
        Same(result.IsOk ? "" : result.ToString(), "");
        return (T)again.Value;
    }

    private static void HashesLikeItsCopy<T>(T original)
    {
        var places = new Func<T, T, object>[]
        {
            (a, b) => Both(a, b), (a, b) => new[] { a, b }, (a, b) => Both(a, new[] { b, a, b }),
            (a, b) => Enumerable.Range(0, 20).Select(i => i < 7 ? a : b).ToList(),
            (a, b) => new Dictionary<int, T> { [2] = a, [1] = b }, (a, b) => new[] { Both(a, 1), Both(b, 2) },
        };
        foreach (var place in places)
        {
            Same(Holder.HashOf(place(Copy(original), original)), Holder.HashOf(place(original, original)));
        }
    }

    public static void AStaticObjectHashesLikeItsCopyInAnyPlace()
    {
        HashesLikeItsCopy(new Tile { Cost = 2 });
        HashesLikeItsCopy(new Card { Id = 4, Effects = { 1, 2 } });
        HashesLikeItsCopy(Both(Both(Both(Both(Both(new Card(), 1), 2), 3), 4), 5));
        HashesLikeItsCopy(new Tech { Id = 1 });
        HashesLikeItsCopy(Ring(70));
        HashesLikeItsCopy(Both(Ring(2), "recipe"));
    }

    public static void AnyMixOfStaticObjectsAndCopiesHashesAlike()
    {
        for (int seed = 0; seed < 40; ++seed)
        {
            Spell[] originals = Spells(new Random(seed)), copies = Copy(originals);
            Func<Spell[], string> hashOfMix = others =>
            {
                var random = new Random(seed);
                Func<Spell> any = () => (random.Next(2) == 0 ? originals : others)[random.Next(originals.Length)];
                var draws = Enumerable.Range(0, random.Next(30)).ToArray();
                return Holder.HashOf(new
                {
                    first = any(), costs = draws.Select(i => any().Cost).ToList(),
                    effects = draws.ToDictionary(i => -i, i => any().Effect), set = new HashSet<Spell> { any() },
                });
            };
            Same($"{hashOfMix(copies)} for {seed}", $"{hashOfMix(originals)} for {seed}");
        }
    }

    public static void AChainOfLikeEntitiesIsKept()
    {
        var head = new Tech();
        for (int i = 1; i < 20000; ++i) head = new Tech { Other = head };
        int count = 0;
        for (Tech each = Holder.ViewOf(head).As<Tech>(); each != null; each = each.Other) ++count;
        Same(count, 20000);
    }

    public static void AKeyMayLookLikeTheMarkOfAReference()
    {
        foreach (string name in new[] { "$ref", "$referent" })
        {
            var scores = new Dictionary<string, int> { [name] = 1, ["b"] = 2 };
            Same(Resumed(scores)[name], 1);
            Same(JsonValue.From(scores)["b"].As<int>(), 2);
        }
    }

    public static void EntitiesWithOneIdAreHashedApartIfAnythingDiffers()
    {
        var hashes = new[] { 0, 1, 2 }.Select(cost => Holder.HashOf(new[] { Ring(30), Ring(30, cost), Ring(30) }));
        Same(hashes.Distinct().Count(), 3);
        Tech[] twins = Resumed(new[] { Ring(3), Ring(3) });
        Same(twins[0] == twins[1] || twins[0].Other == twins[1].Other, false);
    }

    public static void HeightAloneDecidesWhetherAChainIsRepeated()
    {
        var links = new List<Link> { new Link() };
        while (links.Count < 20) links.Add(new Link { Next = links.Last() });
        foreach (int measuredFirst in new[] { 0, 10, 19 })
        {
            JsonValue view = Holder.ViewOf(new
            {
                a = new[] { links[measuredFirst], links[measuredFirst] }, b = links, c = links[15], d = links[16],
            });
            Same(view["c"].ToString().Contains("$ref"), false);
            Same(view["d"].ToString(), "{\"$ref\":\"#/b/16\"}");
        }
    }

    public static void ALargeObjectWithAHomeIsNotRepeated()
    {
        var map = new Map();
        Same(Holder.ViewOf(Both(map, new[] { Both(map, 0) }))["second"].ToString(),
             "[{\"first\":{\"$ref\":\"#/first\"},\"second\":0}]");
    }

    public static void ACollectionThatIsReachedTwiceLoadsAsOne()
    {
        var grid = new int[2, 2];
        var grids = Resumed(Both(grid, new[] { grid, new int[2, 2] }));
        Same(grids.First, grids.Second[0]);
        Same(grids.First == grids.Second[1], false);

        var units = new List<Unit>();
        units.AddRange(Enumerable.Range(0, 20).Select(id => new Unit { Id = id, All = units }).ToArray());
        units = Resumed(units);
        Same(units.Count(each => each.All == units), 20);

        var byName = new Dictionary<string, Tile> { ["a"] = new Tile() };
        var named = Resumed(Both((IReadOnlyDictionary<string, Tile>)byName, Both(byName, new[] { byName["a"] })));
        Same(named.First, named.Second.First);
        Same(named.First["a"], named.Second.Second[0]);
        Same(JsonValue.From(named)["first"]["a"]["cost"].ToString(), "0");

        int[] numbers = { 1, 2 };
        var arrays = Resumed(Both((IReadOnlyList<int>)numbers, numbers));
        Same(arrays.First, arrays.Second);
        Same(Holder.HashOf(arrays), Holder.HashOf(Both(new[] { 1, 2 }, numbers)));
    }

    public static void AKeyframeAgreesWhenOnlyTheSharingDiffers()
    {
        var options = new RecorderOptions { KeepLastTicks = 4, KeyframeInterval = 1 };
        var recorder = new Recorder("mixed.rply", new Researching(), options);
        for (int tick = 0; tick < 10; ++tick) recorder.Step();
        Same(recorder.Finish(), true);
        Result result = Host.Verify("mixed.rply", new Researching());
        Same(result.IsOk ? "" : result.ToString(), "");
    }

    public static void AKeyOfAnyLengthKeepsItsName()
    {
        for (int length = 1; length < 20; ++length)
        {
            string name = "1234567890123456789".Substring(0, length);
            var tech = new Tech();
            var named = Resumed(Both(new Dictionary<string, Tech> { [name] = tech }, new[] { Both(tech, 0) }));
            Same(named.Second[0].First, named.First[name]);
            decimal price = decimal.Parse(name);
            Same(Resumed(new Dictionary<decimal, int> { [price] = 1 }).Keys.Single(), price);
        }
    }

    public static void OnlyASharedCollectionIsNumbered() =>
        Same(JsonValue.From(new HashSet<int[]> { new[] { 2 }, new[] { 1 } }).ToString(), "[[1],[2]]");

    public static void AKeyMayBeANullableEnum() =>
        Same(Resumed(new Dictionary<DayOfWeek?, int> { [DayOfWeek.Friday] = 1 })[DayOfWeek.Friday], 1);

    public static void AnEarlierReleasesClipLoadsAStateThatIsNowRefused()
    {
        var game = new Loadable<ArraySegment<int>> { Value = new ArraySegment<int>(new[] { 1, 2 }) };
        Throws<ReplayException>("cannot be read back", () => new Recorder("segment.rply", game));
        Result result = Host.Verify("segment-0.2.0.rply", game);
        Same(result.IsOk ? "" : result.ToString(), "");
    }

    public static void AUnionKeepsItsBits()
    {
        Same(Copy(new Union { Bits = -3 }).Bits, -3L);
    }

    public static void KeysThatLookAlikeAreAllKeptAndHashed()
    {
        foreach (int count in new[] { 2, 20 })
        {
            Func<int, Dictionary<Tile, Tile>> keyed = changed => Enumerable.Range(0, count)
                .ToDictionary(i => new Tile(), i => new Tile { Cost = i == changed ? -1 : i });
            Same(new[] { -1, 0, 1 }.Select(changed => Holder.HashOf(keyed(changed))).Distinct().Count(), 3);
            Same(Resumed(keyed(-1)).Count, count);
        }
    }

    public static void AFaultInAnIdIsNamedByItsPath()
    {
        var tagged = new Tagged();
        tagged.Next = tagged;
        Throws<ReplayException>("state[0].id: a Guid is not plain data", () => Holder.HashOf(new[] { tagged }));
    }

    public static void AGameWithStaticObjectsIsRecorded() => Same(Realm.Record("realm.rply"), true);

    private sealed class Researching : Loadable<Tech[]>
    {
        private static readonly Tech Wheel = new Tech();

        public override void Start(ulong seed, JsonValue config) => Value = new[] { Wheel, Wheel };

        public override void Step(Tick tick) => ((Tech[])Value)[1] = Wheel;
    }

    private class Loadable<T> : Holder, ILoadable
    {
        public void Load(JsonValue state) => Value = state.As<T>();
    }
}
