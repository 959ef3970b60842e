"""Finds libreplay_c, and declares its functions."""

from __future__ import annotations

import functools
import os
import shutil
import sys
from ctypes import CDLL, c_char_p
from pathlib import Path
from typing import Any, Union

from . import _structs as c

FilePath = Union[str, "os.PathLike[str]"]

_FOLDER, _FILE = ("bin", "replay_c.dll") if os.name == "nt" else ("lib", "libreplay_c.so.1")


class ReplayError(Exception):
    """The library is missing, or it refused a call."""


def _location() -> str:
    if chosen := os.environ.get("REPLAY_LIBRARY"):
        return os.path.abspath(chosen)
    package = Path(__file__).resolve().parent
    # In a wheel, an unpacked release, an editable install, and beside the installed program.
    folders = [package, package.parent.parent.parent / _FOLDER]
    folders += [Path(entry, "libreplay.libs") for entry in sys.path if os.path.isabs(entry)]
    if program := shutil.which("replay"):
        folders.append(Path(program).resolve().parent.parent / _FOLDER)
    return next((str(folder / _FILE) for folder in folders if (folder / _FILE).is_file()), _FILE)


@functools.lru_cache(maxsize=None)
def library() -> Any:
    """It has the functions and the structs of replay.h, by their names there."""
    location = _location()
    try:
        loaded = CDLL(location)
    except OSError as error:
        raise ReplayError(f"cannot load {location}: {error}; install this package with pip, put "
                          "the installed `replay` program on PATH, or set REPLAY_LIBRARY to the "
                          f"path of its {_FILE}") from None
    if not hasattr(loaded, "replay_abi_version"):
        raise ReplayError(f"{location} is not Replay's library; set REPLAY_LIBRARY to the path of "
                          f"its {_FILE}")
    version = loaded.replay_abi_version()
    if version != c.ABI_VERSION:
        raise ReplayError(f"{location} has ABI version {version}, and this package needs version "
                          f"{c.ABI_VERSION}; set REPLAY_LIBRARY to its own {_FILE}")
    if not hasattr(loaded, "replay_declarations"):
        raise ReplayError(f"{location} is older than this package; set REPLAY_LIBRARY to its own "
                          + _FILE)
    loaded.replay_declarations.restype = c_char_p
    c.declare(loaded, loaded.replay_declarations().decode())
    return loaded


def expansion_limit(max_expansion: int | None) -> int:
    """ctypes would let a larger number wrap round to a small one."""
    if max_expansion is not None and max_expansion < 1:
        raise ValueError(f"max_expansion is {max_expansion}; use 1 or more")
    return min(max_expansion or 0, 2**32 - 1)


def reader_options(format: str | None, command_schema: str | None) -> Any:
    return library().replay_reader_options(c.ABI_VERSION, format.encode() if format else None,
                                           command_schema.encode() if command_schema else None)


def last_error() -> ReplayError:
    return ReplayError(c.text_of(library().replay_last_error()))


def checked(result: Any) -> Any:
    """The result of a call, unless it is the null or the -1 of a failure."""
    if result == -1 or not (result or result == 0):
        raise last_error()
    return result
