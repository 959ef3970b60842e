"""Times recording through the Python binding against its foreign calls alone.

Usage: python_recording.py FOLDER TICKS REPEATS. Each line of output is a figure's name, its value
and its remark, with tabs between them.
"""

import json
import sys
import time
from ctypes import c_void_p
from pathlib import Path
from typing import Any, Callable

import libreplay
from libreplay._native import library
from libreplay._structs import ABI_VERSION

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


def timed(loop: Callable[[], None], commands: list[Any]) -> float:
    """The nanoseconds of processor time for each command, and for each half of a tick."""
    start = time.process_time_ns()
    loop()
    return (time.process_time_ns() - start) / (TICKS * (len(commands) + 2))


def through_binding(commands: list[Any]) -> float:
    def loop() -> None:
        for _ in range(TICKS):
            for command in commands:
                recorder.add("p1", command)
            recorder.step()

    with libreplay.Recorder(PATH, Idle(), overwrite=True) as recorder:
        return timed(loop, commands)


def bare(commands: list[Any]) -> float:
    """A loop of its own straight through ctypes, with every argument prepared and no check."""
    def loop() -> None:
        for _ in range(TICKS):
            for payload, size in sized:
                add(handle, b"p1", payload, size)
            begin_tick(handle, -1)
            set_state(handle, state, state_size, 0)

    native, recorded = library(), PATH.read_bytes()
    info = (b"idle", b"", b"", 60, 1, b"json", b"json")
    setup = native.replay_recorder_setup((ABI_VERSION, info), b'{"overwrite":true}')
    handle = c_void_p(native.replay_recorder_start(bytes(PATH), setup))
    add, begin_tick = native.replay_recorder_add, native.replay_recorder_begin_tick
    set_state = native.replay_recorder_set_state
    state, *payloads = (json.dumps(each, separators=(",", ":")).encode()
                        for each in [STATE, *commands])
    state_size, sized = len(state), [(payload, len(payload)) for payload in payloads]
    elapsed = timed(loop, commands)
    native.replay_recorder_finish(handle)
    native.replay_recorder_close(handle)
    if PATH.read_bytes() != recorded:
        sys.exit("the binding and the bare calls recorded different files")
    return elapsed


def empty(commands: list[Any]) -> float:
    """As many calls, of a function that takes nothing and does nothing."""
    def loop() -> None:
        for _ in range(TICKS * (len(commands) + 2)):
            call()

    call = library().replay_abi_version
    return timed(loop, commands)


def measure(case: str, commands: list[Any]) -> None:
    rounds = [(through_binding(commands), bare(commands), empty(commands)) for _ in range(REPEATS)]
    ours, same, nothing = (min(each[which] for each in rounds) for which in range(3))
    print(f"Python, {case}: a call\t{ours}\tns")
    print(f"  against the same calls, bare\t{ours / same}\ttimes the time; target 2")
    print(f"  against a call that does nothing\t{ours / nothing}\ttimes the time")


MOVE = {"type": "move", "x": 3, "y": 4}
measure("no command", [])
measure("one command a tick", [MOVE])
measure("ten strings a tick", ["left"] * 10)
measure("ten objects a tick", [MOVE] * 10)
