"""Runs inside gdb: attaches to the game, and stops it in its step or at the write of a field."""

from __future__ import annotations

import itertools
import json
import re
import struct
from typing import Any, Iterator

import gdb  # type: ignore[import]

IS_GDB_12_OR_LATER = hasattr(gdb.events, "gdb_exiting")
# A processor has about this many registers for watchpoints.
MOST_WATCHED_PLACES = 4
SYSTEM_FOLDERS = ("/usr/include/", "/usr/lib", "/lib")
REPLAYS_CALLERS = re.compile(r"replay::(detail::)?\(anonymous namespace\)::"
                             r"(PluginModel|TracingModel|DebuggableModel|Server|start|step)\b")


def say(text: str) -> None:
    escaped = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    gdb.write(f"replay: {escaped}\n")


def run_quietly(command: str) -> None:
    gdb.execute(command, to_string=True)


def is_game_alive() -> bool:
    return bool(gdb.selected_inferior().pid)


def named_location_of(address: int) -> dict[str, Any] | None:
    """The arguments of a breakpoint in the function that begins there, if gdb takes its name."""
    block, function = gdb.block_for_pc(address), None
    while block is not None:  # The inner blocks may be those of inlined functions.
        block, function = block.superblock, block.function or function
    symbol = gdb.execute(f"info symbol {address:#x}", to_string=True)
    location: dict[str, Any]
    if thunk := re.match(r"(?:non-)?virtual thunk to (.*) in section", symbol):
        location = {"function": thunk[1]}
    elif function is not None:
        location = {"function": function.name, "source": function.symtab.filename}
    else:
        return None
    location["qualified"] = True
    try:
        trial = gdb.Breakpoint(internal=True, **location)
    except gdb.error:
        return None
    is_placed = not trial.pending
    trial.delete()
    return location if is_placed else None


def is_game_source(place: Any) -> bool:
    if place.symtab is None:
        return False
    return not (place.symtab.filename.startswith(SYSTEM_FOLDERS)
                or place.symtab.objfile.filename.startswith(SYSTEM_FOLDERS))


def is_replays_caller(frame: Any) -> bool:
    return bool(REPLAYS_CALLERS.match(frame.name() or ""))


class EntryBreakpoint(gdb.Breakpoint):  # type: ignore[misc]
    """Stops once in the function at `address`, when the game has come to a tick."""

    def __init__(self, session: Session, address: int) -> None:
        self.session, self.tick, self.has_stopped = session, 0, False
        # Only by a function's name does gdb stop after its prologue, where arguments can be read.
        super().__init__(internal=True, **named_location_of(address) or {"spec": f"*{address:#x}"})
        self.silent, self.enabled = True, False

    def stop(self) -> bool:
        self.has_stopped = self.session.tick() >= self.tick
        return self.has_stopped

    def run_to(self, tick: int) -> bool:
        """Returns False if the game stops or ends before that."""
        self.tick, self.has_stopped, self.enabled = tick, False, True
        try:
            gdb.execute("continue")
        finally:
            self.enabled = False
        return self.has_stopped


class GameFrames:
    """Ends a backtrace where Replay has called the game. `bt -no-filters` shows the rest."""

    name, priority, enabled = "replay", 100, True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        yield from itertools.islice(frames, 1)
        yield from itertools.takewhile(
            lambda each: not is_replays_caller(each.inferior_frame()), frames)


class TickCommand(gdb.Command):  # type: ignore[misc]
    """Continue to the start of the next tick, or of tick N.
Usage: tick [N]"""

    def __init__(self, session: Session) -> None:
        super().__init__("tick", gdb.COMMAND_RUNNING)
        self.session = session

    def invoke(self, argument: str, is_typed: bool) -> None:
        if not is_game_alive():
            raise gdb.GdbError("The game has ended.")
        now = self.session.tick()
        if argument and not (argument.isdecimal() and int(argument) > now):
            raise gdb.GdbError(f"Give the number of a tick after {now}, or nothing for the next.")
        if self.session.step.run_to(int(argument or now + 1)):
            self.session.show_entry()


class RefusedCommand(gdb.Command):  # type: ignore[misc]
    """Only Replay can start the game. Quit, and debug the replay again."""

    def __init__(self, name: str) -> None:
        super().__init__(name, gdb.COMMAND_RUNNING)

    def invoke(self, argument: str, is_typed: bool) -> None:
        raise gdb.GdbError(self.__doc__)


class Session:
    def __init__(self, settings_in_hex: str) -> None:
        self.settings = json.loads(bytes.fromhex(settings_in_hex))
        self.paths: dict[int, str] = {}
        """The field's path for the number of each watchpoint."""
        self.places: list[dict[str, Any]] = []

    def status(self) -> tuple[int, ...]:
        memory = gdb.selected_inferior().read_memory(self.settings["status"], 24)
        return struct.unpack("=qQQ", memory)

    def tick(self) -> int:
        return self.status()[0]

    def begin(self) -> None:
        gdb.set_convenience_variable("replay_has_python", 1)
        run_quietly("set confirm off")
        # Replay looks for a field in copies of the process.
        run_quietly("set print inferior-events off")
        # Otherwise gdb would show where the game waits for Replay.
        hush = "with suppress-cli-notifications -- " if IS_GDB_12_OR_LATER else ""
        try:
            run_quietly(f"{hush}attach {self.settings['process']}")
        except gdb.error as error:
            say(str(error).splitlines()[-1])
            gdb.execute("quit 1")
        gdb.events.stop.connect(self.on_stop)
        # Otherwise gdb would let the game run on.
        if IS_GDB_12_OR_LATER:
            gdb.events.gdb_exiting.connect(
                lambda _: run_quietly("kill") if is_game_alive() else None)
        for name in ("run", "start", "starti"):
            RefusedCommand(name)
        TickCommand(self)
        gdb.frame_filters[GameFrames.name] = GameFrames()
        self.step = EntryBreakpoint(self, self.settings["step"])
        try:
            self.enter()
        except gdb.error as error:
            say(f"gdb cannot go on: {error} The system may forbid its watchpoints. If so, name no "
                "field; `replay blame` shows who writes one.")

    def enter(self) -> None:
        tick, is_start = self.settings["tick"], self.settings["stopsAtStart"]
        entry = EntryBreakpoint(self, self.settings["start"]) if is_start else self.step
        if not entry.run_to(0 if is_start else tick):
            return
        self.note_limits()
        if not (self.settings["field"] and self.watch_field() and self.settings["stopsAtWrite"]):
            self.show_entry(is_start)
            return
        try:
            has_tick_ended = self.step.run_to(tick + 1)
        except gdb.error as error:
            if not is_game_alive():
                raise
            self.watch_in_software(error)
            has_tick_ended = self.step.run_to(tick + 1)
        if has_tick_ended or not is_game_alive():
            say(f"Tick {tick} has ended with no write where {self.settings['field']} was. The game "
                "may have moved it, or the system may ignore watchpoints. `replay blame` shows who "
                "writes it.")
        if has_tick_ended:
            self.show_entry()

    def note_limits(self) -> None:
        frame = gdb.newest_frame()
        if not self.settings["isNative"]:
            say("The game's step is not native code. Set a breakpoint in code that is.")
        elif frame.find_sal().symtab is None:
            module = gdb.solib_name(frame.pc()) or gdb.current_progspace().filename
            say(f"{module} has no debug information, so gdb can show no source or variables. "
                "Build the game with -g, and do not strip it.")
        threads = len(gdb.selected_inferior().threads())
        if threads > 1:
            say(f"The game has {threads} threads. They stop together, but may run in another order "
                "than when it failed.")

    def show_entry(self, is_start: bool = False) -> None:
        moment = "the game's start" if is_start else f"the start of tick {self.tick()}"
        say(f"This is {moment}.")
        gdb.execute("frame")

    def watch_field(self) -> bool:
        """Returns whether the field has a place to watch."""
        _, address, size = self.status()
        located = json.loads(bytes(gdb.selected_inferior().read_memory(address, size)))
        for limit in located["limits"]:
            say(limit)
        self.places = located["places"][:MOST_WATCHED_PLACES]
        if len(located["places"]) > len(self.places):
            say(f"The field has {len(located['places'])} places in memory, and only "
                f"{len(self.places)} are watched. Name a smaller field.")
        if not self.places:
            say(f"{self.settings['field']} has no address, so it cannot be watched. Find its "
                "variable from here, and use `watch -l`.")
        self.set_watchpoints()
        return bool(self.places)

    def set_watchpoints(self) -> None:
        for place in self.places:
            run_quietly(f"with language c++ -- watch -l {{{place['type']}}}{place['address']:#x}")
            self.paths[gdb.breakpoints()[-1].number] = place["path"]
        if any(each.type == gdb.BP_WATCHPOINT for each in gdb.breakpoints()):
            say("The processor cannot watch this field here, so gdb steps through each "
                "instruction. That is slow; Ctrl-C interrupts it.")

    def watch_in_software(self, refusal: Exception) -> None:
        say(str(refusal).splitlines()[0])
        for each in gdb.breakpoints():
            if self.paths.pop(each.number, None) is not None:
                each.delete()
        run_quietly("set can-use-hw-watchpoints 0")
        self.set_watchpoints()

    def on_stop(self, event: Any) -> None:
        numbers = [each.number for each in getattr(event, "breakpoints", ()) if each.is_valid()]
        for path in [self.paths[each] for each in numbers if each in self.paths]:
            self.show_write(path)

    def show_write(self, path: str) -> None:
        """gdb stops after the instruction, which may be on the next line, or inside memcpy()."""
        newest = frame = gdb.newest_frame()
        place = gdb.find_pc_line(frame.pc() - 1)
        while not is_game_source(place):
            frame = frame.older()
            if frame is None or is_replays_caller(frame):
                say(f"Tick {self.tick()} has written {path}.")
                return
            place = frame.find_sal()
        say(f"Tick {self.tick()} has written {path} at {place.symtab.filename}:{place.line}.")
        if frame != newest:
            frame.select()
            gdb.execute("frame")
