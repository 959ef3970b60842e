"""Times a recorded frame of a large Python state against pickle.dumps of it.

Usage: python_states.py FOLDER TICKS REPEATS, where TICKS is the number of entities. Each line of
output is a figure's name, its value and its remark, with tabs between them.
"""

from __future__ import annotations

import dataclasses
import enum
import operator
import pickle
import random
import struct
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import libreplay

PATH, ENTITIES, REPEATS = Path(sys.argv[1], "states.rply"), int(sys.argv[2]), int(sys.argv[3])
FRAMES = 3
DICE = random.Random()
Job = enum.Enum("Job", "IDLE GATHER BUILD FIGHT")


@dataclass
class Entity:
    id: int
    x: float
    y: float
    vx: float
    vy: float
    health: int
    team: int
    target: int
    cooldown: int
    alive: bool


Slotted = dataclasses.make_dataclass("Slotted", Entity.__annotations__.items(), slots=True)
Slotted.__module__ = __name__  # For pickle.


@dataclass
class Fresh(Entity):
    health: int = 100
    team: int = 0
    target: int = 0
    cooldown: int = 0
    alive: bool = True


@dataclass
class Point:
    x: float
    y: float


@dataclass
class Unit:
    id: int
    name: str
    at: Point
    job: Job
    health: float
    target: Unit | None
    dice: int
    bag: dict[Job, int]


@dataclass
class Archer(Unit):
    arrows: int


def numbers(number: int) -> list[Any]:
    return [number, *(DICE.uniform(0, 500) for _ in range(4)),
            *(DICE.randrange(limit) for limit in (100, 4, ENTITIES, 30)), DICE.random() < 0.9]


def ragged() -> dict[int, Unit]:
    """It has two classes, strings, enums, ints among floats, huge ints, maps and references."""
    units = {}
    for number in range(ENTITIES):
        fields: list[Any] = [
            number, f"unit {number}", Point(DICE.uniform(0, 500), DICE.uniform(0, 500)),
            DICE.choice(list(Job)), DICE.choice([100, DICE.uniform(0, 100)]), None,
            DICE.getrandbits(DICE.choice([64] * 49 + [128])),
            {job: DICE.randrange(9) for job in DICE.sample(list(Job), DICE.randrange(3))}]
        units[number] = Unit(*fields) if number % 3 else Archer(*fields + [20])
    for number in range(0, ENTITIES, 2):
        units[number].target = units[DICE.randrange(ENTITIES // 2) * 2 + 1]
    return units


class Still:
    name = "still"

    def __init__(self, now: Any) -> None:
        self.now = now

    def start(self, seed: int, config: Any) -> None:
        pass

    def step(self, commands: list[libreplay.Command]) -> None:
        pass

    def state(self) -> Any:
        return self.now


def best_of(*works: Callable[[], object]) -> list[float]:
    """The milliseconds of processor time that each takes. They take turns."""
    def timed(work: Callable[[], object]) -> float:
        start = time.process_time_ns()
        for _ in range(FRAMES):
            work()
        return (time.process_time_ns() - start) / FRAMES / 1e6

    return [min(times) for times in zip(*([timed(work) for work in works] for _ in range(REPEATS)))]


def measure(case: str, make: Callable[[], Any], target: str = "",
            **others: Callable[[], object]) -> None:
    # Pickle gets its own objects, since it gives each a dict, which changes how they are read.
    DICE.seed(1)
    state = make()
    DICE.seed(1)
    twin = make()
    with libreplay.Recorder(PATH, Still(state), overwrite=True, history=False) as recorder:
        ours, pickled, *rest = best_of(recorder.step, lambda: pickle.dumps(twin), *others.values())
    if recorder.failure or not libreplay.verify(PATH, Still(state)):
        sys.exit(f"{case} were not recorded")
    print(f"Python, {case}: a frame\t{ours}\tms")
    print(f"  against pickle.dumps\t{ours / pickled}\ttimes the time{target}")
    for name, other in zip(others, rest):
        print(f"  against {name.replace('_', ' ')}\t{ours / other}\ttimes the time")


class Moving(Still):
    """One entity in twenty moves in each tick. A load is a step backwards, which costs as little."""

    tick = 0

    def step(self, commands: list[libreplay.Command]) -> None:
        self.move(1)
        self.tick += 1

    def undo(self) -> None:
        self.tick -= 1
        self.move(-1)

    def move(self, distance: int) -> None:
        for entity in self.now[self.tick % 20::20]:
            entity.cooldown += distance


def measure_rollbacks(depth: int = 8) -> None:
    """Each frame takes `depth` ticks back, and plays them and one more. History is as by default."""
    paths = [PATH.with_name(name) for name in ("lockstep.rply", "rollback.rply")]

    def new_game() -> Moving:
        DICE.seed(1)
        return Moving(entities())

    game = new_game()
    with (libreplay.Recorder(paths[0], new_game(), overwrite=True) as lockstep,
          libreplay.Recorder(paths[1], game, overwrite=True, rollback_window=depth) as recorder):
        def plays(into: libreplay.Recorder, count: int = depth + 1) -> None:
            for _ in range(count):
                into.step()

        def frame() -> None:
            for _ in range(depth):
                game.undo()
            recorder.rewind(game.tick)
            plays(recorder)

        plays(recorder)
        plain, rolled = best_of(lambda: plays(lockstep), frame)
    if recorder.failure or not libreplay.verify(paths[1], new_game()):
        sys.exit("the rollbacks were not recorded")
    print(f"Python, {ENTITIES:,} dataclasses, rollbacks of {depth}: a play\t{rolled / (depth + 1)}\tms")
    print(f"  against a tick in lockstep\t{rolled / plain}\ttimes the time")


def entities(kind: Any = Entity) -> list[Any]:
    return [kind(*numbers(number)) for number in range(ENTITIES)]


def main() -> None:
    by_hand = entities()
    fields, row = operator.attrgetter(*Entity.__annotations__), struct.Struct("<q4d4q?").pack
    measure(f"{ENTITIES:,} dataclasses", entities, "; target 0.6",
            packing_them_by_hand=lambda: b"".join([row(*fields(each)) for each in by_hand]))
    measure(f"{ENTITIES:,} dataclasses with five defaults",
            lambda: [Fresh(*numbers(number)[:5]) for number in range(ENTITIES)])
    measure(f"{ENTITIES:,} dataclasses with slots", lambda: entities(Slotted))
    measure(f"{ENTITIES:,} dicts", lambda: list(map(dataclasses.asdict, entities())))
    measure(f"{ENTITIES:,} ragged objects", ragged)
    measure_rollbacks()

    import numpy
    columns = numpy.array(list(map(fields, by_hand))).T.copy()
    measure(f"ten arrays of {ENTITIES:,}", lambda: dict(zip(Entity.__annotations__, columns)))


main()
