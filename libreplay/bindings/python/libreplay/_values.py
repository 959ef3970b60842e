"""Python values as JSON, and their canonical hash."""

from __future__ import annotations

import json
import json.encoder
import math
from ctypes import c_uint64
from typing import Any, Callable, Iterable

from ._native import checked, library

json_string: Callable[[str], str] = getattr(json.encoder, "encode_basestring_ascii")
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)


def _make_encoder() -> Callable[[Any, int], Iterable[str]]:
    """json.dumps sets up a new encoder for each value, which costs more than a small value does."""
    try:
        make: Any = getattr(json.encoder, "c_make_encoder")
        encoder: Callable[[Any, int], Iterable[str]] = make(
            None, _ENCODER.default, json_string, None, ":", ",", False, False, False)
        return encoder
    except (AttributeError, TypeError):  # That function is CPython's own, and undocumented.
        return lambda value, _: _ENCODER.iterencode(value)


json_pieces = _make_encoder()
parse_json: Callable[[str, int], tuple[Any, int]] = getattr(json.JSONDecoder(), "scan_once")
ENCODING_ERRORS = (TypeError, ValueError, RecursionError)


def encode(value: Any, name: str) -> bytes:
    """Raises ValueError, which names the field below `name` that JSON cannot hold."""
    try:
        return "".join(json_pieces(value, 0)).encode()
    except ENCODING_ERRORS as error:
        raise not_json(value, name, error) from None


def not_json(value: Any, name: str, error: Exception) -> ValueError:
    if isinstance(error, RecursionError):
        return ValueError(f"{name} contains itself; refer to objects by their ids")
    return ValueError(_fault_in(value, name) or f"{name} is not JSON: {error}")


def _fault_in(value: Any, path: str) -> str | None:
    children: Iterable[tuple[Any, str]] = ()
    if isinstance(value, dict):
        for key in value:
            if not (key is None or isinstance(key, (str, int, float))):
                return f"{path} has the key {key!r}, which JSON cannot hold; use a string"
        children = ((child, f"{path}.{key}") for key, child in value.items())
    elif isinstance(value, (list, tuple)):
        children = ((child, f"{path}[{index}]") for index, child in enumerate(value))
    elif isinstance(value, float) and not math.isfinite(value):
        return f"{path} is {value}, which JSON cannot hold; use None or a finite number"
    elif not (value is None or isinstance(value, (str, int, float))):
        return (f"{path} is of type {type(value).__name__}, which JSON cannot hold; use dicts, "
                "lists, strings, numbers, booleans and None")
    return next(filter(None, (_fault_in(*child) for child in children)), None)


def hash_of(value: Any, name: str) -> int:
    """The canonical hash. `name` names the value in an error."""
    text, result = encode(value, name), c_uint64()
    checked(library().replay_hash_json(text, len(text), result))
    return result.value
