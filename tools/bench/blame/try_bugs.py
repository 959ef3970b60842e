#!/usr/bin/python3 -B
"""Runs `replay blame` on planted bugs, and prints its leads and their score."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from blame_trials import Outcome, Trial, summarise, totals
from game_builds import LIBRARY, WAYS
from planted_bugs import Bug


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", nargs="*", metavar="BUG", help="a bug's name (default: all)")
    parser.add_argument("--set", default="tuning", help="the set of bugs (default: tuning)")
    parser.add_argument("--game", choices=sorted({way.game for way in WAYS}))
    parser.add_argument("--way", action="append", choices=[way.name for way in WAYS],
                        help="may be repeated (default: all)")
    parser.add_argument("--build", type=Path, default=LIBRARY.parent / "build",
                        help="Replay's build folder (default: build)")
    parser.add_argument("--folder", type=Path,
                        help="keeps the games' builds between runs (default: BUILD/planted-bugs)")
    parser.add_argument("--leads", type=int, default=3, help="how many to print (default: 3)")
    parser.add_argument("--commands", action="store_true", help="also print each call of blame")
    parser.add_argument("--check", action="store_true",
                        help="only check that each bug diverges, and the harmless changes do not")
    return parser.parse_args()


def check(trial: Trial, bugs: list[Bug]) -> bool:
    is_sound = True
    for bug in [None, *bugs]:
        result = trial.verify(bug)
        is_right = result["verdict"] == ("diverged" if bug else "ok")
        is_sound &= is_right
        line = f"  {bug.name if bug else 'harmless changes':<28} {result['verdict']}"
        if bug:
            fault = bug.locate(trial.set.refactored)
            line += f" at {result.get('failingTick')}: {fault.file}:{fault.lines} {fault.function}"
        print(line + ("" if is_right else "  WRONG"), flush=True)
    return is_sound


def blame(trial: Trial, bug: Bug, arguments: argparse.Namespace) -> Outcome:
    outcome = trial.blame(bug)
    fault = outcome.fault
    print(f"  {bug.name} ({bug.kind}; {fault.file}:{fault.lines} {fault.function}): "
          f"{summarise(outcome)}, {outcome.seconds:.1f} s", flush=True)
    if arguments.commands:
        settings = [f"{name}={os.environ[name]}" for name in ["PYTHONPATH", "REPLAY_LIBRARY"]]
        print("    $", shlex.join(["env", *settings, *trial.call("blame", bug)]))
    for lead in outcome.answer.get("leads", [])[:arguments.leads]:
        print(f"      {Path(lead.get('file') or '').name}:{lead.get('line')} "
              f"{lead.get('function')}: {lead.get('why')}")
    return outcome


def main(arguments: argparse.Namespace) -> bool:
    build = arguments.build.resolve()
    folder = (arguments.folder or build / "planted-bugs").resolve()
    os.environ["PYTHONPATH"] = str(LIBRARY / "bindings/python")
    os.environ["REPLAY_LIBRARY"] = str(build / "libreplay/libreplay_c.so")
    is_sound, is_any_chosen = True, False
    for way in WAYS:
        if way.name not in (arguments.way or [way.name]) or arguments.game not in (None, way.game):
            continue
        trial = Trial(build / "bin/replay", way, arguments.set, folder)
        bugs = [bug for bug in trial.set.bugs if bug.name in (arguments.bugs or [bug.name])]
        if not bugs:
            continue
        is_any_chosen = True
        print(f"{arguments.set}, {way.name}")
        if arguments.check:
            is_sound &= check(trial, bugs)
            continue
        for name, value, remark in totals([blame(trial, bug, arguments) for bug in bugs]):
            print(f"  {name}: {value} {remark}")
    if not is_any_chosen:
        sys.exit("no bug has that name, game and way")
    return is_sound


if __name__ == "__main__":
    sys.exit(0 if main(parse_arguments()) else 1)
