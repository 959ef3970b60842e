"""Short texts of a game's values. Equal values have equal texts in every process."""

from __future__ import annotations

import random
import re
import sys
import zlib
from array import array
from collections import deque
from enum import Enum
from functools import lru_cache
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import Any, Callable, Iterable

from ._classes import is_record, name_of
from ._peek import SCALARS, UNKNOWN, attribute, attributes, is_numpy

_LONGEST = 80
_MOST_ELEMENTS = (24, 6, 3, 0)
"""How many of a container's elements count, by its depth in the value."""
_MOST_NUMBERS = 256
_MOST_ARRAY_ELEMENTS = 1 << 14
_NUMBERS = SCALARS - {str}
_OF_THIS_PROCESS = re.compile(r"(?<= at )0x[0-9a-fA-F]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_Writer = Callable[[Any, int], str]


def text_of(value: Any) -> str:
    try:
        return shortened(_text(value, 0))
    except (ValueError, RuntimeError):  # An integer is too long, or another thread interfered.
        return name_of(type(value))


def shortened(text: str) -> str:
    """A checksum stands for the part that is cut off."""
    if len(text) <= _LONGEST:
        return text
    return f"{text[:_LONGEST - 13]}... #{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def is_generator(value: Any) -> bool:
    """Whether it gives random numbers from a state that no line of the game shows."""
    kind: Any = type(value)
    return _makes_generators(kind)


@lru_cache(maxsize=None)
def _makes_generators(kind: type) -> bool:
    numpys = [getattr(sys.modules.get("numpy.random"), name, random.Random)
              for name in ("Generator", "RandomState")]
    return issubclass(kind, (random.Random, *numpys))


def text_of_generator(generator: Any) -> str:
    """A checksum of its state, which every draw changes."""
    if issubclass(type(generator), random.Random):
        digest = hash(super(random.Random, generator).getstate())  # Integers hash alike everywhere.
    else:
        bits = getattr(generator, "bit_generator", None) or generator._bit_generator
        digest = zlib.crc32(_dict(bits.state, 0).encode())
    return f"random state #{digest & 0xFFFF_FFFF:08x}"


def _text(value: Any, depth: int) -> str:
    kind: Any = type(value)
    return repr(value) if kind in _NUMBERS else _writer_for(kind)(value, depth)


@lru_cache(maxsize=None)
def _writer_for(kind: type) -> _Writer:
    name = name_of(kind)
    if issubclass(kind, Enum):
        return lambda value, _: (
            f"{name}.{attribute(value, '_name_') or _text(attribute(value, '_value_'), 1)}")
    for base, writer in _WRITERS.items():
        if issubclass(kind, base):
            return writer
    if kind.__module__ == "numpy":
        return _numpys
    if kind.__module__ in ("decimal", "fractions"):
        return lambda value, _: str(value)
    if is_record(kind) and kind.__module__ not in ("uuid", "pathlib"):
        return _record
    return lambda value, _: name


def _string(value: str, _: int) -> str:
    text = str.__repr__(value)
    return _OF_THIS_PROCESS.sub("...", text) if len(text) > 16 else text


def _joined(texts: Iterable[str], count: int, depth: int) -> str:
    """`texts` is read only as far as the depth allows."""
    most = _MOST_ELEMENTS[depth]
    return ", ".join([*islice(texts, most), *[f"... {count} in all"] * (count > most)])


def _sequence(base: Any, brackets: str) -> _Writer:
    def write(value: Any, depth: int) -> str:
        count = base.__len__(value)
        if (depth < 2 and count <= _MOST_NUMBERS >> 4 * depth
                and _NUMBERS.issuperset(map(type, base.__iter__(value)))):
            inner = ", ".join(map(repr, base.__iter__(value)))
        else:
            inner = _joined((_text(each, depth + 1) for each in base.__iter__(value)), count, depth)
            if depth == 0 and count > _MOST_ELEMENTS[0]:
                inner += f", the last {_text(base.__getitem__(value, -1), 1)}"
        return brackets[0] + inner + brackets[1]

    return write


def _dict(value: Any, depth: int) -> str:
    texts = (f"{_text(key, depth + 1)}: {_text(each, depth + 1)}"
             for key, each in dict.items(value))
    return "{" + _joined(texts, dict.__len__(value), depth) + "}"


def _set(value: Any, depth: int) -> str:
    """The order of a set differs between processes, so a text needs all of its elements or none."""
    base: Any = set if issubclass(type(value), set) else frozenset
    count = base.__len__(value)
    if count > 2 * _MOST_ELEMENTS[depth]:
        return f"{{... {count} in all}}"
    return "{" + ", ".join(sorted(_text(each, depth + 1) for each in base.__iter__(value))) + "}"


def _record(value: Any, depth: int) -> str:
    name, identity = name_of(type(value)), attribute(value, "id")
    if identity is not UNKNOWN and depth < len(_MOST_ELEMENTS) - 1:
        text = _text(identity, depth + 1)
        if text not in ("'...'", "UUID", "None"):
            return f"{name}(id={text})"
    if depth > 1:
        return name
    # What an object holds in containers and other objects shows at the lines that store it.
    fields = [f"{key}={_text(each, 2)}" for key, each in islice(attributes(value).items(), 16)
              if type(each) in SCALARS or issubclass(type(each), (Enum, tuple))]
    return f"{name}({', '.join(fields)})"


def _numpys(value: Any, depth: int) -> str:
    if not is_numpy(value, "ndarray", "generic"):
        return name_of(type(value))
    if value.size <= _MOST_ELEMENTS[1]:
        return _text(value.tolist(), depth)
    name = f"{value.dtype.name}{list(value.shape)}"
    if value.dtype.hasobject or value.dtype.names:  # The bytes would hold addresses or padding.
        return name + _text(value.flat[:_MOST_ELEMENTS[0]].tolist(), depth)
    sample = value if value.size <= _MOST_ARRAY_ELEMENTS else (
        value.flat[::value.size // _MOST_ARRAY_ELEMENTS + 1])
    return f"{name} #{zlib.crc32(sample.tobytes()):08x}"


_WRITERS: dict[type, _Writer] = {
    str: _string, int: lambda value, _: int.__repr__(value),
    float: lambda value, _: float.__repr__(value),
    complex: lambda value, _: complex.__repr__(value),
    list: _sequence(list, "[]"), tuple: _sequence(tuple, "()"), deque: _sequence(deque, "[]"),
    array: _sequence(array, "[]"), bytes: _sequence(bytes, "[]"),
    bytearray: _sequence(bytearray, "[]"), dict: _dict, set: _set, frozenset: _set,
    range: lambda value, _: repr(value), type: lambda value, _: name_of(value),
    FunctionType: lambda value, _: str(value.__name__),
    MethodType: lambda value, depth: _text(value.__func__, depth),
    ModuleType: lambda value, _: str(attribute(value, "__name__"))}
