"""A Python game as a replay_plugin. The one table serves recording, verifying and serving."""

from __future__ import annotations

import base64
import contextlib
import functools
import inspect
import json
import sys
import traceback
from ctypes import CFUNCTYPE, byref, c_char_p, c_void_p, sizeof, string_at
from typing import TYPE_CHECKING, Any, Callable

from . import _structs as c
from ._game import Command, Game, Outcome, check_game, describe
from ._native import ReplayError, library
from ._packer import Packer, Unstorable
from ._stacks import flush_output, stack_of
from ._values import hash_of_bytes

if TYPE_CHECKING:
    from ._line_watch import LineWatch
    from ._trace import Tracer

_BYTES = (bytes, bytearray, memoryview)
_ReplayCall = CFUNCTYPE(None, c_void_p, c_char_p, c_char_p, c_void_p)


class _Unstorable(Exception):
    """A value cannot be stored. That is no exception of the game's, so a recorder plays on."""


class Plugin:
    """No exception may cross the library, so each becomes a failure of the call, and is kept."""

    def __init__(self, game: Game, is_recorded: bool = False,
                 hashes_each_tick: bool = False) -> None:
        check_game(game)
        _catch_unraisable_exceptions()
        self.raised: BaseException | None = None
        """The first exception, or a later one that should end the program, such as Ctrl-C's."""
        self.on_exception: Callable[[Exception], object] = id
        self.on_crash: Callable[[BaseException], object] = id
        """A recorder is told of each exception of the game's, before the library is."""
        self.is_recorded = is_recorded
        self.commands: list[Command] = []
        self.microseconds = -1
        """A recorder sets these two for each tick, which is faster than decoding the library's."""
        self.knows_commands = True
        self.outcome: Outcome | None = None
        self._game: Any = game
        stand_in = getattr(game, "stand_in", None)
        self._states, self._channels = Packer(stand_in, is_recorded), Packer(stand_in, is_recorded)
        self.inputs = Packer(stand_in, is_strict=False)
        """For commands and the like, which the game gets back from their JSON."""
        # Only NumPy's arrays are written as blocks, which the two schemas hash differently.
        self._state_schema = "packed" if "numpy" in sys.modules else "json"
        self._states.widens_floats = self._state_schema == "json"
        self._call = _ReplayCall(self.guarded(self._answer, self._fail))
        self._has_stepped = self._owes_channels = False
        self._has_channels = self._has("channels")
        self._steps_give_state = (hashes_each_tick and not self._has_channels
                                  and not self._has("own_hash"))
        self._tracer: Tracer | None = None
        self._line_watch: LineWatch | None = None
        self._traces_next = False
        self._last_error: BaseException | None = None
        self._ais: list[Callable[[int], Any]] = []

        self.table = table = library().replay_plugin(c.ABI_VERSION)
        # The game's member that each function of the table needs.
        functions: list[tuple[str, str, Callable[..., Any]]] = [
            ("name", "describe", self._describe), ("start", "start", self._start),
            ("step", "step", self._step), ("load", "load", self._load),
            ("state", "save" if self._has("load") else "view", self._give_state),
            ("own_hash", "hash", self._hash), ("draw_picture", "draw_picture", self._draw_picture),
            ("create_ai", "create_ai", self._create_ai), ("create_ai", "propose", self._propose)]
        for member, name, function in functions:
            if self._has(member):
                setattr(table, name, type(getattr(table, name))(self.guarded(function, self._fail)))

    def raise_kept(self) -> None:
        try:
            if self.raised is not None:
                raise self.raised
        finally:
            self.raised = None

    def guarded(self, function: Callable[..., Any], on_error: Callable[[BaseException], None],
                failed: int = 0) -> Callable[..., Any]:
        def callback(*arguments: Any) -> Any:
            try:
                # After a sys.exit() in the game, the library still asks for its stack.
                if (self.raised is not None and not isinstance(self.raised, Exception)
                        and function != self._answer):
                    raise self.raised
                return function(*arguments)
            except BaseException as error:
                on_error(error)
                return failed

        return callback

    def keep_exit(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            self.raised = error

    def _fail(self, error: BaseException) -> None:
        if self.is_recorded and not isinstance(error, _Unstorable):
            # The library notes the failure itself if this cannot, as at the limit of recursion.
            with contextlib.suppress(Exception):
                self.on_crash(error)
        self.keep_exit(error)
        self._last_error = None if self.is_recorded else error
        if isinstance(error, Exception) and not isinstance(error, _Unstorable):
            self.raised = error if self.raised is None else self.raised
            self.on_exception(error)
        message = str(error) if isinstance(error, _Unstorable) else _summary(error)
        self._host.fail(byref(self._host), message.encode("utf-8", "replace"))

    def _has(self, member: str) -> bool:
        return getattr(self._game, member, None) is not None

    def _describe(self, _: None, info: int, host: int) -> None:
        # The library calls this first, and gives every other function the same host.
        self._host = library().replay_host.from_address(host)
        self._write = self._host.write
        self._info = library().replay_info.from_address(info)
        describe(self._game, self._info, self._state_schema)
        self._write(host, byref(self._call), sizeof(self._call))  # As replay_set_call does.

    def _answer(self, _: None, name: bytes, arguments: bytes, host: int) -> None:
        if name == b"useStateSchema":
            self._states.widens_floats = json.loads(arguments) == "json"
        elif name == b"trace":
            from ._trace import Tracer
            self._tracer = Tracer(json.loads(arguments), self._game.state, self._states)
            self._traces_next = True
            self._give(host, {}, "answer")
        elif name == b"takeTrace" and self._tracer:
            trace, self._tracer, self._traces_next = self._tracer.result(), None, False
            self._write(host, trace, len(trace))
        elif name == b"watchLines":
            from ._line_watch import LineWatch
            self._line_watch, self._traces_next = LineWatch(json.loads(arguments)), True
            self._give(host, {}, "answer")
        elif name == b"takeLineRuns" and self._line_watch:
            runs, self._line_watch, self._traces_next = self._line_watch.result(), None, False
            self._give(host, runs, "answer")
        elif name == b"pdb":
            from ._debug import Debugger
            debugger = Debugger(self._game, json.loads(arguments), self._states)
            self._game, self.on_exception = debugger.game, debugger.examine
            self._give(host, {}, "answer")
        elif name == b"takeStack" and self._last_error:
            error, self._last_error = self._last_error, None
            flush_output()
            self._give(host, {"stack": stack_of(error)}, "stack")

    def _traced(self, function: Callable[..., Any], has_state: bool) -> Callable[..., Any]:
        if self._line_watch:
            return functools.partial(self._line_watch.run, function)
        assert self._tracer
        self._traces_next = False
        return functools.partial(self._tracer.run, has_state, function)

    def _start(self, _: None, seed: int, config: bytes, host: int) -> None:
        start = self._traced(self._game.start, False) if self._traces_next else self._game.start
        start(seed, json.loads(config or b"{}"))

    def _load(self, _: None, save: int, size: int, host: int) -> int:
        self._game.load(json.loads(string_at(save, size)))
        return 1

    def _step(self, _: None, address: int, host: int) -> None:
        commands, self.commands, length = self.commands, [], self.microseconds
        if not (self.is_recorded and self.knows_commands):
            self.knows_commands = True
            tick = library().replay_tick.from_address(address)
            commands = [Command(c.text_of(each.source),
                                json.loads(string_at(each.payload, each.size)))
                        for each in tick.commands[:tick.command_count]]
            length = tick.microseconds
        self._has_stepped = True
        step = self._traced(self._game.step, True) if self._traces_next else self._game.step
        if length >= 0 and self._takes_microseconds:
            self.outcome = step(commands, microseconds=length)
        else:
            self.outcome = step(commands)
        if self.outcome is not None:
            _report(self.outcome, self._host)
        # A recorder gets the channels with the hash, and so only in the ticks that store one.
        self._owes_channels = self._has_channels
        if self._owes_channels and not self.is_recorded:
            self._give_channels()
        elif self._steps_give_state:
            state = self._game.state()
            try:
                data = self._states.bytes_of(state, "state")
                self._write(host, data, len(data))
            except Unstorable:
                self._steps_give_state = False  # The library then asks, and gets the cause.

    @functools.cached_property
    def _takes_microseconds(self) -> bool:
        return "microseconds" in inspect.signature(self._game.step).parameters

    def _give_channels(self) -> None:
        self._owes_channels = False
        for name, part in (self._game.channels() or {}).items():
            data = self._bytes_of(self._channels, part, f"channels.{name}")
            try:
                digest = hash_of_bytes(data).to_bytes(8, "big")
            except ReplayError as error:
                raise _Unstorable(f"channels.{name}: {error}") from None
            self._host.hash_channel(byref(self._host), name.encode(), digest, len(digest))

    def _hash(self, _: None, host: int) -> int:
        if self._owes_channels:
            self._give_channels()
        return int(self._game.own_hash() & 0xFFFF_FFFF_FFFF_FFFF)

    def _give_state(self, _: None, host: int) -> None:
        state = self._game.state()
        if self.is_recorded and not self._has_stepped and not self._can_store_start(state):
            return
        data = self._bytes_of(self._states, state, "state")
        if self._owes_channels:
            self._give_channels()
        self._write(host, data, len(data))

    def _can_store_start(self, state: Any) -> bool:
        """Raises if the state would be stored only in part. Any other fault waits for a tick."""
        try:
            self._states.check_keys(state, "state")
            return True
        except Unstorable as error:
            try:
                self.inputs.bytes_of(state, "state")
            except Unstorable:
                return False
            raise ValueError(error) from None

    def _bytes_of(self, packer: Packer, value: Any, name: str) -> bytes:
        try:
            return packer.bytes_of(value, name)
        except Unstorable as error:
            raise (_Unstorable if self.is_recorded else ValueError)(error) from None

    def _give(self, host: int, value: Any, name: str) -> None:
        text = self.inputs.text_of(value, name)
        self._write(host, text, len(text))

    def _draw_picture(self, _: None, host: int) -> None:
        picture = self._game.draw_picture()
        if picture is not None:
            self._give(host, _with_base64_image(picture), "picture")

    def _create_ai(self, _: None, source: bytes, style: bytes, seed: int, host: int) -> int:
        propose = self._game.create_ai(c.text_of(source), c.text_of(style), seed)
        if propose is None:
            return 0
        self._ais.append(propose)
        return len(self._ais)

    def _propose(self, number: int, tick: int, host: int) -> None:
        for command in self._ais[number - 1](tick):
            self._give(host, command, "command")


def _catch_unraisable_exceptions() -> None:
    """A signal's handler can raise just before a callback's `try`, and ctypes would drop that."""
    if getattr(sys.unraisablehook, "func", None) is not _on_unraisable:
        sys.unraisablehook = functools.partial(_on_unraisable, sys.unraisablehook)


def _on_unraisable(usual_hook: Callable[[Any], object], event: Any) -> None:
    frame = event.exc_traceback and event.exc_traceback.tb_frame
    if frame and frame.f_globals is globals() and frame.f_code.co_name == "callback":
        frame.f_locals["on_error"](event.exc_value)
    else:
        usual_hook(event)


def _with_base64_image(picture: Any) -> Any:
    """Anything else that is wrong with the picture is left for the library to name."""
    image = picture.get("image") if isinstance(picture, dict) else None
    if not isinstance(image, dict) or not isinstance(image.get("rgb"), _BYTES):
        return picture
    return {**picture, "image": {**image, "rgb": base64.b64encode(bytes(image["rgb"])).decode()}}


def _report(outcome: Outcome, host: Any) -> None:
    if not isinstance(outcome, Outcome):
        raise TypeError(f"step returned {outcome!r}; return an Outcome or None")
    for index, reason in sorted(outcome.rejections.items()):
        host.reject(byref(host), index, reason.encode())
    for marker in outcome.markers:
        host.mark(byref(host), marker.encode())
    if outcome.broken_invariant:
        host.break_invariant(byref(host), outcome.broken_invariant.encode())


def _summary(error: BaseException) -> str:
    """The exception, and the last line outside this package that it passed through."""
    text = f"{type(error).__name__}: {error}"
    places = [f" ({frame.f_code.co_filename}, line {line})"
              for frame, line in traceback.walk_tb(error.__traceback__)
              if frame.f_globals.get("__package__") != __package__]
    return text + (places[-1] if places else "")
