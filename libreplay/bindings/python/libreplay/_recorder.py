"""Recording from a game's own loop."""

from __future__ import annotations

import json
import math
import os
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Mapping
from ctypes import c_char_p, c_void_p, cast, string_at
from typing import Any, Callable, Literal

from . import _structs as c
from ._game import Command, Game, Outcome, check_game, info_of
from ._load_check import LoadCheck
from ._native import FilePath, ReplayError, checked, last_error, library
from ._values import (ENCODING_ERRORS, WholeEncoder, check_state, encode, hash_of_text, json_pieces,
                      json_string, not_json, parse_json)

_COMPRESSIONS = {"fast": 0, "max": 1, "archive": 2}
_new_tuple = tuple.__new__  # Half the cost of calling Command.


class RecordingWarning(RuntimeWarning):
    """Something was not recorded. The game plays on."""


class Recorder:
    """Starts `game`, and records it into a file, or into a function that takes bytes.

    A refused path or a call out of order raises ReplayError. Any other failure, such as a full
    disk, gives a RecordingWarning and sets `failure`, and the game plays on.
    Any thread may call it.

    An interval of None means only at the last tick. With `start_state`, the game loads that, and
    the replay starts there.
    """

    _handle: c_void_p | None = None

    def __init__(self, to: FilePath | Callable[[bytes], object], game: Game, *, seed: int = 0,
                 config: Any = None, start_state: Any = None, first_tick: int = 0,
                 metadata: Mapping[str, str] | None = None,
                 attachments: Mapping[str, bytes] | None = None, overwrite: bool = False,
                 history: bool = False, keep_last_ticks: int = 0, hash_bits: int = 32,
                 hash_interval: int | None = 1, keyframe_interval: int | None = 300,
                 compression: Literal["fast", "max", "archive"] = "fast") -> None:
        check_game(game)
        load = getattr(game, "load", None)
        if load is None and (start_state is not None or keep_last_ticks):
            raise TypeError("start_state and keep_last_ticks need a game that has load(state)")
        if not 0 <= seed < 2**64:
            raise ValueError(f"the seed is {seed}; use one from 0 to 2**64 - 1")
        if compression not in _COMPRESSIONS:
            raise ValueError(
                f'there is no compression {compression!r}; use "fast", "max" or "archive"')
        self._library = native = library()

        # The game gets each value back from its JSON, just as it will from the replay.
        header = c.Header(c.ABI_VERSION, seed=seed, first_tick=first_tick,
                          config=b"" if config is None else encode(config, "config"))
        game.start(seed, json.loads(header.config or b"{}"))
        if load is not None and start_state is not None:
            save = encode(start_state, "start_state")
            load(json.loads(save))
            header.start_state = c.Bytes(cast(c_char_p(save), c_void_p), len(save))
        check_state(game.state())
        header.info = info_of(game)
        texts = {key: str(value).encode() for key, value in (metadata or {}).items()}
        files = {name: bytes(data) for name, data in (attachments or {}).items()}
        header.metadata, header.metadata_count = c.make_entries(texts), len(texts)
        header.attachments, header.attachment_count = c.make_entries(files), len(files)

        options = c.RecorderOptions(
            c.ABI_VERSION, overwrite=overwrite, keep_last_ticks=keep_last_ticks, history=history,
            compression=_COMPRESSIONS[compression], hash_bits=hash_bits,
            hash_interval=hash_interval or c.NEVER, keyframe_interval=keyframe_interval or c.NEVER)
        self._write_errors: list[BaseException] = []
        if callable(to):
            options.write = _writer(to, self._write_errors)
        name = b"the recording" if callable(to) else os.fsencode(to)
        self._options = options  # Closing still writes, so the write function must stay alive.
        self._handle = c_void_p(checked(native.replay_recorder_open_with(name, header, options)))

        self.failure: ReplayError | None = None
        """The latest RecordingWarning's cause. finish() takes back one that has cost nothing."""
        self._loss: ReplayError | None = None
        self._reported: set[str] = set()
        # The library works without the GIL, so closing must wait for another thread's call.
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._game = game
        self._can_load = int(load is not None)
        self._channels = getattr(game, "channels", None)
        self._wants_every_state = history or hash_interval == 1
        self._load_check = (LoadCheck(game, seed, header.config or b"{}", keep_last_ticks)
                            if keep_last_ticks else None)
        self._queue: list[Command] = []
        self._has_tick = False
        self._is_in_step = False
        self._is_given_up = False
        self._lacks_state = False
        self._encoder = WholeEncoder()
        self._ticks_to_forget = 2 * keep_last_ticks or math.inf
        self._ticks_withheld: float = 0

    def add(self, source: str, command: Any) -> None:
        """Copies a command into the next tick. Raises ValueError if a replay cannot hold it."""
        if "\0" in source:
            raise ValueError(f"the source {source!r} has a zero character; remove it")
        if type(command) is str and command.isascii():
            text = json_string(command)
        else:
            try:
                text = "".join(json_pieces(command, 0))
            except ENCODING_ERRORS as error:
                raise not_json(command, "command", error) from None
            command = parse_json(text, 0)[0]
        with self._lock:
            if self._library.replay_recorder_add(self._handle, source.encode(), text.encode(),
                                                 len(text)):
                if self._handle:
                    raise ValueError(f"the command cannot be stored: {last_error()}")
                self._require_given_up()
            self._queue.append(_new_tuple(Command, (source, command)))

    def step(self) -> Outcome | None:
        """Writes the next tick, steps the game, and stores its hash, history and keyframe."""
        with self._lock:
            native, handle, commands = self._library, self._handle, self._queue
            self._queue = []
            if not native.replay_recorder_begin_tick(handle, -1):
                self._require_given_up()
                return self._game.step(commands)
            if self._is_in_step:
                self._withhold_states("an exception cut a tick short")
            self._has_tick = self._is_in_step = True
            self._lacks_state = False
            if self._load_check is not None:
                self._load_check.before_step(commands)
            outcome = self._game.step(commands)
            if outcome is not None:
                self._store_outcome(outcome)
            if self._ticks_withheld:
                self._ticks_withheld -= 1
            elif self._wants_every_state or native.replay_recorder_wants_state(handle):
                self._store_state()
            else:
                self._lacks_state = True
            self._is_in_step = False
            if self._load_check is not None and (problem := self._load_check.after_step()):
                self._give_up(problem)
            return outcome

    def mark(self, name: str) -> None:
        """Puts a bookmark on the most recent tick."""
        with self._lock:
            self._require_tick()
            self._report(self._library.replay_recorder_mark(self._handle, name.encode(), 0))

    def attach(self, name: str, data: bytes) -> None:
        """Stores any bytes with the most recent tick."""
        data = bytes(data)
        with self._lock:
            self._require_tick()
            self._report(self._library.replay_recorder_attach(self._handle, name.encode(), data,
                                                              len(data)))

    def finish(self) -> None:
        """Ends the replay and repacks it. In a forked child it does nothing.

        If commands were added after the last step, it raises ReplayError and changes nothing.
        """
        if os.getpid() != self._process:  # The lock may be held by a thread that is not here.
            return
        with self._lock:
            if self._handle and self._queue:
                raise ReplayError("commands were added after the last step, so the replay is not "
                                  "finished; call step() once more for them")
            try:
                if self._handle and self._lacks_state:
                    self._store_state()
                if self._handle:
                    self.failure = self._loss
                    self._report(self._library.replay_recorder_finish(self._handle))
            finally:
                self._close()

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, raised: object, *rest: object) -> None:
        """Finishes, unless an exception has cut a tick short. The replay then ends in that tick."""
        if os.getpid() != self._process:
            return
        with self._lock:
            try:
                if not (self._is_in_step or (raised and self._queue)):
                    self.finish()
            finally:
                self._close()

    # A hook at exit would also close a recorder that a daemon thread, or a later hook, still uses.
    def __del__(self) -> None:
        self._close()

    def _close(self) -> None:
        handle, self._handle = self._handle, None
        if handle:
            self._library.replay_recorder_close(handle)

    def _give_up(self, problem: str) -> None:
        self._close()
        self._is_given_up = True
        self._fail(ReplayError(problem))

    def _require_given_up(self) -> None:
        """The game plays on without a file only if the recorder itself has closed that."""
        if not self._is_given_up:
            raise ReplayError("the recorder is closed; start a new one")

    def _require_tick(self) -> None:
        if not self._has_tick:
            raise ReplayError("there is no tick to add this to; call step() first")

    def _store_outcome(self, outcome: Outcome) -> None:
        if not isinstance(outcome, Outcome):
            raise TypeError(f"step returned {outcome!r}; return an Outcome or None")
        native, handle = self._library, self._handle
        for index, reason in outcome.rejections.items():
            self._report(native.replay_recorder_reject(handle, index, reason.encode()))
        for marker in outcome.markers:
            self._report(native.replay_recorder_mark(handle, marker.encode(), 1))

    def _store_state(self) -> None:
        native, handle = self._library, self._handle
        name, value = "state", self._game.state()
        parts = self._channels() if self._channels is not None else None
        try:
            text = self._encoder.text_of(value)
            # The channels come first, so that a tick which lacks one gets no hash either.
            for channel, value in parts.items() if parts else ():
                name = f"channels.{channel}"
                digest = hash_of_text(self._encoder.text_of(value)).to_bytes(8, "big")
                self._report(native.replay_recorder_hash_channel(handle, channel.encode(), digest,
                                                                 len(digest)))
            if status := native.replay_recorder_set_state(handle, text, len(text), self._can_load):
                name = "state"
                if status < 0:
                    hash_of_text(text)  # This raises if the fault is the state's, not the file's.
                self._report(status)
        except ReplayError as error:
            self._withhold_states(f"{name}: {error}")
        except ENCODING_ERRORS as error:
            self._withhold_states(str(not_json(value, name, error)))

    def _withhold_states(self, cause: str) -> None:
        """A later hash would let the replay pass, though a tick went unchecked.

        A flight recorder goes on from a new save once its file can no longer hold that tick.
        """
        self._ticks_withheld = self._ticks_to_forget
        self._fail(ReplayError(f"the replay's hashes stop here: {cause}"))

    def _report(self, status: int) -> None:
        if status == 0 or self._is_given_up:
            return
        if not self._handle:
            self._fail(ReplayError("the recorder is closed; start a new one"))
        else:
            self._fail(last_error(), is_loss=status != c.WAITING)

    def _fail(self, error: ReplayError, is_loss: bool = True) -> None:
        """Warns once of each cause, though it may come again with another tick's number."""
        for cause in self._write_errors:
            if not isinstance(cause, Exception):
                self._write_errors.clear()
                raise cause
            error = ReplayError(f"the recording has ended, since writing it raised {cause!r}")
            error.__cause__ = cause
        kind = re.sub(r"\d+", "", str(error)) + str(is_loss)
        if kind not in self._reported:
            self._reported.add(kind)
            self.failure = error
            self._loss = error if is_loss else self._loss
            own = sum(frame.f_globals is globals()
                      for frame, _ in traceback.walk_stack(sys._getframe()))
            warnings.warn(str(error), RecordingWarning, own + 1)


def _writer(write: Callable[[bytes], object], errors: list[BaseException]) -> Any:
    def callback(context: None, data: int, size: int) -> int:
        try:
            write(string_at(data, size))
            return 0
        except BaseException as error:
            errors.append(error)
            return 1

    return c.Write(callback)
