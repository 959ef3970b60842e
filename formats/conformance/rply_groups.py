"""Puts a .rply file's blocks in groups, and checks their order and the index."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from capnp_values import Record, Refused, require
from rply_blocks import END, REQUIRED, SAFE_TO_COPY, Block, Type, block_at, entries_of, scan
from rply_chunks import Chunk, read_chunk
from rply_keyframes import KEYFRAME_TYPES, Chain, Keyframe, promised_block
from rply_rollbacks import PlayLog, Rollbacks, read_rollbacks

# KeyframePiece, Play, LateHistory and Padding have no letter, since they may stand anywhere.
LETTERS = {kind: letter for kind, letter in zip(Type, "HSCNhKTPIEKKK-yhr---") if letter != "-"}
# The grammar, or any start of it. The last part may be a group that is cut before its chunk.
ORDER = re.compile(r"H(P?S?CN?h?y?r?K?)*P?(S|T?I?E?)")
PAGE_SIZE = 512
CRASHES = 255
CRASH_NAMES = ("replay/survived-crash", "replay/crash")


@dataclass
class Group:
    first_block: Block | None  # None for a tick that only a Play block holds.
    chunk: Chunk
    records: dict[int, Record] = field(default_factory=dict)  # By block type.
    history: dict[int, bytes] = field(default_factory=dict)  # These two are by tick.
    rollbacks: dict[int, Rollbacks] = field(default_factory=dict)
    keyframe: Keyframe | None = None
    resumable: bool = False  # Whether the index counts its keyframe block, even a skipped one.


@dataclass
class Replay:
    header: Record
    end_tick: int
    sources: list[Record]
    groups: list[Group] = field(default_factory=list)
    attachments: list[Record] = field(default_factory=list)  # The trailer's.
    copied_blocks: list[Block] = field(default_factory=list)
    complete: bool = False
    plays: PlayLog = field(default_factory=PlayLog)


def read_replay(file: bytes) -> Replay:
    blocks = scan(file)
    require(blocks, "the file stops before the end of its header")
    require(blocks[0].type == Type.Header, "the first block is not a header")
    header = blocks[0].record()
    require(header["rateSeconds"], "the tick rate divides by zero")
    require(0 <= header["firstTick"] <= 2**52, "the first tick is out of range")
    replay = Replay(header, header["firstTick"], list(header["sources"]))
    known = [block for block in blocks if block.type in LETTERS]
    order = "".join(LETTERS[Type(block.type)] for block in known)
    require(ORDER.fullmatch(order), "the blocks are out of order")
    previous, chain = blocks[0], Chain(header["firstTick"])
    for sequence, block in enumerate(blocks):
        try:
            if block.type in (*KEYFRAME_TYPES, Type.KeyframePromise):
                following = (blocks[later] for later in range(sequence + 1, len(blocks)))
                add_keyframe(replay.groups[-1], block, following, chain)
            else:
                add_block(replay, block, previous)
            require(block.sequence == sequence, f"its sequence number is not {sequence}")
        except Refused as error:
            raise Refused(f"the block at byte {block.offset}: {error}") from error
        if block.type in LETTERS:
            previous = block
    if not replay.complete:
        add_last_plays(replay, stops_after_chunk=blocks[-1].type == Type.Commands)
        add_crashes(replay, blocks)
    add_late_history(replay, blocks)
    names = {source["name"] for source in replay.sources}
    require(len(names) == len(replay.sources), "two sources have one name")
    if replay.complete:
        check_index(file, replay, indexed="I" in order)
    return replay


def add_block(replay: Replay, block: Block, previous: Block) -> None:
    if block.type == Type.Commands:
        first_block = previous if previous.type == Type.Sources else block
        add_group(replay, read_chunk(block.body), first_block)
    elif block.type == Type.Play:
        replay.plays.drop_before(replay.end_tick)
        replay.plays.add(block.body)
    elif block.type in (Type.History, Type.Rollbacks):
        add_entries(replay.groups[-1], block)
    elif block.type in (Type.Notes, Type.Hashes, Type.SpanHashes):
        group, record = replay.groups[-1], block.record()
        require(record["firstTick"] == group.chunk.ticks[0], "it belongs to another chunk")
        group.records[Type.Hashes if block.type == Type.SpanHashes else block.type] = record
    elif block.type == Type.Trailer:
        replay.attachments = block.record()["attachments"]
    elif block.type == Type.End:
        require(len(block.body) == END.size, "End has the wrong size")
        ticks = replay.end_tick - replay.header["firstTick"]
        require(END.unpack(block.body)[0] == ticks, f"End does not count the {ticks} ticks")
        replay.complete = True
    elif block.type not in (*Type, CRASHES):
        require(not block.flags & REQUIRED, f"block type {block.type} is required and unknown")
        if block.flags & SAFE_TO_COPY:
            replay.copied_blocks.append(block)


def add_entries(group: Group, block: Block) -> None:
    record, ticks = block.record(), group.chunk.ticks
    require(record["firstTick"] == ticks[0], "it belongs to another chunk")
    require(len(record["lengths"]) == len(ticks), "its entries do not fit its chunk")
    entries = entries_of(record)
    if block.type == Type.History:
        group.history = entries
    else:
        group.rollbacks = {tick: read_rollbacks(entry, tick) for tick, entry in entries.items()}


def add_remainder(group: Group, log: PlayLog) -> None:
    """Gives a group's last tick the length and the rollbacks of its play."""
    ticks = group.chunk.ticks
    group.rollbacks = log.rollbacks(ticks[-1])
    last = log.plays.get(ticks[-1])
    if last and last.play.microseconds is not None:
        lengths = [0] * (len(ticks) - 1) + [last.play.microseconds + 1]
        group.records[Type.Notes] = {"tickLengths": lengths}


def add_last_plays(replay: Replay, stops_after_chunk: bool) -> None:
    """Gives a journal that is cut off the ticks that only its Play blocks hold."""
    if stops_after_chunk:
        add_remainder(replay.groups[-1], replay.plays)
    while last := replay.plays.plays.get(replay.end_tick):
        tick, _, commands = last.play
        joining = [{"name": name, "tick": tick} for name in last.joined]
        replay.sources += joining
        ids = {source["name"]: number for number, source in enumerate(replay.sources)}
        require(all(name in ids for name, _ in commands), "a play's command has no source")
        chunk = Chunk(range(tick, tick + 1), {tick: [(ids[name], each) for name, each in commands]})
        group = Group(None, chunk)
        group.records[Type.Sources] = {"sources": joining}
        add_remainder(group, replay.plays)
        replay.groups.append(group)
        replay.end_tick += 1


def add_crashes(replay: Replay, blocks: list[Block]) -> None:
    bodies = [block.body for block in blocks if block.type == CRASHES]
    if bodies:
        lines = zip(CRASH_NAMES, bodies[-1].split(b"\n"))
        replay.attachments = [each for each in replay.attachments if each["name"] not in CRASH_NAMES]
        replay.attachments += [{"name": name, "data": line} for name, line in lines if line]


def add_late_history(replay: Replay, blocks: list[Block]) -> None:
    late: dict[int, bytes] = {}
    end = 0
    for record in (each.record() for each in blocks if each.type == Type.LateHistory and each.body):
        entries = entries_of(record)
        if blocks[1].type == Type.LateHistory and record["lengths"] and record["firstTick"] >= end:
            late |= entries
            end = record["firstTick"] + len(record["lengths"])
    for group in replay.groups if late else []:
        group.history |= {tick: late[tick] for tick in group.chunk.ticks if tick in late}


def add_keyframe(group: Group, block: Block, following: Iterator[Block], chain: Chain) -> None:
    found = promised_block(block, following) if block.type == Type.KeyframePromise else block
    if found:
        group.keyframe = chain.add(found, group.chunk.ticks[-1])
        group.resumable = found.type != Type.ViewKeyframe


def add_group(replay: Replay, chunk: Chunk, first_block: Block) -> None:
    require(chunk.ticks.start == replay.end_tick, "its ticks do not follow those before")
    group = Group(first_block, chunk)
    if first_block.type == Type.Sources:
        joining = group.records[Type.Sources] = first_block.record()
        ticks = [source["tick"] for source in joining["sources"]]
        require(joining["firstId"] == len(replay.sources), "its sources' ids do not follow on")
        require(ticks == sorted(ticks), "its sources are not in the order of their ticks")
        require(all(tick in chunk.ticks for tick in ticks), "a source joins outside its chunk")
        replay.sources += joining["sources"]
    for tick, commands in chunk.commands.items():
        for source, _ in commands:
            joined = source < len(replay.header["sources"]) or (
                source < len(replay.sources) and replay.sources[source]["tick"] <= tick
            )
            require(joined, f"source {source} has not joined by tick {tick}")
    replay.groups.append(group)
    replay.end_tick = chunk.ticks.stop


def record_at(file: bytes, offset: int, sequence: int, block_type: Type) -> Record:
    block = block_at(file, offset)
    if block is None or (block.type, block.sequence) != (block_type, sequence):
        raise Refused(f"the index has no {block_type.name} block at byte {offset}")
    return block.record()


def last_not_after(entries: list[Record], tick: int) -> Record:
    position = bisect_right(entries, tick, key=lambda entry: int(entry["tick"]))
    require(position, f"the index has no entry for tick {tick}")
    return entries[position - 1]


def check_index(file: bytes, replay: Replay, indexed: bool) -> None:
    """Finds every group as a reader that seeks would, and compares with the scan."""
    _, offset, sequence = END.unpack(file[-END.size :])
    if not indexed:
        require(offset == sequence == 0, "End points to an index, but there is none")
        return
    index = record_at(file, offset, sequence, Type.Index)
    late_sources = replay.sources[len(replay.header["sources"]) :]
    require(index["lateSources"] == late_sources, "the index has the wrong late sources")
    pages = {
        page["tick"]: record_at(file, page["offset"], page["sequence"], Type.IndexPage)["entries"]
        for page in index["pages"]
    }
    require(all(len(page) == PAGE_SIZE for page in pages.values()), "an index page is not full")
    require(index["entries"], "the index lacks its last entry")
    entry_count = PAGE_SIZE * len(pages) + len(index["entries"])
    require(entry_count == len(replay.groups) + 1, "the index has the wrong number of entries")

    def find(tick: int, keyframe_tick: int | None) -> Record:
        entries = index["entries"]
        if entries[0]["tick"] > tick:
            entries = pages[last_not_after(index["pages"], tick)["tick"]]
        entry = last_not_after(entries, tick)
        distance = 0 if keyframe_tick is None else tick - keyframe_tick
        require(entry["tick"] == tick, f"the index has no entry for tick {tick}")
        require(entry["keyframeDistance"] == distance, f"the index misplaces a keyframe at {tick}")
        return entry

    keyframe_tick = None
    for group in replay.groups:
        entry, block = find(group.chunk.ticks.start, keyframe_tick), group.first_block
        place = entry["offset"], entry["sequence"]
        found = block is not None and place == (block.offset, block.sequence)
        require(found, f"the index misplaces the group of tick {entry['tick']}")
        if group.resumable:
            keyframe_tick = group.chunk.ticks[-1]
    last = find(replay.end_tick, keyframe_tick)
    after = block_at(file, last["offset"])
    found = after is not None and after.sequence == last["sequence"]
    require(found, "the index's last entry points at no block")
