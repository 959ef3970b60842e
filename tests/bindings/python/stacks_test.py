"""The stacks that `verify` gives for a Python or Lua game that raises, crashes or hangs."""

import sys
import unittest

from support import PROGRAM
from tracing import ScriptCase

PYTHON_GAME = """
import ctypes, os, sys, libreplay
class Game:
    name = "faulty"
    def start(self, seed, config): pass
    def state(self): return 1
    def fail(self):
        print("last words")
        FAULT
    def step(self, commands):
        if os.environ.get("FAULTY"):
            self.fail()
libreplay.serve(Game())
"""
LUA_GAME = """
local game = { name = "faulty" }
function game:start() end
function game:state() return 1 end
local function successor(n) return n + 1 end
function game:fail()
  print("last words")
  FAULT
end
function game:step()
  if os.getenv("FAULTY") then
    self:fail()
  end
end
require("replay").serve(game)
"""


class StackCase(ScriptCase):
    def assert_stack(self, game, fault, functions, *options):
        self.write(game.replace("FAULT\n", fault + "\n"))
        model = "--model", f'exec:"{self.interpreter}" {self.script}'
        self.env.pop("FAULTY", None)
        self.run_here(PROGRAM, "record", "-o", "a.rply", "--ticks", 3, "--force", *model)
        self.env["FAULTY"] = "1"
        result = self.replay("verify", "a.rply", *model, *options, status=1)
        frames = [frame for frame in result["stack"]
                  if frame["file"] == str(self.folder / self.script)
                  and frame["function"] != "<module>"]
        self.assertEqual([frame["function"] for frame in frames][-2:], functions, result)
        self.assertEqual(self.source.splitlines()[frames[-2]["line"] - 1].strip(), fault)
        self.assertIn("last words", str(result))


class PythonStacks(StackCase):
    interpreter, script = sys.executable, "game.py"

    def test_an_exception_and_an_exit(self):
        for fault in ("{}[1]", "sys.exit(3)"):
            self.assert_stack(PYTHON_GAME, fault, ["Game.fail", "Game.step"])

    def test_a_crash_in_native_code(self):
        self.assert_stack(PYTHON_GAME, "ctypes.string_at(1)", ["fail", "step"])

    def test_a_hang(self):
        self.assert_stack(PYTHON_GAME, "while True: os.getpid()", ["Game.fail", "Game.step"],
                          "--timeout", 1)


class LuaStacks(StackCase):
    interpreter, script = "luajit", "game.lua"

    def test_an_error(self):
        self.assert_stack(LUA_GAME, "self.absent.x = 1", ["game:fail", "game:step"])

    def test_a_hang_in_a_compiled_loop(self):
        self.assert_stack(LUA_GAME, "local n = 0 while true do n = successor(n) end",
                          ["game:fail", "game:step"], "--timeout", 1)


if __name__ == "__main__":
    unittest.main()
