"""What a game is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol


class Command(NamedTuple):
    source: str
    command: Any


@dataclass
class Outcome:
    """What a game's step may return."""

    rejections: Mapping[int, str] = field(default_factory=dict)
    """The reason for each command that the game refused, by its position in the tick."""
    markers: Sequence[str] = ()
    broken_invariant: str = ""
    """What is wrong with the state. It gives the verdict "failed"."""


class Game(Protocol):
    """A deterministic game. Its commands, config and state are values that JSON can hold, or
    dataclasses, enums, other objects and NumPy arrays. It always gets them back as JSON's values,
    which `restore` turns into objects again.

    It may also have:
    - `load(state)`, which goes on exactly from a state. Without it, keyframes are only compared.
    - `channels()`, a dict of parts of the state. Each is hashed apart, so a check can name it.
    - `own_hash()`, an integer that stands for all of the state. It spares encoding that each tick.
    - `create_ai(source, style, seed)`, which returns a function from a tick's number to commands.
    - `draw_picture()`, which returns a picture for a report page as plain data, or None. An image's
      `rgb` may be bytes.
    - `stand_in(value)`, which returns what to store for a value of another type, or None.
    - `version` and `content` (strings), and `tick_rate` (ticks a second, or `(ticks, seconds)`).
    """

    @property
    def name(self) -> str: ...

    def start(self, seed: int, config: Any, /) -> None:
        """Begins afresh, and may be called again. With no config, it gets `{}`."""

    def step(self, commands: list[Command], /) -> Outcome | None:
        """Plays one tick. A parameter called `microseconds` gets its length, if it has one."""

    def state(self) -> Any:
        """What is hashed and compared."""


def check_game(game: Game) -> None:
    missing = [name for name in ("name", "start", "step", "state") if not hasattr(game, name)]
    if missing:
        raise TypeError(f"{type(game).__name__} has no {missing[0]}; a game needs a name, "
                        "start(seed, config), step(commands) and state()")
    if isinstance(game, type):
        raise TypeError(f"{game.__name__} is a class; give an instance of it")


def describe(game: Game, info: Any, state_schema: str) -> None:
    """Fills in a replay_info, which then keeps its strings alive."""
    rate: Any = getattr(game, "tick_rate", 60)
    ticks, seconds = rate if isinstance(rate, tuple) else (rate, 1)
    if not all(isinstance(part, int) and 0 < part < 2**32 for part in (ticks, seconds)):
        raise ValueError(f"tick_rate is {rate!r}; use a whole number, or (ticks, seconds)")
    version, content = (str(getattr(game, name, "")).encode() for name in ("version", "content"))
    info.__init__(game.name.encode(), version, content, ticks, seconds, b"json",
                  state_schema.encode())
