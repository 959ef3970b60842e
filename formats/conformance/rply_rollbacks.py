"""A tick's rollbacks, and the Play blocks of a journal."""

from dataclasses import dataclass, field
from typing import NamedTuple

from capnp_values import Refused, Text, require
from rply_blocks import Cursor

PLAY, LOAD, PREDICTED, OMITTED = range(4)
WINDOW, MAX_BYTES, MAX_ITEMS = 4096, 64 << 20, 1 << 22


class Play(NamedTuple):
    tick: int
    microseconds: int | None
    commands: list[tuple[Text, bytes]]  # Each has its source's name and its payload.


class Load(NamedTuple):
    tick: int


@dataclass
class Rollbacks:
    steps: list[Play | Load] = field(default_factory=list)
    predicted: bool = False
    omitted: bool = False

    def items(self) -> int:
        return sum(1 + len(step.commands) if isinstance(step, Play) else 1 for step in self.steps)


def read_play(cursor: Cursor, tick: int) -> Play:
    length, count = cursor.varints(2)
    require(length < 2**32, "a play's length is out of range")
    commands = [(Text(cursor.sized()), cursor.sized()) for _ in range(count)]
    return Play(tick, length - 1 if length else None, commands)


def read_rollbacks(entry: bytes, tick: int) -> Rollbacks:
    cursor, found, position = Cursor(entry), Rollbacks(), tick
    while not cursor.is_at_end():
        code = cursor.take(1)[0]
        if code == PLAY:
            require(position - tick < WINDOW, "a rollback is past the limit of 4,096 ticks")
            found.steps.append(read_play(cursor, position))
            position += 1
        elif code == LOAD:
            position -= cursor.varint()
            require(position >= tick, "a load goes back beyond its entry's tick")
            found.steps.append(Load(position))
        elif code == OMITTED:
            found.omitted = True
        elif code == PREDICTED and cursor.tell() == 1:
            found.predicted = True
        else:
            raise Refused(f"a rollback has a step of kind {code}")
    require(position == tick, "a rollback does not end at its tick")
    fits = len(entry) - found.predicted <= MAX_BYTES and found.items() <= MAX_ITEMS
    require(fits, "a tick's rollbacks are past the limit")
    return found


class LastPlay(NamedTuple):
    play: Play
    joined: list[Text]
    before: Rollbacks
    play_size: int  # These two are in bytes.
    before_size: int


class PlayLog:
    """The last play of each tick that has no group yet."""

    def __init__(self) -> None:
        self.plays: dict[int, LastPlay] = {}
        self.first_predicted = 0

    def add(self, body: bytes) -> None:
        cursor = Cursor(body)
        self.first_predicted = cursor.varint()
        if cursor.is_at_end():
            return
        tick, count = cursor.varints(2)
        joined = [Text(cursor.sized()) for _ in range(count)]
        entry = cursor.sized()
        start, own = cursor.tell(), read_rollbacks(entry, tick)
        require(not own.predicted, "a play has a step of kind 2")
        require(cursor.take(1)[0] == PLAY, "the block holds no play")
        play = read_play(cursor, tick)
        require(cursor.is_at_end(), "bytes follow a play")

        if tick not in self.plays and tick - 1 not in self.plays:
            self.plays.clear()
        discarded = [self.plays.pop(each) for each in sorted(self.plays) if each >= tick]
        before, size = Rollbacks(omitted=own.omitted), len(entry)
        for each in discarded:
            before.steps += [*each.before.steps, each.play]
            before.omitted |= each.before.omitted
            size += each.before_size + each.play_size
        if discarded:
            before.steps.append(Load(tick))
            size += 2 if len(discarded) < 128 else 3
        before.steps += own.steps
        if before.omitted or size > MAX_BYTES or before.items() > MAX_ITEMS:
            before, size = Rollbacks(omitted=True), 1
        self.plays[tick] = LastPlay(play, joined, before, len(body) - start, size)
        require(len(self.plays) <= WINDOW + 1, "too many ticks are not final")

    def drop_before(self, tick: int) -> None:
        self.plays = {each: last for each, last in self.plays.items() if each >= tick}

    def rollbacks(self, tick: int) -> dict[int, Rollbacks]:
        """The tick with its entry, or nothing if it has none."""
        if tick not in self.plays:
            return {}
        before = self.plays[tick].before
        found = Rollbacks(before.steps, tick >= self.first_predicted, before.omitted)
        return {} if found == Rollbacks() else {tick: found}
