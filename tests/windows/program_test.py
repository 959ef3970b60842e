"""Runs the Windows programs under Wine, beside the Linux ones.

Usage: program_test.py WINDOWS_BIN LINUX_BIN [unittest arguments]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

WINDOWS, LINUX = Path(sys.argv[1]), Path(sys.argv[2])
SOURCE = Path(__file__).resolve().parents[2]
SAMPLES = SOURCE / "sample_replays"
MOVES = SOURCE / "tools/examples/c_plugin/moves.jsonl"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, words, status, data):
        # Wine's services would keep a pipe open long after the program has ended.
        with tempfile.TemporaryFile() as errors:
            ran = subprocess.run([str(word) for word in words], cwd=self.folder, input=data,
                                 stdout=subprocess.PIPE, stderr=errors, timeout=200)
            errors.seek(0)
            self.errors = errors.read().decode()
        self.assertEqual(ran.returncode, status, f"{words}\n{ran.stdout[:2000]}\n{self.errors}")
        return ran.stdout

    def windows(self, *words, program="replay", status=0, data=b""):
        return self.call(["wine", WINDOWS / f"{program}.exe", *words], status, data)

    def linux(self, *words, program="replay", status=0, data=b""):
        return self.call([LINUX / program, *words], status, data)

    def results(self, *words, **options):
        return [json.loads(line) for line in self.windows(*words, "--json", **options).splitlines()]

    def start(self, *words, program="replay", **options):
        process = subprocess.Popen(["wine", WINDOWS / f"{program}.exe", *words], cwd=self.folder,
                                   stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                   **{"stdout": subprocess.DEVNULL, **options})
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def processes(self):
        """The command lines of the Windows programs that run in this test's folder."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                line = (process / "cmdline").read_bytes()
                if (process / "cwd").resolve() == self.folder and b".exe" in line:
                    found.append(line)
            except OSError:
                continue
        return found

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def record_vault(self, name, wire):
        hire = {"hire": {"wage": 20}}
        commands = [(1, hire), (2, hire), (9, {"pull": {"force": 4}}), (30, {"cut": {"wire": wire}})]
        script = "".join(json.dumps({"tick": tick, "source": "p1", "command": command}) + "\r\n"
                         for tick, command in commands)
        (self.folder / "script.jsonl").write_text(script)
        self.windows("record", "-o", name, "--script", "script.jsonl", "--ticks", 120,
                     program="faulty-game")


class BothSystems(Case):
    def test_each_verifies_what_the_other_records(self):
        game = ["--seed", 7, "--ticks", 2400, "--ai", 2, "--history"]
        self.windows("record", "-o", "windows.rply", *game)
        self.linux("record", "-o", "linux.rply", *game)
        self.assertIn(b"ok, 2400 ticks", self.linux("verify", "windows.rply", "--every-keyframe"))
        self.assertIn(b"ok, 2400 ticks", self.windows("verify", "linux.rply", "--every-keyframe"))
        self.windows("diff", "windows.rply", "linux.rply")

    def test_the_text_form_is_the_same(self):
        words = ["convert", SAMPLES / "raid.rply", "-o", "-", "--format", "jsonl"]
        self.assertEqual(self.windows(*words), self.linux(*words))

    def test_a_changed_rule_is_found_at_the_same_field(self):
        (self.folder / "rules.json").write_text('{"units": {"worker": {"carries": 3}}}')
        words = ["verify", SAMPLES / "builders.rply", "--config", "rules.json", "--no-suite"]
        there, = self.results(*words, status=1)
        here = json.loads(self.linux(*words, "--json", status=1))
        self.assertTrue(there["fields"])
        for member in ("firstDivergentTick", "fields"):
            self.assertEqual(there[member], here[member])

    def test_a_file_of_the_first_release_verifies(self):
        plugin = ["--model", windows_path(WINDOWS / "sums.dll")]
        self.windows("verify", SOURCE / "tests/compatibility/files/finished.rply", *plugin)


class Games(Case):
    def record_snake(self):
        shutil.copy(WINDOWS / "snake.dll", self.folder)
        self.windows("record", "-o", "snake.rply", "--model", "snake.dll", "--script", MOVES)

    def test_a_plugin_records_what_the_built_in_game_does(self):
        plugin = ["--model", windows_path(WINDOWS / "colony_plugin.dll")]
        self.windows("record", "-o", "game.rply", "--ticks", 400, *plugin)
        self.linux("verify", "game.rply")
        self.windows("verify", "--suite", SAMPLES, *plugin)

    def test_a_file_that_is_no_plugin_is_refused(self):
        (self.folder / "text.dll").write_text("not a library")
        self.windows("record", "-o", "game.rply", "--model", "text.dll", status=2)
        self.assertIn("not a 64-bit Windows DLL", self.errors)

    def test_a_command_is_a_game_over_pipes(self):
        host = f'exec:"{windows_path(WINDOWS / "replay.exe")}" host --model colony'
        results = self.results("verify", "--suite", SAMPLES, "--model", host, "-j", 2)
        self.assertEqual({result["verdict"] for result in results}, {"ok"})
        self.assertEqual(self.processes(), [])

    def test_a_game_that_prints_serves_itself_through_the_dll(self):
        self.record_snake()
        served = f'exec:"{windows_path(WINDOWS / "served_snake.exe")}"'
        # With its standard streams cut off, only the socket is left.
        for command in (served, served + " <NUL >NUL"):
            self.assertIn(b"ok", self.windows("verify", "snake.rply", "--model", command))
        self.windows("synctest", "snake.rply", "--model", served)
        self.assertEqual(self.processes(), [])

    def test_a_game_that_never_answers_is_ended(self):
        self.record_snake()
        silent = f'exec:"{windows_path(WINDOWS / "replay.exe")}" record -o x.rply --realtime >NUL'
        result, = self.results("verify", "snake.rply", "--model", silent, "--start-timeout", 2, status=2)
        self.assertIn("no answer to hello", json.dumps(result))
        eventually(lambda: not self.processes())


class Crashes(Case):
    def setUp(self):
        super().setUp()
        for name, wire in (("a.rply", "red"), ("b.rply", "black"), ("c.rply", "red")):
            self.record_vault(name, wire)

    def verdicts(self, model, *options):
        self.found = self.results("verify", "?.rply", "-j", 2, "--model", model, *options,
                                  program="faulty-game", status=1)
        self.assertEqual(self.processes(), [])
        return [result["verdict"] for result in self.found]

    def test_a_crash_is_one_replays_verdict(self):
        self.assertEqual(self.verdicts("crash"), ["ok", "crashed", "ok"])
        self.assertEqual(self.found[1]["failingTick"], 30)
        self.assertIn("an access violation", self.found[1]["cause"])

    def test_a_hang_is_one_replays_verdict(self):
        self.assertEqual(self.verdicts("hang", "--timeout", 2), ["ok", "timeout", "ok"])
        self.assertEqual(self.found[1]["failingTick"], 30)

    def test_a_command_that_crashes_is_started_again(self):
        host = f'exec:"{windows_path(WINDOWS / "faulty-game.exe")}" host --model crash'
        self.assertEqual(self.verdicts(host), ["ok", "crashed", "ok"])

    def test_workers_end_with_a_program_that_is_killed(self):
        program = self.start("verify", "b.rply", "--model", "hang", program="faulty-game")
        eventually(lambda: len(self.processes()) > 1)
        program.kill()
        eventually(lambda: not self.processes())

    def test_a_crash_is_minimized(self):
        self.windows("minimize", "b.rply", "-o", "small.rply", "--model", "crash", program="faulty-game")
        self.assertEqual(self.results("inspect", "small.rply")[0]["commands"], 3)


class Files(Case):
    def test_a_recording_survives_a_kill(self):
        game = self.start("record", "-o", "live.rply", "--realtime", "--ticks", "100000")
        live = self.folder / "live.rply"
        eventually(live.exists)
        first_size = live.stat().st_size
        eventually(lambda: live.stat().st_size > first_size + 2000)
        game.kill()
        game.wait()
        result, = self.results("verify", "live.rply", status=3)
        self.assertEqual(result["verdict"], "incomplete")
        self.assertGreater(result["hashesChecked"], 0)
        self.linux("verify", "live.rply", status=3)

    def test_a_file_is_replaced_whole_or_not_at_all(self):
        whole = (SAMPLES / "raid.rply").read_bytes()
        target = self.folder / "out.rply"
        target.write_bytes(whole)
        self.windows("convert", SAMPLES / "clip.rply", "-o", "out.rply", status=2)
        self.assertIn("--force", self.errors)
        text = self.linux("convert", SAMPLES / "clip.rply", "-o", "-", "--format", "jsonl")
        self.windows("convert", "-", "-o", "out.rply", "--force", data=text + b"nonsense\n", status=2)
        self.assertEqual((target.read_bytes(), self.names()), (whole, ["out.rply"]))
        self.windows("convert", "-", "-o", "out.rply", "--force", data=text)
        self.linux("diff", "out.rply", SAMPLES / "clip.rply")
        self.assertEqual(self.names(), ["out.rply"])

    def test_bless_replaces_the_file_that_it_reads(self):
        self.record_vault("a.rply", "red")
        rounding = ["a.rply", "--model", "rounding"]
        self.windows("verify", *rounding, program="faulty-game", status=1)
        self.windows("bless", *rounding, program="faulty-game")
        self.windows("verify", *rounding, program="faulty-game")
        self.assertEqual(self.names(), ["a.rply", "script.jsonl"])

    def test_names_may_have_any_letters(self):
        (self.folder / "Партии 日本").mkdir()
        name = "Партии 日本/größe 🎮.rply"
        self.windows("record", "-o", name.replace("/", "\\"), "--ticks", 50)
        self.assertTrue((self.folder / name).exists())
        self.assertEqual(self.results("verify", "Партии 日本")[0]["file"], name)
        shutil.copy(WINDOWS / "colony_plugin.dll", self.folder / "Партии 日本/игра.dll")
        self.windows("verify", "Партии 日本/*.rply", "--model", "Партии 日本/игра.dll")
        self.windows("convert", name, "-o", "Партии 日本/ü.jsonl")
        self.linux("diff", name, "Партии 日本/ü.jsonl")

    def test_a_game_opens_the_replay_that_it_records(self):
        self.windows(program="open_recording")
        self.windows('{"overwrite":true,"keep_last_ticks":10,"keyframe_interval":5}',
                     program="open_recording")
        self.assertEqual(self.names(), ["game.rply"])

    def test_a_pattern_does_not_match_short_names(self):
        for name in ("a.rpl", "b;c.rpl", "a long name.rply"):
            shutil.copy(SAMPLES / "clip.rply", self.folder / name)
        self.assertEqual([each["file"] for each in self.results("check", "*.rpl")],
                         ["a.rpl", "b;c.rpl"])

    def test_a_suite_may_be_on_a_share(self):
        host = Path(os.environ["WINEPREFIX"], "dosdevices/unc", self.folder.name)
        host.mkdir(parents=True)
        self.addCleanup(shutil.rmtree, host)
        (host / "games").symlink_to(self.folder)
        (self.folder / "suite/old").mkdir(parents=True)
        (self.folder / "suite/old/replay.exe").symlink_to(WINDOWS / "replay.exe")
        (self.folder / "suite/replay.toml").write_text(
            "model = 'exec:old/replay host'\nreplays = '*.rply'\n")
        suite = f"//{self.folder.name}/games/suite"
        self.windows("record", "-o", f"{suite}/a.rply", "--ticks", 50)
        result, = self.results("verify", "--suite", suite)
        self.assertEqual((result["file"], result["verdict"]), (f"{suite}/a.rply", "ok"))

    def test_pipes_are_binary(self):
        sample = (SAMPLES / "builders.rply").read_bytes()
        self.assertTrue(b"\x1a" in sample and b"\n" in sample)
        (self.folder / "piped.rply").write_bytes(
            self.windows("convert", "-", "-o", "-", "--format", "rply", data=sample))
        self.linux("diff", "piped.rply", SAMPLES / "builders.rply")
        self.assertIn(b"ok", self.windows("verify", "-", data=sample))

    def test_a_schema_file_is_compiled(self):
        (self.folder / "m.capnp").write_text("@0xd1a5c0ffee123456; struct Move { x @0 :Int32; }")
        (self.folder / "m.jsonl").write_text('{"tick":1,"source":"p","command":{"x":-4}}\r\n')
        self.windows("convert", "m.jsonl", "-o", "m.rply", "--schema",
                     windows_path(self.folder / "m.capnp") + ":Move")
        self.assertIn(b'{"x":-4}', self.linux("inspect", "m.rply", "--commands", "--json"))


class Console(Case):
    def tmux(self, *words):
        return subprocess.run(["tmux", "-S", self.folder / "socket", *words], cwd=self.folder,
                              capture_output=True, text=True, check=False).stdout

    def await_text(self, text):
        eventually(lambda: text in self.tmux("capture-pane", "-p"))

    def test_play_takes_keys_and_leaves_a_replay(self):
        self.addCleanup(self.tmux, "kill-server")
        self.tmux("-f", os.devnull, "new-session", "-d", "-x", "100", "-y", "30",
                  f"wine '{WINDOWS}/replay.exe' play -o game.rply --paused; echo $? >status")
        self.await_text("paused")
        self.tmux("send-keys", "Tab", "m", ".")
        self.await_text("Tick 0: move")
        self.tmux("send-keys", "q")
        status = self.folder / "status"
        eventually(lambda: status.exists() and status.read_text())
        self.assertEqual(status.read_text(), "0\n")
        self.assertIn(b"ok, 1 tick", self.linux("verify", "game.rply"))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
