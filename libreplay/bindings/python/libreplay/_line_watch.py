"""Finds out in which starts and steps a few lines run. formats/protocol.md gives the result."""

from __future__ import annotations

import dis
import sys
from types import CodeType, FrameType
from typing import Any, Callable

from ._places import game_file


class LineWatch:
    def __init__(self, request: dict[str, Any]) -> None:
        self._places = [(place["file"], place["line"]) for place in request["places"]]
        self._most: int = request["most"]
        self._calls: dict[tuple[str | None, int], list[int]] = {each: [] for each in self._places}
        self._watched: dict[CodeType, dict[int, list[int]]] = {}
        """For each function: the lines that are still watched, and the calls in which they ran."""
        self._call = -1

    def run(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        self._call += 1
        usual = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return function(*arguments, **keywords)
        finally:
            sys.settrace(usual)

    def result(self) -> dict[str, Any]:
        return {"calls": [self._calls[place] for place in self._places]}

    def _on_call(self, frame: FrameType, _: str, __: Any) -> Any:
        code = frame.f_code
        lines = self._watched.get(code)
        if lines is None:
            file = game_file(code.co_filename)
            lines = self._watched[code] = {
                line: self._calls[file, line] for _, line in dis.findlinestarts(code)
                if (file, line) in self._calls}
        return self._on_line if lines else None

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        lines = self._watched[frame.f_code]
        calls = lines.get(frame.f_lineno) if event == "line" else None
        if calls is not None and len(calls) >= self._most:
            del lines[frame.f_lineno]
        elif calls is not None and calls[-1:] != [self._call]:
            calls.append(self._call)
        return self._on_line
