"""Values that strict JSON lacks, and values that would be hashed only in part."""

import base64
import collections
import contextlib
import enum
import json
import math
import re
import struct
import unittest
import warnings
import zlib

from support import PROGRAM, Case, Slides, hash_of

import libreplay
import xxhash

GAME = """
import math, sys, libreplay


class Scout:
    name = "scout"
    def __init__(self, bug=False): self.bug = bug
    def start(self, seed, config): self.now = {"tick": 0, "best": config["reach"], "to": math.nan}
    def state(self): return self.now
    def load(self, state): self.now = state
    def step(self, commands):
        self.now["tick"] += 1
        assert self.now["best"] > 1e308
        for each in commands: self.now["to"] = each.command["to"] + 1
        if self.bug and self.now["tick"] == 6: self.now["to"] = math.inf


if __name__ == "__main__":
    libreplay.serve(Scout("bug" in sys.argv))
"""


def strictly(text):
    def refuse(word):
        raise ValueError(f"{word} is not strict JSON")

    return [json.loads(line, parse_constant=refuse) for line in text.splitlines()]


class NotFinite(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "scout.py").write_text(GAME)
        names = {"__name__": "scout"}
        exec(GAME, names)
        self.scout = names["Scout"]
        self.record(self.path, self.scout())

    def record(self, path, game):
        with libreplay.Recorder(path, game, config={"reach": math.inf}, history=True,
                                keyframe_interval=4) as recorder:
            for tick in range(10):
                if tick == 2:
                    recorder.add("p1", {"to": -math.inf})
                recorder.step()
        self.assertIsNone(recorder.failure)

    def printed(self, *arguments, status=0):
        return self.run_here(PROGRAM, *arguments, status=status).stdout

    def test_every_tick_is_hashed(self):
        result = libreplay.verify(self.path, self.scout())
        self.assertEqual((result.verdict, result.hashes_checked), ("ok", 10))
        result = libreplay.verify(self.path, self.scout(bug=True))
        self.assertEqual((result.failing_tick, result.fields), (5, [("to", -math.inf, math.inf)]))

    def test_the_hash_is_as_the_manual_defines_it(self):
        for number, bits in (math.inf, 0x7ff << 52), (-math.inf, 0xfff << 52), (math.nan, 0x7ff8 << 48):
            self.assertEqual(hash_of(number, "state"),
                             xxhash.xxh3_64_intdigest(b"." + struct.pack("<Q", bits)))

    def test_saves_load_over_the_protocol(self):
        model = self.model(self.folder / "scout.py")
        self.printed("synctest", self.path, *model)
        self.printed("truncate", self.path, "--from", 5, "-o", "clip.rply", *model)
        self.printed("verify", "clip.rply", *model)

    def test_the_text_form_and_the_reader_give_them_back(self):
        self.printed("convert", self.path, "-o", "text.jsonl")
        strictly((self.folder / "text.jsonl").read_text())
        self.printed("verify", "text.jsonl", *self.model(self.folder / "scout.py"))
        self.printed("diff", self.path, "text.jsonl")
        with libreplay.Reader(self.folder / "text.jsonl") as reader:
            self.assertEqual(reader.header.config, {"reach": math.inf})
            ticks = list(reader)
        self.assertEqual(ticks[2].commands[0].command, {"to": -math.inf})
        self.assertEqual(ticks[9].keyframe.state["best"], math.inf)

    def test_people_see_numbers_and_programs_get_strict_json(self):
        self.assertRegex(self.printed("state", self.path, "--at", 1), r"to\W+NaN")
        state, = strictly(self.printed("state", self.path, "--at", 1, "--json"))
        self.assertEqual(state["state"], {"tick": 2, "best": "Infinity", "to": "NaN"})
        self.record(self.folder / "other.rply", self.scout(bug=True))
        diff, = strictly(self.printed("diff", self.path, "other.rply", "--json", status=1))
        self.assertEqual(diff["fields"], [{"path": "to", "a": "-Infinity", "b": "Infinity"}])
        found = strictly(self.printed("inspect", self.path, "--commands", "--where", "to < 0", "--json"))
        self.assertEqual([each["tick"] for each in found], [2])
        strictly(self.printed("inspect", self.path, "--json"))

    def test_the_report_page_can_unpack_them(self):
        with libreplay.Recorder(self.folder / "frames.rply", self.scout(), history=True,
                                config={"reach": math.inf}) as recorder:
            for tick in range(200):
                recorder.add("p1", {"to": (1.5, math.nan, -math.inf)[tick % 3]})
                recorder.step()
        self.printed("report", "frames.rply", "-o", "page.html")
        data = re.search(r'id="data"[^>]*>(.*?)</script>', (self.folder / "page.html").read_text())[1]
        strictly(data)
        unpacked = {name: zlib.decompress(base64.b64decode(text)).decode()
                    for name, text in re.findall(r'"(lanes|fields)":"([^"]+)"', data)}
        self.assertIn("to -Infinity", [lane["name"] for lane in strictly(unpacked["lanes"])[0]])
        self.assertIn(["Infinity"], strictly(unpacked["fields"])[0][3])


class Parts(Case):
    def test_what_json_would_leave_out_is_refused(self):
        class Purse(list):
            pass

        purse = Purse()
        purse.gold = 5
        self.assertRaisesRegex(ValueError, r"state.all\[0\] is a Purse, whose attribute gold",
                               libreplay.Recorder, self.path, Slides({"all": [purse]}))
        self.assertRaisesRegex(ValueError, "state has the key 1 also as a string",
                               libreplay.Recorder, self.path, Slides({1: "a", "1": "b"}))

    def test_subclasses_that_add_nothing_are_taken(self):
        Job = enum.IntEnum("Job", "idle")
        Cell = collections.namedtuple("Cell", "x y")
        state = [Job.idle, Cell(1, 2), collections.Counter("a"), collections.OrderedDict(b=1),
                 collections.defaultdict(list), {1: 2}]
        plain = [1, [1, 2], {"a": 1}, {"b": 1}, {}, {"1": 2}]
        self.assert_same(self.views_of(state, state * 200), [plain, plain * 200])
        self.assertEqual(self.verdict_on(plain, plain * 200), "ok")


class Unit(dict):
    def __init__(self):
        self.hp = 100


class Slotted(list):
    __slots__ = ("hp",)


class Derived(Slotted):
    __slots__ = ()


class Spoilt:
    """Its state, or its channel, has what `make` returns in tick 20 alone."""

    name = "spoilt"

    def __init__(self, make=int, place="state"):
        self.make, self.place = make, place

    def start(self, seed, config):
        self.tick, self.extra = -1, {}

    def step(self, commands):
        self.tick, self.extra = self.tick + 1, {}
        if self.tick == 20:
            self.extra[self.place] = self.make()

    def state(self):
        return {"tick": self.tick, "extra": self.extra.get("state", 0)}

    def load(self, state):
        self.tick = state["tick"]

    def channels(self):
        return {"part": self.extra.get("part", 0)}


class Gaps(Case):
    def record(self, game, ticks, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            with libreplay.Recorder(self.path, game, overwrite=True, **options) as recorder:
                for _ in range(ticks):
                    with contextlib.suppress(ZeroDivisionError):
                        recorder.step()
        self.assertEqual(game.tick, ticks - 1)
        self.assertIsNotNone(recorder.failure)
        self.assertEqual(caught[0].filename, __file__)
        return str(caught[0].message), libreplay.verify(self.path, Spoilt())

    def test_a_tick_that_could_not_be_hashed_whole_leaves_the_replay_unchecked(self):
        for make, cause in [
            (set, " is of type set"), (Unit, " is a Unit, whose attribute hp"),
            (Derived, " is a Derived, whose attribute hp"),
            (lambda: collections.OrderedDict(a=[Unit()]), ".a[0] is a Unit"),
            (lambda: "\ud800", None), (lambda: 1 // 0, None),
        ]:
            for place, path in ("state", "state.extra"), ("part", "channels.part"):
                said, result = self.record(Spoilt(make, place), 400, history=True)
                self.assertIn("hashes stop here: " + (path + cause if cause else ""), said)
                self.assertEqual((result.verdict, result.ticks, result.hashes_checked),
                                 ("unchecked", 400, 20))


if __name__ == "__main__":
    unittest.main()
