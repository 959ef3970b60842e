"""Python values as JSON, and their canonical hash."""

from __future__ import annotations

import json
import json.encoder
import pickle
from ctypes import c_uint64
from enum import Enum
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, Callable, Iterable

from ._native import checked, library

json_string: Callable[[str], str] = getattr(json.encoder, "encode_basestring_ascii")
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def _make_encoder() -> Callable[[Any, int], Iterable[str]]:
    """json.dumps sets up a new encoder for each value, which costs more than a small value does."""
    try:
        make: Any = getattr(json.encoder, "c_make_encoder")
        encoder: Callable[[Any, int], Iterable[str]] = make(
            None, _ENCODER.default, json_string, None, ":", ",", False, False, True)
        return encoder
    except (AttributeError, TypeError):  # That function is CPython's own, and undocumented.
        return lambda value, _: _ENCODER.iterencode(value)


json_pieces = _make_encoder()
parse_json: Callable[[str, int], tuple[Any, int]] = getattr(json.JSONDecoder(), "scan_once")
ENCODING_ERRORS = (TypeError, ValueError, RecursionError)
_SCALARS = (type(None), str, int, float)
_CONTAINERS = (dict, list, tuple)


def encode(value: Any, name: str) -> bytes:
    """Raises ValueError, which names the field below `name` that JSON cannot hold."""
    try:
        return "".join(json_pieces(value, 0)).encode()
    except ENCODING_ERRORS as error:
        raise not_json(value, name, error) from None


def not_json(value: Any, name: str, error: Exception) -> ValueError:
    if isinstance(error, RecursionError):
        return ValueError(f"{name} contains itself; refer to objects by their ids")
    fault = _first_fault(value, name, lambda part: _wrong_type(part) or _attribute_left_out(part))
    return ValueError(fault or f"{name} is not JSON: {error}")


def check_state(state: Any) -> None:
    """Raises ValueError if a part of the state would not be stored. It is too slow per tick."""
    try:
        fault = _first_fault(state, "state", _part_left_out)
    except RecursionError as error:
        raise not_json(state, "state", error) from None
    if fault:
        raise ValueError(fault)


class WholeEncoder(pickle.Pickler):
    """Encodes a value, and refuses one whose attributes JSON would leave out.

    A pickler walks plain values in C, and calls back only for the others. So this is quick enough
    for every tick.
    """

    def __init__(self) -> None:
        super().__init__(SimpleNamespace(write=id), pickle.HIGHEST_PROTOCOL)

    def text_of(self, value: Any) -> bytes:
        """Raises one of ENCODING_ERRORS, which not_json explains."""
        text = "".join(json_pieces(value, 0)).encode()
        try:
            self.dump(value)
        finally:
            self.clear_memo()
        return text

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        if fault := _attribute_left_out(value):
            raise ValueError(f"a part of it {fault}")
        children = value.values() if isinstance(value, dict) else value
        return tuple, (), list(children) if isinstance(value, _CONTAINERS) else None


def _first_fault(value: Any, path: str, fault_of: Callable[[Any], str | None]) -> str | None:
    fault = fault_of(value)
    if fault:
        return f"{path} {fault}"
    children: Iterable[tuple[Any, str]] = ()
    if isinstance(value, dict):
        children = ((child, f"{path}.{key}") for key, child in value.items())
    elif isinstance(value, (list, tuple)):
        children = ((child, f"{path}[{index}]") for index, child in enumerate(value))
    return next(filter(None, (_first_fault(*child, fault_of) for child in children)), None)


def _wrong_type(value: Any) -> str | None:
    for key in value if isinstance(value, dict) else ():
        if not isinstance(key, _SCALARS):
            return f"has the key {key!r}, which JSON cannot hold; use a string"
    if isinstance(value, _SCALARS + _CONTAINERS):
        return None
    return (f"is of type {type(value).__name__}, which JSON cannot hold; use dicts, lists, "
            "strings, numbers, booleans and None")


def _part_left_out(value: Any) -> str | None:
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str) and isinstance(key, _SCALARS) and json.dumps(key) in value:
                return f"has the key {key!r} also as a string, so one would be lost; keep one"
    return _attribute_left_out(value)


@lru_cache
def _slots_of(kind: Any) -> list[str]:
    return [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())
            if name not in ("__dict__", "__weakref__")]


def _attribute_left_out(value: Any) -> str | None:
    if isinstance(value, Enum) or not isinstance(value, _SCALARS + _CONTAINERS):
        return None
    # Some dicts are their own __dict__, so that their items can be used as attributes.
    attributes = getattr(value, "__dict__", {})
    names = [] if attributes is value else list(attributes)
    kind: Any = type(value)
    names += _slots_of(kind)
    if not names:
        return None
    return (f"is a {type(value).__name__}, whose attribute {names[0]} would not be hashed; "
            "use a plain dict that holds it")


def hash_of_text(text: bytes) -> int:
    """The canonical hash."""
    result = c_uint64()
    checked(library().replay_hash_json(text, len(text), result))
    return result.value
