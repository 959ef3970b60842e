"""States of dataclasses, enums and other objects, and restoring those."""

from __future__ import annotations

import enum
import gc
import json
import random
import sys
import threading
import unittest
import uuid
import weakref
from collections import defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, Optional, TypeVar, Union

from support import PROJECT, Case, Slides, hash_of

import libreplay
from libreplay._packer import Packer
from market import Market
from pond_game import Game as PondGame

if TYPE_CHECKING:
    from fractions import Fraction

Job = enum.Enum("Job", "IDLE FIGHT")
Rank = enum.IntEnum("Rank", "LOW HIGH")
Perk = enum.Flag("Perk", "SWIM FLY")
T = TypeVar("T")


class Cell(NamedTuple):
    x: int
    job: Job


@dataclass(frozen=True)
class Point:
    x: float
    y: float


@dataclass
class Unit:
    id: int
    at: Point = Point(0, 0.5)
    job: Job = Job.IDLE
    target: Optional[Unit] = None


@dataclass
class Archer(Unit):
    arrows: int = 20


@dataclass
class Walk:
    speed: int


@dataclass
class Run:
    speed: int


@dataclass
class Say:
    words: str


@dataclass
class Box(Generic[T]):
    best: T
    rest: list[T]


class Moods:
    @dataclass
    class Glad:
        ticks: int

    @dataclass
    class Sad:
        ticks: int


@dataclass
class Pal:
    id: int
    pals: set[Pal] = field(default_factory=set)

    def __hash__(self):
        return self.id


class Chest:
    __slots__ = ("gold", "__lock", "__dict__")


@dataclass
class World:
    selected: Optional[Unit] = None
    units: list[Unit] = field(default_factory=list)
    mode: Union[Walk, Run, Say, None] = None
    grid: dict[tuple[int, int], Rank] = field(default_factory=dict)
    by_job: dict[Job, list[Cell]] = field(default_factory=dict)
    by_point: dict[Point, Union[int, str]] = field(default_factory=dict)
    scores: defaultdict[int, int] = field(default_factory=lambda: defaultdict(lambda: 7))
    trail: deque[Point] = field(default_factory=lambda: deque(maxlen=2))
    perks: tuple[Perk, ...] = ()
    token: Optional[uuid.UUID] = None
    dice: Optional[random.Random] = field(default=None, compare=False)


class Battle:
    name = "battle"
    slip = 0

    def start(self, seed, config):
        self.world = World(units=[Archer(1), Unit(2)], dice=random.Random(seed),
                           mode=libreplay.restore(Walk, config))

    def step(self, commands):
        first, second = self.world.units
        for _, command in commands:
            self.world.mode = libreplay.restore(Union[Walk, Run, Say], command)
            first.target, second.target = second, first
        if first.target:
            first.target.at = Point(second.at.x + self.world.dice.random(), self.slip)

    def state(self):
        return self.world

    def load(self, state):
        self.world = libreplay.restore(World, state)

    def channels(self):
        return {"units": self.world.units}


class Storing(Case):
    def test_objects_are_stored_as_their_fields_and_enums_as_their_names(self):
        state = {"unit": Unit(7), "by": {Job.FIGHT: Rank.HIGH, (1, -2): 0, Point(1, 2.5): 1},
                 "perks": [Perk.FLY, Perk.SWIM | Perk.FLY, Perk(0)]}
        plain = {"unit": {"id": 7, "at": {"x": 0, "y": 0.5}, "job": "IDLE", "target": None},
                 "by": {"FIGHT": 2, "[1,-2]": 0, '{"x":1,"y":2.5}': 1},
                 "perks": ["FLY", "SWIM|FLY", "0"]}
        self.assert_same(self.views_of(state), [plain])
        self.assertEqual(self.verdict_on(plain), "ok")

    def test_what_is_there_is_stored_whatever_was_declared(self):
        @dataclass
        class Lazy:
            given: int
            usual: int = field(default=3, init=False)
            later: int = field(init=False)

        lazy, grown, empty, full = Lazy("text"), Lazy(1.0), Chest(), Chest()
        grown.zest, grown.added, grown.later = 1, 2, 4
        full.gold, full._Chest__lock, full.extra = 5, None, 6
        self.assert_same(self.views_of([lazy, grown, empty, full])[0], [
            {"given": "text", "usual": 3},
            {"given": 1.0, "usual": 3, "later": 4, "added": 2, "zest": 1},
            {}, {"_Chest__lock": None, "gold": 5, "extra": 6}])

    def test_an_object_that_differs_from_the_others_of_its_class_is_stored_as_it_is(self):
        class Plain:
            shared = 0

            def __init__(self, **attributes):
                for name, value in attributes.items():
                    setattr(self, name, value)

        wanted = [{"a": 0, "b": 0}, {"a": 0, "b": 0}, {"a": 0, "c": 0}, {"a": 0, "b": 0, "c": None},
                  {"shared": 0}, {"b": 0}, {"a": {"a": 1}}, {}]
        self.assertEqual(self.views_of([Plain(**each) for each in wanted]),
                         [[{"$type": "Plain", **each} for each in wanted]])
        says = [Say(1), Say(1), Say(1)]
        says[2].aside = 1
        self.assertEqual(self.views_of(says), [[{"words": 1}] * 2 + [{"words": 1, "aside": 1}]])

    def test_an_attribute_cannot_hide_behind_the_default_of_one_that_is_gone(self):
        units = [Unit(1), Unit(2), Unit(3)]
        del units[2].target
        units[2].foe = None
        self.assertEqual([list(each)[3:] for each in self.views_of(units)[0]],
                         [["target"], ["target"], ["target", "foe"]])
        self.assertEqual(list(vars(units[2])), ["id", "at", "job", "foe"])

    def test_a_path_is_its_text_whatever_it_has_cached(self):
        level = Path("maps/cave")
        hash(level)
        self.assertEqual(self.views_of([level]), [["maps/cave"]])
        self.assertEqual(libreplay.restore(list[Path], ["maps/cave"]), [level])

    def test_the_order_of_keys_does_not_choose_where_a_shared_object_is_whole(self):
        def state(seed, order):
            dice = random.Random(seed)
            units = [Unit(number) for number in range(12)]

            def part(levels):
                if levels == 0 or dice.random() < 0.3:
                    return dice.choice(units)
                keys = dice.choice([None, "abcd", (1, 2, 10, 20), ((0, 1), (1, 0), Job.IDLE)])
                if keys is None:
                    return [part(levels - 1) for _ in range(dice.randrange(4))]
                items = [(key, part(levels - 1)) for key in keys[:dice.randint(2, 4)]]
                return dict(order.sample(items, len(items)))

            for unit in units:
                unit.target = part(2)
            return Say(part(3))

        for seed in range(200):
            self.assertEqual(len({hash_of(state(seed, random.Random(n))) for n in range(4)}), 1, seed)
        units = [Unit(1), Unit(2)]
        view, = self.views_of({"chosen": units[:1], "units": units})
        self.assertEqual(view["chosen"], [{"$ref": "Unit", "id": 1}])

    def test_reading_gives_most_objects_no_dict_which_would_slow_the_game(self):
        units = [Archer(number) for number in range(3)]
        before = gc.get_referents(units[2])
        self.views_of(units)
        self.assertEqual(gc.get_referents(units[2]), before)

    def test_classes_with_the_same_fields_hash_differently(self):
        @dataclass
        class Runner(Walk):
            pass

        class Idle:
            pass

        class Dead:
            pass

        states = [Walk(1), Run(1), Runner(1), Idle(), Dead(), {}, {"speed": 1},
                  Moods.Glad(1), Moods.Sad(1)]
        self.assertEqual(len({hash_of(state) for state in states}), len(states))
        self.assertEqual(self.views_of(Runner(1)), [{"$type": "Runner", "speed": 1}])

    def test_other_classes_with_the_same_fields_may_not_share_a_place(self):
        @dataclass
        class Cat:
            legs: int

        @dataclass
        class Dog:
            legs: int

        self.views_of({"cat": Cat(4), "dog": Dog(4)})
        self.assert_refused([Cat(4), Dog(4)], "state[1] is a __main__.Dog, which the hash could not")

    def test_a_shared_object_is_whole_in_its_list_and_a_reference_elsewhere(self):
        first, second = Archer(1), Unit(2)
        first.target, second.target = second, first
        view, = self.views_of(World(selected=second, units=[first, second]))
        self.assertEqual([view["selected"]] + [unit["target"] for unit in view["units"]],
                         [{"$ref": "Unit", "id": 2}] * 2 + [{"$ref": "Archer", "id": 1}])
        world = libreplay.restore(World, view)
        self.assertIs(world.selected, world.units[1])
        self.assertIs(world.selected.target.target, world.selected)
        self.assertIsInstance(world.selected.target, Archer)

    def test_a_long_chain_of_references_is_flat(self):
        units = [Unit(number) for number in range(3000)]
        for unit, following in zip(units, units[1:]):
            unit.target = following
        view, = self.views_of(units)
        self.assertEqual([each["target"]["id"] for each in view[:-1]], list(range(1, 3000)))
        self.assert_refused(units[0], "is nested past the limit of 128 levels")

    def test_what_cannot_be_stored_is_named_and_the_game_plays_on(self):
        @dataclass
        class Dice(random.Random):
            sides: int

        ring, twin, room = Say([]), Unit(1), Holder()
        ring.words += [ring, ring]
        room.exits = {room: 1}
        for state, cause in [
            ({"all": [Say({1})]}, "state.all[0].words is of type set"),
            ({5: Say(len)}, "state.5.words is of type builtin_function_or_method"),
            ([object()], "state[0] is of type object"), (Dice(6), "state is of type Dice"),
            (Say({frozenset(): 1}), "state.words has the key frozenset(), which is of type"),
            (Say({"a": 1, "\ud800": 1}), "state.words has the key '\\ud800', which has half"),
            (Say({Pal(1): 2}), "pals=set()), which is an object with an id; use that id"),
            (Say({(1, Pal(1)): 2}), "which[1] is an object with an id"),
            (Say(room), "which.exits has such keys too"),
            (Say(ring), "state.words.words[0] leads back to an object that contains it"),
            ([Unit(1), twin, Unit(2, target=twin)], "state[2].target refers to a Unit whose id"),
        ]:
            self.assert_refused(state, cause)

    def test_a_game_may_leave_out_or_replace_a_part(self):
        @dataclass
        class Sprite:
            replay_ignore = ("image",)
            tags: set[Job]
            image: object = None

        game = Slides(Sprite({Job.IDLE, Job.FIGHT}, threading.Lock()))
        game.stand_in = lambda tags: sorted(tags, key=str)
        with libreplay.Recorder(self.path, game) as recorder:
            recorder.step()
        view = next(libreplay.Reader(self.path)).keyframe.state
        self.assertEqual(view, {"tags": ["FIGHT", "IDLE"]})
        self.assertEqual(libreplay.restore(Sprite, view), Sprite({Job.IDLE, Job.FIGHT}))
        self.assertRaisesRegex(ValueError, "stand_in", Packer(set).bytes_of, {1}, "state")

    def test_reading_keeps_no_object_alive_even_when_it_fails(self):
        def interrupt(_):
            raise KeyboardInterrupt

        packer, text, big = Packer(interrupt), "".join("text"), 2**90 + len(sys.argv)
        unit = Unit(1, [text, big, {text: 1.5, (1, text): 2}])
        watched = [unit, unit.at, vars(unit), text, big, Unit]
        packer.bytes_of(unit, "state")
        gc.collect()
        counts = list(map(sys.getrefcount, watched))
        for _ in range(10):
            packer.bytes_of([unit, unit], "state")
            self.assertRaises(KeyboardInterrupt, packer.bytes_of, [unit, [{1}]], "state")
        gc.collect()
        self.assertEqual(list(map(sys.getrefcount, watched)), counts)

    def test_code_that_runs_meanwhile_may_free_what_is_still_to_be_read(self):
        state = [{1}, Say("kept")]
        gone = weakref.ref(state[1])
        text = Packer(lambda _: state.clear() or 0).text_of(state, "state")
        self.assertEqual((json.loads(text), gone()), ([0, {"words": "kept"}], None))

    def test_dicts_with_ever_new_keys_are_all_stored(self):
        packer = Packer()
        for batch in range(4):
            state = [{f"{batch}.{number}": Job.IDLE} for number in range(9000)]
            self.assertEqual(json.loads(packer.text_of(state, "state")),
                             [dict.fromkeys(each, "IDLE") for each in state])

    def test_only_objects_and_large_states_have_history_unasked(self):
        for make, expected in [(lambda words: {"words": words}, 9), (Say, 3),
                               (lambda words: {"words": words, "map": [0] * 1000}, 3)]:
            with libreplay.Recorder(self.path, Slides(*[make("a")] * 10), overwrite=True) as recorder:
                for _ in range(10):
                    recorder.step()
            result = libreplay.verify(self.path, Slides(*[make("a")] * 3, *[make("b")] * 7))
            self.assertEqual((result.fields_tick, result.fields), (expected, [("words", "a", "b")]))

    def test_replays_of_an_earlier_release_verify(self):
        # The pond was made of dicts then.
        for name, game in ("market", Market), ("market-history", Market), ("pond", PondGame):
            path = PROJECT / f"tests/compatibility/files-0.2.0/python-{name}.rply"
            result = libreplay.verify(path, game())
            self.assertEqual((result.verdict, result.hashes_checked), ("ok", result.ticks), result)


class Restoring(Case):
    def test_gives_back_the_objects_that_were_stored(self):
        world = World(None, [Archer(1, Point(1, 2.0), Job.FIGHT), Unit(2)], Run(3),
                      {(1, 2): Rank.HIGH}, {Job.IDLE: [Cell(1, Job.FIGHT)]}, {Point(1, 2): "3"},
                      perks=(Perk.FLY | Perk.SWIM, Perk(0)), token=uuid.UUID(int=5))
        world.scores[4] += 1
        world.trail.append(Point(0, 0))
        restored = libreplay.restore(World, *self.views_of(world))
        self.assertEqual(repr(restored.grid), repr(world.grid))
        self.assertEqual(restored, world)
        self.assertEqual((restored.trail.maxlen, restored.scores[9]), (2, 7))
        self.assertIsInstance(restored.by_job[Job.IDLE][0], Cell)

    def test_gives_back_a_generic_class(self):
        box = Box[Job](Job.IDLE, [Job.FIGHT])
        self.assertEqual(libreplay.restore(Box[Job], *self.views_of(box)), box)

    def test_gives_back_plain_classes_without_annotations(self):
        holder = Holder()
        holder.pets = {"first": Archer(1), "plain": {"id": 1}}
        restored = libreplay.restore(Holder, *self.views_of(holder))
        self.assertEqual(vars(restored), vars(holder))

    def test_gives_back_a_set_of_objects_that_are_hashed_by_their_ids(self):
        first, second = libreplay.restore(list[Pal], [
            {"id": 1, "pals": [{"$ref": "Pal", "id": 2}]}, {"id": 2, "pals": []}])
        self.assertIs(first.pals.pop(), second)

    def test_gives_back_nested_defaultdicts_and_the_named_tuple_that_fits(self):
        counts = libreplay.restore(defaultdict[str, defaultdict[str, int]], {})
        self.assertEqual(counts["new"]["newer"], 0)
        Step = NamedTuple("Step", [("x", int)])
        self.assertIsInstance(libreplay.restore(Union[Step, Cell], [1, "IDLE"]), Cell)

    @unittest.skipIf(sys.version_info < (3, 10), "a NameError has no name")
    def test_finds_a_class_that_only_a_type_checker_imports(self):
        import fractions

        @dataclass
        class Share:
            part: Fraction

        share = Share(fractions.Fraction(1, 3))
        self.assertEqual(libreplay.restore(Share, *self.views_of(share)), share)

    def test_names_what_does_not_fit(self):
        for state, cause in [
            ({"units": [{"id": 1, "job": "NAP"}]}, r"World.units\[0\].job as Job: .* no member 'NAP'"),
            ({"units": [{}]}, r"World.units\[0\].id: it is missing"),
            ({"selected": {"$type": "Popen"}}, "World.selected: it is a Popen, which its annotation"),
            ({"selected": {"$ref": "Unit", "id": 4}}, "reference to the Unit with the id 4"),
        ]:
            self.assertRaisesRegex(ValueError, cause, libreplay.restore, World, state)

    def test_a_game_of_dataclasses_records_loads_and_names_a_field(self):
        game = Battle()
        with libreplay.Recorder(self.path, game, config=Walk(2), keyframe_interval=4) as recorder:
            for tick in range(12):
                if tick in (2, 6):
                    recorder.add("p1", Say("Zoë") if tick == 2 else Run(5))
                recorder.step()
        self.assertEqual((recorder.failure, game.world.mode), (None, Run(5)))
        self.replay("synctest", self.path, "--model", self.model(__file__)[1] + " serve")
        self.replay("verify", self.path, "--every-keyframe", "--model",
                    self.model(__file__)[1] + " serve")
        with libreplay.Recorder(self.folder / "resumed.rply", Battle(), config=Walk(2),
                                start_state=game.world) as recorder:
            recorder.step()
        self.assertTrue(libreplay.verify(self.folder / "resumed.rply", Battle()))
        game.slip = 1
        result = libreplay.verify(self.path, game)
        self.assertEqual((result.fields_tick, result.fields), (2, [("units[id=2].at.y", 0, 1)]))
        self.assertIn("the channel that differs: units", str(result))

    def test_a_game_with_its_own_hash_still_stores_its_objects(self):
        game = Slides(Say("a"), Say("b"))
        game.own_hash = lambda: game.tick
        with libreplay.Recorder(self.path, game) as recorder:
            recorder.step(), recorder.step()
        game.states = Say("a"), Say("c")
        self.assertEqual(libreplay.verify(self.path, game).fields, [("words", "b", "c")])


class Holder:
    pass


if __name__ == "__main__":
    libreplay.serve(Battle()) if sys.argv[1:] == ["serve"] else unittest.main()
