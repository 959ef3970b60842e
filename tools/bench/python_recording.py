"""Times recording through the Python binding against its foreign calls alone.

Usage: python_recording.py FOLDER TICKS REPEATS. Each line of output is a figure's name, its value
and its remark, with tabs between them.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any, Callable

import libreplay
from libreplay._native import library

PATH, TICKS, REPEATS = Path(sys.argv[1], "game.rply"), int(sys.argv[2]), int(sys.argv[3])
STATE = {"x": 12, "y": 34, "score": 5600}


class Idle:
    name = "idle"

    def start(self, seed: int, config: Any) -> None:
        pass

    def step(self, commands: list[libreplay.Command]) -> None:
        pass

    def state(self) -> Any:
        return STATE


def through_binding(recorder: libreplay.Recorder, commands: list[Any]) -> None:
    for _ in range(TICKS):
        for command in commands:
            recorder.add("p1", command)
        recorder.step()


def bare(recorder: libreplay.Recorder, commands: list[Any]) -> None:
    """The same calls straight through ctypes, with every argument prepared and no check."""
    native, handle = library(), recorder._handle
    add, begin_tick = native.replay_recorder_add, native.replay_recorder_begin_tick
    set_state = native.replay_recorder_set_state
    state, *payloads = (json.dumps(each, separators=(",", ":")).encode()
                        for each in [STATE, *commands])
    state_size, sized = len(state), [(payload, len(payload)) for payload in payloads]
    for _ in range(TICKS):
        for payload, size in sized:
            add(handle, b"p1", payload, size)
        begin_tick(handle, -1)
        set_state(handle, state, state_size, 0)


def empty(recorder: libreplay.Recorder, commands: list[Any]) -> None:
    """As many calls, of a function that takes nothing and does nothing."""
    call = library().replay_abi_version
    for _ in range(TICKS * (len(commands) + 2)):
        call()


def run(loop: Callable[[libreplay.Recorder, list[Any]], None],
        commands: list[Any]) -> tuple[float, bytes]:
    """The nanoseconds of processor time for each call, and the file."""
    with libreplay.Recorder(PATH, Idle(), overwrite=True) as recorder:
        start = time.process_time_ns()
        loop(recorder, commands)
        elapsed = time.process_time_ns() - start
    return elapsed / (TICKS * (len(commands) + 2)), PATH.read_bytes()


def measure(case: str, commands: list[Any]) -> None:
    rounds = [[run(loop, commands) for loop in (through_binding, bare, empty)]
              for _ in range(REPEATS)]
    if rounds[0][0][1] != rounds[0][1][1]:
        sys.exit("the binding and the bare calls recorded different files")
    ours, same, nothing = (min(each[which][0] for each in rounds) for which in range(3))
    print(f"Python, {case}: a call\t{ours}\tns")
    print(f"  against the same calls, bare\t{ours / same}\ttimes the time; target 2")
    print(f"  against a call that does nothing\t{ours / nothing}\ttimes the time")


MOVE = {"type": "move", "x": 3, "y": 4}
measure("no command", [])
measure("one command a tick", [MOVE])
measure("ten strings a tick", ["left"] * 10)
measure("ten objects a tick", [MOVE] * 10)
