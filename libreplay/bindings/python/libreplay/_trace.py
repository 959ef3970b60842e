"""Traces one start or step of a game for `replay blame`. formats/protocol.md gives the result."""

from __future__ import annotations

import inspect
import json
import sys
import threading
from array import array
from collections import deque
from types import CodeType, FrameType
from typing import Any, Callable

from . import _notes
from ._packer import Packer
from ._peek import SCALARS, UNKNOWN, is_numpy
from ._places import function_name, game_file
from ._statements import Statement, statements_of, variable
from ._texts import is_generator, text_of, text_of_generator
from ._values import json_string
from ._watch import Watch

MOST_EVENTS = 250_000
"""After this many, lines are no longer listed."""
MOST_LINES = 1_000_000
"""After this many, the rest of the tick runs untraced."""
_SPARE_DEPTH = 200
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_CONTAINERS = (list, dict, set, deque, bytearray, array)
_ENDS_OF_LOOPS = (StopIteration, GeneratorExit)
_NO_WORDS: frozenset[str] = frozenset()
_Values = list[tuple[str, str]]


class _Function:
    """What is known about a code object of the game's."""

    def __init__(self, code: CodeType, file: str) -> None:
        self.code, self.file, self.name = code, file, function_name(code)
        self.statements = statements_of(file)
        self.is_anonymous = code.co_name.startswith("<") and code.co_name != "<module>"
        self.is_resumable = bool(code.co_flags & _RESUMABLE)
        self.gives_value = code.co_name in ("<lambda>", "<genexpr>")
        count = code.co_argcount + code.co_kwonlyargcount
        self.parameters = [] if self.is_anonymous or self.is_resumable else [
            name for name in code.co_varnames[:count] if name not in ("self", "cls")]
        self.own_names = frozenset(code.co_varnames) - frozenset(code.co_cellvars)
        self.unread = Statement(0, 0)
        """Stands for a line whose source is not known."""
        if self.statements is None:
            self.unread.bound = list(code.co_varnames)


class Tracer:
    def __init__(self, request: dict[str, Any], state: Callable[[], Any], packer: Packer) -> None:
        self.events: list[tuple[str, int, _Values]] = []
        self.frames: dict[tuple[int | None, str, str, int], int] = {}
        self.top: _Activation | None = None
        self.lines = 0
        self.generators: dict[int, tuple[Any, str]] = {}
        """The latest text of each random generator that was drawn from, by its address."""
        self._limits: dict[str, None] = {}
        fields = request.get("fields")
        self.watch = Watch(state, packer, fields, self.limit) if fields else None
        self._window = request.get("window")
        self._functions: dict[int, _Function] = {}
        self._notes = 0
        self._narrowed_after: int | None = None
        self._is_stopped = False
        self._thread = threading.get_ident()
        self.lists_lines = True
        self.follow_window()

    def run(self, has_state: bool, function: Callable[..., Any], *arguments: Any,
            **keywords: Any) -> Any:
        """Calls the game. `has_state` is false for a start."""
        if self.watch and has_state:
            self.watch.begin()
        usual, depth, hook = sys.gettrace(), sys.getrecursionlimit(), self._on_call
        sys.setrecursionlimit(depth + _SPARE_DEPTH)
        _notes.listener = self._on_note
        sys.settrace(hook)
        try:
            return function(*arguments, **keywords)
        finally:
            was_replaced = sys.gettrace() is not hook and not self._is_stopped
            sys.settrace(usual)
            _notes.listener = None
            sys.setrecursionlimit(depth)
            if was_replaced:
                self.stop("The trace ends early, since the game or a debugger called sys.settrace.")
            if threading.active_count() > 1:
                self._limit_to_thread()
            if self.watch and not self._is_stopped:
                self.watch.end()

    def limit(self, sentence: str) -> None:
        self._limits[sentence] = None

    def stop(self, why: str) -> None:
        self.limit(why)
        self._is_stopped = True
        self.narrow()

    def narrow(self) -> None:
        self.lists_lines = False
        if self._narrowed_after is None:
            self._narrowed_after = len(self.events)

    def follow_window(self) -> None:
        if self._window and self._narrowed_after is None:
            count = self._notes + (len(self.watch.writes) if self.watch else 0)
            self.lists_lines = self._window["first"] <= count < self._window["last"]

    def abandon(self, error: Exception | None = None) -> None:
        """Lets the rest of the tick run untraced."""
        sys.settrace(None)
        self.stop(f"The trace ends early, since the tracer met a {type(error).__name__}." if error
                  else f"Only the first {MOST_LINES:,} lines of the tick were traced.")

    def _limit_to_thread(self) -> None:
        self.limit("The game has other threads, and only the one that calls step was traced.")

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        try:
            code, caller = frame.f_code, self.top
            function = self._functions.get(id(code))
            if function is None:
                file = game_file(code.co_filename)
                if file is None:
                    return self._on_foreign_call(frame)
                function = self._functions[id(code)] = _Function(code, file)
                if function.statements is None:
                    self.limit(f"{file} cannot be read, so only its local variables are shown.")
            if caller is not None:
                caller.before_call(frame, function)
            self.top = _Activation(self, function, caller, frame)
            return self.top.on_event
        except Exception as error:
            return self.abandon(error)

    def _on_foreign_call(self, frame: FrameType) -> None:
        module = frame.f_globals.get("__name__")
        if module == "random" and self.top and frame.f_back is self.top.frame:
            generator = frame.f_locals.get("self")
            if is_generator(generator):
                self.top.generator = generator
        elif module == "threading" and frame.f_code.co_name == "start":
            self._limit_to_thread()

    def _on_note(self, label: str, value: Any) -> None:
        if self.top is None or self._is_stopped or threading.get_ident() != self._thread:
            return
        if self._notes == MOST_EVENTS:
            self.limit(f"Only the first {MOST_EVENTS:,} notes are listed.")
            return
        name = label if type(label) is str else text_of(label)
        self.events.append(("note", self.top.place, [(name, text_of(value))]))
        self._notes += 1
        self.follow_window()

    def result(self) -> bytes:
        """The trace as JSON."""
        events = [f'{{"kind":"{kind}","frame":{frame},"values":[' + ",".join(
            [f'{{"name":{json_string(name)},"after":{json_string(text)}}}' for name, text in values]
        ) + "]}" if values else f'{{"kind":"{kind}","frame":{frame}}}'
            for kind, frame, values in self.events]
        writes = self.watch.writes if self.watch else []
        merged: list[str] = []
        position = 0
        for store, path, before, after in sorted(writes, key=lambda write: write.store.position):
            merged += events[position:store.position]
            position = store.position
            merged.append(json.dumps({"kind": "write", "frame": store.frame, "values": [
                {"name": path, "before": before, "after": after}]}))
        rest: dict[str, Any] = {
            "frames": [{"function": name, "file": file, "line": line,
                        **({} if caller is None else {"caller": caller})}
                       for caller, file, name, line in self.frames],
            "hasEveryLine": self._narrowed_after is None and not self._window,
            "limits": list(self._limits)}
        if self._narrowed_after is not None:
            rest["narrowedAfter"] = self._narrowed_after + sum(
                write.store.position <= self._narrowed_after for write in writes)
        merged += events[position:]
        return f'{{"events":[{",".join(merged)}],{json.dumps(rest)[1:]}'.encode()


class _Activation:
    """A running call of one of the game's functions.

    A line's values are listed when they arise. So a line that calls the game's code has an event
    with the arguments before the callee's lines, and one with what it stored after them.
    """

    __slots__ = ("tracer", "function", "caller", "frame", "caller_place", "place", "line",
                 "statement", "values", "bound_before", "generator", "has_raised",
                 "is_call_traced")

    def __init__(self, tracer: Tracer, function: _Function, caller: _Activation | None,
                 frame: FrameType) -> None:
        self.tracer, self.function, self.caller, self.frame = tracer, function, caller, frame
        self.caller_place = caller.place if caller else None
        if (caller and function.is_anonymous and caller.function.name == function.name
                and caller.function.file == function.file):
            self.caller_place = caller.caller_place
        self.values: _Values | None = None
        self.generator: Any = None
        self.bound_before: list[Any] = []
        self.has_raised = self.is_call_traced = False
        self.line = -1
        self.place: int = -1
        self.statement = function.unread
        if function.is_resumable:  # It goes on in the middle of a line.
            self._enter_line(frame.f_lineno or 0, frame.f_locals)

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        tracer = self.tracer
        try:
            tracer.top = self
            local = frame.f_locals
            if event == "line":
                line, statement = frame.f_lineno or 0, self.statement
                if self.line >= 0:
                    self._leave_line(local, not statement.first <= line <= statement.last or (
                        statement.first == statement.last and not statement.loops))
                self._enter_line(line, local)
                if tracer.lists_lines:
                    self._open_event()
                tracer.lines += 1
                if tracer.lines > MOST_LINES:
                    return tracer.abandon()
            elif event == "return":
                self._return(local, argument)
            elif event == "exception" and not issubclass(argument[0], _ENDS_OF_LOOPS):
                self.has_raised = True
                self._show("raise", argument[0])
            return self.on_event
        except Exception as error:
            return tracer.abandon(error)

    def before_call(self, callee: FrameType, function: _Function) -> None:
        """The line may have drawn or changed something while it computed the arguments."""
        if self.line < 0:
            return
        is_direct = callee.f_back is self.frame
        calls = self.statement.calls
        # The callee may also be a property or an operator, beside a call of code that is untraced.
        self.is_call_traced = (is_direct and len(calls) == 1
                               and calls[0].function == function.code.co_name)
        if (calls and not self.is_call_traced) or self.generator is not None:
            self._after_calls(self.frame.f_locals, is_done=False)
            if self.tracer.watch:
                self._check(self.tracer.watch)
        if function.parameters and self.tracer.lists_lines:
            arguments = callee.f_locals
            for name in function.parameters:
                self._show(name, arguments.get(name, UNKNOWN))

    def _enter_line(self, line: int, local: Any) -> None:
        function, frames = self.function, self.tracer.frames
        self.line, self.values, self.has_raised, self.is_call_traced = line, None, False, False
        self.place = frames.setdefault((self.caller_place, function.file, function.name, line),
                                       len(frames))
        statements = function.statements
        statement = statements.get(line, function.unread) if statements else function.unread
        self.statement = statement = statement.analysed
        if statement.bound:
            self.bound_before = [local.get(name, UNKNOWN) for name in statement.bound]

    def _leave_line(self, local: Any, is_done: bool) -> None:
        statement, function, watch = self.statement, self.function, self.tracer.watch
        is_done = is_done and not self.has_raised and not function.is_anonymous
        has_stored = False
        if statement.calls or self.generator is not None or function.statements is None:
            has_stored = self._after_calls(local, is_done)
        if statement.bound:
            for name, before in zip(statement.bound, self.bound_before):
                value = local.get(name, UNKNOWN)
                is_like = type(value) in SCALARS and type(value) is type(before)
                if value is not before and not (is_like and value == before):
                    self._show(name, value)
            self.bound_before = []
        if is_done and statement.assigned:
            shared = self.frame.f_globals
            for name in statement.assigned:
                value = variable(name, local, shared)
                self._show(name, value)
                is_in_place = name in statement.updated and type(value) not in SCALARS
                if watch and (is_in_place or name not in function.own_names):
                    self._tell(watch, frozenset([name]), value if is_in_place else UNKNOWN,
                               UNKNOWN if is_in_place else name, value)
                    has_stored = True
        if statement.targets and (is_done or function.is_anonymous):
            has_stored |= self._after_targets(local)
        if has_stored and watch:
            self._check(watch)

    def _after_targets(self, local: Any) -> bool:
        shared, watch = self.frame.f_globals, self.tracer.watch
        has_stored = False
        for name, owner_name, words, read_owner, read_key, read in self.statement.targets:
            if read_key and self.function.is_anonymous:
                continue  # The store belongs to the function around this one.
            owner = read_owner(local, shared)
            key = read_key(local, shared) if read_key else UNKNOWN
            value = UNKNOWN if key is UNKNOWN else read(owner, key)
            if value is not UNKNOWN:
                self._show(name, value)
            elif issubclass(type(owner), _CONTAINERS) or is_numpy(owner, "ndarray"):
                self._show(owner_name, owner)
            if watch:
                self._tell(watch, words, owner, key, value)
                has_stored = True
        return has_stored

    def _after_calls(self, local: Any, is_done: bool) -> bool:
        """Shows the line's draws. Returns whether code that is not traced may have stored."""
        shared, watch, calls = self.frame.f_globals, self.tracer.watch, self.statement.calls
        unnamed, self.generator = self.generator, None
        if self.is_call_traced and unnamed is None:
            return False
        for name, read_receiver, _ in calls:
            receiver = read_receiver(local, shared)
            if is_generator(receiver):
                self._show_draw(name, receiver)
            if watch and not (is_done and self.statement.targets and receiver is UNKNOWN):
                self._tell(watch, frozenset(name.split(".")), receiver, UNKNOWN, UNKNOWN)
        if unnamed is not None:
            self._show_draw("random", unnamed)
        if watch and not calls:
            self._tell(watch, _NO_WORDS, UNKNOWN, UNKNOWN, UNKNOWN)
        return True

    def _return(self, local: Any, value: Any) -> None:
        statement, function = self.statement, self.function
        if self.line >= 0:
            self._leave_line(local, not statement.yields)
            if not self.has_raised and (statement.returns and not function.is_anonymous
                                        or value is not None and (function.gives_value
                                                                  or statement.yields)):
                self._show("yield" if statement.yields else "return", value)
        self.tracer.top = self.caller
        if self.caller and is_generator(value):
            self.caller.generator = value
        # A generator's frame keeps this object, which must not keep others alive.
        self.caller, self.line = None, -1
        del self.frame

    def _tell(self, watch: Watch, words: frozenset[str], owner: Any, key: Any, value: Any) -> None:
        watch.add(self.place, len(self.tracer.events), words, owner, key, value)

    def _check(self, watch: Watch) -> None:
        watch.check()
        self.tracer.follow_window()

    def _show_draw(self, name: str, generator: Any) -> None:
        if self.tracer.lists_lines:
            known, text = self.tracer.generators, text_of_generator(generator)
            if known.get(id(generator), (None, ""))[1] != text:
                known[id(generator)] = generator, text
                self._add_value(name, text)

    def _show(self, name: str, value: Any) -> None:
        if self.tracer.lists_lines and value is not UNKNOWN and self.line >= 0:
            self._add_value(name, text_of(value))

    def _add_value(self, name: str, text: str) -> None:
        values = self.values
        if values is None or self.tracer.events[-1][2] is not values:
            values = self._open_event()
        values.append((name, text))

    def _open_event(self) -> _Values:
        events = self.tracer.events
        self.values = []
        events.append(("line", self.place, self.values))
        if len(events) >= MOST_EVENTS:
            self.tracer.narrow()
        return self.values
