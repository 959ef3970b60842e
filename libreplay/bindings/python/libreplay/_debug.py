"""Runs pdb inside a served game, for `replay debug`. That program passes on the user's terminal."""

from __future__ import annotations

import functools
import io
import json
import os
import pdb
import signal
import socket
import sys
import threading
import traceback
from types import FrameType, TracebackType
from typing import Any, Callable, TextIO, cast

from ._packer import Packer
from ._places import game_file
from ._trace import Tracer
from ._watch import Write


def _is_hidden(frame: FrameType) -> bool:
    """Whether it is this package's, or in a part of Python's library that this package called."""
    while frame.f_globals.get("__package__") != __package__:
        if game_file(frame.f_code.co_filename) or frame.f_back is None:
            return False
        frame = frame.f_back
    return True


class _Commands(io.TextIOBase):
    """What the user types. Ctrl-D stands for its end, since the connection stays open."""

    def __init__(self, connection: socket.socket) -> None:
        self._lines = connection.makefile("r", encoding="utf-8", errors="replace")
        self._has_ended = False

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        line = "" if self._has_ended else self._lines.readline()
        self._has_ended = not line or line.endswith("\x04\n")
        return line[:-2] if self._has_ended else line


class _FieldFollower(Tracer):
    """Finds one tick's writes of a field. It gets its events from the debugger."""

    def __init__(self, field: str, game: Any, packer: Packer) -> None:
        super().__init__({"fields": [field], "window": {"first": 0, "last": 0}}, game.state, packer)
        self._hooks: dict[FrameType, Any] = {}
        assert self.watch
        self.watch.begin()

    def follow(self, frame: FrameType, event: str, argument: Any) -> list[Write]:
        """Returns the writes that have just been found."""
        assert self.watch
        self.lines = 0  # A debugger has time for any number.
        if event == "call":
            self._hooks[frame] = self._on_call(frame, event, argument)
        elif hook := self._hooks.get(frame):
            hook(frame, event, argument)
        if event == "return" and self._hooks.pop(frame, None) and self.top is None:
            self.watch.end()
        writes, self.watch.writes = self.watch.writes, []
        return writes

    def place_of(self, write: Write) -> str:
        _, file, _, line = list(self.frames)[write.store.frame]
        return f"{file}:{line}"

    def limits(self) -> list[str]:
        return list(self._limits)


class _DebuggedGame:
    """The game, with the debugger told of each start and step."""

    def __init__(self, game: Any, debugger: Debugger) -> None:
        self._game = game
        self.start = functools.partial(debugger.play, game.start, False)
        self.step = functools.wraps(game.step)(functools.partial(debugger.play, game.step, True))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)


class Debugger(pdb.Pdb):
    """Use `game` in place of the game from now on."""

    allow_kbdint: bool

    def __init__(self, game: Any, request: dict[str, Any], packer: Packer) -> None:
        connection = socket.create_connection(("127.0.0.1", request["port"]))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        output = io.TextIOWrapper(connection.makefile("wb"), "utf-8", "backslashreplace",
                                  line_buffering=True)
        print(json.dumps({"token": request["token"]}), file=output)
        sys.stdin, sys.stdout = cast(TextIO, _Commands(connection)), output
        super().__init__(stdin=sys.stdin, stdout=output, nosigint=True)
        self.game = _DebuggedGame(game, self)
        self._tick: int = request["tick"] - 1
        self._stop_tick: int | None = self._tick if request["stopsAtStart"] else request["tick"]
        self._awaits_write: bool = request["stopsAtWrite"]
        self._field, self._packer = request["field"], packer
        self._follower: _FieldFollower | None = None
        self._told_limits: set[str] = set()
        self._is_entering = self._is_dispatching = self._is_at_prompt = False
        self.reset()
        self.botframe = sys._getframe()
        self.set_continue()
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, self._interrupt)
        if threading.active_count() > 1:
            self._say(f"The game has {threading.active_count()} threads. pdb stops only the one "
                      "that steps it, and the others run on.")

    def play(self, function: Callable[..., Any], is_step: bool, /, *arguments: Any,
             **named: Any) -> Any:
        self._tick += is_step
        self.botframe = sys._getframe()
        if self._tick == self._stop_tick and not self._awaits_write:
            self._stop_tick = None
            self._say(f"This is the start of tick {self._tick}." if is_step
                      else "This is the game's start.")
            self._is_entering = True
            self.set_step()
        if self._field and is_step:
            sys.settrace(None)
            self._follower = _FieldFollower(self._field, self.game, self._packer)
        if self._is_entering or self._follower:
            sys.settrace(self.trace_dispatch)
        try:
            return function(*arguments, **named)
        finally:
            self._follower = None

    def examine(self, error: Exception) -> None:
        """Stops where the game has raised `error`."""
        self.message("".join(traceback.format_exception_only(type(error), error)).rstrip())
        self._say("The game has raised that here, and cannot go on.")
        self.interaction(None, error.__traceback__)

    def trace_dispatch(self, frame: FrameType, event: str, arg: Any) -> Any:
        if self._is_at_prompt or _is_hidden(frame):
            return None
        self._is_dispatching = True
        try:
            if self._follower:
                self._watch(self._follower, frame, event, arg)
            follows = super().trace_dispatch(frame, event, arg)
            return self.trace_dispatch if self._follower else follows
        finally:
            self._is_dispatching = False

    def _watch(self, follower: _FieldFollower, frame: FrameType, event: str, arg: Any) -> None:
        for write in follower.follow(frame, event, arg):
            self._say(f"Tick {self._tick} has written {write.path} at {follower.place_of(write)}.")
            self.message(f"Old value = {write.before}\nNew value = {write.after}")
            self._awaits_write = False
            self.set_step()
        for limit in follower.limits():
            if limit not in self._told_limits:
                self._told_limits.add(limit)
                self._say(limit)
        if self._awaits_write and event == "return" and follower.top is None:
            self._say(f"Tick {self._tick} has ended, and no write of {self._field} was found.")
            self._awaits_write = False
            self.set_step()

    def set_continue(self) -> None:
        # With no breakpoints, bdb would stop tracing, and the field has to be watched.
        if self._follower:
            self.breaks[""] = []
        super().set_continue()
        self.breaks.pop("", None)

    def user_call(self, frame: FrameType, argument_list: Any) -> None:
        # The first line of step is a better place to stop than its `def`.
        if not self._is_entering:
            super().user_call(frame, argument_list)

    def interaction(self, frame: FrameType | None, traceback: Any) -> None:
        self._is_entering, self._is_at_prompt = False, True
        try:
            super().interaction(frame, traceback)
        finally:
            self._is_at_prompt = False

    def get_stack(self, f: FrameType | None,
                  t: TracebackType | None) -> tuple[list[tuple[FrameType, int]], int]:
        stack, index = super().get_stack(f, t)
        shown = [each for each in stack if not _is_hidden(each[0])] or stack
        return shown, shown.index(stack[index]) if stack[index] in shown else len(shown) - 1

    def _interrupt(self, signal_number: int, frame: FrameType | None) -> None:
        if self._is_at_prompt or frame is None:
            if self.allow_kbdint:
                raise KeyboardInterrupt
            return
        self.message("\nThe game is interrupted.")
        if self._is_dispatching:
            self.set_step()
            return
        self.set_trace(frame)
        # A game that waits for a lock would never come to its next line.
        if not _is_hidden(frame):
            self.interaction(frame, None)

    def _say(self, text: str) -> None:
        self.message("replay: " + "".join(each if each.isprintable() else ascii(each)[1:-1]
                                          for each in text))

    def do_tick(self, argument: str) -> bool:
        """tick [N]
        Continue to the start of the next tick, or of tick N.
        """
        if argument and not (argument.isdecimal() and int(argument) > self._tick):
            self.error(f"Give the number of a tick after {self._tick}, or nothing for the next.")
            return False
        self._stop_tick = int(argument or self._tick + 1)
        self.set_continue()
        return True

    def do_run(self, arg: str) -> bool | None:
        """Only Replay can start the game. Quit, and debug the replay again."""
        self.error(str(self.do_run.__doc__))
        return False

    do_restart = do_run

    def do_quit(self, arg: str) -> bool | None:
        """q(uit)
        End the game and the debugger.
        """
        self.message("")
        os._exit(0)

    do_q = do_exit = do_EOF = do_quit
