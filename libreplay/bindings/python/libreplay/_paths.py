"""Finds a field in what a game's state() returns, by a path such as `units[id=7].hp`."""

from __future__ import annotations

import json
import re
from itertools import islice
from typing import Any

from ._classes import REFERENCE_KEY, TYPE_KEY, Reading, name_of
from ._packer import Packer
from ._peek import SCALARS, UNKNOWN, attribute, attributes, is_numpy, is_plain
from ._texts import shortened, text_of

ABSENT = "absent"
_SELECTOR = re.compile(r'\[(?:(\d+)|id=("(?:[^"\\]|\\.)*"|[^\]]*))\]')
_QUOTED_NAME = re.compile(r'\[("(?:[^"\\]|\\.)*")\]')
_NAME_END = re.compile(r"[.\[]|$")
_MOST_VALUES = 5000
"""A field that is a whole object or list is compared by this many of its values."""


class PathReader:
    def __init__(self, packer: Packer) -> None:
        self.work = 0
        """The number of values that it has looked at."""
        self.holders: dict[int, Any] = {}
        """The objects on the way to the fields that were read, by their addresses."""
        self.parts: dict[int, Any] = {}
        """Likewise, the objects that are a field or inside one."""
        self._packer = packer
        self._positions: dict[str, int] = {}
        self._key_names: dict[tuple[type, Any], str] = {}
        self._left = 0

    def text_at(self, state: Any, path: str) -> str:
        found = self._follow(state, path if path.startswith("[") else "." + path)
        if found is UNKNOWN and path == "value" and type(self._opened(state)) is not dict:
            found = state
        if found is UNKNOWN:
            return ABSENT
        self._left = _MOST_VALUES
        return json_text(self._plain(found, is_element=path.endswith("]"), depth=0))

    def _opened(self, value: Any) -> Any:
        """A dict, a sequence or a scalar that is stored as `value` is."""
        kind = type(value)
        if kind in SCALARS or kind in (dict, list, tuple):
            return value
        if is_numpy(value, "ndarray", "generic"):
            if value.ndim:
                return value
            names = value.dtype.names
            return {name: value[name] for name in names} if names else value.item()
        description = self._packer.describe(kind)
        if description.reading == Reading.RECORD:
            members = attributes(value)
            for name in description.ignored:
                members.pop(name, None)
            return {**members, TYPE_KEY: description.name} if description.is_named else members
        if description.reading == Reading.ENUM and value._name_:
            return value._name_
        converted = description.convert(value) if description.convert else None
        if type(converted) in (dict, list, tuple):
            self.work += len(converted) // 8
        return None if type(converted) is kind else self._opened(converted)

    def _follow(self, value: Any, rest: str) -> Any:
        if not rest or value is UNKNOWN:
            return value
        self.work += 10
        self.holders[id(value)] = value
        opened = self._opened(value)
        if type(opened) in SCALARS:
            return UNKNOWN
        quoted = _QUOTED_NAME.match(rest)
        if quoted and type(opened) is dict:
            name = json.loads(quoted[1])
            members = opened if name in opened else self._by_name(opened)
            return self._follow(members.get(name, UNKNOWN), rest[quoted.end():])
        if rest[0] == "[":
            selector = _SELECTOR.match(rest)
            if selector is None:
                return UNKNOWN
            return self._follow(self._element(opened, selector), rest[selector.end():])
        if type(opened) is not dict:
            return UNKNOWN
        if rest == "." + REFERENCE_KEY:
            return name_of(type(value))
        # A member's name may itself hold a dot or a bracket.
        ends = [end.start() for end in _NAME_END.finditer(rest, 1)]
        members = opened if any(rest[1:end] in opened for end in ends) else self._by_name(opened)
        for end in ends:
            found = self._follow(members.get(rest[1:end], UNKNOWN), rest[end:])
            if found is not UNKNOWN:
                return found
        return UNKNOWN

    def _by_name(self, members: dict[Any, Any]) -> dict[str, Any]:
        self.work += 2 * len(members)
        return {self._name_of(key): each for key, each in members.items()}

    def _name_of(self, key: Any) -> str:
        if type(key) in (str, int):
            return str(key)
        if not is_plain(key):
            self.work += 30
            return self._packer.name_of_key(key)
        if (type(key), key) not in self._key_names:
            self._key_names[type(key), key] = self._packer.name_of_key(key)
        return self._key_names[type(key), key]

    def _element(self, opened: Any, selector: re.Match[str]) -> Any:
        index, wanted = selector.groups()
        if index is not None:
            is_there = type(opened) is not dict and int(index) < len(opened)
            return opened[int(index)] if is_there else UNKNOWN
        if wanted.startswith('"'):
            wanted = json.loads(wanted)
        elements = list(opened.values()) if type(opened) is dict else opened
        # An element is mostly where it was, or a little nearer to the front.
        last = min(self._positions.get(selector.string, 0), len(elements) - 1)
        for positions in (range(last, -1, -1), range(last + 1, len(elements))):
            for position in positions:
                self.work += 5
                if self.id_of(elements[position]) == wanted:
                    self._positions[selector.string] = position
                    return elements[position]
        return UNKNOWN

    def id_of(self, value: Any) -> str | None:
        """As a path spells it, without quotes."""
        found = value.get("id", UNKNOWN) if type(value) is dict else attribute(value, "id")
        if found is UNKNOWN and is_numpy(value, "void") and "id" in (value.dtype.names or ()):
            found = value["id"]
        if found is UNKNOWN:
            return None
        return str(found) if type(found) is int else self._name_of(found)

    def _plain(self, value: Any, is_element: bool, depth: int) -> Any:
        self.work += 3
        self._left -= 1
        if type(value) in SCALARS:
            return value
        if depth > 20 or (not is_element and type(value) is not dict
                          and attribute(value, "id") is not UNKNOWN):
            return text_of(value)  # It is taken for a reference to an object that is elsewhere.
        self.parts[id(value)] = value
        opened, most = self._opened(value), max(self._left, 0)
        if type(opened) in SCALARS:
            return opened
        if type(opened) is dict:
            return {self._name_of(key): self._plain(each, False, depth + 1)
                    for key, each in islice(opened.items(), most)}
        elements = [self._plain(each, depth == 0 and not is_element, depth + 1)
                    for each in islice(opened, most)]
        return elements + [len(opened)] * (len(opened) > most)


def json_text(value: Any) -> str:
    if type(value) is int:
        return shortened(str(value))
    return shortened(json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True))
