"""Turns a game's objects into bytes. The library reads them itself, through Python's C API."""

from __future__ import annotations

import ctypes
import json
import sys
from ctypes import PYFUNCTYPE, c_void_p, cast, py_object
from functools import lru_cache, partial
from typing import Any, Callable, NamedTuple

from . import _arrays
from ._classes import Description, Reading, Refusal, describe
from ._native import ReplayError, checked, library
from ._values import ENCODING_ERRORS, json_pieces


class Unstorable(ValueError):
    """A value cannot be stored."""


class _Native(NamedTuple):
    open: Callable[..., int]
    pack: Callable[..., bytes]
    print: Callable[..., bytes]
    print_key: Callable[..., bytes]
    check_keys: Callable[..., bytes]
    close: Callable[..., None]


class Packer:
    """Each method raises Unstorable, which names the place below `name` that is at fault.

    `stand_in` is the game's own, if it has one. `is_strict` is as in `describe`.
    """

    string_type, attribute_error = str, AttributeError
    type_offset = object.__basicsize__ - ctypes.sizeof(c_void_p)
    """Where each object has its class. That is the stable ABI's PyObject.ob_type."""

    def __init__(self, stand_in: Callable[[Any], Any] | None = None,
                 is_strict: bool = True) -> None:
        self._handles: list[c_void_p] = []
        self._native = _native()
        # Another thread, or a key, may need a handle while one is in use.
        self._idle: list[c_void_p] = []
        self._stand_in, self._is_strict = stand_in, is_strict
        self._descriptions: dict[type, Description] = {}
        self.widens_floats = True
        """Whether an array of float32 is written as doubles, which a hash by value needs."""
        # The library borrows these two, and the class's attributes above.
        self.describe, self.name_of_key = self._describe, self._name_of_key

    def bytes_of(self, value: Any, name: str, write: Callable[..., bytes] | None = None) -> bytes:
        """The packed form, or JSON text for a small value of JSON's own types."""
        try:
            handle = self._idle.pop()
        except IndexError:
            handle = c_void_p(checked(self._native.open(self, Unstorable)))
            self._handles.append(handle)
        try:
            return ((write or self._native.pack)(handle, value)
                    or "".join(json_pieces(value, 0)).encode())
        except Unstorable as error:
            raise Unstorable(f"{name}{error}") from None
        finally:
            self._idle.append(handle)

    def text_of(self, value: Any, name: str) -> bytes:
        """JSON text. A value of JSON's own types is not checked, as if not `is_strict`."""
        try:
            return "".join(json_pieces(value, 0)).encode()
        except ENCODING_ERRORS:
            return self.bytes_of(value, name, self._native.print)

    def check_keys(self, value: Any, name: str) -> None:
        """It also refuses keys such as 1 and "1" together, which is too slow for every tick."""
        self.bytes_of(value, name, self._native.check_keys)

    def __del__(self) -> None:
        for handle in self._handles:
            self._native.close(handle)

    def _describe(self, kind: type) -> Description:
        if kind not in self._descriptions:
            other = self._convert_array if _arrays.is_numpys(kind) else self._convert_unknown
            self._descriptions.setdefault(
                kind, describe(kind, self._is_strict) or Description(Reading.CONVERTED, other))
        return self._descriptions[kind]

    def _convert_array(self, value: Any) -> Any:
        return _arrays.convert(value, self.widens_floats)

    def _convert_unknown(self, value: Any) -> Any:
        other = self._stand_in(value) if self._stand_in else None
        if other is not None:
            return other
        return Refusal(f"is of type {type(value).__name__}, which cannot be stored; use a list, a "
                       "dict or a dataclass, or give the game a stand_in(value) that does")

    def _name_of_key(self, key: Any) -> str:
        try:
            text = self.bytes_of(key, "which", self._native.print_key)
        except Unstorable as error:
            return Refusal(f"has the key {key!a}, {error}")
        return str(json.loads(text)) if text.startswith(b'"') else text.decode()


@lru_cache(maxsize=None)
def _native() -> _Native:
    """Unlike the rest of the library, these functions keep the GIL, and may raise."""
    native = library()
    if (sys.implementation.name != "cpython"
            or c_void_p.from_address(id(native) + Packer.type_offset).value != id(type(native))):
        raise ReplayError("the objects of this Python cannot be read; run the game with CPython")
    if not hasattr(native, "replay_python_pack"):
        raise ReplayError("the library is older than this package; set REPLAY_LIBRARY to its own")
    names = ctypes.create_string_buffer(4096)
    checked(native.replay_python_functions(names, ctypes.c_size_t(len(names))))
    found = [cast(ctypes.pythonapi[name], c_void_p) for name in names.value.decode().split()]

    def function(name: str, *types: Any) -> Any:
        return PYFUNCTYPE(*types)((f"replay_python_{name}", native))

    addresses = (c_void_p * len(found))(*found)
    writes = py_object, c_void_p, py_object
    return _Native(partial(function("open", c_void_p, c_void_p, py_object, py_object), addresses),
                   function("pack", *writes), function("print", *writes),
                   function("print_key", *writes), function("check_keys", *writes),
                   function("close", None, c_void_p))
