"""Runs `replay blame` on planted bugs, and scores its leads."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from game_builds import HERE, Way, build, record
from planted_bugs import Bug, Fault, line_after_change, read_set

TICKS = 4000
NEAR = 2  # A lead this many lines from the fault, or fewer, has found its line.


@dataclass(frozen=True)
class Outcome:
    fault: Fault
    answer: dict[str, Any]
    seconds: float
    function_rank: int | None  # The first lead in the faulty function, counted from 1.
    line_rank: int | None  # The first lead near the faulty line.


class Trial:
    """One set of bugs, in a game that is built in one way."""

    def __init__(self, program: Path, way: Way, set_name: str, folder: Path, ticks: int = TICKS):
        self.program, self.way = program, way
        self.set = read_set(HERE / way.game, set_name)
        # Ways that differ only in the old build share the new ones.
        self.new_builds = folder / (way.game + "".join(way.flags)) / set_name
        self.old_folder = folder / way.name / "old"
        self.old = build(way, self.set.original, self.old_folder, way.keeps_old_source)
        self.replay = record(program, way, self.set.original, self.old, ticks,
                             folder / way.name / "recording")

    def build(self, bug: Bug | None) -> str:
        """With no bug, the build has only the harmless changes."""
        sources = bug.apply(self.set.refactored) if bug else self.set.refactored
        return build(self.way, sources, self.new_builds / (bug.name if bug else "harmless"))

    def call(self, subcommand: str, bug: Bug | None) -> list[str]:
        against = ["--against", self.old] if subcommand == "blame" else []
        return [str(self.program), subcommand, str(self.replay), "--model", self.build(bug),
                *against]

    def ask(self, call: list[str]) -> dict[str, Any]:
        ran = subprocess.run([*call, "--json"], cwd=self.replay.parent, capture_output=True,
                             text=True)
        if not ran.stdout:
            raise RuntimeError(f"{' '.join(call)}: {ran.stderr}")
        answer: dict[str, Any] = json.loads(ran.stdout.splitlines()[0])
        return answer

    def verify(self, bug: Bug | None) -> dict[str, Any]:
        return self.ask(self.call("verify", bug))

    def blame(self, bug: Bug) -> Outcome:
        call = self.call("blame", bug)
        start = time.perf_counter()
        answer = self.ask(call)
        seconds = time.perf_counter() - start
        fault = bug.locate(self.set.refactored)
        leads = [(rank, lead) for rank, lead in enumerate(answer.get("leads", []), 1)
                 if Path(lead.get("file") or "").name == fault.file]
        in_function = [rank for rank, lead in leads
                       if (lead.get("function") or "").split(".")[-1] == fault.function]
        near = [rank for rank, lead in leads
                if any(abs(self.line_of(lead, bug) - line) <= NEAR for line in fault.lines)]
        return Outcome(fault, answer, seconds, min(in_function, default=None),
                       min(near, default=None))

    def line_of(self, lead: dict[str, Any], bug: Bug) -> int:
        """Returns the lead's line in the new source, even if it names the old."""
        line: int = lead.get("line") or 0
        if (self.replay.parent / lead["file"]).resolve().parent != self.old_folder:
            return line
        return line_after_change(self.set.original[bug.file],
                                 bug.apply(self.set.refactored)[bug.file], line)


def totals(outcomes: list[Outcome]) -> list[tuple[str, float, str]]:
    """Returns each figure's name, value and remark."""
    def count(ranks: list[int | None], worst: int) -> int:
        return sum(rank is not None and rank <= worst for rank in ranks)

    functions = [outcome.function_rank for outcome in outcomes]
    lines = [outcome.line_rank for outcome in outcomes]
    of_all = f"of {len(outcomes)}"
    return [("the function, in the first three leads", count(functions, 3),
             f"{of_all}; target: 18 of 20"),
            ("the line, in the first three leads", count(lines, 3), f"{of_all}; target: 16 of 20"),
            ("the function, in the first lead", count(functions, 1), of_all),
            ("the line, in the first lead", count(lines, 1), of_all),
            ("the slowest", round(max(outcome.seconds for outcome in outcomes), 2),
             "s; target: under 10")]


def summarise(outcome: Outcome) -> str:
    return (f"tick {outcome.answer.get('tick')}, function at {outcome.function_rank or '-'}, "
            f"line at {outcome.line_rank or '-'}")
