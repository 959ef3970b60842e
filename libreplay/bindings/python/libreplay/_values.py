"""The quickest ways through the module json, and the canonical hash."""

from __future__ import annotations

import json
import json.encoder
from ctypes import c_uint64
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
new_tuple = tuple.__new__  # Half the cost of calling a NamedTuple.
ENCODING_ERRORS = (TypeError, ValueError, RecursionError)


def hash_of_bytes(data: bytes) -> int:
    """The canonical hash of JSON text or of a packed value."""
    result = c_uint64()
    checked(library().replay_hash_json(data, len(data), result))
    return result.value
