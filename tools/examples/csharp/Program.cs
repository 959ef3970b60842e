// pasture play FILE | pasture verify FILE | pasture serve. Each line of input is a tick: w, a, s, d or none.
using System;
using Replay;

public static class Program
{
    public static int Main(string[] arguments)
    {
        var game = new Pasture();
        if (arguments.Length == 2 && arguments[0] == "play") return Play(game, arguments[1]);
        if (arguments.Length < 2) { Host.Serve(game); return 0; }
        Result result = Host.Verify(arguments[1], game);
        Console.WriteLine(result);
        return result.IsOk ? 0 : 1;
    }

    private static int Play(Pasture game, string path)
    {
        var recorder = new Recorder(path, game, new RecorderOptions { Seed = 7 });
        for (string key; (key = Console.ReadLine()) != null;)
        {
            int x = key == "d" ? 1 : key == "a" ? -1 : 0, y = key == "s" ? 1 : key == "w" ? -1 : 0;
            if (key != "") recorder.Add("shepherd", new Pasture.Run { X = x, Y = y });
            recorder.Step();  // Writes the tick's commands, steps the game, stores its hash.
        }
        if (!recorder.Finish()) Console.Error.WriteLine(recorder.Failure);
        return 0;
    }
}
