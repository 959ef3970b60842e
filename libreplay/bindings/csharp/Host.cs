using System;
using static Replay.Native;

namespace Replay
{
    /// <summary>Lets the library drive a game, on the caller's thread.</summary>
    public static unsafe class Host
    {
        /// <summary>Plays a replay on the game. A damaged file and an exception in the game are verdicts.</summary>
        public static Result Verify(string path, Game game, uint maxExpansion = 0)
        {
            Functions c = Library.C;
            using (var hosted = new HostedGame(game))
            using (hosted.Enter())
            {
                replay_plugin table = hosted.Table();
                replay_result* result;
                fixed (byte* name = Utf8.Ended(path))
                {
                    result = (replay_result*)c.Check(c.Verify(name, &table, IntPtr.Zero, maxExpansion));
                }
                var copy = new Result(result);
                c.ResultFree(result);
                return copy;
            }
        }

        /// <summary>
        /// Plays only a stranger's commands on the game, from the start that the options name, and refuses any other.
        /// Whatever is wrong with the replay is a verdict.
        /// </summary>
        public static Ruling Referee(string path, Game game, RefereeOptions options = null)
        {
            options = options ?? new RefereeOptions();
            Functions c = Library.C;
            using (var hosted = new HostedGame(game))
            using (var pins = new Pins())
            using (hosted.Enter())
            {
                replay_plugin table = hosted.Table();
                replay_header start = options.Header(pins);
                byte* named = pins.Add(StartOptions.TextOf(options.Named(), "options"));
                var ruling = (replay_ruling*)c.Check(c.Referee(pins.Add(path), &table, IntPtr.Zero, &start, named));
                var copy = new Ruling(ruling);
                c.RulingFree(ruling);
                return copy;
            }
        }

        /// <summary>
        /// Makes this process the game of `replay --model exec:...`, and returns when that has ended.
        /// </summary>
        public static void Serve(Game game)
        {
            Functions c = Library.C;
            using (var hosted = new HostedGame(game) { IsServed = true })
            using (hosted.Enter())
            {
                replay_plugin table = hosted.Table();
                c.Check(c.Serve(&table, IntPtr.Zero));
            }
        }
    }
}
