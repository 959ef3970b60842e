"""Reads a set of bugs, and plants them in a game's source. README.md describes a set's file."""

import difflib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

Sources = dict[str, str]
"""The text of each of a game's files, by its name."""

# A definition in Python, or one in C, which starts in the first column.
DEFINITION = re.compile(r"\s*def (\w+)\(|(?:\w[^=(]*[ *])(\w+)\(")


@dataclass(frozen=True)
class Edit:
    name: str
    file: str
    old: str
    new: str

    def apply(self, sources: Sources) -> Sources:
        text = sources[self.file]
        if text.count(self.old) != 1:
            raise ValueError(f"{self.name}: {self.file} has its old text {text.count(self.old)} "
                             "times, and must have it once")
        return sources | {self.file: text.replace(self.old, self.new)}


@dataclass(frozen=True)
class Fault:
    """Where a bug is, in the source that has it."""
    file: str
    function: str
    lines: list[int]


@dataclass(frozen=True)
class Bug(Edit):
    kind: str
    used_at: str = ""

    def locate(self, sources: Sources) -> Fault:
        """`sources` does not have the bug yet."""
        text = self.apply(sources)[self.file]
        lines = [line + 1 for tag, _, _, first, end in compare(sources[self.file], text)
                 if tag != "equal" for line in range(first, max(end, first + 1))]
        if self.used_at:
            lines.insert(0, text.count("\n", 0, text.index(self.used_at)) + 1)
        for line in reversed(text.splitlines()[:lines[0]]):
            if found := DEFINITION.match(line):
                return Fault(self.file, found[1] or found[2], lines)
        raise ValueError(f"{self.name}: it is in no function, so it needs used_at")


@dataclass(frozen=True)
class BugSet:
    original: Sources
    refactored: Sources  # It has the harmless changes, and no bug.
    bugs: list[Bug]


def read_set(game: Path, name: str) -> BugSet:
    original = {path.name: path.read_text() for path in sorted(game.iterdir()) if path.is_file()}
    data = tomllib.loads((game / "bugs" / f"{name}.toml").read_text())
    refactored = original
    for change in data["harmless"]:
        refactored = Edit(**change).apply(refactored)
    return BugSet(original, refactored, [Bug(**bug) for bug in data["bug"]])


def compare(old: str, new: str) -> list[tuple[str, int, int, int, int]]:
    return list(difflib.SequenceMatcher(None, old.splitlines(), new.splitlines(),
                                        autojunk=False).get_opcodes())


def line_after_change(old: str, new: str, line: int) -> int:
    """Returns the line of `new` that stands where `line` of `old` did."""
    for tag, old_first, old_end, first, _ in compare(old, new):
        if old_first < line <= old_end:
            return first + (line - old_first if tag == "equal" else 1)
    return 0
