"""What a Lua game answers to the calls trace and takeTrace."""

import unittest

from support import PROJECT
from tracing import START, STEP, TAKE, TracingCase, trace_call

HEAD = """
local ffi, replay = require("ffi"), require("replay")
local game, count = { name = "traced" }, 3
function game:start(seed)
  self.units, self.gold = {}, 0
  for id = 1, count do self.units[id] = { id = id, hp = 100 } end
end
function game:state() return { units = self.units, gold = self.gold } end
"""


class LuaTracing(TracingCase):
    interpreter, script, head, tail = "luajit", "game.lua", HEAD, "\nreplay.serve(game)\n"

    def test_watched_lines_give_the_calls_in_which_they_ran(self):
        calls = self.calls_that_run("""
            function game:step()
              self.gold = self.gold + 1
              if self.gold == 3 then
                count = 4
              end
            end""", "self.units, self.gold = {}, 0", "self.gold = self.gold + 1", "count = 4")
        self.assertEqual(calls, [[0], [1, 2], [3]])

    def test_a_name_in_quotes_is_not_a_nested_field(self):
        self.trace("""
            local files = { ['a."b"'] = 0, ["c.d"] = 0, c = { d = 0 } }
            function game:state() return files end
            function game:step()
              files['a."b"'] = 1
              files["c.d"] = 2
              files.c.d = 3
            end""", r'["a.\"b\""]', '["c.d"]', "c.d")
        self.assertEqual([write[1:] for write in self.values("write")], [
            (r'["a.\"b\""]', "0", "1"), ('["c.d"]', "0", "2"), ("c.d", "0", "3")])

    def test_values_come_in_order_at_the_lines_that_made_them(self):
        trace = self.trace("""
            local sum = 0
            local function twice(amount)
              return amount * 2, "a"
            end
            function game:step()
              for i = 2, 3 do
                local unit = self.units[i]
                unit.hp = unit.hp - twice(i + 0.5)
              end
              sum, Global = 5, true
              local list = { --[[ x.y = 1 ]]
                1 }
              list[#list + 1] = math.random(1)
              table.remove(list, 1)
            end
            """)
        loop, take, hit = ("for i = 2, 3 do", "local unit = self.units[i]",
                           "unit.hp = unit.hp - twice(i + 0.5)")
        give, append = 'return amount * 2, "a"', "list[#list + 1] = math.random(1)"
        self.assertEqual(self.values()[6:], [
            (loop, "i", "3"), (take, "unit", "{id=3}"), (hit, "amount", "3.5"),
            (give, "return", "7"), (give, "return", '"a"'), (hit, "unit.hp", "93"),
            ("sum, Global = 5, true", "sum", "5"), ("sum, Global = 5, true", "Global", "true"),
            ("local list = { --[[ x.y = 1 ]]", "list", "{1}"), (append, "random", "draw 1"),
            (append, "list[#list + 1]", "1"), ("table.remove(list, 1)", "list", "{1}")])
        self.assertEqual(self.functions_at(give), ["twice", "game:step"])
        self.assertEqual((trace["hasEveryLine"], trace["limits"]), (True, []))

    def test_a_loop_that_was_compiled_is_traced(self):
        self.trace("""
            local function spin(rounds)
              local sum = 0
              for i = 1, rounds do
                sum = sum + i
              end
            end
            spin(100000)
            function game:step() spin(500) end
            """)
        self.assertEqual(sum(line == "sum = sum + i" for line, _, _ in self.values()), 500)

    def test_errors_tail_calls_and_coroutines_keep_the_callers_right(self):
        self.trace("""
            local function fail() error("no") end
            local function last(n)
              game.gold = n
            end
            local function relay(n) return last(n) end
            local resume = coroutine.wrap(function()
              coroutine.yield()
              game.later = 2
              coroutine.yield()
            end)
            resume()
            function game:step()
              pcall(fail)
              relay(4)
              resume()
              self.gold = 5
            end
            """, "gold")
        self.assertEqual(self.functions_at("game.gold = n"), ["last", "relay", "game:step"])
        self.assertEqual(self.functions_at("game.later = 2"), ["main chunk", "game:step"])
        self.assertEqual(self.functions_at("self.gold = 5"), ["game:step"])
        self.assertEqual(self.values("write"), [("game.gold = n", "gold", "0", "4"),
                                                ("self.gold = 5", "gold", "4", "5")])

    def test_it_runs_no_metamethod_and_pairs_has_one_order(self):
        trace = self.trace("""
            local function touched() os.exit(3) end
            local pairs = pairs
            function game:step()
              local one = setmetatable({ size = 2 }, { __index = touched, __tostring = touched, __eq = touched })
              one.absent = nil
              local address, null = tostring({}), ffi.cast("struct { int x; }*", nil)
              if null ~= nil then null.x = 1 end
              for unit in pairs({ [self.units[3]] = 1, [self.units[1]] = 1, [self.units[2]] = 1 }) do
                self.gold = self.gold + unit.id
              end
            end
            """)
        self.assertEqual([text for _, name, text in self.values() if name != "self.gold"], [
            "{size=2}", "nil", '"table: ..."', "NULL", "{id=1}", "{id=2}", "{id=3}"])
        self.assertIn("fixed order", trace["limits"][0])

    def test_writes_are_found_however_the_state_is_built(self):
        for copy in ("unit", "{ id = unit.id, hp = unit.hp }"):
            for count in (3, 3000):
                with self.subTest(copy=copy, count=count):
                    self.trace(f"""
                        count = {count}
                        function game:step()
                          for _, unit in ipairs(self.units) do
                            unit.hp = unit.hp - 1
                          end
                          self.units[3].hp = 50
                          table.insert(self.units, {{ id = -1, hp = 1 }})
                          table.remove(self.units, 1)
                        end
                        function game:state()
                          local units = {{}}
                          for i, unit in ipairs(self.units) do units[i] = {copy} end
                          return {{ units = units }}
                        end
                        """, "units[id=3].hp", "units[id=-1]", "units[id=1].hp")
                    self.assertEqual(self.values("write"), [
                        ("unit.hp = unit.hp - 1", "units[id=1].hp", "100", "99"),
                        ("unit.hp = unit.hp - 1", "units[id=3].hp", "100", "99"),
                        ("self.units[3].hp = 50", "units[id=3].hp", "99", "50"),
                        ("table.insert(self.units, { id = -1, hp = 1 })", "units[id=-1]", "absent",
                         '{"hp":1,"id":-1}'),
                        ("table.remove(self.units, 1)", "units[id=1].hp", "99", "absent")])

    def test_writes_to_ffi_structs_and_odd_keys(self):
        self.trace("""
            ffi.cdef("typedef enum { IDLE, DIG } job; typedef struct { int id; float x; job job; } unit;")
            local units, by_id = ffi.new("unit[4]", { { 5 }, { 6 } }), { [17] = 0 }
            function game:step()
              local unit = units[1]
              unit.x = 0.5
              units[0].job = "DIG"
              by_id[17] = "a"
            end
            function game:state() return { units = replay.array(units, 2), by_id = by_id } end
            """, "units[id=6].x", "units[0].job", "by_id.#17")
        self.assertEqual([value[1:] for value in self.values()][:3],
                         [("unit", "{id=6}"), ("unit.x", "0.5"), ("units[0].job", "DIG")])
        self.assertEqual(self.values("write"), [
            ("unit.x = 0.5", "units[id=6].x", "0", "0.5"),
            ('units[0].job = "DIG"', "units[0].job", '"IDLE"', '"DIG"'),
            ('by_id[17] = "a"', "by_id.#17", "0", '"a"')])

    def test_a_long_tick_keeps_its_writes_and_notes_and_honours_a_window(self):
        source = """
            require("replay.trace.events").MOST = 50
            function game:step()
              for n = 1, 100 do
                self.n = n
              end
              replay.note("done", self.n)
              local late = 1
              self.gold = 5
              self.later = 2
            end
            """
        trace = self.trace(source, "gold")
        self.assertEqual((trace["hasEveryLine"], trace["narrowedAfter"]), (False, 50))
        self.assertEqual([event["kind"] for event in trace["events"][50:]], ["note", "write"])
        self.assertEqual(self.values("note"), [('replay.note("done", self.n)', "done", "100")])
        self.trace(source, "gold", window={"first": 1, "last": 2})
        self.assertEqual([value[1] for value in self.values()], ["late", "self.gold"])

    def test_a_start_is_traced_and_the_games_own_hook_comes_back(self):
        self.write("""
            local function usual() end
            debug.sethook(usual, "r")
            function game:step()
              assert(debug.gethook() == usual and jit.status())
            end
            """)
        answers = self.ask(trace_call("gold"), START, TAKE, STEP)
        self.result = answers[2]["result"]
        self.assertEqual(self.values("write"), [("self.units, self.gold = {}, 0", "gold", "", "0")])
        self.assertIn("hash", answers[3])

    def test_the_parser_takes_real_source_and_survives_damaged_source(self):
        files = [*PROJECT.glob("libreplay/bindings/lua/**/*.lua"), *PROJECT.glob("tests/**/*.lua")]
        (self.folder / "parse.lua").write_text("""
            local outlines_of = require("replay.trace.outline")
            math.randomseed(1)
            for _, path in ipairs(arg) do
              local text = io.open(path):read("*a")
              assert(outlines_of(text), path)
              for _ = 1, 10 do
                local cut, sign = math.random(#text), string.char(math.random(32, 126))
                local damaged = text:sub(1, cut) .. sign .. text:sub(cut + math.random(40), cut + 500)
                assert(outlines_of(damaged) or not loadstring(damaged), damaged)
              end
            end
            """)
        self.run_here("luajit", "parse.lua", *files)


if __name__ == "__main__":
    unittest.main()
