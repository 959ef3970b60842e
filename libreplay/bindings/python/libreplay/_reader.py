"""Reading a replay of any format."""

from __future__ import annotations

import json
import os
import weakref
from ctypes import POINTER, c_void_p, string_at
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _structs as c
from ._game import Command
from ._native import (FilePath, ReplayError, checked, expansion_limit, last_error, library,
                      reader_options)
from ._values import new_tuple, parse_json


@dataclass(frozen=True)
class Header:
    name: str
    version: str
    content: str
    tick_rate: tuple[int, int]
    """So many ticks in so many seconds."""
    command_schema: str
    """Either "json", "raw", or a struct's types as JSON."""
    seed: int
    config: Any
    """As `start` gets it, or its text if that is not JSON."""
    first_tick: int
    start_state: bytes | None
    """The save that a clip or a resumed game starts from."""
    metadata: dict[str, str]
    attachments: dict[str, bytes]


@dataclass(frozen=True)
class Crash:
    kind: str
    """Either "exception", "signal", or "error" for one that the game gave in its own words."""
    type: str
    message: str
    tick: int | None
    stack: list[dict[str, Any]]
    """Innermost first, with `function`, `file` and `line`, or `module` and `address`."""


class Marker(NamedTuple):
    name: str
    by_game: bool


class Keyframe(NamedTuple):
    state: Any
    save: bytes | None
    """What the game resumes from, if it can."""


@dataclass
class Tick:
    number: int
    microseconds: int | None
    """Its length, if tick lengths vary."""
    commands: list[Command]
    rejections: dict[int, str]
    markers: list[Marker]
    hashes: dict[str, bytes]
    """By channel. "" has the game's hash, or a short mix of it."""
    attachments: dict[str, bytes]
    keyframe: Keyframe | None


class Reader:
    """Iterates over a replay's ticks. A command or a state is a JSON-like value, or raw bytes.

    `format` is for a file that does not say what it is, such as "heretic". `command_schema` is for
    CSV and for text with no header, as a Header has it. `max_expansion` raises the limit on time
    and memory for each byte of a file that you trust. Raises ReplayError for a damaged file.
    """

    def __init__(self, path: FilePath, *, format: str | None = None,
                 command_schema: str | None = None, max_expansion: int | None = None) -> None:
        self._library = native = library()
        options = reader_options(format, command_schema)
        self._handle = c_void_p(checked(native.replay_reader_open_limited(
            os.fsencode(path), options, expansion_limit(max_expansion))))
        self._release = weakref.finalize(self, native.replay_reader_close, self._handle)
        self._found = POINTER(native.replay_tick)()
        header = native.replay_reader_header(self._handle)[0]
        self._state_schema: bytes = header.info.state_schema
        self.header = _header_from(header)

    def __iter__(self) -> Reader:
        return self

    def __next__(self) -> Tick:
        if checked(self._library.replay_reader_next(self._open(), self._found)) == 0:
            raise StopIteration
        found, details = self._found[0], self._details()
        length = found.microseconds
        tick = Tick(found.number, length if length >= 0 else None, self._commands(found),
                    {}, [], {}, {}, self._keyframe(details))
        # Most ticks have few of these, and even an empty ctypes slice is slow.
        if count := details.rejection_count:
            tick.rejections = {each.command: c.text_of(each.reason)
                               for each in details.rejections[:count]}
        if count := details.marker_count:
            tick.markers = [Marker(c.text_of(each.name), bool(each.by_game))
                            for each in details.markers[:count]]
        if count := details.hash_count:
            tick.hashes = c.read_entries(details.hashes, count)
        if count := details.attachment_count:
            tick.attachments = c.read_entries(details.attachments, count)
        return tick

    def tick_count(self) -> int:
        """For most formats other than .rply, this reads the file through once."""
        return int(checked(self._library.replay_reader_tick_count(self._open())))

    def seek(self, tick: int) -> Keyframe | None:
        """Moves past the last keyframe up to `tick` that a game can load, or else to the start."""
        save = self._library.replay_bytes()
        checked(self._library.replay_reader_seek(self._open(), tick, save))
        return None if save.data is None else self._keyframe(self._details())

    def is_complete(self) -> bool:
        """After the last tick: False if the file was cut off."""
        return bool(checked(self._library.replay_reader_is_complete(self._open())))

    def crash(self) -> Crash | None:
        """After the last tick: what ended the recording, if that is known."""
        return self._crash(survived=False)

    def survived_crash(self) -> Crash | None:
        """After the last tick: the first failure that the game went on after."""
        return self._crash(survived=True)

    def final_attachments(self) -> dict[str, bytes]:
        """After the last tick: the attachments that end the file."""
        self.is_complete()  # It raises before the end.
        details = self._details()
        return c.read_entries(details.attachments, details.attachment_count)

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> c_void_p:
        if not self._release.alive:
            raise ReplayError("the reader is closed; open a new one")
        return self._handle

    def _crash(self, survived: bool) -> Crash | None:
        members = json.loads(checked(self._library.replay_reader_crash(self._open(), survived)))
        return Crash(**members) if members else None

    def _details(self) -> Any:
        return checked(self._library.replay_reader_details(self._handle))[0]

    def _commands(self, tick: Any) -> list[Command]:
        if not (count := tick.command_count):
            return []
        native = tick.commands[:count]
        if self.header.command_schema == "raw":
            return [Command(c.text_of(each.source), string_at(each.payload, each.size))
                    for each in native]
        json_of, handle = self._library.replay_reader_command_json, self._handle
        commands = []
        for index, each in enumerate(native):
            if (text := json_of(handle, index)) is None:
                raise last_error()
            value = parse_json(text.decode(), 0)[0]
            commands.append(new_tuple(Command, (c.text_of(each.source), value)))
        return commands

    def _keyframe(self, details: Any) -> Keyframe | None:
        if details.view.data is None:
            return None
        state = (c.bytes_of(details.view) if self._state_schema == b"raw" else
                 json.loads(checked(self._library.replay_reader_view_json(self._handle))))
        return Keyframe(state, c.bytes_of(details.save))


def _header_from(header: Any) -> Header:
    info = header.info
    try:
        config = json.loads(header.config or b"{}")
    except (ValueError, RecursionError):
        config = c.text_of(header.config)
    metadata = c.read_entries(header.metadata, header.metadata_count)
    return Header(c.text_of(info.name), c.text_of(info.version), c.text_of(info.content),
                  (info.ticks, info.seconds), c.text_of(info.command_schema), header.seed, config,
                  header.first_tick, c.bytes_of(header.start_state),
                  {key: c.text_of(value) for key, value in metadata.items()},
                  c.read_entries(header.attachments, header.attachment_count))
