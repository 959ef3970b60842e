"""Runs inside gdb: attaches to the game, and stops it in its step or at the write of a field."""

from __future__ import annotations

import itertools
import json
import re
import struct
import subprocess
from typing import Any, Iterator

import gdb  # type: ignore[import]

IS_GDB_12_OR_LATER = hasattr(gdb.events, "gdb_exiting")
# A processor has about this many registers for watchpoints.
MOST_WATCHED_PLACES = 4
# Replay takes this exit status to mean that gdb never stopped the game.
MISSED_TICK_STATUS = 97
SYSTEM_FOLDERS = ("/usr/include/", "/usr/lib", "/lib")
REPLAYS_CALLERS = re.compile(r"replay::(detail::)?\(anonymous namespace\)::"
                             r"(PluginModel|TracingModel|DebuggableModel|Server|start|step)\b")
# A compiler makes these to pass a call on: for a second base class, and for a lambda's pointer.
FORWARDER = re.compile(r"(?:non-)?virtual thunk to (?P<method>.*)|(?P<closure>.*::)(?:_FUN|__invoke)\(")


def say(text: str) -> None:
    escaped = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    gdb.write(f"replay: {escaped}\n")


def run_quietly(command: str) -> None:
    gdb.execute(command, to_string=True)


def is_game_alive() -> bool:
    return bool(gdb.selected_inferior().pid)


def symbol_at(address: int, demangle: str = "on") -> str:
    """The name of the function that the address is in. It is empty in a stripped file."""
    text = gdb.execute(f"with print demangle {demangle} -- info symbol {address:#x}", to_string=True)
    found = re.match(r"(.*?)(@plt)?( \+ \d+)? in section ", text)
    return found[1] if found else ""


def without_forwarder(address: int) -> int:
    """The function that the one at `address` only passes its call on to, or else `address`."""
    if found := FORWARDER.match(symbol_at(address)):
        wanted = found["method"] or found["closure"] + "operator()"
        listing = gdb.execute(f"disassemble {address:#x}", to_string=True)
        for callee in re.findall(r"(0x[0-9a-f]+) <[^+]", listing):
            if symbol_at(int(callee, 16)).startswith(wanted):
                return int(callee, 16)
    return address


def body_of(address: int) -> int:
    """Where a call of `address` has passed the prologue, so that its arguments can be read."""
    address = without_forwarder(address)
    name = symbol_at(address, demangle="off")
    if not name:
        return address
    # Only a breakpoint by name skips a prologue, but a name may stand for other functions too.
    try:
        trial = gdb.Breakpoint(function=name, qualified=True, internal=True)
    except gdb.error:
        return address
    listing = gdb.execute("maint info breakpoints", to_string=True)
    places = [int(each, 16) for each in
              re.findall(rf"^{trial.number}\b.*? (0x[0-9a-f]+)", listing, re.MULTILINE)]
    trial.delete()
    return min((each for each in places if each >= address and symbol_at(each, "off") == name),
               default=address)


def is_game_source(symtab: Any) -> bool:
    return symtab is not None and not (symtab.filename.startswith(SYSTEM_FOLDERS)
                                       or symtab.objfile.filename.startswith(SYSTEM_FOLDERS))


def is_games_frame(frame: Any, place: Any) -> bool:
    """After an inlined call of a library, gdb may keep the library's line for the game's code."""
    function = frame.function()
    return is_game_source(place.symtab) or (function is not None and is_game_source(function.symtab))


def line_from_binutils(address: int, source: str) -> int | None:
    """The line in the file `source` to which the address belongs, if addr2line can tell."""
    sections = re.findall(r"(0x\w+) - (0x\w+) is (\S+)(?: in (.*))?",
                          gdb.execute("info files", to_string=True))
    for start, end, name, module in sections:
        if int(start, 16) <= address < int(end, 16):
            command = ["addr2line", "-i", "-e", module or gdb.current_progspace().filename,
                       "-j", name, hex(address - int(start, 16))]
            try:
                lines = subprocess.run(command, capture_output=True, text=True).stdout
            except OSError:
                return None
            found = re.search(rf"/{re.escape(source.rpartition('/')[2])}:(\d+)", lines)
            return int(found[1]) if found else None
    return None


def is_replays_caller(frame: Any) -> bool:
    return bool(REPLAYS_CALLERS.match(frame.name() or ""))


class TickBreakpoint(gdb.Breakpoint):  # type: ignore[misc]
    """Stops at `address` while it is enabled, once the game has come to a tick."""

    def __init__(self, session: Session, address: int) -> None:
        self.session, self.tick, self.has_stopped = session, 0, False
        super().__init__(f"*{address:#x}", internal=True)
        self.silent, self.enabled = True, False

    def stop(self) -> bool:
        self.has_stopped = self.session.tick() >= self.tick
        return self.has_stopped

    def enable_from(self, tick: int) -> None:
        self.tick, self.has_stopped, self.enabled = tick, False, True


class Entry:
    """A function through which Replay calls the game."""

    def __init__(self, session: Session, address: int) -> None:
        body = body_of(address)
        self.session = session
        self.call = TickBreakpoint(session, address)
        self.body = self.call if body == address else TickBreakpoint(session, body)

    def run_to(self, tick: int) -> bool:
        """Returns False if the game stops or ends before that."""
        try:
            self.call.enable_from(tick)
            gdb.execute("continue")
            if self.body is self.call or not self.call.has_stopped:
                return self.call.has_stopped
            # The next call stops the game even if gdb is wrong about the body.
            self.call.enable_from(tick)
            self.body.enable_from(tick)
            gdb.execute("continue")
            return self.body.has_stopped or self.call.has_stopped
        finally:
            self.call.enabled = self.body.enabled = False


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
        self.step = Entry(self, self.settings["step"])
        try:
            self.enter()
        except gdb.error as error:
            say(f"gdb cannot go on: {error} The system may forbid its watchpoints. If so, name no "
                "field; `replay blame` shows who writes one.")

    def enter(self) -> None:
        tick, is_start = self.settings["tick"], self.settings["stopsAtStart"]
        entry = Entry(self, self.settings["start"]) if is_start else self.step
        if not entry.run_to(0 if is_start else tick):
            if not is_game_alive():
                gdb.execute(f"quit {MISSED_TICK_STATUS}")
            say(f"The game has stopped before gdb found the start of tick {tick}.")
            return
        if not is_start and self.tick() != tick:
            say(f"gdb has missed the start of tick {tick}.")
            self.show_entry()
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
        while not is_games_frame(frame, place):
            frame = frame.older()
            if frame is None or is_replays_caller(frame):
                say(f"Tick {self.tick()} has written {path}.")
                return
            place = frame.find_sal()
        frame.select()
        written = f"Tick {self.tick()} has written {path}"
        if is_game_source(place.symtab):
            say(f"{written} at {place.symtab.filename}:{place.line}.")
            if frame != newest:
                gdb.execute("frame")
            return
        source = frame.function().symtab.filename
        if line := line_from_binutils(frame.pc() - 1, source):
            say(f"{written} at {source}:{line}.")
            gdb.execute(f"list '{source}':{line},{line}")
        else:
            say(f"{written} in {frame.name()}.")
