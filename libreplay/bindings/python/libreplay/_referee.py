"""Plays a stranger's replay, to learn what its commands achieve."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from typing import Any

from . import _structs as c
from ._game import Game
from ._native import FilePath, checked, library
from ._plugin import Plugin
from ._recorder import start_header
from ._running import exception_of


@dataclass(frozen=True)
class Ruling:
    """It is true if the verdict is "ok"."""

    verdict: str
    cause: str
    refused: str
    """The part that is refused, such as "seed". Otherwise it is empty."""
    values: dict[str, Any]
    """There are none unless every tick was played."""
    ticks: int
    commands: int
    rejected: int
    failing_tick: int | None
    seed: int
    recorded_version: str
    model_version: str

    def __bool__(self) -> bool:
        return self.verdict == "ok"


def referee(path: FilePath, game: Game, *, seed: int = 0, config: Any = None,
            start_state: Any = None, first_tick: int = 0, **options: Any) -> Ruling:
    """Plays only the replay's commands on `game`, from this start, and refuses any other.

    `options` are the library's: `values=["score"]`, `sources`, `max_ticks`, `max_commands`,
    `max_expansion` and `any_seed`. Whatever is wrong with the replay is a verdict.
    """
    native = library()
    plugin = Plugin(game)
    header = start_header(plugin, seed, config, start_state, first_tick)
    found = native.replay_referee(os.fsencode(path), plugin.table, None, header,
                                  plugin.inputs.text_of(options, "options"))
    try:
        exception_of(plugin)
        ruling = checked(found)[0]
        values = c.read_entries(ruling.values, ruling.value_count)
        return Ruling(c.text_of(ruling.verdict), c.text_of(ruling.cause), c.text_of(ruling.refused),
                      {name: json.loads(text) for name, text in values.items()},
                      ruling.ticks, ruling.commands, ruling.rejected,
                      ruling.failing_tick if ruling.failing_tick >= 0 else None, ruling.seed,
                      c.text_of(ruling.recorded_version), c.text_of(ruling.model_version))
    finally:
        native.replay_ruling_free(found)
