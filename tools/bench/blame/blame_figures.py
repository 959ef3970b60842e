"""Prints the figures of `replay-bench blame`.

Usage: blame_figures.py PROGRAM quick|full SET FOLDER TICKS REPEATS
An empty SET stands for every set.
"""

import sys
from pathlib import Path

from blame_trials import TICKS, Trial, summarise, totals
from game_builds import HERE, WAYS


def show(name: str, value: float, remark: str) -> None:
    print(f"{name}\t{value}\t{remark}")


def measure(trial: Trial, title: str, is_quick: bool) -> None:
    if trial.verify(None)["verdict"] != "ok":
        sys.exit(f"{title}: the harmless changes alter the game")
    outcomes = []
    for bug in trial.set.bugs[:1] if is_quick else trial.set.bugs:
        outcomes.append(trial.blame(bug))
        show(f"{title}: {bug.name}", outcomes[-1].seconds, f"s; {summarise(outcomes[-1])}")
    for name, value, remark in totals(outcomes):
        show(f"  {name}", value, remark)


def main(program: Path, is_quick: bool, set_name: str, folder: Path) -> None:
    for way in WAYS:
        every_set = sorted(path.stem for path in (HERE / way.game / "bugs").glob("*.toml"))
        for name in [set_name] if set_name else ["tuning"] if is_quick else every_set:
            measure(Trial(program, way, name, folder, 100 if is_quick else TICKS),
                    f"{name}, {way.name}", is_quick)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "quick", sys.argv[3], Path(sys.argv[4]).resolve())
