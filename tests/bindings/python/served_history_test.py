"""The history of a described game that runs in another process."""

import base64
import json
import sys
import unittest
from dataclasses import dataclass

from support import PROGRAM, Case

import libreplay


@dataclass
class Unit:
    id: int
    steps: int


class March:
    """Its units are gone for a while, and its state is then plain JSON."""

    name = "march"

    def __init__(self, slip_at=None):
        self.slip_at = slip_at

    def start(self, seed, config):
        self.tick, self.units = -1, [Unit(number, 0) for number in range(20)]

    def step(self, commands):
        self.tick += 1
        self.units[self.tick % 20].steps += 2 if self.tick == self.slip_at else 1

    def state(self):
        return {"tick": self.tick, "units": [] if 40 <= self.tick < 50 else self.units}


class ServedHistory(Case):
    def setUp(self):
        super().setUp()
        with libreplay.Recorder(self.path, March(), history=True) as recorder:
            for _ in range(100):
                recorder.step()

    def verify(self, path, *arguments, status):
        model = " ".join([self.model(__file__)[1], "serve", *arguments])
        return self.replay("verify", path, "--model", model, status=status)

    def test_is_compared_whether_the_state_is_packed_or_text(self):
        self.assertEqual(self.verify(self.path, status=0)["verdict"], "ok")

    def test_names_the_field_in_the_middle_of_a_batch(self):
        result = self.verify(self.path, "23", status=1)
        self.assertEqual((result["fieldsTick"], result["fields"]),
                         (23, [{"path": "units[id=3].steps", "a": 2, "b": 3}]))

    def test_fails_where_only_the_history_differs(self):
        text = self.run_here(PROGRAM, "convert", self.path, "-o", "-", "--format", "jsonl").stdout
        for tick in (23, 45):
            lines = [json.loads(line) for line in text.splitlines()]
            entry, = (line for line in lines if line.get("tick") == tick and "history" in line)
            entry["history"] = base64.b64encode(b'\0{"tick":0}').decode()
            forged = self.folder / "forged.jsonl"
            forged.write_text("".join(json.dumps(line) + "\n" for line in lines))
            self.assertEqual(self.verify(forged, status=1)["fieldsTick"], tick)


if __name__ == "__main__":
    if sys.argv[1:2] == ["serve"]:
        libreplay.serve(March(*map(int, sys.argv[2:])))
    else:
        unittest.main()
