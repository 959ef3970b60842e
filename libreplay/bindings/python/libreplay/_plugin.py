"""A Python game as a replay_plugin."""

from __future__ import annotations

import base64
import json
import sys
import traceback
from ctypes import string_at
from typing import Any, Callable

from . import _structs as c
from ._game import Command, Game, Outcome, channel_hashes, check_game, info_of
from ._values import encode

_BYTES = (bytes, bytearray, memoryview)


class Plugin:
    """Use it in a `with` block, around the call that runs the game.

    No exception may cross the library. The game's become failures of the call, and one that should
    end the program, such as KeyboardInterrupt, is raised again at the end of the block.
    """

    def __init__(self, game: Game, on_exception: Callable[[Exception], None]) -> None:
        check_game(game)
        self._game: Any = game
        self._on_exception = on_exception
        self._exit: BaseException | None = None
        self.table = c.Plugin(c.ABI_VERSION, start=c.Start(self._guarded(self._start)),
                              step=c.Step(self._guarded(self._step)),
                              describe=c.Describe(self._guarded(self._describe)))
        # With no hash in the table, the library hashes the state.
        give_state = c.GiveState(self._guarded(self._give_state))
        if getattr(game, "load", None) is not None:
            self.table.save, self.table.load = give_state, c.Load(self._guarded(self._load))
        else:
            self.table.view = give_state
        if getattr(game, "draw_picture", None) is not None:
            self.table.draw_picture = c.GiveState(self._guarded(self._draw_picture))

    def __enter__(self) -> c.Plugin:
        self._usual_hook, sys.unraisablehook = sys.unraisablehook, self._on_unraisable
        return self.table

    def __exit__(self, *exception: object) -> None:
        sys.unraisablehook = self._usual_hook
        if self._exit is not None:
            raise self._exit

    def _on_unraisable(self, event: Any) -> None:
        """Ctrl-C can arrive as a callback begins, before its `try`. ctypes would ignore it."""
        if isinstance(event.exc_value, KeyboardInterrupt):
            self._exit = event.exc_value
        else:
            self._usual_hook(event)

    def _guarded(self, function: Callable[..., None]) -> Callable[..., int]:
        def callback(game: None, *arguments: Any) -> int:
            host = arguments[-1]
            try:
                if self._exit is not None:
                    raise self._exit
                function(*arguments)
                return 1
            except BaseException as error:
                if isinstance(error, Exception):
                    self._on_exception(error)
                else:
                    self._exit = error
                host[0].fail(host, _summary(error).encode("utf-8", "replace"))
                return 0

        return callback

    def _describe(self, info: Any, host: Any) -> None:
        self._info = info[0] = info_of(self._game)

    def _start(self, seed: int, config: bytes, host: Any) -> None:
        self._game.start(seed, json.loads(config or b"{}"))

    def _step(self, tick: Any, host: Any) -> None:
        outcome = self._game.step([
            Command(c.text_of(each.name), json.loads(string_at(each.data, each.size)))
            for each in tick[0].commands[:tick[0].command_count]])
        if outcome is not None:
            _report(outcome, host)
        if getattr(self._game, "channels", None) is not None:
            for name, value in channel_hashes(self._game.channels()):
                host[0].hash_channel(host, name, value, len(value))

    def _give_state(self, host: Any) -> None:
        text = encode(self._game.state(), "state")
        host[0].write(host, text, len(text))

    def _draw_picture(self, host: Any) -> None:
        picture = self._game.draw_picture()
        if picture is not None:
            text = encode(_with_base64_image(picture), "picture")
            host[0].write(host, text, len(text))

    def _load(self, save: int, size: int, host: Any) -> None:
        self._game.load(json.loads(string_at(save, size)))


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
        host[0].reject(host, index, reason.encode())
    for marker in outcome.markers:
        host[0].mark(host, marker.encode())
    if outcome.broken_invariant:
        host[0].break_invariant(host, outcome.broken_invariant.encode())


def _summary(error: BaseException) -> str:
    """The exception, and the last line outside this package that it passed through."""
    text = f"{type(error).__name__}: {error}"
    places = [f" ({frame.f_code.co_filename}, line {line})"
              for frame, line in traceback.walk_tb(error.__traceback__)
              if frame.f_globals.get("__package__") != __package__]
    return text + (places[-1] if places else "")
