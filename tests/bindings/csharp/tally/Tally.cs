// The C# side of ../../cases_test.py.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using Replay;

public class Tally : Game
{
    protected static readonly Exception Boom = new KeyNotFoundException("boom");
    private static readonly RecorderOptions Options = new RecorderOptions { SpareGame = Create() };
    private static readonly Dictionary<string, JsonValue> Saves = new Dictionary<string, JsonValue>();
    private static Recorder recorder;

    protected World Now = new World();
    private int reads;

    public override string Name => "tally";
    public override string Version => "3";
    public override string Content => Has("nocontent") ? "" : "mods";
    public override TickRate TickRate => new TickRate(30);

    public override object State
    {
        get
        {
            ++reads;
            return NowHas("spoils") ? new Random() : (object)Now;
        }
    }

    public override IReadOnlyDictionary<string, object> Channels => Has("nochannels") ? null :
        new Dictionary<string, object> { ["sum"] = NowHas("spoilspart") ? new Random() : (object)Now.Total };

    public override void Start(ulong seed, JsonValue config)
    {
        if (Has("startthrows")) throw Boom;
        Now = new World { Total = config["from"].As<int?>() ?? 0 };
    }

    public override void Step(Tick tick)
    {
        ++Now.Ticks;
        Now.Time += tick.Microseconds ?? 0;
        foreach (Command command in tick.Commands)
        {
            if (command.Value.As<int>() < 0) command.Reject("only upwards");
            else Now.Total += command.Value.As<int>();
        }
        if (NowHas("slips")) ++Now.Total;
        if (NowHas("throws")) throw Boom;
        if (NowHas("closes")) recorder.Dispose();
        if (Now.Ticks == 21) tick.Mark("twenty");
        if (Now.Total > 1000) tick.BreakInvariant("too much");
    }

    public override Func<long, IEnumerable<object>> CreateAi(string source, string style, ulong seed) =>
        tick => new object[] { 1 };

    protected static bool Has(string trait) => Environment.GetEnvironmentVariable("TRAITS").Split().Contains(trait);

    private bool NowHas(string trait) => Now.Ticks == 21 && Has(trait) && !(Has("ifwrong") && Now.Total == 21);

    private static Tally Create() => Has("noload") ? new Tally() : Has("ownhash") ? new Hashing() : new Loading();

    private static void Set(string name, JsonValue value)
    {
        string[] parts = name.Split(new[] { '.' }, 2);
        switch (parts[0])
        {
            case "seed": Options.Seed = value.As<ulong>(); break;
            case "first_tick": Options.FirstTick = value.As<long>(); break;
            case "config": Options.Config = value; break;
            case "start_state": Options.StartState = value.As<World>(); break;
            case "metadata": Options.Metadata[parts[1]] = value.As<string>(); break;
            case "attachments": Options.Attachments[parts[1]] = Encoding.UTF8.GetBytes(value.As<string>()); break;
            case "history": Options.History = value.As<bool>(); break;
            case "keep_last_ticks": Options.KeepLastTicks = value.As<long>(); break;
            case "rollback_window": Options.RollbackWindow = value.As<long>(); break;
            case "keep_discarded_plays": Options.KeepDiscardedPlays = value.As<bool>(); break;
            case "recent_state_ticks": Options.RecentStateTicks = value.As<long>(); break;
            case "recent_state_budget": Options.RecentStateBudget = value.As<long>(); break;
            case "note_system": Options.NoteSystem = value.As<bool>(); break;
            default: Options[name] = value.As<object>(); break;
        }
    }

    private string Referee(string path, string field)
    {
        var rules = new RefereeOptions
        {
            Seed = Options.Seed,
            Config = Options.Config,
            StartState = Options.StartState,
            FirstTick = Options.FirstTick,
            Values = { field },
            MaxTicks = 40,
        };
        Ruling ruling = Host.Referee(path, this, rules);
        return $"{ruling.Verdict},{ruling.Refused},{string.Concat(ruling.Values.Values)}";
    }

    private string Run(string[] words)
    {
        switch (words[0])
        {
            case "set": Set(words[1], JsonValue.Parse(words[2])); break;
            case "open": recorder = new Recorder(words[1], this, Options); break;
            case "stream": recorder = new Recorder(File.Create(words[1], 1), this, Options); break;
            case "add": recorder.Add(words[1], int.Parse(words[2])); break;
            case "step": recorder.Step(words.Length > 1 ? long.Parse(words[1]) : (long?)null); break;
            case "mark": recorder.Mark(words[1]); break;
            case "attach": recorder.Attach(words[1], Encoding.UTF8.GetBytes(words[2])); break;
            case "save": Saves[words[1]] = JsonValue.From(Now); break;
            case "load": ((ILoadable)this).Load(Saves[words[1]]); break;
            case "rewind": recorder.Rewind(long.Parse(words[1])); break;
            case "confirm": recorder.Confirm(long.Parse(words[1])); break;
            case "desync": recorder.ReportDesync(long.Parse(words[1])); break;
            case "left": return recorder.TicksLeftOut.ToString();
            case "finish": recorder.Finish(); break;
            case "close": recorder.Dispose(); break;
            case "limit":
                Process.Start("prlimit", $"--pid {Process.GetCurrentProcess().Id} --fsize={words[1]}:").WaitForExit();
                break;
            case "verify": return Host.Verify(words[1], this).Verdict;
            case "referee": return Referee(words[1], words[2]);
            case "serve": Host.Serve(this); break;
        }
        return recorder?.Failure ?? "";
    }

    public static void Main()
    {
        Tally game = Create();
        foreach (string line in File.ReadAllLines("script"))
        {
            string outcome = "ok", text;
            try
            {
                text = game.Run(line.Split());
            }
            catch (Exception error)
            {
                outcome = error == Boom && error.StackTrace.Contains("Tally.St") ? "threw" : "refused";
                text = error.Message;
            }
            text = Regex.Replace(text, @"\s", " ");
            Console.WriteLine(string.Join("\t", "RESULT", outcome, game.Now.Total, game.reads, text));
        }
    }
}

public sealed class World
{
    public long Ticks, Time, Total;
}

public class Loading : Tally, ILoadable
{
    public void Load(JsonValue state)
    {
        if (Has("loadthrows")) throw Boom;
        Now = state.As<World>();
        if (Has("forgets")) Now.Total = 0;
    }
}

public sealed class Hashing : Loading, IOwnHash
{
    public ulong OwnHash() => (ulong)(Now.Total * 1000 + Now.Ticks);
}
