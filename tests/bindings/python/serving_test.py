"""A Python game as the model of the `replay` program."""

import json
import os
import shutil
import socket
import subprocess
import sys
import unittest

from support import EXAMPLES, PROGRAM, Case

import shop


class Example(Case):
    def test_records_verifies_and_shows_a_planted_bug_at_its_tick_and_field(self):
        glue = EXAMPLES / "pond_game.py"
        self.assertLessEqual(len(glue.read_text().splitlines()), 30)
        self.run_here(sys.executable, glue, self.path)
        self.assertEqual(self.replay("verify", self.path, *self.model(glue))["hashesChecked"], 600)
        self.run_here(PROGRAM, "synctest", self.path, *self.model(glue))

        # The bug shows when a duck first eats for the second time.
        from pond_game import SIZE, Game
        game, tick = Game(), -1
        game.start(7, {})
        while not (fed := [duck.id for duck in game.pond.ducks if duck.eaten == 2]):
            tick += 1
            game.step([("p1", {"x": tick * 7 % SIZE, "y": tick * 3 % SIZE})] * (tick % 50 == 0))
        rules = (EXAMPLES / "pond.py").read_text()
        (self.folder / "pond.py").write_text(rules.replace(".eaten += 1", ".eaten = 1"))
        found = self.replay("verify", self.path, *self.model(shutil.copy(glue, self.folder)),
                            status=1)
        self.assertEqual((found["firstDivergentTick"], found["fieldsTick"]), (tick, tick))
        self.assertEqual(found["fields"], [{"path": f"ducks[id={fed[0]}].eaten", "a": 2, "b": 1}])

    def test_draws_itself(self):
        picture = self.drawn_by(EXAMPLES / "pond_game.py")["picture"]
        self.assertEqual([shape.get("label") for shape in picture["shapes"]],
                         [None, "duck 0, ate 0", "duck 1, ate 0", "duck 2, ate 0"])


class Serving(Case):
    def test_a_picture_may_have_bytes_be_missing_or_fail(self):
        def drawn(expression):
            game = self.folder / "drawing.py"
            game.write_text("import libreplay, shop\n"
                            f"shop.Shop.draw_picture = lambda self: {expression}\n"
                            "libreplay.serve(shop.Shop())\n")
            return self.drawn_by(game)

        self.assertEqual(drawn("{'image': {'width': 1, 'height': 1, 'rgb': bytes([1, 2, 3])}}"),
                         {"picture": {"image": {"width": 1, "height": 1, "rgb": "AQID"}}})
        self.assertEqual(drawn("None"), {})
        self.assertEqual(self.drawn_by(shop.__file__), {})
        self.assertIn("ZeroDivisionError", drawn("1 / 0")["error"])
        self.assertIn("picture.width: it is nan", drawn("{'width': float('nan')}")["error"])

    def test_a_served_game_records_what_its_own_loop_does(self):
        shop.record(self.path, seed=2**63 + 1)
        script = self.run_here(PROGRAM, "inspect", self.path, "--commands", "--json").stdout
        (self.folder / "script.jsonl").write_text(script, "utf-8")
        self.replay("record", "-o", "again.rply", "--script", "script.jsonl", "--ticks", 10,
                    "--seed", 2**63 + 1, *self.model(shop.__file__))
        self.assertTrue(self.replay("diff", self.path, "again.rply")["equal"])

    def test_an_exception_is_a_crash_with_its_place(self):
        shop.record(self.path)
        game = self.folder / "broken.py"
        game.write_text("import libreplay, shop\n"
                        "shop.Shop.fault = lambda self: {}['key']\n"
                        "libreplay.serve(shop.Shop())\n")
        ran = self.run_here(PROGRAM, "verify", self.path, *self.model(game), status=1)
        self.assertRegex(ran.stdout, r"(?s)crashed.*tick 6.*KeyError: 'key' .*broken.py, line 2")

    def test_uses_the_socket_and_sends_a_state_that_overfills_it(self):
        big = self.folder / "big.py"
        big.write_text("import libreplay, shop\n"
                       "shop.Shop.state = lambda self: 'x' * 12_000_000\n"
                       "libreplay.serve(shop.Shop())\n")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(60)
            self.env.update(REPLAY_PORT=str(listener.getsockname()[1]), REPLAY_TOKEN="c0ffee")
            with subprocess.Popen([sys.executable, big], env=self.env,
                                  stdin=subprocess.DEVNULL) as game:
                connection = listener.accept()[0]
                with connection, connection.makefile("rwb") as stream:
                    self.assertEqual(json.loads(stream.readline()), {"token": "c0ffee"})
                    stream.write(b'{"op":"hello"}\n{"op":"start","seed":1}\n{"op":"save"}\n')
                    stream.flush()
                    hello, _, save = (json.loads(stream.readline()) for _ in range(3))
        self.assertEqual((hello["name"], len(save["save"]), game.returncode), ("shop", 16_000_004, 0))

    def test_falls_back_on_the_standard_streams_and_keeps_prints_out_of_them(self):
        with socket.socket() as unheard:  # It holds a port on which nothing listens.
            unheard.bind(("127.0.0.1", 0))
            self.env.update(REPLAY_PORT=str(unheard.getsockname()[1]), REPLAY_TOKEN="c0ffee")
            requests = [{"op": "start", "seed": 1}, {"op": "step", "firstTick": 0, "steps": [[]] * 8}]
            ran = self.run_here(sys.executable, shop.__file__,
                                input="".join(json.dumps(each) + "\n" for each in requests))
        banner, _, *steps = ran.stdout.splitlines()
        self.assertEqual([json.loads(line)["tick"] for line in steps], list(range(8)))
        self.assertEqual((banner, ran.stderr), ("loading", "{ a stray line\n"))


class Loading(Case):
    def refusal(self, library):
        self.env["REPLAY_LIBRARY"] = str(library)
        ran = self.run_here(sys.executable, shop.__file__, status=1)
        return ran.stderr.splitlines()[-1]

    def test_a_missing_library_is_named(self):
        self.assertRegex(self.refusal("absent.so"),
                         "ReplayError: cannot load .*absent.so.*set REPLAY_LIBRARY")

    @unittest.skipIf(os.name == "nt", "it needs a C compiler")
    def test_an_older_library_and_a_strange_one_are_named(self):
        for source, expected in [("unsigned replay_abi_version(void) { return 1; }",
                                  "has ABI version 1, .* needs version 2"),
                                 ("unsigned replay_abi_version(void) { return 2; }", "is older"),
                                 ("int other;", "is not Replay's library")]:
            self.run_here("cc", "-shared", "-xc", "-", "-o", "old.so", input=source)
            self.assertRegex(self.refusal("old.so"), "ReplayError: .*old.so " + expected)


if __name__ == "__main__":
    unittest.main()
