"""Records, reads and verifies replays of deterministic games. The manual is docs/python.md."""

from ._game import Command, Game, Outcome
from ._native import ReplayError
from ._notes import note
from ._reader import Crash, Header, Keyframe, Marker, Reader, Tick
from ._recorder import Recorder, RecordingWarning
from ._referee import Ruling, referee
from ._restore import restore
from ._running import Field, Result, serve, verify
from ._tables import Commands, TableWarning

__version__ = "0.3.0"
__all__ = [
    "Command", "Commands", "Crash", "Field", "Game", "Header", "Keyframe", "Marker", "Outcome",
    "Reader", "Recorder", "RecordingWarning", "ReplayError", "Result", "Ruling", "TableWarning",
    "Tick", "note", "referee", "restore", "serve", "verify",
]
