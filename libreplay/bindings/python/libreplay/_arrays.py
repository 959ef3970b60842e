"""NumPy's arrays and scalars. Only a game imports NumPy: if it has not, it holds none of them."""

from __future__ import annotations

import json
import sys
from functools import lru_cache
from typing import Any, NamedTuple

from ._classes import Encoded, Refusal


class _Layout(NamedTuple):
    dtype: Any
    """It is little-endian and has no padding."""
    packed_type: Any
    loose_numbers: tuple[int, ...]


def is_numpys(kind: type) -> bool:
    """Other subclasses of an array, such as a masked one, hold more than their elements."""
    numpy: Any = sys.modules.get("numpy")
    generator = getattr(sys.modules.get("numpy.random"), "Generator", None)
    return numpy is not None and (kind in (numpy.ndarray, numpy.recarray, generator)
                                  or issubclass(kind, numpy.generic))


def convert(value: Any, widens: bool) -> Any:
    """With `widens`, floats become doubles, so that an array has the hash of its tolist()."""
    dtype = getattr(value, "dtype", None)
    if dtype is None:
        return value.bit_generator.state
    found = _block_of(dtype, value.shape[1:], widens) if value.ndim else None
    if found:
        layout, packed_type = found
        return Encoded(value.astype(layout.dtype, copy=False).tobytes(), packed_type, len(value),
                       layout.dtype.itemsize, layout.loose_numbers)
    if dtype.names is not None:
        return list(value) if value.ndim else {name: value[name] for name in dtype.names}
    if dtype.kind in "OUT" or _layout_of(dtype, widens):
        return value.tolist()
    return Refusal(f"has the dtype {dtype}, which cannot be stored; convert it with astype or view")


@lru_cache(maxsize=1024)
def _block_of(dtype: Any, row_shape: tuple[int, ...], widens: bool) -> tuple[_Layout, str] | None:
    layout = _layout_of(dtype, widens)
    return layout and (layout, json.dumps({"list": _nested(layout.packed_type, row_shape)},
                                          separators=(",", ":")))


@lru_cache(maxsize=256)
def _layout_of(dtype: Any, widens: bool) -> _Layout | None:
    """None unless the dtype is made of bools, integers and floats of up to 64 bits."""
    make = sys.modules["numpy"].dtype
    if dtype.names is not None:
        return _layout_of_fields(dtype, widens)
    if dtype.kind == "b":
        return _Layout(dtype, "bool", (0, 1))
    if dtype.kind in "iu":
        return _Layout(dtype.newbyteorder("<"), dtype.name, ())
    if dtype.kind == "f" and dtype.char != "g":
        size = 8 if widens or dtype.itemsize == 8 else 4
        return _Layout(make(f"<f{size}"), f"float{size * 8}", (0, size))
    return None


def _layout_of_fields(dtype: Any, widens: bool) -> _Layout | None:
    fields, types, offset = [], {}, 0
    loose: list[int] = []
    for name in dtype.names:
        field = dtype[name]
        inner = _layout_of(field.base, widens)
        if inner is None:
            return None
        fields.append((name, inner.dtype, field.shape))
        types[name] = _nested(inner.packed_type, field.shape)
        for _ in range(field.itemsize // max(field.base.itemsize, 1)):
            for start, size in zip(inner.loose_numbers[::2], inner.loose_numbers[1::2]):
                loose += offset + start, size
            offset += inner.dtype.itemsize
    return _Layout(sys.modules["numpy"].dtype(fields), {"struct": types}, tuple(loose))


def _nested(packed_type: Any, shape: tuple[int, ...]) -> Any:
    for count in reversed(shape):
        packed_type = {"array": packed_type, "count": count}
    return packed_type
