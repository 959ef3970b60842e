"""Makes whole keyframes of a .rply file's deltas, and of its promises and their pieces."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from byte_patches import apply_byte_patch
from capnp_values import require
from rply_blocks import COMPRESSED, Block, Type, decompress

KEYFRAME_TYPES = (Type.Keyframe, Type.KeyframeDelta, Type.ViewKeyframe)
PIECE = struct.Struct("<HHB")
MAX_DELTAS = 15
MAX_LOOK_AHEAD = 320 << 20


class Keyframe(NamedTuple):
    tick: int
    save: bytes
    view: bytes | None  # None if the view is the save.
    resumable: bool
    deltas: int = 0  # How many lead from a whole keyframe to this one.


def promised_block(promise: Block, following: Iterator[Block]) -> Block | None:
    """Puts together the block that a promise stands for. None if its last piece is not there."""
    stored = bytearray()
    for block in following:
        too_far = block.offset - promise.offset > MAX_LOOK_AHEAD
        if too_far or block.type in (*KEYFRAME_TYPES, Type.KeyframePromise):
            break
        if block.type != Type.KeyframePiece:
            continue
        require(len(block.body) >= PIECE.size, "a keyframe's piece is too short")
        block_type, flags, last = PIECE.unpack_from(block.body)
        require(block_type in KEYFRAME_TYPES, f"a keyframe's piece has block type {block_type}")
        stored += block.body[PIECE.size :]
        if last:
            body = decompress(bytes(stored), "a keyframe") if flags & COMPRESSED else bytes(stored)
            return promise._replace(type=block_type, flags=flags, body=body)
    return None


class Chain:
    """Follows a file's keyframes in order."""

    def __init__(self, first_tick: int) -> None:
        self.first_tick = first_tick
        self.last_tick: int | None = None
        self.last: Keyframe | None = None  # None if it was skipped.

    def add(self, block: Block, tick: int) -> Keyframe | None:
        """Returns None for a delta whose chain starts before the replay."""
        record = block.record()
        require(record["tick"] == tick, "it belongs to another chunk")
        stored = Keyframe(tick, record["save"], record["view"], block.type != Type.ViewKeyframe)
        base_tick = tick - record["baseDistance"]
        if block.type == Type.Keyframe or base_tick == tick:
            self.last = stored
        elif base_tick < self.first_tick:
            self.last = None
        else:
            require(base_tick == self.last_tick, f"its base at tick {base_tick} is missing")
            self.last = apply_delta(self.last, stored) if self.last else None
        self.last_tick = tick
        if self.last and not self.last.resumable:
            is_view_alone = self.last.view is not None and not self.last.save
            require(is_view_alone, "a ViewKeyframe has a save, or no view")
        return self.last


def apply_delta(base: Keyframe, delta: Keyframe) -> Keyframe:
    require(base.deltas < MAX_DELTAS, f"more than {MAX_DELTAS} deltas follow a whole keyframe")
    is_alike = (base.resumable, base.view is None) == (delta.resumable, delta.view is None)
    require(is_alike, "a delta and its base have different parts")
    save, view = apply_byte_patch(base.save, delta.save), None
    if base.view is not None and delta.view is not None:
        view = apply_byte_patch(base.view, delta.view)
    return delta._replace(save=save, view=view, deltas=base.deltas + 1)
