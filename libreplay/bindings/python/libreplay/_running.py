"""Lets the library run a game: to verify a replay here, or for the `replay` program."""

from __future__ import annotations

import json
import os
import sys
import traceback
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _structs as c
from ._game import Game
from ._native import FilePath, checked, expansion_limit, library
from ._plugin import Plugin
from ._stacks import reporting_stacks


class Field(NamedTuple):
    path: str
    expected: Any
    actual: Any


@dataclass(frozen=True)
class Result:
    """It is true if the verdict is "ok". Its text is for a test's failure message."""

    verdict: str
    cause: str
    description: str
    ticks: int
    hashes_checked: int
    failing_tick: int | None
    fields_tick: int | None
    """The first tick that differs if the replay has history, and otherwise the next keyframe."""
    fields: list[Field]
    exception: Exception | None
    """The first that the game raised."""

    def __bool__(self) -> bool:
        return self.verdict == "ok"

    def __str__(self) -> str:
        return self.description


def verify(path: FilePath, game: Game, *, max_expansion: int | None = None) -> Result:
    """Plays a replay on `game` in this process. A damaged file and an exception are verdicts.

    `max_expansion` is as for a Reader.
    """
    native = library()
    plugin = Plugin(game)
    found = native.replay_verify_limited(os.fsencode(path), plugin.table, None,
                                         expansion_limit(max_expansion))
    try:
        exception = exception_of(plugin)
        result = checked(found)[0]
        fields = [Field(c.text_of(each.path), json.loads(each.expected), json.loads(each.actual))
                  for each in result.fields[:result.field_count]]
        return Result(c.text_of(result.verdict), c.text_of(result.cause),
                      c.text_of(result.description), result.ticks, result.hashes_checked,
                      result.failing_tick if result.failing_tick >= 0 else None,
                      result.fields_tick if result.fields_tick >= 0 else None, fields, exception)
    finally:
        native.replay_result_free(found)


def serve(game: Game) -> None:
    """Lets `--model 'exec:python3 game.py'` use `game`, and returns when that has ended."""
    native = library()
    if sys.stdout is not None:
        sys.stdout.flush()
    plugin = Plugin(game)
    plugin.on_exception = _print_cause
    with reporting_stacks():
        status = native.replay_serve(plugin.table, None)
    exception_of(plugin)
    checked(status)


def _print_cause(error: Exception) -> None:
    """The program shows the exception's own stack, but not that of one that led to it."""
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause is not None:
        traceback.print_exception(type(cause), cause, cause.__traceback__)


def exception_of(plugin: Plugin) -> Exception | None:
    """Raises one that should end the program, such as KeyboardInterrupt."""
    if plugin.raised is None or isinstance(plugin.raised, Exception):
        return plugin.raised
    raise plugin.raised
