"""A game with a large and ragged state of JSON's own types. Release 0.2.0 recorded it."""

import collections
import enum
import math
import sys

import libreplay

Size = enum.IntEnum("Size", "small large")
Cell = collections.namedtuple("Cell", "x y")


class Colour(str, enum.Enum):
    RED = "red"


class Market:
    name = "market"

    def start(self, seed, config):
        self.tick, self.dice = 0, seed

    def step(self, commands):
        self.tick += 1
        self.dice = (self.dice * 6364136223846793005 + 1442695040888963407 + len(commands)) % 2**64

    def load(self, state):
        self.tick, self.dice = state["tick"], state["dice"]

    def stall(self, number):
        return {"id": number, "owner": f"Zoë {number}" if number % 3 else None,
                "at": Cell(number, -0.0), "price": number if number % 2 else math.sqrt(number),
                "size": Size(number % 2 + 1), "stock": collections.Counter("pear"[:number % 5])}

    def state(self):
        return {"tick": self.tick, "dice": self.dice, "wealth": -self.dice**2, "colour": Colour.RED,
                "stalls": [self.stall(number) for number in range(self.tick * 20)],
                "keys": {1: 1e22, 2.5: 1e-7, 1e16: 0.1, None: "\U0001F350", False: [], Size.large: {},
                         Colour.RED: (), 2**70: 5e-324}}

    def channels(self):
        return {"stalls": self.state()["stalls"], "tick": self.tick}


if __name__ == "__main__":
    with libreplay.Recorder(sys.argv[1], Market(), seed=7, keyframe_interval=4,
                            history="history" in sys.argv) as recorder:
        for tick in range(10):
            recorder.add("p1", {"buy": tick})
            recorder.step()
