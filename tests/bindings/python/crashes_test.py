"""What ended a recording: how the binding gives it, and what the program's edits do with it."""

import json
import os
import signal
import sys
import unittest
from unittest import mock

from support import PROGRAM, Case

import libreplay

GAME = '''
import libreplay

class Game:
    name = "purse"
    is_fixed = False
    def start(self, seed, config): self.gold = 0
    def state(self): return self.gold
    def load(self, state): self.gold = state
    def step(self, commands):
        for each in commands:
            self.spend(each.command)
    def spend(self, what):
        self.gold += 1
        if what == "all" and not self.is_fixed:
            raise KeyError("gold of Ottilie")

if __name__ == "__main__":
    libreplay.serve(Game())
'''


class Crashes(Case):
    def setUp(self):
        super().setUp()
        self.script = self.folder / "purse.py"
        self.script.write_text(GAME)
        names = {"__name__": "purse"}
        exec(compile(GAME, str(self.script), "exec"), names)
        self.game = names["Game"]()

    def play(self, recorder, ticks):
        for _ in range(ticks):
            recorder.add("Ottilie", "some")
            recorder.step()

    def record_crash(self, to=None):
        with self.assertRaises(KeyError):
            with libreplay.Recorder(to or self.path, self.game, keyframe_interval=5) as recorder:
                self.play(recorder, 20)
                recorder.add("Ottilie", "all")
                recorder.step()

    def crashes_in(self, name=None):
        with libreplay.Reader(self.folder / (name or self.path)) as reader:
            list(reader)
            return reader.survived_crash(), reader.crash()

    def after(self, *arguments, status=0):
        """The fatal crash of what the program writes."""
        self.run_here(PROGRAM, *arguments, "-o", "out.rply", "--force", status=status)
        return self.crashes_in("out.rply")[1]

    def test_an_exception_in_a_step_has_its_type_tick_and_frames(self):
        self.record_crash()
        frames = [{"function": "Game.spend", "file": "purse.py", "line": 16},
                  {"function": "Game.step", "file": "purse.py", "line": 12}]
        crash = libreplay.Crash("exception", "KeyError", "'gold of Ottilie'", 20, frames)
        self.assertEqual(self.crashes_in(), (None, crash))
        self.assertEqual(self.replay("inspect", self.path, status=3)["crash"], vars(crash))
        self.assertIn("crashed: KeyError: 'gold of Ottilie' (tick 20)",
                      self.run_here(PROGRAM, "inspect", self.path, status=3).stdout)
        self.path.write_bytes(self.path.read_bytes()[:-500])
        self.assertIn("cut off, cause unknown",
                      self.run_here(PROGRAM, "inspect", self.path, status=3).stdout)

    def test_a_write_function_gets_it_too(self):
        pieces = []
        self.record_crash(pieces.append)
        self.path.write_bytes(b"".join(pieces))
        self.assertEqual(self.crashes_in()[1].tick, 20)

    def test_an_exception_outside_the_step_ends_a_with_block_without_the_players_name(self):
        with mock.patch.dict(os.environ, HOME="/srv/ottilie", USER="ottilie"):
            with self.assertRaises(OSError), libreplay.Recorder(self.path, self.game) as recorder:
                self.play(recorder, 3)
                raise OSError("Ottilie cannot open /srv/ottilie/saves/a.sav")
        crash = self.crashes_in()[1]
        self.assertEqual((crash.type, crash.message), ("OSError", "USER cannot open a.sav"))
        self.assertEqual(libreplay.verify(self.path, self.game).verdict, "ok")

    def test_ctrl_c_is_no_crash_and_a_game_that_goes_on_has_only_survived(self):
        with self.assertRaises(KeyboardInterrupt):
            with libreplay.Recorder(self.path, self.game) as recorder:
                self.play(recorder, 3)
                recorder.note_crash("lost the server")
                self.play(recorder, 3)
                raise KeyboardInterrupt
        survived = libreplay.Crash("error", "", "lost the server", 2, [])
        self.assertEqual(self.crashes_in(), (survived, None))
        for bounds, kept in ((["--to", "2"], survived), (["--to", "1"], None)):
            self.after("truncate", self.path, *bounds)
            self.assertEqual(self.crashes_in("out.rply")[0], kept)

    def test_a_fault_in_native_code_is_noted_if_that_is_asked_for(self):
        code = ("import ctypes, libreplay, purse\n"
                "recorder = libreplay.Recorder('fault.rply', purse.Game(), note_signals=True)\n"
                "recorder.step(); ctypes.string_at(8)")
        self.run_here(sys.executable, "-c", code, status=-signal.SIGSEGV)
        crash = self.crashes_in("fault.rply")[1]
        self.assertEqual((crash.kind, crash.type, crash.tick), ("signal", "SIGSEGV", 0))

    def test_it_stays_only_while_it_is_true(self):
        self.record_crash()
        crash = self.crashes_in()[1]
        self.run_here(PROGRAM, "convert", self.path, "-o", "text.jsonl", status=3)
        self.assertEqual(self.after("convert", "text.jsonl"), crash)
        self.assertEqual(self.after("recover", self.path, status=3), crash)
        self.assertEqual(self.after("truncate", self.path, "--from", "10", status=3), crash)
        self.assertIsNone(self.after("truncate", self.path, "--to", "19"))
        self.assertIsNone(self.after("edit", "text.jsonl", "--drop-source", "Ottilie", status=3))
        shrunk = self.after("minimize", "text.jsonl", *self.model(self.script))
        self.assertEqual((shrunk.type, shrunk.tick, shrunk.stack), ("KeyError", 0, crash.stack))
        self.script.write_text(GAME.replace("is_fixed = False", "is_fixed = True"))
        self.run_here(PROGRAM, "bless", "text.jsonl", *self.model(self.script))
        self.assertEqual(self.crashes_in("text.jsonl"), (None, None))

    def test_anonymising_takes_its_message_for_free_text(self):
        self.record_crash()
        self.run_here(PROGRAM, "convert", self.path, "-o", "whole.rply", status=3)
        edit = ["edit", "whole.rply", "--anonymize", "--keep", "commands"]
        ran = self.run_here(PROGRAM, *edit, "-o", "open.rply", status=3)
        self.assertIn("crash.message", ran.stdout + ran.stderr)
        self.assertNotIn("Ottilie", self.after(*edit, "--keep", "crash.message", status=3).message)
        crash = self.after(*edit, "--blank", "crash.message", status=3)
        self.assertEqual((crash.type, crash.message, len(crash.stack)), ("KeyError", "", 2))

    def test_diff_does_not_say_that_ticks_without_hashes_agree(self):
        self.record_crash()
        self.after("convert", self.path, status=3)
        self.assertTrue(self.replay("diff", "out.rply", "out.rply", status=0)["equal"])
        files = ["out.rply"] * 3
        self.assertFalse(self.replay("diff", *files, status=3)["equal"])
        self.assertIn("not every state was compared from tick 20 on",
                      self.run_here(PROGRAM, "diff", *files, status=3).stdout)

    def test_record_keeps_the_failure_of_its_game(self):
        (self.folder / "s.jsonl").write_text(json.dumps({"tick": 4, "source": "p", "command": "all"}))
        self.run_here(PROGRAM, "record", "--script", "s.jsonl", "-o", self.path,
                      *self.model(self.script), status=1)
        crash = self.crashes_in()[1]
        self.assertIn("gold of Ottilie", crash.message)
        self.assertEqual((crash.tick, crash.stack[0]["file"]), (4, "purse.py"))


if __name__ == "__main__":
    unittest.main()
