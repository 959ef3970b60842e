"""The game's frames for an exception, a crash or a hang. formats/protocol.md gives their form."""

from __future__ import annotations

import contextlib
import faulthandler
import json
import os
import signal
import sys
import traceback
from types import FrameType
from typing import Any, Iterable, Iterator

_MOST_FRAMES = 60


def stack_of(error: BaseException) -> list[dict[str, Any]]:
    """Where it was raised, innermost first."""
    return _game_frames(reversed(list(traceback.walk_tb(error.__traceback__))))


def flush_output() -> None:
    """The program shows the game's last output beside its stack."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, RuntimeError, ValueError):
            stream.flush()


@contextlib.contextmanager
def reporting_stacks() -> Iterator[None]:
    """Meanwhile, a crash prints the stack, and so does SIGURG, which is sent to a hung game."""
    with contextlib.ExitStack() as undo:
        if not faulthandler.is_enabled():
            faulthandler.enable(2, all_threads=False)
            undo.callback(faulthandler.disable)
        # Windows has no such signal, and only the main thread may set a handler.
        with contextlib.suppress(AttributeError, ValueError):
            usual = signal.signal(signal.SIGURG, _print_stack)
            undo.callback(signal.signal, signal.SIGURG, usual or signal.SIG_DFL)
        yield


def _print_stack(_: int, frame: FrameType | None) -> None:
    frames = []
    for each, line in traceback.walk_stack(frame):
        if each.f_code is _print_stack.__code__:
            return  # This signal has interrupted the answer to an earlier one.
        # The frames further out belong to the script that called serve().
        if each.f_code.co_name == "callback" and each.f_globals.get("__package__") == __package__:
            break
        frames.append((each, line))
    flush_output()
    os.write(2, f"\x1ereplay: stack {json.dumps(_game_frames(frames))}\n".encode())


def _game_frames(frames: Iterable[tuple[FrameType, int]]) -> list[dict[str, Any]]:
    from ._places import function_name, game_file

    stack = [{"function": function_name(frame.f_code), "file": file, "line": line or 0}
             for frame, line in frames if (file := game_file(frame.f_code.co_filename))]
    return stack[:_MOST_FRAMES]
