"""What a Python game answers to the calls trace and takeTrace."""

import sys
import unittest

from tracing import START, STEP, TAKE, TracingCase, trace_call

HEAD = """
import dataclasses, enum, heapq, random, sys, threading, libreplay

@dataclasses.dataclass
class Unit:
    id: int
    hp: int = 100

class Base:
    name = "traced"
    def start(self, seed, config):
        self.units, self.rng, self.gold = [Unit(n) for n in range(COUNT)], random.Random(seed), 0
    def state(self):
        return {"units": self.units, "gold": self.gold}
COUNT = 3
"""


class Tracing(TracingCase):
    interpreter, script, head, tail = sys.executable, "game.py", HEAD, "\nlibreplay.serve(Game())\n"

    def test_watched_lines_give_the_calls_in_which_they_ran(self):
        calls = self.calls_that_run("""
            class Game(Base):
                def step(self, commands):
                    self.gold += 1
                    if self.gold == 3:
                        self.units.pop()
            """, "self.gold += 1", "self.units.pop()", "COUNT = 3")
        self.assertEqual(calls, [[1, 2], [3], []])

    def test_values_come_in_order_at_the_lines_that_made_them(self):
        trace = self.trace("""
            total = 0
            def twice(amount):
                return amount * 2
            class Game(Base):
                def step(self, commands):
                    global total
                    for unit in self.units[1:]:
                        unit.hp -= twice(unit.id + 0.1)
                    total = 5
                    table = {}
                    table[f"p{total}"] = (
                        1, "a")
                    heap = [3]
                    heapq.heappush(heap, 1)
                    del table["p5"]
            """)
        loop, hit = "for unit in self.units[1:]:", "unit.hp -= twice(unit.id + 0.1)"
        self.assertEqual(self.values(), [
            (loop, "unit", "Unit(id=1)"), (hit, "amount", "1.1"),
            ("return amount * 2", "return", "2.2"), (hit, "unit.hp", "97.8"),
            (loop, "unit", "Unit(id=2)"), (hit, "amount", "2.1"),
            ("return amount * 2", "return", "4.2"), (hit, "unit.hp", "95.8"),
            ("total = 5", "total", "5"), ("table = {}", "table", "{}"),
            ('table[f"p{total}"] = (', "table[f'p{total}']", "(1, 'a')"),
            ("heap = [3]", "heap", "[3]"), ("heapq.heappush(heap, 1)", "heap", "[1, 3]"),
            ('del table["p5"]', "table", "{}")])
        self.assertEqual(self.functions_at("return amount * 2"), ["twice", "Game.step"])
        self.assertEqual((trace["hasEveryLine"], trace["limits"]), (True, []))

    def test_comprehensions_generators_and_exceptions(self):
        self.trace("""
            def halves(count):
                for n in range(count):
                    yield n / 2
            def refuse():
                raise KeyError(object())
            class Game(Base):
                def step(self, commands):
                    ids = sorted([unit.id for unit in self.units], key=lambda n: -n)
                    for half in halves(2):
                        pass
                    try:
                        self.gold = refuse()
                    except KeyError:
                        self.gold = 1
            """)
        values = [value[1:] for value in self.values()]
        self.assertEqual([text for name, text in values if name == "ids"], ["[2, 1, 0]"])
        self.assertEqual(values[-7:], [
            ("half", "0.0"), ("n", "1"), ("yield", "0.5"), ("half", "0.5"), ("raise", "KeyError"),
            ("raise", "KeyError"), ("self.gold", "1")])
        self.assertEqual({frame["function"] for frame in self.result["frames"]},
                         {"Game.step", "halves", "refuse"})

    def test_every_way_to_draw_shows_at_its_line(self):
        draws = ["self.rng.random()", "self.rng.choice('ab')", "random.random()", "roll()",
                 "self.dice.random()", "self.rng.random() * self.luck",
                 "self.numpys.integers(5)", "numpy.random.rand()"]
        self.trace("""
            import numpy
            class Game(Base):
                dice, luck = property(lambda self: self.rng), property(lambda self: 2)
                def step(self, commands):
                    random.seed(1), numpy.random.seed(1)
                    roll, self.numpys = self.rng.random, numpy.random.default_rng(1)
            """ + "".join(f"        {draw}\n            " for draw in draws))
        lines = [line for line, _, text in self.values() if text.startswith("random state")]
        self.assertEqual(lines[-len(draws):], draws)

    def test_it_runs_none_of_the_games_methods_and_shows_no_address(self):
        self.trace("""
            class Touchy:
                def __init__(self): self.size, self.me = 2, self
                def __repr__(self): sys.exit(3)
                def __eq__(self, other): sys.exit(3)
                def __len__(self): sys.exit(3)
                def __getattr__(self, name): sys.exit(3)
                id = property(__repr__)
                hashes = 0
                def __hash__(self):
                    Touchy.hashes += 1
                    return 1
            class Game(Base):
                def step(self, commands):
                    one, table = Touchy(), {}
                    table[one] = {"a", "b", "c"}
                    rest = object(), repr(object()), self.step
                    self.gold = Touchy.hashes
            """, "gold")
        values = {name: text for _, name, text in self.values()}
        self.assertEqual((values["one"], values["table"], values["rest"]), (
            "Touchy(size=2)", "{Touchy(size=2): {'a', 'b', 'c'}}",
            "(object, '<object object at ...>', step)"))

    def test_writes_are_found_however_the_state_is_built(self):
        for units in ("self.units", "[dataclasses.asdict(unit) for unit in self.units]",
                      "[{'id': unit.id, 'hp': unit.hp} for unit in self.units]"):
            for count in (3, 3000):
                with self.subTest(units=units, count=count):
                    self.trace(f"""
                        COUNT = {count}
                        class Game(Base):
                            def step(self, commands):
                                for unit in self.units:
                                    unit.hp -= 1
                                self.units[2].hp = 50
                                self.units.append(Unit(-1))
                                self.units = self.units[1:]
                            def state(self):
                                return {{"units": {units}}}
                        """, "units[id=2].hp", "units[id=-1]", "units[id=0].hp")
                    self.assertEqual(self.values("write"), [
                        ("unit.hp -= 1", "units[id=0].hp", "100", "99"),
                        ("unit.hp -= 1", "units[id=2].hp", "100", "99"),
                        ("self.units[2].hp = 50", "units[id=2].hp", "99", "50"),
                        ("self.units.append(Unit(-1))", "units[id=-1]", "absent",
                         '{"hp":100,"id":-1}'),
                        ("self.units = self.units[1:]", "units[id=0].hp", "99", "absent")])

    def test_writes_to_arrays_odd_keys_enums_and_generators(self):
        self.trace("""
            import numpy
            Job = enum.Enum("Job", "IDLE DIG")
            class Game(Base):
                def start(self, seed, config):
                    self.heat, self.jobs = numpy.zeros((2, 2)), {(1, 2): Job.IDLE, "a.b": 0}
                    self.rng = random.Random(1)
                def step(self, commands):
                    row = self.heat[1]
                    row += 0.5
                    self.jobs[1, 2] = Job.DIG
                    self.jobs.update({"a.b": True})
                    if self.rng.random() > 2:
                        pass
                def state(self):
                    return {"heat": self.heat, "jobs": self.jobs, "rng": self.rng}
            """, "heat[1][0]", 'jobs["[1,2]"]', 'jobs["a.b"]', "rng[1][624]")
        self.assertEqual(self.values("write"), [
            ("row += 0.5", "heat[1][0]", "0.0", "0.5"),
            ("self.jobs[1, 2] = Job.DIG", 'jobs["[1,2]"]', '"IDLE"', '"DIG"'),
            ('self.jobs.update({"a.b": True})', 'jobs["a.b"]', "0", "true"),
            ("if self.rng.random() > 2:", "rng[1][624]", "624", "2")])

    def test_a_state_that_takes_a_lock_is_not_called_in_the_tick(self):
        trace = self.trace("""
            lock = threading.Lock()
            class Game(Base):
                def step(self, commands):
                    with lock:
                        self.gold = 5
                        self.other = 6
                def state(self):
                    with lock:
                        return {"gold": self.gold}
            """, "gold")
        self.assertEqual(self.values("write"), [("self.gold = 5", "gold", "0", "5")])
        self.assertIn("takes a lock", trace["limits"][0])

    def test_a_long_tick_keeps_its_writes_and_notes_and_honours_a_window(self):
        source = """
            import libreplay._trace
            libreplay._trace.MOST_EVENTS = 50
            class Game(Base):
                def step(self, commands):
                    for n in range(100):
                        pass
                    libreplay.note("done", n)
                    late = 1
                    self.gold = 5
                    later = 2
            """
        trace = self.trace(source, "gold")
        self.assertEqual((trace["hasEveryLine"], trace["narrowedAfter"]), (False, 50))
        self.assertEqual([event["kind"] for event in trace["events"][50:]], ["note", "write"])
        self.assertEqual(self.values("note"), [('libreplay.note("done", n)', "done", "99")])
        self.trace(source, "gold", window={"first": 1, "last": 2})
        self.assertEqual([value[1] for value in self.values()], ["late", "self.gold"])

    def test_a_start_is_traced_too(self):
        self.write("""
            class Game(Base):
                def step(self, commands): pass
                def start(self, seed, config):
                    self.gold = seed
                    self.units = [Unit(1)]
                    self.units[0].hp = 4
            """)
        self.result = self.ask(trace_call("gold", "units[id=1].hp"), START, TAKE)[2]["result"]
        self.assertEqual(self.values("write"), [
            ("self.gold = seed", "gold", "", "7"),
            ("self.units = [Unit(1)]", "units[id=1].hp", "", "100"),
            ("self.units[0].hp = 4", "units[id=1].hp", "100", "4")])

    def test_threads_and_other_trace_functions(self):
        trace = self.trace("""
            def usual(*_): pass
            sys.settrace(usual)
            class Game(Base):
                def step(self, commands):
                    thread = threading.Thread(target=libreplay.note, args=("unseen", 1))
                    thread.start()
                    thread.join()
                    sys.settrace(usual)
                def state(self):
                    return sys.gettrace() is usual
            """)
        self.assertEqual((trace["hasEveryLine"], self.values("note")), (False, []))
        self.assertRegex(" ".join(trace["limits"]), "other threads.*called sys.settrace")

    def test_nothing_is_imported_until_a_trace_is_asked_for(self):
        self.write("""
            class Game(Base):
                def step(self, commands):
                    libreplay.note("free", self)
                    assert not {"libreplay._trace", "libreplay._places"} & set(sys.modules)
            """)
        self.assertIn("hash", self.ask(START, STEP)[1])


if __name__ == "__main__":
    unittest.main()
