using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.IO;
using System.Linq;
using Replay;
using static Check;

public static class ValuesTest
{
    private enum Job { Idle, Hauling, Resting = Idle }
    [Flags] private enum Sides : ulong { North = 1, South = 1UL << 63 }
    private struct Cell { public int X, Y; }
    private interface IOrder { }
    private struct Halt : IOrder { }
    private abstract class Body { private int mass = 1; public int Mass => mass; public void Grow() => ++mass; }
    private sealed class Rock : Body { public string Kind; }
    private struct Segment { public byte Tag; public Cell From, To; public Job Job; }
    private struct Label { public bool Shown; public string Text; }

    private sealed class Mixed
    {
        public sbyte A = -1; public string B = "b"; public short C = -3; public string D = "d"; public ushort E = 65535;
        public string F = "f", G = "g", H = "h"; public uint I = uint.MaxValue;
        public bool J = true; public double K = 0.5;
        public Segment L = new Segment { Tag = 1, To = new Cell { Y = 2 } }; public Label M = new Label { Text = "m" };
    }

    private sealed class Ticket { public static int Issued; public int Id = ++Issued; }
    private sealed class Cached { public int Id; [NonSerialized] public List<int> Cache = new List<int>(); }
    private unsafe struct Buffer { public fixed int Cells[4]; }
    private sealed class Holder<T> { public T Held; }
    private sealed class Purse : List<int> { public int Gold = 5; }
    private sealed class InlineArrayAttribute : Attribute { }
    [InlineArray] private struct Slots { private int first; }
    private sealed class Clash { public int x, X; }

    private sealed class Unit
    {
        public readonly int Id;
        [NonSerialized] public Action OnHit;

        public Unit(int id) { Id = id; }

        public Job Job { get; set; }
        public Cell? Goal { get; set; }
        public int Twice => 2 * Id;
    }

    private static string Text(object value) => JsonValue.From(value).ToString();

    private static T Read<T>(string json) => JsonValue.Parse(json).As<T>();

    /// <summary>The value has that text, and so has what is read from it.</summary>
    private static T Is<T>(T value, string json)
    {
        json = json.Replace('\'', '"');
        Same(Text(value), json);
        Same(Text(Read<T>(json)), json);
        return Read<T>(json);
    }

    public static void FieldsAndPropertiesBecomeMembers()
    {
        var unit = new Unit(7) { Job = Job.Hauling, Goal = new Cell { X = 1, Y = -2 }, OnHit = () => { } };
        Same(Is(unit, "{'goal':{'x':1,'y':-2},'id':7,'job':'Hauling'}").Twice, 14);
        Is(new Unit(1), "{'goal':null,'id':1,'job':'Idle'}");
        Is(new { type = "jump", Height = 0.1f }, "{'height':0.1,'type':'jump'}");
        Same(Read<Unit>(" { \"more\" : [ {}, \"]\" ] , \"id\" : \"12\" } ").Id, 12);
    }

    public static void FieldsOfEveryWidthKeepApart()
    {
        Is(new Mixed(), "{'a':-1,'b':'b','c':-3,'d':'d','e':65535,'f':'f','g':'g','h':'h','i':4294967295," +
           "'j':true,'k':0.5,'l':{'from':{'x':0,'y':0},'job':'Idle','tag':1,'to':{'x':0,'y':2}}," +
           "'m':{'shown':false,'text':'m'}}");
        Mixed read = Read<Mixed>(
            "{'a':5,'d':'new','h':null,'j':false,'l':{'from':{'y':7}},'m':{'text':'n'}}".Replace('\'', '"'));
        Same(string.Join(" ", read.A, read.B, read.D, read.E, read.G, read.H, read.I, read.J, read.L.From.Y,
            read.M.Text),
             "5 b new 65535 g  4294967295 False 7 n");
    }

    public static void AConstructorRunsOnlyForWhatTheJsonLacks()
    {
        Same(Read<Ticket>("{ \"id\" : 9 }").Id + Ticket.Issued, 9);
        Same(Read<Ticket>("{}").Id, 1);
        Same(Read<Cached>("{\"id\":1}").Cache.Count, 0);
    }

    public static void StringsOutliveCollections()
    {
        string json = Text(Enumerable.Range(0, 50000).Select(each => new Label { Text = "text " + each }).ToList());
        List<Label> read = Read<List<Label>>(json);
        GC.Collect();
        Same(Text(read), json);
    }

    public static void SubclassesKeepTheirTypeAndTheirBasesFields()
    {
        var rock = new Rock { Kind = "slate" };
        rock.Grow();
        Same(Is(new Body[] { rock, null }, "[{'$type':'Rock','kind':'slate','mass':2},null]")[0].Mass, 2);
        Same(Is(new IOrder[] { new Halt() }, "[{'$type':'Halt'}]")[0] is Halt, true);
        Same(JsonValue.From(rock).As<Body>() is Rock, true);
        Throws<ReplayException>("subclass named Unit", () => Read<Body>("{\"$type\":\"Unit\"}"));
        Throws<ReplayException>("names a kind of Body", () => Read<Body>("{}"));
    }

    public static void CollectionsComeBack()
    {
        Is(new List<float[]> { new[] { 1.5f }, new float[0] }, "[[1.5],[]]");
        Is(new object[] { new byte[] { 255 }, new sbyte[] { -1 }, new[] { 0.5 }, new[] { true } },
            "[[255],[-1],[0.5],[true]]");
        Same(Is(new Stack<int>(new[] { 1, 2 }), "[2,1]").Pop(), 2);
        Is(new Queue<Job>(new[] { Job.Hauling }), "['Hauling']");
        Is(new[] { Job.Hauling }, "['Hauling']");
        Is(new List<int?> { 1, null }, "[1,null]");
        Is(new LinkedList<char>("ab"), "['a','b']");
        Is(new HashSet<int> { 3, 1, 2 }, "[1,2,3]");
        Is<IList<int>>(new[] { 1 }, "[1]").Add(2);
        Same(Is(new[,] { { 1, 2, 3 }, { 4, 5, 6 } }, "[[1,2,3],[4,5,6]]")[1, 0], 4);
        Is(new KeyValuePair<int, decimal>(1, -2.50m), "{'key':1,'value':'-2.50'}");
    }

    public static void CollectionsBehaveTheSameAfterALoad()
    {
        int top;
        Is(new ConcurrentStack<int>(new[] { 1, 2, 3 }), "[3,2,1]").TryPop(out top);
        Same(top, 3);
        Is(new Collection<int> { 1 }, "[1]").Add(2);
        Same(Is(new SortedSet<int> { 10, 9 }, "[10,9]").Min, 9);
        Is(new Dictionary<string, int>(StringComparer.Ordinal) { ["a"] = 1 }, "{'a':1}");
        Is(new Holder<IEnumerable<int>> { Held = Enumerable.Range(1, 2) }, "{'held':[1,2]}");
        Is(new Holder<object> { Held = new List<object> { "a", 1L } }, "{'held':['a',1]}");
    }

    private static void Refused<T>(string why, T held) =>
        Throws<ReplayException>(why, () => Text(new Holder<T> { Held = held }));

    public static void WhatWouldLoadAsAnotherValueIsRefused()
    {
        var descending = Comparer<int>.Create((a, b) => b - a);
        Refused("value.held: the SortedSet`1 has a comparer", new SortedSet<int>(descending));
        Refused("has a comparer", new SortedDictionary<int, int>(descending));
        Refused("has a comparer", new SortedList<string, int>(StringComparer.Ordinal));
        Refused("has a comparer", new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase));
        Refused("has a comparer", new HashSet<string>(StringComparer.OrdinalIgnoreCase));
        Refused("cannot be read back exactly", new ConcurrentBag<int> { 1, 2 });
        Refused<ISet<int>>("would be read back as a HashSet", new SortedSet<int>());
        Refused<ICollection<int>>("would be read back as a List", new HashSet<int>());
        Refused<IDictionary<int, int>>("would be read back as a Dictionary", new SortedDictionary<int, int>());
        Refused<object>("declared as object", new Cell());
        Refused("value.held.1: the key would be read back as a string", new Dictionary<object, int> { [1] = 1 });
        Refused("bounds would be lost", new int[0, 3]);
    }

    public static void WhatWouldBeHashedOnlyInPartIsRefused()
    {
        Refused("value.held: Slots is an inline array", new Slots());
        Refused<List<int>>("value.held: a Purse has fields besides its elements", new Purse());
    }

    public static void OthersInfinitiesAndNanAreRead()
    {
        Same(Text(Read<float[]>("[Infinity, -Infinity,NaN,-1]")), "[\"Infinity\",\"-Infinity\",\"NaN\",-1]");
        Same(Read<object>("-Infinity"), (object)double.NegativeInfinity);
        Same(Read<Unit>("{\"range\":Infinity,\"id\":4}").Id, 4);
    }

    public static void DictionariesTakeAnyPlainKey()
    {
        Is(new Dictionary<string, int> { ["b"] = 1, ["12"] = 2 }, "{'b':1,'12':2}");
        Is(new SortedDictionary<long, bool> { [5] = true, [-1] = false }, "{'-1':false,'5':true}");
        Is(new Dictionary<Sides, Sides> { [Sides.North] = 0, [Sides.North | Sides.South] = Sides.South },
           "{'North':0,'9223372036854775809':'South'}");
        Same(Is(new Dictionary<Cell, int> { [new Cell { X = 1 }] = 9 },
            "{'{\\'x\\':1,\\'y\\':0}':9}")[new Cell { X = 1 }], 9);
    }

    public static void TextAndIntegersAreExact()
    {
        Is("é€😀\"\\\n\0", "'é€😀\\'\\\\\\u000a\\u0000'");
        Same(Read<string>("\"\\ud83d\\ude00\\/\\t\""), "😀/\t");
        Is(new object[] { long.MinValue, ulong.MaxValue, 4294967296L, 0.5 },
            "[-9223372036854775808,18446744073709551615,4294967296,0.5]");
        Same(Read<long[]>("[12.0,1.2e1,\"-9223372036854775808\"]").Sum(each => each / 4), 6 + long.MinValue / 4);
    }

    public static void DoublesAgreeWithPython()
    {
        Func<string, string> digits = text => text.Split('e')[0].Replace(".", "").TrimStart('-').Trim('0');
        string[][] lines = File.ReadLines("doubles.txt").Select(line => line.Split(' ')).ToArray();
        Same(lines.Length > 20000, true);
        foreach (string[] line in lines)
        {
            long bits = Read<long>(line[0]);
            string written = Text(BitConverter.Int64BitsToDouble(bits));
            Same(digits(written), digits(line[1]));
            foreach (string text in new[] { written, line[1], line[2] })
            {
                Same(BitConverter.DoubleToInt64Bits(Read<double>(text)), bits);
            }
        }
    }

    public static unsafe void FloatsComeBackToTheBit()
    {
        Is(new[] { BitConverter.Int64BitsToDouble(long.MinValue), 0, double.NaN, double.NegativeInfinity, 1e15, 1e-6,
            1e-7, 1200 },
           "[-0.0,0,'NaN','-Infinity',1e15,0.000001,1e-7,1200]");
        Is(new[] { float.Epsilon, float.MaxValue, float.PositiveInfinity, 16777216 },
            "[1e-45,3.4028235e38,'Infinity',16777216]");
        for (uint bits = 0; bits < 0x7f800000; bits += 40009)
        {
            uint copy = bits;
            float read = JsonValue.From(*(float*)&copy).As<float>();
            Same(*(uint*)&read, bits);
        }
    }

    public static void WhatIsNotPlainDataIsNamedByItsPath()
    {
        var list = new List<object>();
        list.Add(list);
        Throws<ReplayException>("value[0][0][0]", () => Text(list));
        Throws<ReplayException>("it refers to itself", () => Text(list));
        Throws<ReplayException>("value.dice: a Random is not plain data", () => Text(new { dice = new Random() }));
        Throws<ReplayException>("value[0]: a MulticastDelegate is not", () => Text(new Action[] { () => { } }));
        Throws<ReplayException>("two fields are named x", () => Text(new Clash()));
        Throws<ReplayException>("value.grid: Cells is a pointer or a fixed buffer", () =>
            Text(new { grid = new Buffer() }));
        Throws<ReplayException>("surrogate", () => Text("\ud83d"));
    }

    public static void WhatDoesNotFitIsNamedByItsPath()
    {
        Throws<ReplayException>("Unit.goal.x: expected a whole number", () => Read<Unit>("{\"goal\":{\"x\":1.5}}"));
        Throws<ReplayException>("[1]: expected a value that fits Byte, found 256", () => Read<byte[]>("[0,256]"));
        Throws<ReplayException>("fits UInt64", () => Read<ulong>("-1"));
        Throws<ReplayException>("at most 64 bits", () => Read<ulong>("18446744073709551616"));
        Throws<ReplayException>("Job has no \"idle\"", () => Read<Job>("\"idle\""));
        Throws<ReplayException>("rows differ", () => Read<int[,]>("[[1],[]]"));
        Throws<ReplayException>("nested too deeply", () => Read<object>(new string('[', 1000)));
        foreach (string json in "|[1,]|[1 2]|{'a'}|'open|'\\x'|'\\u12|nan|1 1|-|tru".Replace('\'', '"').Split('|'))
        {
            Throws<ReplayException>("expected", () => Read<object>(json));
        }
    }
}
