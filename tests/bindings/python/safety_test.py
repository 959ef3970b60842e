"""A recorder among forks, threads and a full disk."""

import os
import resource
import signal
import sys
import textwrap
import threading
import unittest

from support import Case

import libreplay


class Tally:
    name = "tally"

    def start(self, seed, config):
        self.counts, self.given = {}, []

    def step(self, commands):
        self.given += commands
        self.counts["ticks"] = self.counts.get("ticks", 0) + 1

    def state(self):
        return self.counts

    def load(self, state):
        self.counts = state


class Safety(Case):
    def run_program(self, body):
        head = "import atexit, os, sys, threading, libreplay\nfrom safety_test import Tally\n"
        ran = self.run_here(sys.executable, "-c", head + textwrap.dedent(body))
        self.assertEqual(ran.stderr, "")
        return libreplay.verify(self.folder / "a.rply", Tally())

    def test_a_forked_child_that_exits_leaves_the_recording_alone(self):
        result = self.run_program("""
            with libreplay.Recorder("a.rply", Tally()) as recorder:
                for tick in range(40):
                    recorder.step()
                    if tick % 10 == 5:
                        os.wait() if os.fork() else sys.exit()
            """)
        self.assertEqual((result.verdict, result.ticks), ("ok", 40))

    def test_a_program_ends_cleanly_while_a_daemon_thread_records(self):
        for to in ['"a.rply"', 'open("a.rply", "wb", 0).write'] * 5:
            result = self.run_program(f"""
                recorder, has_played = libreplay.Recorder({to}, Tally(), overwrite=True), threading.Event()
                def play():
                    for tick in range(10**9):
                        recorder.add("p1", [tick] * 100)
                        recorder.step()
                        if tick == 50: has_played.set()
                threading.Thread(target=play, daemon=True).start()
                has_played.wait()
                """)
            self.assertEqual(result.verdict, "incomplete")

    def test_another_thread_may_finish_it_even_at_exit(self):
        result = self.run_program("""
            atexit.register(lambda: recorder.finish())
            recorder, has_played = libreplay.Recorder("a.rply", Tally()), threading.Event()
            def play():
                try:
                    while True: recorder.step(), has_played.set()
                except libreplay.ReplayError: pass
            threading.Thread(target=play, daemon=True).start()
            has_played.wait()
            """)
        self.assertEqual(result.verdict, "ok")

    def test_a_recorder_that_is_never_finished_keeps_its_last_tick(self):
        result = self.run_program("""
            recorder = libreplay.Recorder("a.rply", Tally())
            recorder.step()
            """)
        self.assertEqual((result.verdict, result.hashes_checked), ("incomplete", 1))

    def test_a_command_that_cannot_be_stored_raises_and_the_rest_go_on(self):
        game = Tally()
        with libreplay.Recorder(self.path, game) as recorder:
            for command in ["\ud800", {"say": "\udc00"}, "x" * 17_000_000]:
                self.assertRaises(ValueError, recorder.add, "p1", command)
            recorder.add("p1", "\ud83d\ude00")
            recorder.step()
        self.assertEqual(game.given, [("p1", "😀")])
        self.assertEqual(next(libreplay.Reader(self.path)).commands, game.given)

    def test_commands_after_the_last_step_fail_the_finish_and_are_kept(self):
        with self.assertRaisesRegex(libreplay.ReplayError, "after the last step"):
            with libreplay.Recorder(self.path, Tally()) as recorder:
                recorder.step()
                recorder.add("p1", "resign")
        self.assertEqual(list(libreplay.Reader(self.path))[1].commands, [("p1", "resign")])
        self.assertEqual(libreplay.verify(self.path, Tally()).verdict, "incomplete")

        recorder = libreplay.Recorder(self.path, Tally(), overwrite=True)
        recorder.add("p1", "resign")
        self.assertRaises(libreplay.ReplayError, recorder.finish)
        recorder.step()
        recorder.finish()
        self.assertTrue(libreplay.verify(self.path, Tally()))

    def test_a_full_disk_that_clears_warns_and_loses_nothing(self):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_FSIZE, usual)
        for span in [0, 20]:
            with self.assertWarnsRegex(libreplay.RecordingWarning, "free some space"):
                with libreplay.Recorder(self.path, Tally(), overwrite=True,
                                        keep_last_ticks=span) as recorder:
                    for tick in range(200):
                        limit = (1, usual[1]) if 50 <= tick < 120 else usual
                        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
                        recorder.step()
            self.assertIsNone(recorder.failure)
            self.assertTrue(libreplay.verify(self.path, Tally()))
            self.assertEqual(list(libreplay.Reader(self.path))[-1].number, 199)

    def test_checking_the_load_touches_no_file_and_bears_other_threads(self):
        game, is_over = Tally(), threading.Event()
        busy = threading.Thread(target=lambda: any(iter(is_over.is_set, True)))
        game.load = lambda state: None  # So the check has something to find.
        with open(self.folder / "log", "wb", 0) as log:
            game.step = lambda commands: (Tally.step(game, commands), log.write(b"."))[0]
            busy.start()
            self.addCleanup(is_over.set)
            with self.assertWarnsRegex(libreplay.RecordingWarning, "does not go on exactly"):
                with libreplay.Recorder(self.path, game, keep_last_ticks=4) as recorder:
                    for _ in range(8):
                        recorder.step()
        self.assertEqual((os.path.getsize(self.folder / "log"), game.counts), (8, {"ticks": 8}))

    def test_a_signals_exception_reaches_the_loop_wherever_it_lands(self):
        def stop(*_):
            raise TimeoutError

        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, stop))
        for delay in range(100, 300):
            recorder = libreplay.Recorder(self.folder / f"{delay}.rply", Tally())
            with self.assertRaises(TimeoutError):
                signal.setitimer(signal.ITIMER_REAL, delay / 1e6)
                while signal.getitimer(signal.ITIMER_REAL)[0] > 0:
                    recorder.step()
                for _ in range(100_000):
                    recorder.step()


if __name__ == "__main__":
    unittest.main()
