"""Records, reads and verifies replays of deterministic games. The manual is docs/python.md."""

from ._game import Command, Game, Outcome
from ._native import ReplayError
from ._reader import Header, Keyframe, Marker, Reader, Tick
from ._recorder import Recorder, RecordingWarning
from ._running import Field, Result, serve, verify

__version__ = "0.1.0"
__all__ = [
    "Command", "Field", "Game", "Header", "Keyframe", "Marker", "Outcome", "Reader", "Recorder",
    "RecordingWarning", "ReplayError", "Result", "Tick", "serve", "verify",
]
