"""What the tests share. ctest sets REPLAY_PROGRAM and REPLAY_LIBRARY."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
BINDING = PROJECT / "libreplay/bindings/python"
EXAMPLES = PROJECT / "tools/examples/python"
PROGRAM = os.environ["REPLAY_PROGRAM"]
sys.path[:0] = [str(BINDING), str(EXAMPLES)]


class Slides:
    """A game that shows the given states in turn."""

    name = "slides"

    def __init__(self, *states):
        self.states = states

    def start(self, seed, config):
        self.tick = -1

    def step(self, commands):
        self.tick += 1

    def state(self):
        return self.states[max(self.tick, 0)]


class Case(unittest.TestCase):
    """Works in a new folder. The processes that it starts can import the binding."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "Spielstände.rply"
        self.env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1",
                    "PYTHONPATH": os.pathsep.join([str(BINDING), str(Path(__file__).parent)])}

    def run_here(self, *command, status=0, timeout=120, **options):
        ran = subprocess.run([str(part) for part in command], cwd=self.folder, env=self.env,
                             capture_output=True, text=True, timeout=timeout, **options)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran

    def replay(self, *arguments, status=0):
        return json.loads(self.run_here(PROGRAM, *arguments, "--json", status=status).stdout)

    def drawn_by(self, script):
        """Its answer to `draw`, just after a start."""
        requests = '{"op":"start","seed":7}\n{"op":"draw"}\n'
        ran = self.run_here(PROGRAM, "host", *self.model(script), input=requests)
        return json.loads(ran.stdout.splitlines()[1])

    def views_of(self, *states, **options):
        """Records one state in each tick, and returns what the replay holds of them."""
        import libreplay
        with libreplay.Recorder(self.path, Slides(*states), overwrite=True, keyframe_interval=1,
                                **options) as recorder:
            for _ in states:
                recorder.step()
        self.assertIsNone(recorder.failure)
        with libreplay.Reader(self.path) as reader:
            return [tick.keyframe.state for tick in reader]

    def verdict_on(self, *states):
        import libreplay
        return libreplay.verify(self.path, Slides(*states)).verdict

    def assert_same(self, first, second):
        """Unlike ==, it tells 1 from 1.0 and True, and takes NaN for NaN."""
        self.assertEqual(json.dumps(first), json.dumps(second))

    def assert_refused(self, state, cause):
        import libreplay
        game = Slides(0, state, 0)
        with self.assertWarns(libreplay.RecordingWarning):
            with libreplay.Recorder(self.path, game, overwrite=True) as recorder:
                for _ in range(3):
                    recorder.step()
        self.assertIn(cause, str(recorder.failure))
        self.assertEqual((game.tick, self.verdict_on(0, 0, 0)), (2, "unchecked"))

    def model(self, script):
        return "--model", f'exec:"{sys.executable}" "{script}"'


def hash_of(value, name="state"):
    from libreplay._packer import Packer
    from libreplay._values import hash_of_bytes
    return hash_of_bytes(Packer().bytes_of(value, name))
