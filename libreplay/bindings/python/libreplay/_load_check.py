"""Checks a game's load before a flight recorder comes to depend on it."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import signal
import warnings
from typing import Any, BinaryIO

from ._game import Command
from ._native import ReplayError
from ._values import encode, hash_of

_MOST_TICKS = 600
_MOST_SECONDS = 10
_REMEDY = ("; the recording ends here, since keep_last_ticks needs an exact load(state). A dict's "
           "keys reach it as strings, and tuples as lists; `replay synctest` names the field")


class LoadCheck:
    """Has a forked copy of the process load a state and play the next ticks again.

    That cannot change the running game, even one with globals. The first check ends before the
    recorder drops its first tick, and each later one comes after twice as many ticks.
    """

    def __init__(self, game: Any, seed: int, config: bytes, span: int) -> None:
        self._game, self._seed, self._config = game, seed, config
        self._played = 0
        self._save_at = max(span // 2, 1) if hasattr(os, "fork") else -1
        self._length = min(max(span // 2, 1), _MOST_TICKS)
        self._patience = span // 4
        self._save: bytes | None = None
        self._ticks: list[bytes] = []
        self._answer: BinaryIO | None = None

    def __del__(self) -> None:
        if self._answer is not None:
            self._answer.close()

    def before_step(self, commands: list[Command]) -> None:
        if self._save is not None:
            self._ticks.append(encode([list(each) for each in commands], "commands"))

    def after_step(self) -> str | None:
        """What is wrong with the load, once that is known."""
        self._played += 1
        since = self._played - self._save_at
        # The recorder reports a state that cannot be stored, and a failed fork proves nothing.
        with contextlib.suppress(ValueError, ReplayError, OSError):
            if since == 0:
                self._save = encode(self._game.state(), "state")
            elif since == self._length and self._save is not None:
                save, self._save = self._save, None
                self._fork(save, hash_of(self._game.state(), "state"))
        if self._save_at < 0 or since < self._length + self._patience:
            return None
        self._save_at, self._ticks = 2 * self._played, []
        if self._answer is None:
            return None
        with self._answer as answer:
            self._answer = None
            problem = answer.read().decode()
        return problem + _REMEDY if problem else None

    def _fork(self, save: bytes, expected: int) -> None:
        reading, writing = os.pipe()
        self._answer = open(reading, "rb")
        with open(writing, "wb", 0) as answer, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The alarm ends a copy that a thread's lock blocks.
            if child := os.fork():
                os.waitpid(child, 0)
                return
            try:
                # The second fork spares the game a child that its own wait() could collect.
                if os.fork() == 0:
                    _isolate(writing)
                    answer.write(self._play_again(save, expected).encode("utf-8", "replace"))
            finally:
                os._exit(0)

    def _play_again(self, save: bytes, expected: int) -> str:
        try:
            self._game.start(self._seed, json.loads(self._config))
            self._game.load(json.loads(save))
            for tick in self._ticks:
                self._game.step([Command(*each) for each in json.loads(tick)])
            if hash_of(self._game.state(), "state") == expected:
                return ""
            return "the game plays differently after a load"
        except OSError:  # The game has missed one of the files that this copy gave up.
            return ""
        except Exception as error:
            return f"after a load, the game raises {error!r}"


def _isolate(kept: int) -> None:
    """Keeps the copy from writing to the game's files and sockets, and from outliving it long."""
    gc.disable()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_MOST_SECONDS)
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in map(int, os.listdir("/dev/fd")):
        if number != kept:
            os.dup2(nothing, number)
