"""Finds libreplay_c, and declares its functions."""

from __future__ import annotations

import functools
import os
import shutil
from ctypes import CDLL, POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Union

from . import _structs as c

FilePath = Union[str, "os.PathLike[str]"]

_FOLDER, _FILE = ("bin", "replay_c.dll") if os.name == "nt" else ("lib", "libreplay_c.so.1")

# Each function's result, and then its parameters.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "last_error": (c_char_p,),
    "hash_json": (c_int, c_char_p, c_size_t, POINTER(c_uint64)),
    "recorder_open_with": (c_void_p, c_char_p, POINTER(c.Header), POINTER(c.RecorderOptions)),
    "recorder_add": (c_int, c_void_p, c_char_p, c_char_p, c_size_t),
    "recorder_begin_tick": (c_void_p, c_void_p, c_int64),
    "recorder_wants_state": (c_int, c_void_p),
    "recorder_set_state": (c_int, c_void_p, c_char_p, c_size_t, c_int),
    "recorder_reject": (c_int, c_void_p, c_size_t, c_char_p),
    "recorder_mark": (c_int, c_void_p, c_char_p, c_int),
    "recorder_hash_channel": (c_int, c_void_p, c_char_p, c_char_p, c_size_t),
    "recorder_attach": (c_int, c_void_p, c_char_p, c_char_p, c_size_t),
    "recorder_finish": (c_int, c_void_p),
    "recorder_close": (None, c_void_p),
    "reader_open_with": (c_void_p, c_char_p, POINTER(c.ReaderOptions)),
    "reader_header": (POINTER(c.Header), c_void_p),
    "reader_tick_count": (c_int64, c_void_p),
    "reader_next": (c_int, c_void_p, POINTER(POINTER(c.Tick))),
    "reader_details": (POINTER(c.Details), c_void_p),
    "reader_command_json": (c_char_p, c_void_p, c_size_t),
    "reader_view_json": (c_char_p, c_void_p),
    "reader_seek": (c_int, c_void_p, c_int64, POINTER(c.Bytes)),
    "reader_is_complete": (c_int, c_void_p),
    "reader_close": (None, c_void_p),
    "table_read": (POINTER(c.Table), c_char_p, POINTER(c.ReaderOptions)),
    "table_free": (None, POINTER(c.Table)),
    "verify": (POINTER(c.Result), c_char_p, POINTER(c.Plugin), c_void_p),
    "result_free": (None, POINTER(c.Result)),
    "serve": (c_int, POINTER(c.Plugin), c_void_p),
}


class ReplayError(Exception):
    """The library is missing, or it refused a call."""


def _location() -> str:
    if chosen := os.environ.get("REPLAY_LIBRARY"):
        return os.path.abspath(chosen)
    package = Path(__file__).resolve().parent
    # In a wheel, in an unpacked release, and beside the installed program.
    folders = [package, package.parent.parent.parent / _FOLDER]
    if program := shutil.which("replay"):
        folders.append(Path(program).resolve().parent.parent / _FOLDER)
    return next((str(folder / _FILE) for folder in folders if (folder / _FILE).is_file()), _FILE)


@functools.lru_cache(maxsize=None)
def library() -> CDLL:
    location = _location()
    try:
        loaded = CDLL(location)
    except OSError as error:
        raise ReplayError(f"cannot load {location}: {error}; put the installed `replay` program "
                          f"on PATH, or set REPLAY_LIBRARY to the path of its {_FILE}") from None
    if not hasattr(loaded, "replay_abi_version"):
        raise ReplayError(f"{location} is not Replay's library; set REPLAY_LIBRARY to the path of "
                          f"its {_FILE}")
    version = loaded.replay_abi_version()
    if version != c.ABI_VERSION:
        raise ReplayError(f"{location} has ABI version {version}, and this package needs version "
                          f"{c.ABI_VERSION}; set REPLAY_LIBRARY to its own {_FILE}")
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(loaded, "replay_" + name)
        function.restype, function.argtypes = result, parameters
    return loaded


def last_error() -> ReplayError:
    return ReplayError(c.text_of(library().replay_last_error()))


def checked(result: Any) -> Any:
    """The result of a call, unless it is the null or the -1 of a failure."""
    if result == -1 or not (result or result == 0):
        raise last_error()
    return result
