"""The game of planted.cpp, over the protocol or, with the argument "binding", over that."""

import json
import os
import sys

kind, first, last = (os.environ.get("PLANT", "").split() + ["", "0", "0"])[:3]
# How the hash is spelt: as short as can be, padded to a width, or with a constant before it.
SPELLINGS = {"8": "%x", "16": "%016x", "32": "%032X", "64": "5be1d0a7c2e9f411%x"}


class Planted:
    name = "planted"
    tick_rate = 30 if kind == "rate" else 60

    def start(self, seed, config):
        self.tick, self.total, self.shield, self.fuel = -1, seed, 0, 0

    def has(self, wanted):
        return kind == wanted and int(first) <= self.tick <= int(last)

    def play(self, count):
        self.tick += 1
        self.total += 1 + count
        self.shield, self.fuel = int(self.has("state")), int(self.has("view"))
        markers = ["dawn"] * self.has("gain")
        markers += ["defeat" if self.has("marker") else "victory"] * (not self.has("no-marker"))
        rejections = {}
        if count and not self.has("accepts"):
            rejections[0] = "no wood" if self.has("reason") else "no gold"
        if count > 1 and self.has("rejects"):
            rejections[1] = "no gold"
        return rejections, markers

    def step(self, commands):
        return libreplay.Outcome(*self.play(len(commands)))

    def channels(self):
        parts = {"economy": 1} if self.has("gain") else {}
        if not self.has("no-channel"):
            name = "Physics" if self.has("renamed-channel") else "physics"
            parts[name] = self.total + self.has("channel")
        return parts

    def state(self):
        return {"total": self.total, "shield": self.shield, "fuel": self.fuel}

    def digits(self):
        return SPELLINGS[os.environ.get("HASH_BITS", "64")] % (2 * self.total + self.shield)


def serve(game):
    def answer(**members):
        print(json.dumps(members), flush=True)

    for request in map(json.loads, sys.stdin):
        if request["op"] == "hello":
            answer(protocol=1, name=game.name, tickRate=[game.tick_rate, 1])
        elif request["op"] == "start":
            game.start(int(request["seed"]), None)
            answer(hash=game.digits())
        elif request["op"] == "step":
            for commands in request["steps"]:
                rejections, markers = game.play(len(commands))
                answer(
                    tick=game.tick,
                    hash=game.digits(),
                    markers=markers,
                    rejections=[{"command": at, "reason": why} for at, why in rejections.items()],
                    hashes={name: "%x" % part for name, part in game.channels().items()},
                )
        elif request["op"] == "view":
            answer(view=game.state() | ({"mana": 1} if kind == "gain" else {}))
        else:
            answer()


if sys.argv[1:] == ["binding"]:
    import libreplay

    libreplay.serve(Planted())
else:
    serve(Planted())
