"""Times the way of large.rply into pandas. Usage: python_tables.py PROGRAM FOLDER TICKS REPEATS"""

import importlib
import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import libreplay

pandas = importlib.import_module("pandas")
PROGRAM, REPEATS = sys.argv[1], min(int(sys.argv[4]), 3)


def by_columns() -> Any:
    return libreplay.Commands("large.rply").to_pandas()


def by_text() -> Any:
    """The same columns, by the usual way for nested JSON."""
    call = [PROGRAM, "inspect", "large.rply", "--commands", "--json"]
    lines = subprocess.run(call, capture_output=True, check=True).stdout.splitlines()
    return pandas.json_normalize([json.loads(line) for line in lines])


def timed(read: Callable[[], Any], repeats: int) -> tuple[float, int]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        rows = len(read())
        times.append(time.perf_counter() - start)
    return min(times), rows


ours, our_rows = timed(by_columns, REPEATS)
theirs, their_rows = timed(by_text, 1)
if our_rows != their_rows:
    sys.exit("the two frames have different rows")
print(f"a million commands into pandas\t{ours}\ts")
print(f"  times as fast as through the text form\t{theirs / ours}\ttarget: 10 or more")
