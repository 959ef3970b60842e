"""Builds the benchmark's games from changed sources, and records them."""

import hashlib
import json
import random
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from planted_bugs import Sources

HERE = Path(__file__).resolve().parent
LIBRARY = HERE.parents[2] / "libreplay"
# Without the last flag, a harmless change could alter how floats are rounded.
COMPILE = ["cc", "-O2", "-g", "-fPIC", "-shared", f"-I{LIBRARY}/include", "-ffp-contract=off"]

Command = tuple[str, object]


def skirmish_commands(rng: random.Random) -> list[Command]:
    commands: list[Command] = []
    for source in ["p1", "p2"]:
        if rng.random() < 0.15:
            commands.append((source, {"train": rng.choice([0, 1, 1, 1, 2, 2, 2])}))
        elif rng.random() < 0.005:
            commands.append((source, {"rally": {axis: rng.randint(48, 80) for axis in "xy"}}))
    return commands


def taxi_commands(rng: random.Random) -> list[Command]:
    choices = [{"tariff": rng.randint(8, 13) / 10}, {"advertise": rng.randrange(16)},
               {"fleet": "buy"}, {"fleet": "sell"}]
    return [("p1", rng.choice(choices))] if rng.random() < 0.03 else []


@dataclass(frozen=True)
class Way:
    """A game, and how it is built."""
    name: str
    game: str
    commands: Callable[[random.Random], list[Command]]
    flags: tuple[str, ...] = ()
    keeps_old_source: bool = True


WAYS = [Way("described", "skirmish", skirmish_commands),
        Way("json", "skirmish", skirmish_commands, flags=("-DJSON_BY_HAND",)),
        Way("no-old-source", "skirmish", skirmish_commands, keeps_old_source=False),
        Way("python", "taxis", taxi_commands)]


def make_once(folder: Path, inputs: object, make: Callable[[], None]) -> None:
    """Calls `make` to fill the folder, unless an earlier run did so from the same inputs."""
    stamp = folder / "stamp"
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    make()
    stamp.write_text(digest)


def build(way: Way, sources: Sources, folder: Path, keeps_source: bool = True) -> str:
    """Returns the value for --model."""
    units = [name for name in sources if name.endswith(".c")]
    command = [*COMPILE, *way.flags, *units, "-o", "game.so", "-lm"]

    def make() -> None:
        for name, text in sources.items():
            (folder / name).write_text(text)
        if units:
            subprocess.run(command, cwd=folder, check=True)
        for name in [] if keeps_source else sources:
            (folder / name).unlink()

    headers = [(LIBRARY / "include/replay" / name).read_text() for name in ["replay.h", "fields.h"]]
    make_once(folder, (sources, command, headers), make)
    if units:
        return str(folder / "game.so")
    return "exec:" + shlex.join([sys.executable, "-B", str(folder / "taxi_game.py")])


def record(program: Path, way: Way, sources: Sources, model: str, ticks: int, folder: Path) -> Path:
    """`model` was built from `sources`."""
    rng = random.Random(1)
    script = "".join(json.dumps({"tick": tick, "source": source, "command": command}) + "\n"
                     for tick in range(ticks) for source, command in way.commands(rng))

    def make() -> None:
        (folder / "commands.jsonl").write_text(script)
        ran = subprocess.run([program, "record", "-o", "game.rply", "--script", "commands.jsonl",
                              "--ticks", str(ticks), "--seed", "7", "--model", model],
                             cwd=folder, capture_output=True, text=True)
        if ran.returncode != 0:
            raise RuntimeError(f"{model} cannot be recorded: {ran.stderr}")

    make_once(folder, (sources, script, ticks), make)
    return folder / "game.rply"
