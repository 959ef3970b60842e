#!/usr/bin/python3
"""The Dask driver on a real scheduler and two workers, all on loopback. Usage: dask_test.py GAME"""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

GAME = sys.argv.pop(1)
DRIVER = Path(__file__).resolve().parents[2] / "tools" / "replay_dask.py"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# The first time that it is given the fifth replay, it does the work and kills its worker.
ASSASSIN = """#!/bin/sh
"$GAME" "$@"
status=$?
case "$*" in *"game 05.rply") echo run >> fifth; mkdir killed 2> /dev/null && kill -KILL $PPID ;; esac
exit $status
"""

# It holds the third replay until the test ends the run.
STALLER = """#!/bin/sh
case "$*" in *--list*) ;; *"game 02.rply") while [ -e staller ]; do sleep 0.05; done ;; esac
exec "$GAME" "$@"
"""


class Cluster(unittest.TestCase):
    def start(self, *words):
        process = subprocess.Popen(
            [sys.executable, "-m", *words, *LOOPBACK, "--scheduler-file", "scheduler.json"],
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.scheduler = self.start("distributed.cli.dask_scheduler", "--port", "0")
        worker = ["distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1"]
        self.workers = [self.start(*worker, "--local-directory", name) for name in ("w1", "w2")]
        (self.folder / "in").mkdir()
        self.files = [f"in/game {number:02}.rply" for number in range(12)]
        for seed, file in enumerate(self.files):
            model = "off-by-one" if seed == 8 else "vault"
            self.call(GAME, "record", "-o", file, "--seed", str(seed), "--model", model)
        (self.folder / "assassin").write_text(ASSASSIN.replace("$GAME", GAME))
        (self.folder / "assassin").chmod(0o755)
        self.address = None
        while self.address is None and self.scheduler.poll() is None:
            try:
                self.address = json.loads((self.folder / "scheduler.json").read_text())["address"]
            except (OSError, ValueError):
                time.sleep(0.05)

    def call(self, *words, given=None):
        return subprocess.run(words, cwd=self.folder, input=given, capture_output=True, text=True)

    def drive(self, *words):
        done = self.call(DRIVER, self.address, *words)
        return done, [json.loads(line) for line in done.stdout.splitlines()]

    def test_reports_each_replay_once_though_a_worker_dies(self):
        done, results = self.drive("verify", "in", "--program", "./assassin")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual([result["file"] for result in results], self.files, done.stderr)
        self.assertEqual([r["file"] for r in results if r["verdict"] != "ok"], [self.files[8]])
        self.assertEqual((self.folder / "fifth").read_text(), "run\nrun\n")
        self.assertCountEqual([worker.poll() for worker in self.workers], [None, -signal.SIGKILL])
        merged = self.call(GAME, "verify", "--merge", "-", given=done.stdout)
        self.assertIn("12 replays: 11 ok, 1 diverged", merged.stdout)

        convert = ["convert", "in", "--program", GAME, "--out-dir", "out/text", "--format", "jsonl"]
        done, results = self.drive(*convert)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual([result["file"] for result in results], self.files)
        same = self.call(GAME, "diff", self.files[3], "out/text/game 03.jsonl")
        self.assertEqual(same.returncode, 0)
        done, results = self.drive(*convert)
        self.assertEqual(done.returncode, 2)
        self.assertIn("--force", results[0]["error"])

    def test_a_run_that_loses_its_scheduler_does_not_merge_as_ok(self):
        (self.folder / "staller").write_text(STALLER.replace("$GAME", GAME))
        (self.folder / "staller").chmod(0o755)
        words = [DRIVER, self.address, "verify", *self.files[:3], "--program", "./staller"]
        with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, text=True) as driver:
            printed = driver.stdout.readline()
            self.scheduler.terminate()
            printed += driver.stdout.read()
        self.assertEqual(driver.returncode, 2)
        merged = self.call(GAME, "verify", "--merge", "-", given=printed)
        self.assertEqual(merged.returncode, 2, merged.stdout)
        self.assertIn("of 3 replays", merged.stderr)


if __name__ == "__main__":
    unittest.main()
