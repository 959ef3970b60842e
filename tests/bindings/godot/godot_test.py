"""Uses the Godot add-on and its example as a game's author would. Its argument is the program."""

import json
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
PROGRAM = os.path.abspath(sys.argv.pop(1))
DRIVER = "godot3-server -s driver.gd"


class GodotTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for source in [ROOT / "tools/examples/godot", ROOT / "libreplay/bindings/godot", HERE]:
            shutil.copytree(source, self.folder, dirs_exist_ok=True)

    def shell(self, command, **variables):
        home = {"XDG_DATA_HOME": str(self.folder / "data"), "HOME": str(self.folder)}
        environment = os.environ | home | {"REPLAY_PROGRAM": PROGRAM} | variables
        return subprocess.run(["bash", "-c", command], cwd=self.folder, env=environment, timeout=120,
                              capture_output=True, text=True)

    def drive(self, task, file="game.jsonl", before="", **variables):
        ran = self.shell(before + DRIVER, TASK=task, FILE=file, **variables)
        if "FAULT" not in variables:
            self.assertNotIn("SCRIPT ERROR", ran.stderr)
            self.assertLess(ran.stderr.count("ERROR"), 9, ran.stderr)
        self.assertIn("RESULT ", ran.stdout, ran.stderr)
        return json.loads(ran.stdout.split("RESULT ")[1].split("\n")[0])

    def record(self, options=None, **more):
        return self.drive("record", OPTIONS=json.dumps(options or {}), **more)

    def replay(self, arguments, status=0, game=DRIVER, **variables):
        model = f"--model 'exec:{game}'" if game else ""
        ran = self.shell(f"'{PROGRAM}' {arguments} --json {model}", **variables)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return json.loads(ran.stdout.splitlines()[0])


class Example(GodotTest):
    def test_records_verifies_and_has_a_planted_bug_found_at_its_tick_and_field(self):
        self.assertLessEqual(len((self.folder / "main.gd").read_text().splitlines()), 30)
        # The example takes its seed from the clock.
        self.shell("sed -i 's/OS.get_unix_time()/7/' main.gd")
        self.assertEqual(self.shell("godot3-server --fixed-fps 60 -s player.gd").returncode, 0)
        self.assertEqual(self.replay("inspect rally.jsonl", game=None)["commands"], 7)
        result = self.replay("verify rally.jsonl", game="godot3-server")
        self.assertEqual(result["hashesChecked"], result["ticks"])
        self.assertFalse(self.replay("bless rally.jsonl", game="godot3-server")["changed"])

        self.shell("sed -i 's/score += 10/score += 11/' rally.gd")
        result = self.replay("verify rally.jsonl", 1, game="godot3-server")
        self.assertEqual(result["fields"], [{"path": "score", "a": 10, "b": 11}])
        # The ball falls 220 pixels in 59 ticks.
        self.assertEqual((result["firstDivergentTick"], result["fieldsTick"]), (58, 58))

    def test_draws_itself(self):
        def drawn():
            requests = """'{"op":"start","seed":7}' '{"op":"draw"}'"""
            ran = self.shell(f"printf '%s\\n' {requests} | '{PROGRAM}' host --model exec:godot3-server")
            return json.loads(ran.stdout.splitlines()[1])

        self.assertEqual(drawn()["picture"]["shapes"][1],
                         {"shape": "circle", "x": 196, "y": 56, "width": 8, "height": 8, "label": "ball"})
        self.shell("sed -i 's/ball.x - 4/state().nothing/' rally.gd")
        self.assertIn("script error", drawn()["error"])
        self.shell("sed -i 's/func draw_picture/func unused/' rally.gd")
        self.assertEqual(drawn(), {})

    def test_finishes_its_replay_when_the_engine_quits(self):
        self.assertEqual(self.shell("godot3-server --fixed-fps 60 --quit").returncode, 0)
        self.assertIn('"boundary":"end"', (self.folder / "rally.jsonl").read_text())


class Values(GodotTest):
    def test_every_type_comes_back_as_it_was(self):
        self.assertEqual(self.drive("round_trip"), [])

    def test_the_infinities_and_nan_of_other_programs_are_read(self):
        (self.folder / "typed.jsonl").write_text(
            '{"replay":{"model":"g","commandSchema":"json","config":{"reach":Infinity}}}\n'
            '{"tick":0,"source":"p1","command":[-Infinity]}\n')
        self.replay("convert typed.jsonl -o others.jsonl", game=None)
        self.assertIn('RESULT {"command":true,"config":true,"parsed":true,"partial":true}',
                      self.shell("godot3-server -s others_numbers.gd").stdout)

    def test_a_text_cannot_claim_years_of_empty_ticks(self):
        (self.folder / "idle.jsonl").write_text(
            '{"replay":{"model":"g","commandSchema":"json","ticks":1000000000}}\n')
        self.assertIn("raise max_expansion", self.drive("read", "idle.jsonl")["failure"])

    def test_floats_are_written_and_read_to_the_bit(self):
        rng = random.Random(1)
        numbers = [struct.unpack("<d", rng.randbytes(8))[0] for _ in range(4000)]
        numbers += [rng.uniform(-1000, 1000) for _ in range(2000)]
        numbers += [float(f"1e{n}") for n in range(-323, 309)] + [2.0**n for n in range(-1074, 1024)]
        numbers += [0.0, -0.0, 0.1, 123.456, sys.float_info.max, sys.float_info.min, 2.0**53 + 2]
        pairs = [[struct.unpack("<q", struct.pack("<d", x))[0], x] for x in numbers if x - x == 0]
        (self.folder / "floats.json").write_text(json.dumps(pairs))
        results = self.drive("floats", "floats.json")
        self.assertEqual(len(results), len(pairs))
        for (bits, number), (text, read) in zip(pairs, results):
            self.assertEqual((repr(json.loads(text)), read), (repr(number), bits))
        self.assertEqual([text for text, _ in results[-5:-3]], ["0.1", "123.456"])

    def test_the_hash_is_of_the_value_and_stays_as_released(self):
        hashes = self.drive("hashes")
        self.assertEqual(hashes["ordered"], hashes["reordered"])
        self.assertEqual(len(set(hashes["each"])), len(hashes["each"]) - 1, "only 1 and 1.0 agree")
        self.assertEqual(hashes["plain"], "a3dca57db4ec5808")


class Recording(GodotTest):
    def test_a_game_with_every_type_passes_every_check(self):
        config = {"big": 2**62 + 1, "rate": 0.1, "whole": 2.0, "name": "😀"}
        self.assertTrue(self.record({"seed": -2, "config": config, "keyframe_interval": 16})["finished"])
        result = self.replay("verify game.jsonl --every-keyframe")
        self.assertEqual((result["hashesChecked"], result["keyframesChecked"]), (40, 3))
        self.assertEqual(result.keys() & {"notes", "uncheckedChannels"}, set())
        self.assertEqual(len(self.replay("synctest game.jsonl --save-interval 8")["passed"]), 5)
        self.assertFalse(self.replay("bless game.jsonl")["changed"])
        self.assertEqual(self.replay("inspect game.jsonl", game=None)["seed"], str(2**64 - 2))
        self.replay("truncate game.jsonl -o clip.rply --from 20")
        self.replay("verify clip.rply")

    def test_one_bit_of_one_float_is_found(self):
        self.record({"history": True})
        result = self.replay("verify game.jsonl", 1, FAULT="slips")
        self.assertEqual((result["firstDivergentTick"], result["fieldsTick"]), (17, 17))
        self.assertEqual([field["path"] for field in result["fields"]], ["bees[id=2].energy"])
        self.assertEqual(result["channels"], ["bees"])

    def test_a_killed_game_leaves_the_command_that_killed_it(self):
        self.shell(DRIVER, TASK="record", FILE="game.jsonl", OPTIONS="{}", FAULT="dies")
        self.assertEqual(self.replay("verify game.jsonl", 3)["ticks"], 31)
        result = self.replay("verify game.jsonl", 1, FAULT="dies")
        self.assertEqual((result["verdict"], result["failingTick"]), ("crashed", 30))
        read = self.drive("read")
        self.assertEqual((read["complete"], read["ticks"][30]["commands"][0]["command"]), (False, "fatal"))

    def test_a_script_error_or_a_state_that_cannot_be_stored_is_named(self):
        self.record()
        for fault, cause in [("errs", "script error"), ("holds", "bees[1].owner")]:
            result = self.replay("verify game.jsonl", 1, FAULT=fault)
            self.assertEqual((result["verdict"], result["failingTick"]), ("crashed", 30))
            self.assertIn(cause, result["cause"])
            self.assertIn(cause, self.record(file=f"{fault}.jsonl", FAULT=fault)["failure"])
            read = self.drive("read", f"{fault}.jsonl")
            self.assertEqual(read["crash"], self.replay(f"inspect {fault}.jsonl", 3, None)["crash"])
            self.assertIn(cause, read["crash"]["message"])
            self.assertEqual(read["ticks"][read["crash"]["tick"]]["commands"][0]["command"], "fatal")

    def test_a_crashs_message_loses_folders_and_secrets(self):
        (self.folder / "share.gd").write_text(
            'extends SceneTree\nfunc _init():\n\tvar crash = load("res://addons/replay/crash.gd")\n'
            '\tprint("RESULT ", crash.for_sharing(OS.get_environment("TEXT")))\n\tquit()\n')
        text = (r"/mnt/My Work/a.sav, 'D:\\Jo\\b.sav', res://ai/c.gd https://me:pw@host/d?key=e "
                "Password=hunter2 {'authToken': 'a b c'} token: } 1/2")
        self.assertIn("RESULT a.sav, 'b.sav', res://ai/c.gd https://host/d "
                      "Password=SECRET {'authToken': 'SECRET'} token: } 1/2\n",
                      self.shell("godot3-server -s share.gd", TEXT=text).stdout)

    def test_a_state_that_would_be_hashed_only_in_part_is_not_recorded(self):
        self.assertIn("keys such as [1] and [1.0]", self.record(FAULT="doubles")["failure"])
        result = self.replay("verify game.jsonl", 3)
        self.assertEqual((result["verdict"], result["hashesChecked"]), ("incomplete", 20))

    def test_a_script_error_is_a_crash_though_step_returns_as_usual(self):
        self.record()
        (self.folder / "log").write_text("SCRIPT ERROR: of an earlier run\n")
        for redirection in ["", " 2>>log", " 2>&1"]:
            game = DRIVER + redirection
            self.replay("verify game.jsonl", game=game)
            result = self.replay("verify game.jsonl", 1, game=game, FAULT="stumbles")
            self.assertEqual((result["verdict"], result["failingTick"]), ("crashed", 30))
            self.assertIn("Nonexistent function 'play'", result["cause"])
            result = self.replay("verify game.jsonl", 1, game=game, FAULT="trips")
            self.assertEqual(result["verdict"], "crashed")

    def test_the_file_and_its_folder_are_synced_while_it_grows_and_at_its_end(self):
        (self.folder / "sync").write_text('#!/bin/sh\necho "$@" >>synced\n')
        (self.folder / "sync").chmod(0o755)
        self.record(before="PATH=$PWD:$PATH ", FAULT="pauses")
        calls = (self.folder / "synced").read_text().splitlines()
        self.assertGreaterEqual(len(calls), 2)
        self.assertEqual({(self.folder / path).resolve() for path in calls[0].split()[1:]},
                         {(self.folder / "game.jsonl").resolve(), self.folder.resolve()})

    def test_a_command_that_is_too_large_leaves_an_incomplete_replay(self):
        self.assertIn("16 MiB", self.record(FAULT="shouts")["failure"])
        self.replay("verify game.jsonl", 3)

    def test_the_game_plays_on_when_the_recording_fails(self):
        (self.folder / "taken.jsonl").write_text("mine")
        for cause, arguments in [
            ("it exists", {"file": "taken.jsonl"}),
            ("cannot be created", {"file": "no/folder.jsonl"}),
            (".jsonl", {"file": "game.rply"}),
            ("disk full", {"before": "trap '' XFSZ; ulimit -f 8; "}),
        ]:
            result = self.record(**arguments)
            self.assertEqual((result["finished"], result["age"]), (False, 40))
            self.assertIn(cause, result["failure"])
        self.assertEqual((self.folder / "taken.jsonl").read_text(), "mine")
        self.assertGreater(self.replay("verify game.jsonl", 3)["hashesChecked"], 5)

    def test_serving_says_what_is_missing(self):
        ran = self.shell(DRIVER)
        self.assertEqual(ran.returncode, 2)
        self.assertIn("REPLAY_PORT is not set", ran.stderr)
        self.record()
        (self.folder / "config.json").write_text('{"refuse":1}')
        self.assertIn("no such setting", self.replay("verify game.jsonl --config config.json", 2)["error"])
        self.shell("sed -i 's/func state/func status/' swarm.gd")
        self.assertIn("no function `state`", self.replay("verify game.jsonl", 2)["error"])


class Notes(GodotTest):
    def blame(self, options):
        model = "'exec:LUCKY={} godot3-server " + options + " -s dice.gd'"
        self.shell(f"'{PROGRAM}' record -o dice.rply --ticks 20 --force --model {model.format(6)}")
        ran = self.shell(f"'{PROGRAM}' blame dice.rply --model {model.format(5)} --against {model.format(6)}")
        self.assertEqual(ran.returncode, 1, ran.stdout + ran.stderr)
        return ran.stdout

    def test_an_extra_draw_is_traced_to_its_line(self):
        lines = (HERE / "dice.gd").read_text().splitlines()
        line = next(number for number, text in enumerate(lines, 1) if "the second roll" in text)
        self.assertIn(f"dice.gd:{line} in step", self.blame("--debug"))

    def test_without_stacks_the_values_are_still_compared(self):
        shown = self.blame("")
        self.assertIn("half: 2.5 -> 4.0", shown)
        self.assertIn("Start it with --debug", shown)


class Reading(GodotTest):
    def test_reads_its_own_text_and_any_other_format_through_the_program(self):
        self.record({"seed": -2, "metadata": {"map": "hive"}})
        read = self.drive("read")
        self.assertEqual((read["agreeing"], read["complete"], read["failure"]), (40, True, ""))
        self.assertEqual([read["header"][key] for key in ["name", "seed", "tick_rate", "metadata"]],
                         ["swarm", -2, 30, {"map": "hive"}])
        self.assertEqual(read["ticks"][5]["commands"][1], {"source": "p1", "command": "bad", "rejected": "it is bad"})
        self.assertEqual(read["ticks"][9]["markers"], [{"name": "look", "by_game": False}])
        self.assertEqual(read["ticks"][39]["keyframe"]["age"], 40)

        self.replay("""convert game.jsonl -o 'a $HOME "b".rply'""", game=None)
        self.assertEqual(self.drive("read", 'a $HOME "b".rply'), read)
        self.assertEqual(list(self.folder.glob("data/**/*.jsonl")), [])
        failure = self.drive("read", 'a $HOME "b".rply', REPLAY_PROGRAM="missing")["failure"]
        self.assertIn("set REPLAY_PROGRAM", failure)

    def test_bad_files_get_their_place_and_cause(self):
        self.record()
        self.shell("sed '9s/:/ /' game.jsonl >bad.jsonl; head -c -2000 game.jsonl >cut.jsonl; echo x >x.rply")
        self.assertIn("bad.jsonl: line 9: it is not JSON", self.drive("read", "bad.jsonl")["failure"])
        self.assertIn("no such file", self.drive("read", "none.jsonl")["failure"])
        self.assertIn("x.rply", self.drive("read", "x.rply")["failure"])
        cut = self.drive("read", "cut.jsonl")
        self.assertEqual((cut["failure"], cut["complete"]), ("", False))
        self.assertEqual(len(cut["ticks"]), self.replay("inspect cut.jsonl", 3, game=None)["ticks"])


if __name__ == "__main__":
    unittest.main()
