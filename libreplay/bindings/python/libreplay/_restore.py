"""Makes a game's objects from their JSON again, as their annotations say."""

from __future__ import annotations

import dataclasses
import json
import random
import sys
import types
import typing
from collections import abc, defaultdict, deque
from enum import Enum, Flag
from functools import lru_cache, partial
from inspect import isabstract
from operator import itemgetter
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, overload

from ._classes import REFERENCE_KEY, TYPE_KEY, classes_in, fields_of, is_record, name_of

_T = TypeVar("_T")
_UNIONS = (Union, getattr(types, "UnionType", Union))
_SCALARS = (type(None), bool, int, float, str)


@overload
def restore(kind: type[_T], value: Any) -> _T: ...
@overload
def restore(kind: Any, value: Any) -> Any: ...
def restore(kind: Any, value: Any) -> Any:
    """Turns a state, a command or a config into objects of `kind`, such as World or list[Unit].

    It calls no `__init__`. Raises ValueError, which names the place that does not fit.
    """
    restorer = _Restorer()
    try:
        result = restorer.restore(kind, value, None)
    except _Misfit as error:
        root = getattr(kind, "__name__", "the value")
        raise ValueError(f"cannot restore {root}{error}") from None
    for name, number in restorer.awaited:
        raise ValueError(f"cannot restore a reference to the {name} with the id {number!r}; "
                         "annotate the place that holds that object")
    return result


class _Misfit(Exception):
    """Its text starts with a path."""


class _Restorer:
    """In each method, `owner` is the class of the nearest record above, or None."""

    def __init__(self) -> None:
        self.objects: dict[tuple[str, Any], Any] = {}
        self.awaited: set[tuple[str, Any]] = set()
        """The objects that have been referred to, and are still empty."""

    def restore(self, hint: Any, value: Any, owner: type | None) -> Any:
        if value is None or (hint in _SCALARS and type(value) in _SCALARS):
            return value
        options = _options_of(hint)
        if type(value) is dict and (TYPE_KEY in value or REFERENCE_KEY in value):
            kind = _class_named(value.get(TYPE_KEY) or value[REFERENCE_KEY], options, owner)
            if kind is not None:
                return self._record(kind, value)
        fit, option = max(((_fit(each, value), each) for each in options), key=itemgetter(0))
        if not fit and not _is_enum(option.kind):
            option = _ANYTHING  # What was stored counts, and not its annotation.
        try:
            return self._make(option, value, owner)
        except (TypeError, ValueError, KeyError) as error:
            raise _Misfit(f" as {option.kind.__name__}: {error}") from None

    def _make(self, option: _Option, value: Any, owner: type | None) -> Any:
        kind, arguments = option.kind, option.arguments
        numpy: Any = sys.modules.get("numpy")
        if _is_enum(kind):
            return _member_of(kind, value)
        if numpy and issubclass(kind, numpy.ndarray):
            return _array_of(numpy, option, value)
        if kind is random.Random:
            generator = random.Random(0)
            generator.setstate((value[0], tuple(value[1]), value[2]))
            return generator
        if kind is getattr(sys.modules.get("numpy.random"), "Generator", None):
            return _generator_of(numpy, value)
        if type(value) is list and (kind is object or issubclass(kind, abc.Iterable)):
            return self._sequence(kind, arguments, value, owner)
        if type(value) is dict and (kind is object or issubclass(kind, abc.Mapping)):
            return self._mapping(kind, arguments, value, owner)
        if type(value) is dict and is_record(kind):
            return self._record(kind, value, arguments)
        return value if kind is object or kind in _SCALARS else kind(value)

    def _below(self, step: Any, hint: Any, value: Any, owner: type | None) -> Any:
        try:
            return self.restore(hint, value, owner)
        except _Misfit as error:
            raise _Misfit(f"[{step}]{error}" if type(step) is int else f".{step}{error}") from None

    def _sequence(self, kind: Any, hints: tuple[Any, ...], items: list[Any],
                  owner: type | None) -> Any:
        names = getattr(kind, "_fields", None)
        if names:
            hints = tuple(_hints_of(kind).get(name, Any) for name in names)
        if not (issubclass(kind, tuple) and len(hints) == len(items) and ... not in hints):
            hints = (hints[0] if hints else Any,) * len(items)
        made = [self._below(index, hint, item, owner)
                for index, (hint, item) in enumerate(zip(hints, items))]
        return kind(*made) if names else made if kind is object or isabstract(kind) else kind(made)

    def _mapping(self, kind: Any, hints: tuple[Any, ...], items: dict[str, Any],
                 owner: type | None) -> Any:
        key_hint, hint = (*hints, Any, Any)[:2]
        named = _hints_of(kind)  # A TypedDict has them.
        made = {self._key(key_hint, key, owner): self._below(key, named.get(key, hint), item, owner)
                for key, item in items.items()}
        if kind is defaultdict:
            return defaultdict(_factory_of(hint), made)
        return made if kind is object or isabstract(kind) else kind(made)

    def _key(self, hint: Any, key: str, owner: type | None) -> Any:
        options = _options_of(hint)
        is_text = any(option.kind is object or _fit(option, key) > 1 for option in options)
        try:
            value = key if is_text else json.loads(key)
        except ValueError:
            value = key
        return self._below(key, hint, value, owner)

    def _record(self, kind: Any, members: dict[str, Any], arguments: tuple[Any, ...] = ()) -> Any:
        number = members.get("id")
        key = name_of(kind), None if isinstance(number, (list, dict)) else number
        if REFERENCE_KEY in members:
            if key not in self.objects:
                self.objects[key] = kind.__new__(kind)
                self.awaited.add(key)
                # A set may ask for its hash before the rest of it is there.
                object.__setattr__(self.objects[key], "id",
                                   self._below("id", _hints_of(kind).get("id", Any), number, kind))
            return self.objects[key]
        made = self.objects[key] if key in self.awaited else kind.__new__(kind)
        self.awaited.discard(key)
        self.objects[key] = made
        hints, fields = _hints_of(kind), _dataclass_fields(kind)
        if arguments:
            given = dict(zip(getattr(kind, "__parameters__", ()), arguments))
            hints = {name: _filled_in(hint, given) for name, hint in hints.items()}
        for name, field in fields.items():
            if name not in members:
                _set_default(made, field)
        for name, member in members.items():
            if name != TYPE_KEY:
                value = self._below(name, hints.get(name, Any), member, kind)
                try:
                    object.__setattr__(made, name, _like_default(value, fields.get(name)))
                except AttributeError:
                    raise _Misfit(f".{name}: {name_of(kind)} has no such slot") from None
        return made


class _Option(typing.NamedTuple):
    """One of the types that an annotation allows."""

    kind: Any
    arguments: tuple[Any, ...] = ()
    notes: tuple[Any, ...] = ()
    """What Annotated adds."""


_ANYTHING = _Option(object)


def _options_of(hint: Any, notes: tuple[Any, ...] = ()) -> list[_Option]:
    if type(hint) is type:
        return [_Option(hint, (), notes)]
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _options_of(arguments[0], arguments[1:])
    if origin in _UNIONS or origin is typing.Final:
        return [option for each in arguments for option in _options_of(each, notes)]
    if origin is Literal:
        return [_Option(type(each)) for each in arguments]
    kind = origin or hint
    if isinstance(kind, type):
        return [_ANYTHING if kind is Any else _Option(kind, arguments, notes)]
    # These are what a NewType, the statement `type` and a TypeVar stand for.
    for name in "__supertype__", "__value__", "__bound__":
        if (meant := getattr(kind, name, None)) is not None:
            return _options_of(meant[arguments] if arguments else meant, notes)
    return [_ANYTHING]


def _filled_in(hint: Any, given: dict[Any, Any]) -> Any:
    """The annotation of a generic class's field, with its type variables replaced."""
    if isinstance(hint, TypeVar):
        return given.get(hint, hint)
    variables = getattr(hint, "__parameters__", ()) if get_origin(hint) else ()
    return hint[tuple(given.get(each, each) for each in variables)] if variables else hint


def _fit(option: _Option, value: Any) -> float:
    """How well a type suits a value. 0 is not at all."""
    kind = option.kind
    if _is_enum(kind):
        try:
            _member_of(kind, value)
            return 3
        except ValueError:
            return 0
    if issubclass(kind, _SCALARS):
        return 2 * (type(value) in _SCALARS and issubclass(kind, type(value)))
    if type(value) is list and issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return 3 if len(kind._fields) == len(value) else 2
    if issubclass(kind, (abc.Mapping, abc.Sequence)):
        return 2 * (type(value) is (dict if issubclass(kind, abc.Mapping) else list))
    if type(value) is dict and is_record(kind):
        names = set(fields_of(kind))
        return 3 if names == value.keys() else 1 + len(names & value.keys()) / (len(value) + 1)
    return 0 if dataclasses.is_dataclass(kind) else 1


def _class_named(name: Any, options: list[_Option], owner: type | None) -> type | None:
    """A file must not choose just any class. So it is one that the game's own code leads to."""
    kinds = [option.kind for option in options if is_record(option.kind)]
    if owner is not None and any(option.kind is object for option in options):
        module = owner.__module__
        kinds += [owner] + [each for each in classes_in(sys.modules.get(module)) if is_record(each)
                            and (each.__module__ == module or dataclasses.is_dataclass(each))]
    for kind in kinds:
        if name_of(kind) == name:
            return typing.cast(type, kind)
        # dataclass(slots=True) leaves an earlier class of the same name behind.
        kinds += reversed(type.__subclasses__(kind))
    if any(issubclass(option.kind, abc.Mapping) for option in options) or not kinds:
        return None
    raise _Misfit(f": it is a {name}, which its annotation does not allow; name that class there")


@lru_cache(maxsize=None)
def _hints_of(kind: type) -> dict[str, Any]:
    names: dict[str, Any] = {base.__name__: base for base in kind.__mro__}  # They may be local.
    while True:
        try:
            return typing.get_type_hints(kind, None, names, include_extras=True)
        except (NameError, TypeError) as error:
            missing = getattr(error, "name", None)
            if missing is None or missing in names or (found := _loaded(missing)) is None:
                raise _Misfit(f": the annotations of {name_of(kind)} cannot be read: {error}; "
                              "import what they name into its module") from None
            names[missing] = found


def _loaded(name: str) -> Any:
    """The one module or class of a name that is imported only under TYPE_CHECKING, or None."""
    members = [getattr(module, "__dict__", {}).get(name) for module in list(sys.modules.values())]
    found = {each for each in members + [sys.modules.get(name)]
             if issubclass(type(each), (type, types.ModuleType))}
    return found.pop() if len(found) == 1 else None


@lru_cache(maxsize=None)
def _dataclass_fields(kind: type) -> dict[str, dataclasses.Field[Any]]:
    declared = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return {field.name: field for field in declared}


def _set_default(made: Any, field: dataclasses.Field[Any]) -> None:
    if field.default is not dataclasses.MISSING:
        object.__setattr__(made, field.name, field.default)
    elif field.default_factory is not dataclasses.MISSING:
        object.__setattr__(made, field.name, field.default_factory())
    elif field.init and field.name in fields_of(type(made)):
        raise _Misfit(f".{field.name}: it is missing, and has no default")


def _factory_of(hint: Any) -> Any:
    """What makes a defaultdict's values, which may be defaultdicts too."""
    kind = _options_of(hint)[0].kind
    return partial(restore, hint, {}) if kind is defaultdict else None if kind is object else kind


def _like_default(value: Any, field: dataclasses.Field[Any] | None) -> Any:
    """Neither JSON nor an annotation has a deque's maxlen, or a defaultdict's factory."""
    if (type(value) not in (deque, defaultdict) or field is None
            or field.default_factory is dataclasses.MISSING):
        return value
    default = field.default_factory()
    if type(default) is not type(value):
        return value
    return (deque(value, default.maxlen) if type(value) is deque
            else defaultdict(default.default_factory, value))


def _is_enum(kind: type) -> bool:
    return issubclass(kind, Enum)


def _member_of(kind: Any, value: Any) -> Any:
    if issubclass(kind, (*_SCALARS, tuple)):
        return kind(tuple(value) if type(value) is list else value)
    names = kind.__members__
    if type(value) is str and value in names:
        return names[value]
    if type(value) is str and issubclass(kind, Flag):
        return kind(sum(names[part].value if part in names else int(part)
                        for part in value.split("|")))
    raise ValueError(f"it has no member {value!r}")


def _array_of(numpy: Any, option: _Option, value: Any) -> Any:
    shapes = [note for note in option.notes if isinstance(note, tuple)]
    dtypes = [note for note in option.notes if isinstance(note, numpy.dtype)]
    dtypes += [each for argument in option.arguments[1:] for each in get_args(argument)
               if isinstance(each, type) and issubclass(each, numpy.generic)]
    if not dtypes:
        raise ValueError("its dtype is unknown; annotate it like NDArray[numpy.float32]")
    dtype = numpy.dtype(dtypes[0])

    array = numpy.array(_rows_of(value) if dtype.names else value, dtype).view(option.kind)
    return array.reshape(shapes[0]) if shapes else array


def _rows_of(value: Any) -> Any:
    """NumPy takes a tuple for each element of a structured array."""
    if type(value) is dict:
        return tuple(map(_rows_of, value.values()))
    return list(map(_rows_of, value)) if type(value) is list else value


def _generator_of(numpy: Any, state: dict[str, Any]) -> Any:
    kinds = {kind.__name__: kind for kind in numpy.random.BitGenerator.__subclasses__()}
    bits = kinds[state["bit_generator"]](0)
    bits.state = state
    return numpy.random.Generator(bits)
