"""Seeded random states of every kind of value, each beside the JSON that it stands for."""

import copy
import dataclasses
import enum
import json
import math
import random
import struct
import unittest

from support import Case, Slides, hash_of

import libreplay
from libreplay._packer import Packer

Job = enum.Enum("Job", "IDLE FIGHT FLEE")
Base = dataclasses.make_dataclass("Base", ["base"])
RECORDS = [dataclasses.make_dataclass("Pair", ["a", "b"]),
           dataclasses.make_dataclass("Row", ["x", "é", "z"], frozen=True),
           dataclasses.make_dataclass("Derived", ["more"], bases=(Base,)),
           type("Slotted", (), {"__slots__": ("p", "q")})]
NUMBERS = [0, -1, 2**53 + 1, 2**63 - 1, -2**63, 2**63, 2**64 - 1, 2**64, -2**63 - 1, 10**40, 0.0,
           -0.0, 1.0, 1e22, 5e-324, 2.0**64, math.inf, -math.inf, math.nan]


class Maker:
    """A maker is a function that gives an object and its JSON. Like objects come from one maker."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.leaves, self.changed_leaf = 0, None

    def leaf(self):
        dice = self.dice
        draw = dice.choice([
            lambda: None, lambda: dice.random() < 0.5, lambda: dice.randrange(-9, 99),
            lambda: struct.unpack("d", dice.randbytes(8))[0], lambda: dice.choice(NUMBERS),
            lambda: "".join(dice.choices('a"\\\0\né😀', k=dice.randrange(4))),
            lambda: dice.choice(list(Job))])

        def make():
            value = draw()
            self.leaves += 1
            if self.leaves == self.changed_leaf:
                is_real = isinstance(value, float) and math.isfinite(value)
                value = (math.nextafter(value, math.inf) if is_real else
                         value + 1 if type(value) is int else Job.FLEE if value is Job.IDLE else "?")
            return value, value.name if isinstance(value, Job) else value

        return make

    def any(self, depth):
        if depth == 0:
            return self.leaf()
        kinds = [self.sequence, self.mapping, self.record, self.record, self.union, self.chain]
        return self.dice.choice(kinds + [lambda _: self.leaf()])(depth - 1)

    def union(self, depth):
        makers = [self.any(depth) for _ in range(self.dice.randrange(2, 4))]
        return lambda: self.dice.choice(makers)()

    def chain(self, depth):
        inner, length = self.any(depth), self.dice.randrange(14)

        def make():
            value, plain = inner()
            for level in range(length):
                value, plain = (([value], [plain]) if level % 2 else
                                (RECORDS[0](value, 0), {"a": plain, "b": 0}))
            return value, plain

        return make

    def counter(self, depth):
        counts = self.dice.choice([[2], [0, 1, 3], [6], [70 if depth < 2 else 4]])
        return lambda: self.dice.choice(counts)

    def sequence(self, depth):
        inner, count = self.any(depth), self.counter(depth)
        kinds = self.dice.choice([[list], [tuple], [list, tuple]])

        def make():
            pairs = [inner() for _ in range(count())]
            return self.dice.choice(kinds)(value for value, _ in pairs), [each for _, each in pairs]

        return make

    def mapping(self, depth):
        inner, count = self.any(depth), self.counter(depth)
        names = [(f"k{number}",) * 2 for number in range(80)]
        numbers = [(number, str(number)) for number in range(2, 82)]
        others = [(None, "null"), (True, "true"), (1e16, "1e+16"), (2**64, str(2**64)),
                  (2**63, str(2**63)), ((1, 2), "[1,2]"), (("a",), '["a"]'), (Job.FLEE, "FLEE")]
        keys = self.dice.choice([names, numbers, others * 5 + names[:20] + numbers[:20]])
        is_fixed = self.dice.random() < 0.5

        def make():
            chosen = dict(keys[:count()] if is_fixed else self.dice.sample(keys, count()))
            pairs = {key: inner() for key in chosen}
            return ({key: value for key, (value, _) in pairs.items()},
                    {chosen[key]: plain for key, (_, plain) in pairs.items()})

        return make

    def record(self, depth):
        kind = self.dice.choice(RECORDS)
        names = getattr(kind, "__slots__", None) or [each.name for each in dataclasses.fields(kind)]
        makers = {name: self.any(depth) for name in names}

        def make():
            value = object.__new__(kind)
            plain = {"$type": "Derived"} if issubclass(kind, Base) else {}
            pairs = {name: inner() for name, inner in makers.items()}
            for name in self.dice.sample(list(names), len(names)):
                object.__setattr__(value, name, pairs[name][0])
            return value, plain | {name: each for name, (_, each) in pairs.items()}

        return make


def state_of(seed, changed_leaf=None):
    maker = Maker(seed)
    maker.changed_leaf = changed_leaf
    value, plain = maker.sequence(3)()
    return [Job.IDLE, value], ["IDLE", plain], maker.leaves


STATES, PLAIN, LEAVES = zip(*map(state_of, range(300)))


class RandomStates(Case):
    def test_the_view_holds_every_value_exactly(self):
        for seed, view in enumerate(self.views_of(*STATES, waits_for_keyframes=True)):
            with self.subTest(seed):
                self.assert_same(view, PLAIN[seed])

    def test_the_hash_is_that_of_the_json(self):
        from libreplay._values import hash_of_bytes
        for seed, state in enumerate(STATES):
            text = json.dumps(PLAIN[seed], sort_keys=True).encode()
            self.assertEqual((seed, hash_of(state), hash_of(PLAIN[seed])),
                             (seed, hash_of_bytes(text), hash_of_bytes(text)))

    def test_any_one_change_changes_the_hash(self):
        dice = random.Random(0)
        for seed, count in enumerate(LEAVES):
            for leaf in dice.sample(range(1, count + 1), min(count, 2)):
                self.assertNotEqual(hash_of(state_of(seed, leaf)[0]), hash_of(STATES[seed]), seed)

    def test_the_bytes_depend_on_no_address_and_no_earlier_state(self):
        veteran = Packer()
        for seed, state in enumerate(STATES):
            self.assertEqual(veteran.bytes_of(state, "state"),
                             Packer().bytes_of(copy.deepcopy(state), "state"), seed)

    def test_history_gives_every_tick_back(self):
        seeds = [seed for seed, count in enumerate(LEAVES) if 5 < count < 300][:25]
        pairs = [state_of(seed, leaf)[:2] for seed in seeds for leaf in (None, 1, 5)]
        states, plain = zip(*pairs)
        with libreplay.Recorder(self.path, Slides(*states), history=True) as recorder:
            for _ in states:
                recorder.step()
        self.assertEqual(self.verdict_on(*plain), "ok")
        for tick, expected in enumerate(plain):
            result = libreplay.verify(self.path, Slides(*plain[:tick], 0, *plain[tick + 1:]))
            self.assertEqual(result.fields_tick, tick)
            self.assert_same(result.fields[0].expected, expected)


if __name__ == "__main__":
    unittest.main()
