"""The report page of a game whose samples are so far apart that loading keyframes would pay."""

import json
import re
import sys
import unittest

from support import Case

import libreplay


class Lamp:
    """A command lights it for 290 ticks. Its state lacks the timer, so a load puts it out early."""

    name = "lamp"

    def start(self, seed, config):
        self.tick, self.timer, self.lit = -1, 0, False

    def step(self, commands):
        self.tick += 1
        self.timer = 289 if commands else max(0, self.timer - 1)
        self.lit = self.timer > 0

    def state(self):
        return {"tick": self.tick, "lit": self.lit, "map": "." * 4_000_000}

    def own_hash(self):
        return 2 * self.tick + self.lit


class ForgetfulLamp(Lamp):
    def load(self, state):
        self.tick, self.lit = state["tick"], state["lit"]


class Report(Case):
    def states(self, game):
        page = f"{self.path}.html"
        model = " ".join([self.model(__file__)[1], game])
        self.replay("report", self.path, "--model", model, "-o", page, "--force")
        with open(page, encoding="utf-8") as file:
            data = json.loads(re.search(r'application/json">(.*?)</script', file.read(), re.S)[1])
        return data["sides"][0]["states"]

    def test_shows_no_state_that_an_inexact_load_led_to(self):
        with libreplay.Recorder(self.path, ForgetfulLamp(), hash_interval=300,
                                waits_for_keyframes=True) as recorder:
            for tick in range(9000):
                if tick % 300 == 290 and tick < 8000:
                    recorder.add("p1", 1)
                recorder.step()
        self.assertEqual(self.states("forgetful"), self.states("unloadable"))


if __name__ == "__main__":
    games = {"forgetful": ForgetfulLamp, "unloadable": Lamp}
    if sys.argv[1:] and sys.argv[1] in games:
        libreplay.serve(games[sys.argv[1]]())
    else:
        unittest.main()
