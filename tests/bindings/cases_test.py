"""The cases that every binding has to pass. Usage: cases_test.py PROGRAM LIBRARY LANGUAGE.

Each language has a `tally` program. It holds the same small game, and makes the calls that the file
`script` lists, one to a line. After each it prints `RESULT`, and then with tabs between them: `ok`,
`refused` or `threw` (the game's own exception); the game's total; how often its state was read; and
the error, the recorder's failure or the verdict.

The game's state is its `ticks`, their `time` and the `total` of its commands. It rejects a negative
command, marks its tick 20, has the channel `sum`, and breaks an invariant above 1000. Its AI adds 1
in every tick. The environment's TRAITS may change it:
  noload, ownhash         it has no load; it has its own hash
  forgets, loadthrows     its load loses the total; its load throws
  throws, slips           in tick 20, its step throws; it adds one too many
  spoils, spoilspart      after tick 20 alone, its state cannot be stored; its channel cannot
  startthrows, closes     its start throws; it closes the recorder in tick 20
  nocontent, nochannels   it names no content; it has no channel
  ifwrong                 a fault of tick 20 needs a total other than 21

The calls `save N` and `load N` keep the game's state and bring it back, without the recorder.
`referee FILE FIELD` starts as the options say, allows 40 ticks, and gives `verdict,refused,value`.
"""

import json
import os
import platform
import random
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BINDINGS = HERE.parents[1] / "libreplay/bindings"
PROGRAM, LIBRARY = (os.path.abspath(sys.argv.pop(1)) for _ in range(2))
LANGUAGE = sys.argv.pop(1)
BUILT = tempfile.TemporaryDirectory()

# How each language's program is built, and how it is run.
BUILD, RUN = {
    "c": (f"cc -std=c11 -Wall -Werror '{HERE}/c/tally.c' '-I{BINDINGS}/../include' '{LIBRARY}' "
          f"'-Wl,-rpath,{Path(LIBRARY).parent}' -o tally", f"{BUILT.name}/tally"),
    "python": ("true", f"{sys.executable} -B '{HERE}/python/tally.py'"),
    "csharp": (f"mcs -unsafe -r:System.Numerics -out:tally.exe '{HERE}/csharp/tally/Tally.cs' "
               f"'-recurse:{BINDINGS}/csharp/*.cs'", f"mono {BUILT.name}/tally.exe"),
    "lua": ("true", f"luajit '{HERE}/lua/tally.lua'"),
    "js": ("true", f"node '{HERE}/js/tally.js'"),
    "godot": (f"cp -r '{BINDINGS}/godot/addons' '{HERE}/godot/tally.gd' . && touch project.godot",
              f"godot3-server --path {BUILT.name} -s tally.gd"),
}[LANGUAGE]
FILE = "game.jsonl" if LANGUAGE == "godot" else "game.rply"
needs_library = unittest.skipIf(LANGUAGE == "godot", "the add-on has no native library")


def setUpModule():
    subprocess.run(BUILD, shell=True, cwd=BUILT.name, check=True)


def tearDownModule():
    BUILT.cleanup()


class Answer(NamedTuple):
    outcome: str
    total: str
    reads: str
    text: str


def ticks(count):
    return ["add p1 1", "step"] * count


def play(tick, guess=0):
    """The calls for one play of a tick. All that it holds depends on `guess`, which is 0 if right."""
    dice = random.Random(tick * 100 + guess)
    calls = [f"add p{dice.randrange(2 + tick // 4)} {dice.randrange(-2, 9)}"
             for _ in range(dice.randrange(3))]
    calls.append(dice.choice(["step", f"step {dice.randrange(1, 99)}"]))
    mark = [] if guess else ["mark m"]  # A person's marker outlives a rewind.
    return [f"save {tick}", *calls, *dice.choice([[], [], mark, [f"attach a {guess}"]])]


def rewind(tick):
    return [f"load {tick}", f"rewind {tick}"]


def plays(first, end, guess=0):
    return [call for tick in range(first, end) for call in play(tick, guess)]


def match(seed, count):
    """A peer that guesses wrongly, up to eight ticks ahead, until it has the true commands."""
    dice, calls, known = random.Random(seed), [], 0
    while known < count:
        for guess in range(1, dice.randint(2, 3)):
            calls += plays(known, known + dice.randint(1, 8), guess) + rewind(known)
        end = min(known + dice.randint(1, 8), count)
        calls += plays(known, end) + [f"confirm {end - 1}"] * (end == count or dice.random() < 0.5)
        known = end
    return calls


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_here(self, command, traits):
        variables = {"TRAITS": traits, "REPLAY_LIBRARY": LIBRARY, "FOLDER": str(self.folder),
                     "HOME": str(self.folder), "PYTHONPATH": str(BINDINGS / "python"),
                     "LUA_PATH": f"{BINDINGS}/lua/?.lua"}
        # SIGXFSZ stays ignored, so that a limit on a file's size acts as a full disk does.
        return subprocess.run(command, shell=True, cwd=self.folder, env=os.environ | variables,
                              capture_output=True, text=True, timeout=120, restore_signals=False)

    def call(self, *lines, traits=""):
        (self.folder / "script").write_text("".join(line + "\n" for line in lines))
        ran = self.run_here(RUN, traits)
        answers = [Answer(*line.split("\t")[1:]) for line in ran.stdout.splitlines()
                   if line.startswith("RESULT\t")]
        self.assertEqual((ran.returncode, len(answers)), (0, len(lines)), ran.stderr)
        return answers

    def record(self, *lines, traits="", **options):
        """Returns the answers from the start of the recording on."""
        settings = [f"set {name} {json.dumps(value, separators=(',', ':'))}"
                    for name, value in ({"overwrite": True} | options).items()]
        return self.call(*settings, f"open {FILE}", *lines, traits=traits)[len(settings):]

    def record_well(self, *lines, **more):
        answers = self.record(*lines, **more)
        self.assertEqual({(each.outcome, each.text) for each in answers}, {("ok", "")})
        return answers[-1]

    def replay(self, arguments, traits=""):
        (self.folder / "script").write_text("serve\n")
        ran = self.run_here(f"'{PROGRAM}' {arguments} --json --model \"exec:{RUN}\"", traits)
        return json.loads(ran.stdout.splitlines()[0])

    def verify(self, traits="", file=FILE):
        """The program's result. Verifying in the game's own process has to agree with it."""
        result = self.replay(f"verify {file}", traits)
        if LANGUAGE != "godot":
            self.assertEqual(self.call(f"verify {file}", traits=traits)[0].text, result["verdict"])
        return result

    def expect(self, result, **members):
        self.assertEqual({name: result.get(name) for name in members}, members, result)

    def lines(self, file=FILE):
        """The replay's header, and its other lines in the text form."""
        text = self.run_here(f"'{PROGRAM}' convert {file} -o - --format jsonl", "").stdout
        header, *rest = map(json.loads, text.splitlines())
        return header["replay"], rest

    def ticks_with(self, member):
        return [line["tick"] for line in self.lines()[1] if member in line and "channel" not in line]


class Recording(Case):
    def test_the_replay_holds_all_that_it_was_given(self):
        self.record_well("add p1 5", "add spëler -1", "step 250", "mark look", "attach shot png",
                         *ticks(20), "finish", seed=7, config={"from": 2},
                         **{"metadata.map": "hill", "attachments.mod": "zip"})
        header, lines = self.lines()
        if LANGUAGE == "js":
            self.assertRegex(header["metadata"].pop("engine"), r"^Node \d+$")
        self.expect(header, model="tally", modelVersion="3", content="mods", tickRate=[30, 1], seed=7,
                    config={"from": 2}, metadata={"map": "hill"},
                    attachments=[{"attachment": "mod", "data": "emlw"}])
        for line in [{"tick": 0, "microseconds": 250}, {"tick": 0, "marker": "look"},
                     {"tick": 0, "source": "spëler", "command": -1, "rejected": "only upwards"},
                     {"tick": 0, "attachment": "shot", "data": "cG5n"},
                     {"tick": 20, "marker": "twenty", "byModel": True}]:
            self.assertIn(line, lines)
        self.assertEqual([line["tick"] for line in lines if "keyframe" in line], [20])
        stored = self.run_here(f"'{PROGRAM}' state {FILE} --stored --json", "").stdout
        self.assertEqual(json.loads(stored)["state"], {"ticks": 21, "time": 250, "total": 27})
        self.expect(self.verify(), verdict="ok", hashesChecked=21)

    def test_a_replay_of_the_last_release_verifies(self):
        stored = HERE.parent / "compatibility/files-0.2.0" / FILE.replace("game", "tally")
        self.expect(self.verify("nocontent", shutil.copy(stored, self.folder)), verdict="ok",
                    hashesChecked=31)

    def test_the_state_is_read_only_when_it_is_stored(self):
        last = self.record_well(*ticks(10), "finish", hash_interval=4, keyframe_interval=0)
        self.assertEqual(self.ticks_with("hash"), [3, 7, 9])
        self.assertEqual([line["tick"] for line in self.lines()[1] if "channel" in line], [3, 7, 9])
        # The library also reads it at the start, and Godot once more for the last keyframe.
        self.assertEqual(last.reads, "4")
        self.expect(self.verify(), verdict="ok", hashesChecked=3)

    @needs_library
    def test_the_hash_the_history_and_a_keyframe_share_one_reading(self):
        last = self.record_well(*ticks(10), "finish", history=True, keyframe_interval=2)
        # It is read up to twice at the start: to check it, and to make room for a keyframe.
        self.assertIn(last.reads, ("11", "12"))

    def test_a_game_with_its_own_hash_is_read_for_keyframes_alone(self):
        last = self.record_well(*ticks(30), "finish", traits="ownhash")
        self.assertLessEqual(int(last.reads), 3)
        self.assertIn({"tick": 29, "hash": f"{30 * 1000 + 30:016x}"}, self.lines()[1])
        self.expect(self.verify("ownhash"), verdict="ok", hashesChecked=30)
        self.expect(self.verify("ownhash slips"), firstDivergentTick=20, channels=["sum"])

    def test_without_a_load_keyframes_are_only_compared(self):
        self.record_well(*ticks(30), "finish", traits="noload", history=False)
        self.assertEqual([line["keyframe"] for line in self.lines()[1] if "keyframe" in line], [None])
        self.expect(self.verify("noload slips"), fieldsTick=29,
                    fields=[{"path": "total", "a": 30, "b": 31}])

    @needs_library
    def test_a_resumed_game_verifies_by_itself(self):
        last = self.record_well(*ticks(3), "finish", first_tick=100,
                                start_state={"ticks": 100, "time": 0, "total": 70})
        self.assertEqual((last.total, self.ticks_with("hash")), ("73", [100, 101, 102]))
        self.expect(self.verify(), verdict="ok")

    @needs_library
    def test_every_option_of_the_library_is_taken(self):
        self.record_well(*ticks(3), "finish", hash_bits=16, compression="archive",
                         waits_for_keyframes=True, history=False, keep_last_ticks=0)
        self.assertEqual([len(line["hash"]) for line in self.lines()[1]
                          if "hash" in line and "channel" not in line], [4, 4, 16])

    @needs_library
    def test_it_records_into_a_function_and_plays_on_when_that_fails(self):
        self.assertEqual(self.call(f"stream {FILE}", *ticks(5), "finish")[-1].text, "")
        self.expect(self.verify(), verdict="ok", ticks=5)
        last = self.call(f"stream {FILE}", *ticks(5), "limit 1", *ticks(5), "finish")[-1]
        self.assertEqual(last.total, "10")
        self.assertIn("the recording has ended", last.text)
        self.expect(self.verify(), verdict="incomplete", ticks=5)


class Checking(Case):
    def test_history_gives_the_tick_the_field_and_the_channel(self):
        self.record_well(*ticks(30), "finish", history=True)
        self.expect(self.verify("slips"), verdict="diverged", firstDivergentTick=20, fieldsTick=20,
                    fields=[{"path": "total", "a": 21, "b": 22}], channels=["sum"])

    def test_a_broken_invariant_fails(self):
        self.record_well(*ticks(3), "add p1 1000", "step", "finish")
        result = self.verify()
        self.expect(result, verdict="failed", failingTick=3)
        self.assertIn("too much", result["cause"])

    def test_the_games_ai_plays(self):
        self.replay("record -o played.rply --ticks 12 --ai 2")
        self.assertEqual([line["command"] for line in self.lines("played.rply")[1]
                          if "command" in line], [1] * 24)
        self.expect(self.verify(file="played.rply"), verdict="ok")


class Mistakes(Case):
    def test_a_bad_start_is_named_and_leaves_no_file(self):
        cases = [({"histroy": True}, "", "histroy"), ({"hash_interval": "x"}, "", "hash_interval")]
        if LANGUAGE != "godot":
            cases += [({"hash_bits": 12}, "", "12 bits"), ({"compression": "zip"}, "", '"archive"'),
                      ({"keyframe_interval": -2}, "", "keyframe_interval"),
                      ({"keep_last_ticks": 9}, "noload", "can save and load"),
                      ({"start_state": {"total": 1}}, "noload", "can save and load")]
        for options, traits, cause in cases:
            self.assertIn(cause, self.record(traits=traits, **options)[0].text)
            self.assertFalse((self.folder / FILE).exists())
        (self.folder / FILE).write_text("mine")
        self.assertIn("overwrit", self.record(overwrite=False)[0].text)
        self.assertEqual((self.folder / FILE).read_text(), "mine")

    def test_commands_after_the_last_step_fail_the_finish_and_are_kept(self):
        self.assertIn("after the last", self.record("step", "add p1 9", "finish", "close")[-2].text)
        self.assertIn({"tick": 1, "source": "p1", "command": 9}, self.lines()[1])
        self.expect(self.verify(), verdict="incomplete")

    def test_a_full_disk_that_clears_loses_nothing(self):
        answers = self.record(*ticks(5), "limit 1", *ticks(5), "limit unlimited", *ticks(5), "finish")
        self.assertEqual(answers[-1].text, "")
        if LANGUAGE != "godot":
            self.assertIn("free some space", answers[21].text)
        self.expect(self.verify(), verdict="ok", ticks=15)

    def test_the_game_plays_on_while_the_disk_stays_full(self):
        last = self.record(*ticks(5), "limit 1", *ticks(5), "finish")[-1]
        self.assertEqual(last.total, "10")
        self.assertIn(FILE, last.text)
        self.expect(self.verify(), verdict="incomplete")


@needs_library
class Faults(Case):
    def test_the_games_exception_reaches_its_caller_and_the_file_reproduces_it(self):
        answers = self.record(*ticks(21), "close", "step", traits="throws")
        self.assertEqual([each.outcome for each in answers[-3:]], ["threw", "ok", "refused"])
        result = self.verify("throws")
        self.expect(result, verdict="crashed", failingTick=20)
        self.assertIn("boom", result["cause"])
        self.expect(self.verify(), verdict="incomplete", ticks=21)

    def test_so_does_an_exception_in_its_start(self):
        self.assertEqual(self.record(traits="startthrows")[0].outcome, "threw")
        self.assertFalse((self.folder / FILE).exists())

    def test_a_tick_that_could_not_be_hashed_whole_leaves_the_replay_unchecked(self):
        for traits, cause in [("spoils", "state"), ("spoilspart", "channels.sum"),
                              ("ownhash spoilspart", "channels.sum"), ("throws", "cut a tick short")]:
            last = self.record(*ticks(400), "finish", traits=traits, history=True)[-1]
            self.assertEqual((last.outcome, last.total), ("ok", "400"))
            self.assertRegex(last.text, "tick 20: the replay's hashes stop here: .*" + cause)
            self.expect(self.verify("ownhash" * ("ownhash" in traits)), verdict="unchecked",
                        ticks=400, hashesChecked=20)

    def test_so_does_the_last_tick_when_only_that_is_hashed(self):
        for traits in "spoils", "spoilspart":
            last = self.record(*ticks(21), "finish", traits=traits, hash_interval=0)[-1]
            self.assertIn("hashes stop here", last.text)
            self.expect(self.verify(), verdict="unchecked")

    def test_a_recorder_that_its_game_closes_in_a_step_keeps_that_tick(self):
        answers = self.record(*ticks(21), "step", traits="closes")
        self.assertEqual([each.outcome for each in answers[-2:]], ["ok", "refused"])
        self.expect(self.verify(), verdict="incomplete", ticks=21)


@needs_library
class Referee(Case):
    def rule(self, traits="", field="total", **start):
        settings = [f"set {name} {json.dumps(value, separators=(',', ':'))}"
                    for name, value in start.items()]
        return self.call(*settings, f"referee {FILE} {field}", traits=traits)[-1].text

    def test_it_gives_the_value_from_the_servers_start_and_refuses_any_other(self):
        self.record_well(*ticks(30), "finish", seed=7, config={"from": 2})
        self.assertEqual(self.rule(seed=7, config={"from": 2}), "ok,,32")
        self.assertEqual(self.rule(seed=8, config={"from": 2}), "incompatible,seed,")
        self.assertEqual(self.rule(seed=7), "incompatible,config,")
        self.assertEqual(self.rule(field="totl", seed=7, config={"from": 2}), "unchecked,,")

    def test_a_saved_start_has_to_be_the_servers(self):
        start = {"first_tick": 100, "start_state": {"ticks": 100, "time": 0, "total": 70}}
        self.record_well(*ticks(3), "finish", **start)
        self.assertEqual(self.rule(**start), "ok,,73")
        self.assertEqual(self.rule(), "incompatible,start,")
        start["start_state"]["total"] = 0
        self.assertEqual(self.rule(**start), "incompatible,start,")

    def test_a_changed_game_and_a_long_one_are_not_accepted(self):
        self.record_well(*ticks(30), "finish", traits="slips")
        self.assertEqual(self.rule(), "diverged,,30")
        self.assertEqual(self.rule("throws"), "crashed,,")
        self.record_well(*ticks(41), "finish")
        self.assertEqual(self.rule(), "incompatible,ticks,")


class Rollback(Case):
    def lockstep(self, count, **more):
        self.record_well(*plays(0, count), "finish", **more)
        return self.contents()

    def contents(self):
        """The add-on leaves spaces where its discarded plays were."""
        data = (self.folder / FILE).read_bytes()
        return self.lines(), data.rstrip(b" ") if LANGUAGE == "godot" else data

    def test_mispredictions_leave_the_file_of_a_lockstep_recording(self):
        for seed, more in enumerate([{}, {"history": True, "keyframe_interval": 7},
                                     {"hash_interval": 3, "keyframe_interval": 5},
                                     {"traits": "nochannels", "history": True},
                                     {"traits": "ownhash", "keyframe_interval": 4}]):
            expected = self.lockstep(40, **more)
            self.record_well(*match(seed, 40), "finish", rollback_window=8, **more)
            self.assertEqual(self.contents(), expected)
            self.expect(self.verify(more.get("traits", "")), verdict="ok", ticks=40)

    def test_what_cannot_be_is_refused_and_loses_nothing(self):
        refused = {"confirm 0": "before it is played", "rewind 11": "earliest that can is 12",
                   "rewind 14": "earliest that can is 15", "rewind 21": "as far as 20",
                   "confirm 17": "before it is played", "rewind 16": "before adding any"}
        first, *rest = plays(17, 20)
        self.assertTrue(rest[0].startswith("add"))
        calls = ["confirm 0", *plays(0, 20), "rewind 11", "confirm 14", "confirm 3", "rewind 14",
                 "rewind 21", *rewind(17), "confirm 17", first, rest[0], "rewind 16", *rest[1:],
                 "rewind 20", "confirm 19", "finish"]
        expected = self.lockstep(20)
        for call, answer in zip(calls, self.record(*calls, rollback_window=8)[1:]):
            self.assertEqual(answer.outcome, "refused" if call in refused else "ok", call)
            if LANGUAGE != "godot":
                self.assertRegex(answer.text, refused.get(call, "^$"))
        self.assertEqual(self.contents(), expected)
        self.assertEqual(self.record("step", "rewind 0")[-1].outcome, "refused")

    def test_finish_leaves_out_the_ticks_that_are_not_final_and_counts_them(self):
        for calls, left in [([], 8), (["confirm 21"], 3), (["confirm 24"], 0)]:
            (_, expected), _ = self.lockstep(25 - left, keyframe_interval=1)
            answers = self.record(*plays(0, 25 - left), *plays(25 - left, 25, 1), *calls, "finish",
                                  "left", rollback_window=8, keyframe_interval=1)
            self.assertEqual((answers[-1].text, self.lines()[1]), (str(left), expected))
            self.expect(self.verify(), verdict="ok", ticks=25 - left)

    def test_an_unfinished_file_holds_the_last_plays(self):
        self.record_well(*plays(0, 10), *plays(10, 18, 1), *rewind(10), *plays(10, 12),
                         rollback_window=8, history=True)
        self.expect(self.verify(), verdict="incomplete", ticks=12)
        commands = [line for line in self.lines()[1] if "command" in line]
        self.assertEqual([f"add {line['source']} {line['command']}" for line in commands],
                         [call for call in plays(0, 12) if call.startswith("add")])

    def test_a_crash_in_a_predicted_tick_reproduces(self):
        for ending in [], ["close"], ["finish"]:
            answers = self.record(*ticks(18), "save 18", *ticks(7), *rewind(18), "add p2 7", *ticks(3),
                                  *ending, traits="throws ifwrong", rollback_window=8)
            if LANGUAGE != "godot":
                self.assertEqual(answers[-1 - len(ending)].outcome, "threw")
            result = self.verify("throws ifwrong")
            self.expect(result, verdict="crashed", failingTick=20)
            self.assertIn("boom", result["cause"])

    def test_so_does_a_broken_invariant(self):
        self.record_well(*ticks(3), "add p1 1000", "step", "finish", rollback_window=8)
        self.expect(self.verify(), verdict="failed", failingTick=3)

    def test_a_full_disk_that_clears_loses_nothing(self):
        expected = self.lockstep(30)
        self.record(*plays(0, 10), *plays(10, 12, 1), "limit 1", *plays(12, 16, 1), *rewind(14),
                    *plays(14, 17, 2), *rewind(10), *plays(10, 20), *plays(20, 23, 1),
                    "limit unlimited", *rewind(20), *plays(20, 30), "confirm 29", "finish",
                    rollback_window=8)
        self.assertEqual(self.contents(), expected)

    @needs_library
    def test_what_a_discarded_play_has_lost_is_no_failure(self):
        for fault in "throws", "spoils", "spoilspart", "spoils nochannels":
            answers = self.record(*ticks(19), "save 19", "add p2 7", *ticks(4), *rewind(19), *ticks(11),
                                  "confirm 29", "finish", traits=fault + " ifwrong", rollback_window=8)
            self.assertIn("hashes stop here", answers[48].text)
            self.assertEqual(answers[-1].text, "")
            self.expect(self.verify("nochannels" * ("nochannels" in fault)), verdict="ok",
                        hashesChecked=30)

    @needs_library
    def test_what_an_earlier_tick_has_lost_stays_lost(self):
        last = self.record(*ticks(22), "save 22", *ticks(2), *rewind(22), *ticks(8), "confirm 29",
                           "finish", traits="spoils", rollback_window=8)[-1]
        self.assertIn("tick 20: the replay's hashes stop here", last.text)
        self.expect(self.verify(), verdict="unchecked", hashesChecked=20)

    @needs_library
    def test_it_keeps_the_discarded_plays_if_asked(self):
        answers = self.record(*plays(0, 5), *plays(5, 7, 1), *rewind(5), *plays(5, 8), "confirm 6",
                              "finish", "left", rollback_window=8, keep_discarded_plays=True)
        self.assertEqual((answers[-1].text, self.ticks_with("rollbacks"), self.ticks_with("predicted")),
                         ("0", [5], [7]))
        self.expect(self.verify(), verdict="ok", ticks=8)


class Evidence(Case):
    def test_a_persons_marker_outlives_a_rewind(self):
        self.record_well(*ticks(3), "save 3", "step", "mark odd", *rewind(3), "step", "save 4", "step",
                         "mark late", "confirm 3", "finish", rollback_window=8)
        self.assertEqual([line for line in self.lines()[1] if "marker" in line],
                         [{"tick": 3, "marker": "odd"}, {"tick": 3, "marker": "late"}])

    @needs_library
    def test_a_reported_desync_puts_the_recent_states_in_the_file(self):
        for window, traits in (0, ""), (8, ""), (8, "nochannels"), (8, "ownhash"):
            more = {"traits": traits, "rollback_window": window, "recent_state_ticks": 10,
                    "history": False}
            self.record_well(*ticks(40), "confirm 39", "finish", **more)
            self.expect(self.verify(traits + " slips"), firstDivergentTick=20, fieldsTick=39)
            answers = self.record(*ticks(25), "desync 25", "desync 24", *ticks(15), "finish", **more)
            self.assertEqual([each.outcome for each in answers[51:53]], ["refused", "ok"])
            self.expect(self.verify(traits + " slips"), firstDivergentTick=20, fieldsTick=20,
                        fields=[{"path": "total", "a": 21, "b": 22}])

    @needs_library
    def test_the_recent_states_keep_to_their_budget(self):
        self.record(*ticks(25), "desync 24", *ticks(15), "finish", recent_state_ticks=10,
                    recent_state_budget=0, history=False)
        self.assertGreater(self.verify("slips")["fieldsTick"], 20)

    def test_the_header_notes_the_system_if_asked_and_names_nobody(self):
        self.record_well("step", "finish", note_system=True, **{"metadata.system.release": "mine"})
        notes = self.lines()[0]["metadata"]
        self.expect(notes, **{"system.name": "Linux", "system.release": "mine"})
        runtime = {"python": "CPython", "csharp": "Mono", "lua": "LuaJIT", "godot": "Godot",
                   "js": "Node"}
        if LANGUAGE == "c":
            described = self.run_here(f"readelf -n {RUN}", "").stdout
            self.assertIn(f"Build ID: {notes['build.id']}\n", described)
        else:
            self.assertRegex(notes["build.runtime"], rf"^{runtime[LANGUAGE]} \d+\.[-.\w]+$")
            self.assertNotIn("build.id", notes)
        if LANGUAGE != "godot":
            self.assertEqual(notes["processor.architecture"], platform.machine())
        self.assertNotIn("/", "".join(notes.values()))
        self.assertNotIn(platform.node(), notes.values())
        for keep, kept in ("", []), ("--keep metadata.system.name", ["system.name"]):
            self.run_here(f"'{PROGRAM}' edit {FILE} -o shared.rply --force --anonymize {keep}", "")
            self.assertEqual(list(self.lines("shared.rply")[0].get("metadata", {})), kept)


@needs_library
class FlightRecorder(Case):
    def test_checking_an_exact_load_changes_nothing(self):
        self.assertEqual(self.record_well(*["add p1 1", "step 7"] * 100, "finish",
                                          keep_last_ticks=20).total, "100")
        result = self.verify()
        self.assertEqual(result["verdict"], "ok")
        self.assertIn(result["ticks"], range(20, 41))

    def test_it_keeps_the_start_of_a_game_whose_load_is_inexact(self):
        for span in 1, 2, 3, 20:
            for traits, cause in ("forgets", "not go on exactly"), ("loadthrows", "boom"):
                last = self.record(*ticks(100), "mark end", "finish", traits=traits,
                                   keep_last_ticks=span)[-1]
                self.assertEqual((last.outcome, last.total), ("ok", "100"))
                self.assertIn(cause, last.text)
                self.assertEqual(self.lines()[0]["firstTick"], 0)
                self.assertEqual(self.call(f"verify {FILE}")[0].text, "incomplete")

    def test_so_it_does_after_a_tick_that_could_not_be_checked(self):
        for fault in "throws", "spoils":
            for span in 24, 30, 60:
                last = self.record(*ticks(300), "finish", traits="forgets " + fault,
                                   keep_last_ticks=span)[-1]
                self.assertIn("not go on exactly", last.text)
                self.assertEqual(self.lines()[0]["firstTick"], 0)

    def test_it_passes_again_only_once_an_unhashed_tick_has_left_it(self):
        for span in 1, 3, 8:
            for count in range(21, 51, 1 if LANGUAGE == "c" else 7):
                last = self.record(*ticks(count), "finish", traits="spoils", keep_last_ticks=span)[-1]
                self.assertIn("hashes stop here", last.text)
                is_ok = self.call(f"verify {FILE}")[0].text == "ok"
                self.assertTrue(not is_ok or self.lines()[0]["firstTick"] > 20)
            self.assertTrue(is_ok)


if __name__ == "__main__":
    unittest.main()
