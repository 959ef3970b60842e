"""Finds the lines that change the requested fields of a state.

Only state() knows how a field comes from the game's objects, so it is called after each line that
stores something. Once that has used up its budget, it is called after the stores that look as if
they concern a field, and ever more rarely after the others. A change is then matched with one of
the stores since the last call. Work is counted and not timed, so that a trace is repeatable.
"""

from __future__ import annotations

import dis
import re
import sys
from enum import Enum
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, Callable, NamedTuple

from ._packer import Packer
from ._paths import ABSENT, PathReader, json_text
from ._peek import SCALARS, UNKNOWN, attribute, attributes, is_numpy
from ._places import game_file
from ._statements import statements_of

# A unit of work is about a line of Python that runs untraced.
_WORK_FOR_EVERY_STORE = 2_000_000
_WORK_FOR_LIKELY_STORES = 4_000_000
_WORK_FOR_EACH_GAP = 400_000
_MOST_PENDING = 200_000
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")


class Store(NamedTuple):
    frame: int
    position: int
    """The number of events that came before it."""
    words: frozenset[str]
    """The names in the source of what it stored to."""
    key: Any
    value: Any
    """UNKNOWN unless it is a scalar, since a trace must not keep the game's objects alive."""
    is_likely: bool


class Write(NamedTuple):
    store: Store
    path: str
    before: str
    after: str


class _HasEffects(BaseException):
    """Ends a call of state() that could disturb the tick, before it does."""


class Watch:
    def __init__(self, state: Callable[[], Any], packer: Packer, paths: list[str],
                 limit: Callable[[str], None]) -> None:
        self.writes: list[Write] = []
        self._state, self._reader, self._limit = state, PathReader(packer), limit
        self._texts = dict.fromkeys(paths, "")
        self._words = {word for path in paths for word in _words_of(path)}
        self._ids = {each for path in paths for each in re.findall(r'\[id="?(.*?)"?\]', path)}
        self._ids.update(each for path in paths for each in re.findall(r"\.(\d+)\.", path))
        self._pending: list[Store] = []
        self._places: set[int] = set()
        self._is_due = self._has_effects = False
        self._cost = self._looks = self._failures = self._skipped = 0
        self._work = self._likely_work = 0
        self._gap = 1

    def begin(self) -> None:
        """Reads the values before the tick."""
        self._measure()
        self._look()

    def add(self, frame: int, position: int, words: frozenset[str], owner: Any, key: Any,
            value: Any) -> None:
        """Tells of one store. `owner`, `key` and `value` may be UNKNOWN."""
        if type(value) not in SCALARS:
            value = _scalar_of(value)
        if type(key) not in SCALARS:
            key = _scalar_of(key[-1] if type(key) is tuple and key else key)
        is_likely = self._is_likely(owner, key)
        if frame not in self._places:
            self._places.add(frame)
            self._is_due |= not words.isdisjoint(self._words)
        self._is_due |= is_likely
        self._pending.append(Store(frame, position, words, key, value, is_likely))
        if len(self._pending) > _MOST_PENDING:
            del self._pending[:_MOST_PENDING // 2]

    def check(self) -> None:
        """Call it after the stores of a line."""
        self._skipped += 1
        is_likely = self._is_due and self._likely_work < _WORK_FOR_LIKELY_STORES
        self._is_due = False
        if self._has_effects or not (is_likely or self._skipped >= self._gap):
            return
        before = self._reader.work
        # A state may grow, above all in start.
        if self._failures or self._looks & (self._looks - 1) == 0 or self._looks % 256 == 0:
            self._measure()
        if not self._has_effects:
            self._look()
        work = self._reader.work - before
        if is_likely and self._skipped < self._gap:
            self._likely_work += work
        else:
            self._work += work
            excess = max(self._work - _WORK_FOR_EVERY_STORE, 0)
            self._gap = 2 ** (excess // _WORK_FOR_EACH_GAP)
        self._skipped = 0

    def end(self) -> None:
        self._look()
        if self._failures:
            self._limit("The fields were not followed to the end, since state() then raised.")

    def _is_likely(self, owner: Any, key: Any) -> bool:
        reader = self._reader
        address = id(owner)
        if address in reader.parts:
            return True
        if address in reader.holders:
            return key is UNKNOWN or str(key) in self._words
        if type(owner) is list and owner and key is UNKNOWN:
            owner = owner[-1]  # It may just have been appended.
        return bool(self._ids) and owner is not UNKNOWN and reader.id_of(owner) in self._ids

    def _look(self) -> None:
        reader = self._reader
        reader.work += self._cost + 20
        reader.holders, reader.parts = {}, {}
        self._looks += 1
        try:
            state = self._state()
            texts = {path: reader.text_at(state, path) for path in self._texts}
        except Exception:  # In the middle of a tick, the game need not be fit to be shown.
            self._failures += 1
            return
        self._failures = 0
        for path, after in texts.items():
            before = self._texts[path]
            if after != before and self._pending and (before or after != ABSENT):
                self._explain(path, before, after)
        self._texts, self._pending = texts, []

    def _explain(self, path: str, before: str, after: str) -> None:
        words = _words_of(path)
        names = [word for word in words if not word.isdigit() and word != "id"]

        def fit(store: Store) -> int:
            return (6 * (store.value is not UNKNOWN and json_text(store.value) == after)
                    + 3 * store.is_likely + 2 * (str(store.key) in words[-1:])
                    + 2 * (not store.words.isdisjoint(names[-1:]))
                    + (not store.words.isdisjoint(names)))

        fits = [fit(store) for store in self._pending]
        most = max(fits)
        best = [store for store, each in zip(self._pending, fits) if each == most]
        is_certain = len({store.frame for store in self._pending}) == 1
        if not is_certain and most == 0:
            self._limit(f"{path} changed, but the line was not found: {self._obstacle()}.")
            return
        if not is_certain and not (best[-1].is_likely and best[-1] is self._pending[-1]):
            self._limit("Some writes were matched with their lines by name and value only, and "
                        f"others may be missing: {self._obstacle()}.")
        self.writes.append(Write(best[-1], path, before, after))

    def _obstacle(self) -> str:
        if self._has_effects:
            return "state() changes the game or takes a lock, so it cannot be called during a tick"
        if self._gap == 1:
            return "state() raised an exception until then"
        return "state() is too slow to call after each line; let it return the game's own objects"

    def _measure(self) -> None:
        """Learns what a call of state() costs, and whether it is safe."""
        lines = 0

        def count(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal lines
            lines += 1
            if event == "call" and _has_effects(frame.f_code):
                raise _HasEffects
            return count

        def run() -> Any:
            usual = sys.gettrace()
            sys.settrace(count)
            try:
                return self._state()
            finally:
                sys.settrace(usual)

        try:
            self._cost = _count_copies(sys.call_tracing(run, ()), self._state(), 0) + lines
        except _HasEffects:
            self._has_effects = True
        except Exception:
            self._cost = lines
        self._reader.work += 8 * self._cost


def _words_of(path: str) -> list[str]:
    return re.findall(r'[^.\[\]=",]+', path)


def _scalar_of(value: Any) -> Any:
    if value is UNKNOWN:
        return value
    if issubclass(type(value), Enum):
        return attribute(value, "_value_" if issubclass(type(value), (int, str)) else "_name_")
    return value.item() if is_numpy(value, "number", "bool_") else UNKNOWN


def _count_copies(a: Any, b: Any, depth: int) -> int:
    """About how many values two results of state() do not share."""
    if a is b or type(a) is not type(b) or type(a) in SCALARS or depth > 8:
        return 1
    if is_numpy(a, "ndarray"):
        return int(1 + a.size // 64)
    if type(a) not in (list, tuple):
        a, b = ([*(each if type(each) is dict else attributes(each)).values()] for each in (a, b))
    sample = list(zip(a[:16], b[:16]))
    total = sum(_count_copies(left, right, depth + 1) for left, right in sample)
    return 1 + total * len(a) // max(len(sample), 1)


@lru_cache(maxsize=None)
def _has_effects(code: CodeType) -> bool:
    """Whether a function of the game's stores to its `self`, or has a `with` that may be a lock."""
    file = game_file(code.co_filename) if code.co_name not in _CONSTRUCTORS else None
    statements = (statements_of(file) if file else None) or {}
    own = [statements[line].analysed for _, line in dis.findlinestarts(code) if line in statements]
    return any(each.enters or any(target.owner_name.split(".")[0] == "self"
                                  for target in each.targets) for each in own)
