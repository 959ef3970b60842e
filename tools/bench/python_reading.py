"""Times reading cards.rply against json.loads. Usage: python_reading.py FOLDER TICKS REPEATS"""

import itertools
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import libreplay

PATH, TICKS, REPEATS = Path(sys.argv[1], "cards.rply"), int(sys.argv[2]), int(sys.argv[3])


def by_reader() -> list[Any]:
    with libreplay.Reader(PATH) as reader:
        return [each.command for tick in itertools.islice(reader, TICKS) for each in tick.commands]


def least_seconds(read: Callable[[], list[Any]]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        read()
        times.append(time.process_time() - start)
    return min(times)


texts = [json.dumps(command) for command in by_reader()]
ours = least_seconds(by_reader)
bare = least_seconds(lambda: [json.loads(text) for text in texts])
print(f"Python's Reader, on cards\t{ours / len(texts) * 1e6}\tµs a command")
print(f"  times as long as json.loads alone\t{ours / bare}\t")
