"""The structs of replay.h."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import (CFUNCTYPE, POINTER, Array, Structure, c_char_p, c_int, c_int64, c_size_t,
                    c_uint32, c_uint64, c_void_p, cast, string_at)
from typing import Any

ABI_VERSION = 2
NEVER = -1
WAITING = 1


class Info(Structure):
    _fields_ = [("name", c_char_p), ("version", c_char_p), ("content", c_char_p),
                ("ticks", c_uint32), ("seconds", c_uint32),
                ("command_schema", c_char_p), ("state_schema", c_char_p)]


class Bytes(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Entry(Structure):
    """replay_entry, and also replay_command: its name is the source."""

    _fields_ = [("name", c_char_p), ("data", c_void_p), ("size", c_size_t)]


class Tick(Structure):
    _fields_ = [("number", c_int64), ("microseconds", c_int64),
                ("commands", POINTER(Entry)), ("command_count", c_size_t)]


class Header(Structure):
    _fields_ = [("abi_version", c_uint32), ("info", Info), ("seed", c_uint64), ("config", c_char_p),
                ("first_tick", c_int64), ("start_state", Bytes),
                ("metadata", POINTER(Entry)), ("metadata_count", c_size_t),
                ("attachments", POINTER(Entry)), ("attachment_count", c_size_t)]


Write = CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)


class RecorderOptions(Structure):
    _fields_ = [("abi_version", c_uint32), ("overwrite", c_int), ("keep_last_ticks", c_int64),
                ("waits_for_keyframes", c_int), ("compression", c_int), ("hash_bits", c_int),
                ("history", c_int), ("hash_interval", c_int64), ("keyframe_interval", c_int64),
                ("write", Write), ("write_context", c_void_p)]


class ReaderOptions(Structure):
    _fields_ = [("abi_version", c_uint32), ("format", c_char_p), ("command_schema", c_char_p)]


def reader_options(format: str | None, command_schema: str | None) -> ReaderOptions:
    return ReaderOptions(ABI_VERSION, format.encode() if format else None,
                         command_schema.encode() if command_schema else None)


class Column(Structure):
    _fields_ = [("name", c_char_p), ("type", c_char_p), ("is_list", c_int), ("count", c_size_t),
                ("rows", POINTER(c_uint32)), ("values", POINTER(c_uint64)),
                ("item_count", c_size_t), ("items", POINTER(c_uint64)),
                ("text_count", c_size_t), ("text_ends", POINTER(c_uint64)), ("text", c_void_p)]


class Table(Structure):
    _fields_ = [("row_count", c_size_t), ("columns", POINTER(Column)), ("column_count", c_size_t),
                ("problems", POINTER(c_char_p)), ("problem_count", c_size_t)]


class Rejection(Structure):
    _fields_ = [("command", c_size_t), ("reason", c_char_p)]


class Marker(Structure):
    _fields_ = [("name", c_char_p), ("by_game", c_int)]


class Details(Structure):
    _fields_ = [("rejections", POINTER(Rejection)), ("rejection_count", c_size_t),
                ("markers", POINTER(Marker)), ("marker_count", c_size_t),
                ("hashes", POINTER(Entry)), ("hash_count", c_size_t),
                ("attachments", POINTER(Entry)), ("attachment_count", c_size_t),
                ("save", Bytes), ("view", Bytes)]


class Field(Structure):
    _fields_ = [("path", c_char_p), ("expected", c_char_p), ("actual", c_char_p)]


class Result(Structure):
    _fields_ = [("verdict", c_char_p), ("cause", c_char_p), ("description", c_char_p),
                ("ticks", c_int64), ("hashes_checked", c_int64), ("failing_tick", c_int64),
                ("fields_tick", c_int64), ("fields", POINTER(Field)), ("field_count", c_size_t)]


class Host(Structure):
    _fields_ = [("fail", CFUNCTYPE(None, c_void_p, c_char_p)),
                ("write", CFUNCTYPE(None, c_void_p, c_char_p, c_size_t)),
                ("reject", CFUNCTYPE(None, c_void_p, c_size_t, c_char_p)),
                ("mark", CFUNCTYPE(None, c_void_p, c_char_p)),
                ("break_invariant", CFUNCTYPE(None, c_void_p, c_char_p)),
                ("save_game", c_void_p),
                ("hash_channel", CFUNCTYPE(None, c_void_p, c_char_p, c_char_p, c_size_t)),
                ("set_image", c_void_p)]


Start = CFUNCTYPE(None, c_void_p, c_uint64, c_char_p, POINTER(Host))
Step = CFUNCTYPE(None, c_void_p, POINTER(Tick), POINTER(Host))
Describe = CFUNCTYPE(None, c_void_p, POINTER(Info), POINTER(Host))
GiveState = CFUNCTYPE(None, c_void_p, POINTER(Host))
Load = CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t, POINTER(Host))


class Plugin(Structure):
    _fields_ = [("abi_version", c_uint32), ("has_globals", c_uint32),
                ("start", Start), ("step", Step), ("hash", c_void_p), ("describe", Describe),
                ("create", c_void_p), ("destroy", c_void_p),
                ("save", GiveState), ("load", Load), ("view", GiveState),
                ("create_ai", c_void_p), ("propose", c_void_p), ("destroy_ai", c_void_p),
                ("loads_exactly", c_void_p), ("draw_picture", GiveState)]


def text_of(raw: bytes) -> str:
    """A foreign replay's names need not be UTF-8."""
    return raw.decode("utf-8", "replace")


def bytes_of(field: Any) -> bytes | None:
    return None if field.data is None else string_at(field.data, field.size)


def read_entries(entries: Any, count: int) -> dict[str, bytes]:
    return {text_of(each.name): string_at(each.data, each.size) for each in entries[:count]}


def make_entries(items: Mapping[str, bytes]) -> Array[Entry]:
    """The result points into the values, so the caller has to keep those alive."""
    return (Entry * len(items))(*(Entry(name.encode(), cast(c_char_p(data), c_void_p), len(data))
                                  for name, data in items.items()))
