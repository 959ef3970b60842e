"""Recording from a game's own loop."""

from __future__ import annotations

import gc
import json
import os
import platform
import sys
import threading
import traceback
import warnings
from collections.abc import Mapping
from ctypes import c_char_p, c_void_p, cast, pointer, string_at
from functools import partial
from typing import Any, Callable

from . import _structs as c
from ._game import Command, Game, Outcome
from ._native import FilePath, ReplayError, checked, last_error, library
from ._plugin import Plugin
from ._stacks import stack_of
from ._values import ENCODING_ERRORS, json_pieces, json_string, new_tuple, parse_json

_CLOSED = "the recorder is closed; start a new one"


class RecordingWarning(RuntimeWarning):
    """Something was not recorded. The game plays on."""


def start_header(plugin: Plugin, seed: int, config: Any, start_state: Any, first_tick: int) -> Any:
    """The replay_header of a game that starts so."""
    if not 0 <= seed < 2**64:
        raise ValueError(f"the seed is {seed}; use one from 0 to 2**64 - 1")
    encode = plugin.inputs.text_of
    header = library().replay_header(c.ABI_VERSION, seed=seed, first_tick=first_tick,
                                     config=b"" if config is None else encode(config, "config"))
    if start_state is not None:
        # The struct holds only the address of these bytes.
        header.kept = save = encode(start_state, "start_state")
        header.start_state = cast(c_char_p(save), c_void_p), len(save)
    return header


class Recorder:
    """Starts `game`, and records it into a file, or into a function that takes bytes.

    A refused path or a call out of order raises ReplayError. Any other failure, such as a full
    disk, gives a RecordingWarning and sets `failure`, and the game plays on.
    Any thread may call it.

    With `start_state`, the game loads that, and the replay starts there. `options` are the
    library's, such as `overwrite=True`, `history=True` or `rollback_window=8`.
    """

    _handle: c_void_p | None = None

    def __init__(self, to: FilePath | Callable[[bytes], object], game: Game, *, seed: int = 0,
                 config: Any = None, start_state: Any = None, first_tick: int = 0,
                 metadata: Mapping[str, str] | None = None,
                 attachments: Mapping[str, bytes] | None = None, **options: Any) -> None:
        self._library = native = library()
        self._add, self._step = native.replay_recorder_add, native.replay_recorder_step
        self._plugin = plugin = Plugin(game, True, options.get("hash_interval", 1) == 1)
        encode = plugin.inputs.text_of
        header = start_header(plugin, seed, config, start_state, first_tick)
        texts = {key: str(value).encode() for key, value in (metadata or {}).items()}
        if options.get("note_system"):
            runtime = f"{platform.python_implementation()} {platform.python_version()}"
            texts.setdefault("build.runtime", runtime.encode())
        files = {name: bytes(data) for name, data in (attachments or {}).items()}
        header.metadata, header.metadata_count = _entries(texts), len(texts)
        header.attachments, header.attachment_count = _entries(files), len(files)

        # The setup keeps its functions alive, and closing still writes.
        self._setup = setup = native.replay_recorder_setup(header, encode(options, "options"),
                                                            pointer(plugin.table),
                                                            has_late_channels=1)
        self._write_errors: list[BaseException] = []
        if callable(to):
            setup.write = type(setup.write)(_writer(to, plugin, self._write_errors))
        if hasattr(os, "fork"):
            setup.fork = type(setup.fork)(plugin.guarded(partial(_fork, plugin), plugin.keep_exit))
        name = b"the recording" if callable(to) else os.fsencode(to)
        self._handle = c_void_p(native.replay_recorder_start(name, setup))
        plugin.raise_kept()
        plugin.on_crash = partial(_note_crash, checked(self._handle))

        self.failure: ReplayError | None = None
        """The latest RecordingWarning's cause. finish() takes back one that has cost nothing."""
        self.ticks_left_out = 0
        """How many ticks finish() has left out of the file, since they were not final."""
        self._reported: dict[str, ReplayError] = {}
        # The library works without the GIL, so closing must wait for another thread's call.
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._has_tick = self._is_cut_short = False

    def add(self, source: str, command: Any) -> None:
        """Copies a command into the next tick. Raises ValueError if a replay cannot hold it."""
        if "\0" in source:
            raise ValueError(f"the source {source!r} has a zero character; remove it")
        if type(command) is str and command.isascii():
            data = json_string(command).encode()
        else:
            try:
                text = "".join(json_pieces(command, 0))
            except ENCODING_ERRORS:
                text = self._plugin.inputs.text_of(command, "command").decode()
            # The game gets the command back from its JSON, just as it will from the replay.
            data, command = text.encode(), parse_json(text, 0)[0]
        with self._lock:
            try:
                if not self._add(self._handle, source.encode(), data, len(data)):
                    return self._plugin.commands.append(new_tuple(Command, (source, command)))
            except BaseException:
                # A signal's handler may have raised after the library took the command.
                self._plugin.knows_commands = False
                raise
            if not self._handle:
                raise ReplayError(_CLOSED)
            raise ValueError(f"the command cannot be stored: {last_error()}")

    def step(self, microseconds: int | None = None) -> Outcome | None:
        """Writes the next tick, steps the game, and stores its hash, history and keyframe."""
        with self._lock:
            plugin = self._plugin
            self._has_tick = True
            plugin.microseconds = length = -1 if microseconds is None else microseconds
            status = self._step(self._handle, length)
            self._is_cut_short = plugin.raised is not None
            if status or self._is_cut_short:
                plugin.raise_kept()
                if status < 0:
                    raise last_error() if self._handle else ReplayError(_CLOSED)
                self._report(status)
            return plugin.outcome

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

    def note_crash(self, cause: BaseException | str) -> None:
        """Says what ends the recording: an exception, or an error in the game's own words.

        step() and a `with` block call it for an exception that leaves them. If the game plays on,
        the replay keeps the first such crash as one that it survived.
        """
        if os.getpid() != self._process:
            return
        with self._lock:
            if self._handle:
                _note_crash(self._handle, cause)
                self._plugin.raise_kept()

    def rewind(self, tick: int) -> None:
        """Call this when the game has loaded: `tick` is the next to be played again.

        It needs `rollback_window`. If `tick` is final, it raises ReplayError and changes nothing.
        """
        with self._lock:
            self._call(self._library.replay_recorder_rewind, tick)
            self._has_tick = self._is_cut_short = False

    def confirm(self, tick: int) -> None:
        """Makes the ticks up to and including `tick` final. It has to have been played."""
        self._call(self._library.replay_recorder_confirm, tick)

    def report_desync(self, tick: int) -> None:
        """Confirms `tick`, and writes the states that `recent_state_ticks` has kept.

        It gives a RecordingWarning if the file then lacks the state of `tick`.
        """
        with self._lock:
            self._report(self._call(self._library.replay_recorder_report_desync, tick))

    def finish(self) -> int:
        """Ends the replay, and returns `ticks_left_out`. In a forked child it does nothing.

        If commands were added after the last step, it raises ReplayError and changes nothing.
        """
        if os.getpid() != self._process:  # The lock may be held by a thread that is not here.
            return self.ticks_left_out
        with self._lock:
            if not self._handle:
                return self.ticks_left_out
            if self._plugin.commands:
                raise ReplayError("commands were added after the last step, so the replay is not "
                                  "finished; call step() once more for them")
            try:
                self.failure = None
                status = self._library.replay_recorder_finish(self._handle)
                self._plugin.raise_kept()
                self._report(status)
            finally:
                self._close()
            return self.ticks_left_out

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, kind: object, raised: BaseException | None, *rest: object) -> None:
        """Finishes, unless an exception has cut a tick short. The replay then ends in that tick."""
        if os.getpid() != self._process:
            return
        with self._lock:
            try:
                if isinstance(raised, Exception):  # Ctrl-C and sys.exit() are no crashes.
                    self.note_crash(raised)
                if not (self._is_cut_short or (kind and self._plugin.commands)):
                    self.finish()
            finally:
                self._close()

    # A hook at exit would also close a recorder that a daemon thread, or a later hook, still uses.
    def __del__(self) -> None:
        self._close()

    def _close(self) -> None:
        handle, self._handle = self._handle, None
        if handle:
            self.ticks_left_out = self._library.replay_recorder_ticks_left_out(handle)
            self._library.replay_recorder_close(handle)

    def _call(self, function: Callable[..., int], tick: int) -> int:
        with self._lock:
            status = function(self._handle, tick)
            self._plugin.raise_kept()
            if status < 0:
                raise last_error() if self._handle else ReplayError(_CLOSED)
            return status

    def _require_tick(self) -> None:
        if not self._has_tick:
            raise ReplayError("there is no tick to add this to; call step() first")

    def _report(self, status: int) -> None:
        """Warns once of each cause."""
        if status == 0:
            return
        error = last_error() if self._handle else ReplayError(_CLOSED)
        for cause in self._write_errors:
            error = ReplayError(f"the recording has ended, since writing it raised {cause!r}")
            error.__cause__ = cause
        self.failure = self._reported.setdefault(str(error), error)
        if self.failure is error:
            own = sum(frame.f_globals is globals()
                      for frame, _ in traceback.walk_stack(sys._getframe()))
            warnings.warn(str(error), RecordingWarning, own + 1)


def _note_crash(handle: c_void_p, cause: BaseException | str) -> None:
    if isinstance(cause, str):
        texts = ["error", "", cause, ""]
    else:
        try:
            message = str(cause)
        except Exception:
            message = ""
        texts = ["exception", type(cause).__name__, message, json.dumps(stack_of(cause))]
    encoded = (each.encode("utf-8", "replace") for each in texts)
    library().replay_recorder_note_crash(handle, *encoded)


def _entries(items: Mapping[str, bytes]) -> Any:
    """The result points into the values, so the caller has to keep those alive."""
    return (library().replay_entry * len(items))(
        *((name.encode(), cast(c_char_p(data), c_void_p), len(data))
          for name, data in items.items()))


def _writer(write: Callable[[bytes], object], plugin: Plugin, errors: list[BaseException]) -> Any:
    def take(context: None, data: int, size: int) -> int:
        if not errors:
            write(string_at(data, size))
        return len(errors)

    def on_error(error: BaseException) -> None:
        errors.append(error)
        plugin.keep_exit(error)

    return plugin.guarded(take, on_error, 1)


def _fork(plugin: Plugin) -> int:
    """Copies the process for the library's check of the game's load."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The library ends a copy that a thread's lock blocks.
        child = os.fork()
    if child == 0:
        gc.disable()
        plugin.is_recorded = False
        # The copy has none of the game's files, so missing one proves nothing.
        plugin.on_exception = lambda error: isinstance(error, OSError) and os._exit(0)
    return child
