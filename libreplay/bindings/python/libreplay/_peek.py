"""Reads a game's objects without running any of its code, such as a property or an __eq__."""

from __future__ import annotations

import sys
from collections import deque, namedtuple
from enum import Enum
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from ._classes import slots_of

UNKNOWN: Any = object()
"""Stands for a value that is absent, or that only the game's own code could give."""
SCALARS = frozenset({int, float, str, bool, type(None)})

_NO_ATTRIBUTES: dict[str, Any] = {}
_SEQUENCES: tuple[Any, ...] = (list, tuple, deque, str, bytearray, bytes)
_members: dict[tuple[type, str], Any] = {}
_TUPLE_FIELD = type(vars(namedtuple("Probe", "field"))["field"])


def is_numpy(value: Any, *class_names: str) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and any(issubclass(type(value), getattr(numpy, name))
                                     for name in class_names)


def class_member(kind: type, name: str) -> Any:
    try:
        return _members[kind, name]
    except KeyError:
        found = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), UNKNOWN)
        # A class's plain values may change, so only the lack of one and a descriptor are kept.
        if found is UNKNOWN or hasattr(type(found), "__get__"):
            _members[kind, name] = found
        return found


def own_dict(owner: Any) -> Any:
    member = class_member(type(owner), "__dict__")
    if type(member) in (GetSetDescriptorType, MemberDescriptorType):
        return member.__get__(owner)
    return _NO_ATTRIBUTES


def attribute(owner: Any, name: str) -> Any:
    kind = type(owner)
    found = own_dict(owner).get(name, UNKNOWN)
    if found is not UNKNOWN:
        return found
    member = class_member(owner if issubclass(kind, type) else kind, name)
    if type(member) in (MemberDescriptorType, _TUPLE_FIELD):
        try:
            return member.__get__(owner)
        except (AttributeError, TypeError):
            return UNKNOWN
    if member is UNKNOWN and name.startswith("__"):  # Python adds a class's name to a private one.
        return next((each for key, each in own_dict(owner).items() if key.endswith(name)), UNKNOWN)
    if name == "value" and issubclass(kind, Enum):
        return attribute(owner, "_value_")
    return UNKNOWN if hasattr(type(member), "__get__") else member


def attributes(owner: Any) -> dict[str, Any]:
    slots = slots_of(type(owner)) if class_member(type(owner), "__slots__") is not UNKNOWN else ()
    found = {name: attribute(owner, name) for name in slots}
    return {**{name: each for name, each in found.items() if each is not UNKNOWN},
            **own_dict(owner)}


def is_plain(key: Any) -> bool:
    """Whether hashing or comparing it runs none of the game's code."""
    kind = type(key)
    if kind in SCALARS:
        return True
    if issubclass(kind, tuple):
        return kind.__hash__ is tuple.__hash__ and all(map(is_plain, tuple.__iter__(key)))
    if issubclass(kind, Enum):
        return kind.__hash__ in (Enum.__hash__, int.__hash__, str.__hash__)
    return is_numpy(key, "number")


def item(owner: Any, key: Any) -> Any:
    kind = type(owner)
    try:
        if issubclass(kind, dict):
            if is_plain(key) or class_member(type(key), "__hash__") is vars(object)["__hash__"]:
                return dict.get(owner, key, UNKNOWN)
        elif is_plain(key):
            for base in _SEQUENCES:
                if issubclass(kind, base):
                    return base.__getitem__(owner, key)
            if kind.__module__ in ("array", "numpy"):
                return owner[key]
    except (LookupError, TypeError, ValueError):
        pass
    return UNKNOWN
