"""How the objects of each class are stored. The library asks once for each class."""

from __future__ import annotations

import dataclasses
import gc
import random
import sys
from collections import deque
from enum import Enum, Flag, IntEnum, auto
from functools import lru_cache
from operator import methodcaller
from types import MemberDescriptorType
from typing import Any, Callable, Iterator, NamedTuple

TYPE_KEY, REFERENCE_KEY = "$type", "$ref"
_DefaultsOf = Callable[[dict[str, Any]], tuple[tuple[str, ...], tuple[Any, ...]]]


class Reading(IntEnum):
    """In the order of the library's Class::Reading."""

    NONE = 0
    BOOL = auto()
    INT = auto()
    FLOAT = auto()
    TEXT = auto()
    ENUM = auto()
    LIST = auto()
    TUPLE = auto()
    DICT = auto()
    RECORD = auto()
    CONVERTED = auto()
    ENCODED = auto()
    REFUSAL = auto()


class Refusal(str):
    """Stands in for a value that cannot be stored. It says why, and follows the value's path."""


class Encoded(NamedTuple):
    """JSON text, or else the rows of an array."""

    data: bytes
    packed_type: str = ""
    rows: int = 0
    element_size: int = 0
    loose_numbers: tuple[int, ...] = ()
    """The offset and the size of each float and bool in an element, whose bits may vary."""


class Description(NamedTuple):
    """The library's Class says what these mean."""

    reading: Reading
    convert: Callable[[Any], Any] | None = None
    is_json: bool = False
    name: str = ""
    full_name: str = ""
    signature: str = ""
    fields: tuple[str, ...] = ()
    members: tuple[Enum, ...] = ()
    slots: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    has_dict: bool = False
    defaults_of: _DefaultsOf | None = None
    has_identity: bool = False
    is_named: bool = False


def describe(kind: type, is_strict: bool) -> Description | None:
    """None if the class is none of Python's own, and no record.

    Unless `is_strict`, a subclass of dict or the like may have attributes, which are left out.
    Replays of release 0.2.0 were recorded in that way.
    """
    if kind in _OWN:
        return Description(_OWN[kind], is_json=True)
    for base, (reading, copy) in _JSON_BASES.items():
        if issubclass(kind, base):
            return _describe_json(kind, base, reading, copy, is_strict)
    if issubclass(kind, Enum):
        members = {member._name_: member for member in kind.__members__.values()}
        return Description(Reading.ENUM, _name_of_undeclared, fields=tuple(members),
                           members=tuple(members.values()))
    if kind is deque:
        return Description(Reading.CONVERTED, list)
    if kind is random.Random:
        return Description(Reading.CONVERTED, random.Random.getstate)
    if kind is getattr(sys.modules.get("uuid"), "UUID", None):
        return Description(Reading.CONVERTED, str)
    # A path's attributes are caches, such as of its hash, which differs between processes.
    if issubclass(kind, getattr(sys.modules.get("pathlib"), "PurePath", ())):
        return Description(Reading.CONVERTED, methodcaller("as_posix"))
    return _describe_record(kind) if is_record(kind) else None


def is_record(kind: type) -> bool:
    """Whether its attributes are all that an object holds. One that is written in C holds more."""
    words = len(slots_of(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return (kind is not object and kind.__itemsize__ == 0 and not issubclass(kind, Enum)
            and kind.__basicsize__ <= object.__basicsize__ + words * tuple.__itemsize__)


def name_of(kind: type) -> str:
    return kind.__qualname__.rpartition("<locals>.")[2]


def fields_of(kind: type) -> tuple[str, ...]:
    """The declared attributes that are stored."""
    declared = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    names = dict.fromkeys([field.name for field in declared] + slots_of(kind))
    return tuple(name for name in names if name not in _ignored_by(kind))


def classes_in(scope: Any) -> Iterator[type]:
    """The classes that a module or a class has, and those that are nested in them."""
    for each in list(getattr(scope, "__dict__", {}).values()):
        if issubclass(type(each), type) and (
                not isinstance(scope, type)
                or each.__qualname__ == f"{scope.__qualname__}.{each.__name__}"):
            yield each
            yield from classes_in(each)


def _describe_record(kind: type) -> Description:
    name, fields, ignored = name_of(kind), fields_of(kind), _ignored_by(kind)
    is_named = _needs_name(kind)
    is_frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return Description(
        Reading.RECORD, name=name, full_name=f"{kind.__module__}.{name}",
        signature=name if is_named else repr(sorted(fields)), fields=fields,
        slots=tuple(slot for slot in dict.fromkeys(slots_of(kind)) if slot not in ignored),
        ignored=ignored, has_dict=kind.__dictoffset__ != 0, has_identity=not is_frozen,
        is_named=is_named, defaults_of=_defaults_for(kind))


def _defaults_for(kind: type) -> _DefaultsOf | None:
    """None unless the garbage collector is shown the attributes of this class's objects."""
    class Probe:
        def __init__(self) -> None:
            self.nothing, self.number, self.real, self.text = None, 1, 2.5, "text"

    is_heap_type = kind.__flags__ & 1 << 9
    if (not is_heap_type or not kind.__dictoffset__ or slots_of(kind)
            or gc.get_referents(Probe()) != [None, 1, 2.5, "text", Probe]):
        return None
    kept = []  # The library borrows these.

    def defaults_of(attributes: dict[str, Any]) -> tuple[tuple[str, ...], tuple[Any, ...]]:
        members = {name: each for base in kind.__mro__[::-1] for name, each in vars(base).items()}
        defaults = tuple(members.get(name, Probe) for name in attributes)
        runs_code = any(hasattr(type(each), "__get__") or hasattr(type(each), "__set__")
                        for each in defaults)
        kept.append((() if runs_code else tuple(attributes), defaults))
        return kept[-1]

    return defaults_of


def _needs_name(kind: type) -> bool:
    """Whether the names of its fields do not tell a class from its relatives and neighbours."""
    fields = set(fields_of(kind))
    if not fields or _has_base(kind):
        return True
    return any(name_of(other) != name_of(kind) and not _has_base(other)
               and set(fields_of(other)) == fields
               for other in classes_in(sys.modules.get(kind.__module__))
               if other.__module__ == kind.__module__)


def _has_base(kind: type) -> bool:
    return any(base.__module__ not in ("builtins", "abc", "typing") for base in kind.__mro__[1:])


def slots_of(kind: type) -> list[str]:
    return [name for base in reversed(kind.__mro__) if "__slots__" in vars(base)
            for name, member in sorted(vars(base).items())
            if type(member) is MemberDescriptorType and member.__objclass__ is base]


def _ignored_by(kind: type) -> tuple[str, ...]:
    lists = [vars(base).get("replay_ignore", ()) for base in kind.__mro__]
    names = [name for each in lists for name in ([each] if isinstance(each, str) else each)]
    return (*names, "__orig_class__")  # The module typing sets that on an instance of Box[int].


def _describe_json(kind: type, base: type, reading: Reading, copy: Callable[[Any], Any],
                   is_strict: bool) -> Description:
    slots = slots_of(kind)
    checks = is_strict and not issubclass(kind, Enum) and (kind.__dictoffset__ != 0 or bool(slots))

    def convert(value: Any) -> Any:
        attributes = getattr(value, "__dict__", {}) if checks else {}
        # Some dicts are their own __dict__, so that their items can be used as attributes.
        names = ([] if attributes is value else list(attributes)) + (slots if checks else [])
        names = [name for name in names if name not in _ignored_by(kind)]
        if not names:
            return copy(value)
        return Refusal(f"is a {kind.__name__}, whose attribute {names[0]} would not be hashed; "
                       "use a plain dict that holds it")

    has_own_order = any(getattr(kind, name, None) is not getattr(base, name, None)
                        for name in ("__iter__", "items") if base in (list, tuple, dict))
    return Description(Reading.CONVERTED if checks or has_own_order else reading, convert, True)


def _digits_of(number: int) -> Any:
    if -2**63 <= int.__index__(number) < 2**64:
        return int.__index__(number)
    try:
        return Encoded(int.__repr__(number).encode())
    except ValueError:
        return Refusal("has more digits than Python prints; keep it smaller")


def _unicode_of(text: str) -> str:
    """JSON joins a pair of surrogates, and a replay cannot hold a lone one."""
    try:
        return str.encode(text, "utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        return Refusal("has half of a surrogate pair, which is no Unicode; remove it")


def _name_of_undeclared(member: Enum) -> str:
    if isinstance(member, Flag):
        kind: Any = type(member)
        return _name_of_flags(kind, member.value)
    return Refusal(f"is no declared member of {type(member).__name__}; declare it")


@lru_cache(maxsize=1024)
def _name_of_flags(kind: type[Flag], bits: int) -> str:
    """Python's own name for several flags depends on its version."""
    names = []
    for name, flag in kind.__members__.items():
        if bits & flag.value and flag.value & (flag.value - 1) == 0:
            names.append(name)
            bits &= ~flag.value
    return "|".join(names + [str(bits)] * (bits != 0 or not names))


_OWN: dict[type, Reading] = {type(None): Reading.NONE, bool: Reading.BOOL,
                             Encoded: Reading.ENCODED, Refusal: Reading.REFUSAL}
_JSON_BASES: dict[type, tuple[Reading, Callable[[Any], Any]]] = {
    str: (Reading.TEXT, _unicode_of), int: (Reading.INT, _digits_of),
    float: (Reading.FLOAT, float.__float__), list: (Reading.LIST, list),
    tuple: (Reading.TUPLE, tuple), dict: (Reading.DICT, lambda items: dict(items.items()))}
