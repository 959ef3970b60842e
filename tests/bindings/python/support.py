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


class Case(unittest.TestCase):
    """Works in a new folder. The processes that it starts can import the binding."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "Spielstände.rply"
        self.env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1",
                    "PYTHONPATH": os.pathsep.join([str(BINDING), str(Path(__file__).parent)])}

    def run_here(self, *command, status=0, **options):
        ran = subprocess.run([str(part) for part in command], cwd=self.folder, env=self.env,
                             capture_output=True, text=True, timeout=120, **options)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran

    def replay(self, *arguments, status=0):
        return json.loads(self.run_here(PROGRAM, *arguments, "--json", status=status).stdout)

    def drawn_by(self, script):
        """Its answer to `draw`, just after a start."""
        requests = '{"op":"start","seed":7}\n{"op":"draw"}\n'
        ran = self.run_here(PROGRAM, "host", *self.model(script), input=requests)
        return json.loads(ran.stdout.splitlines()[1])

    def model(self, script):
        return "--model", f'exec:"{sys.executable}" "{script}"'


def hash_of(value, name):
    from libreplay._values import encode, hash_of_text
    return hash_of_text(encode(value, name))
