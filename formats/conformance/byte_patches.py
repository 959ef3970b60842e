"""Applies byte patches, which delta keyframes and history share."""

from capnp_values import require
from rply_blocks import MAX_BLOCK_SIZE, Cursor

LAST, CHANGE, SKIP, INSERT = range(4)


def size_limit(old: bytes, patch: bytes) -> int:
    """The most bytes that a patch may give."""
    return min(1024 * (len(old) + len(patch)) + 2**20, MAX_BLOCK_SIZE)


def next_edit(cursor: Cursor) -> tuple[int, int]:
    """Returns an edit's `keep` and its kind."""
    keep, kind = divmod(cursor.varint(), 4)
    require(kind != LAST or not keep, "a patch's last edit keeps something")
    return keep, kind


def apply_byte_edits(old: bytes, size: int, cursor: Cursor) -> bytes:
    new, offset = bytearray(), 0

    def take_old(count: int) -> bytes:
        nonlocal offset
        require(count <= len(old) - offset, "a patch reaches outside the old state")
        offset += count
        return old[offset - count : offset]

    while True:
        keep, kind = next_edit(cursor)
        if kind == LAST:
            return bytes(new + take_old(size - len(new)))
        new += take_old(keep)
        number = cursor.varint()
        if kind == CHANGE:
            new += bytes((a + b) % 256 for a, b in zip(take_old(number), cursor.take(number)))
        elif kind == SKIP:
            offset += -(number + 1) // 2 if number % 2 else number // 2
            require(0 <= offset <= len(old), "a patch reaches outside the old state")
        else:
            new += cursor.take(number)
        require(len(new) <= size, "a patch reaches outside the new state")


def apply_byte_patch(old: bytes, patch: bytes) -> bytes:
    cursor = Cursor(patch)
    size = cursor.varint()
    require(size <= size_limit(old, patch), "a patch expands past the limit")
    new = apply_byte_edits(old, size, cursor)
    require(not cursor.read(1), "bytes follow a patch's last edit")
    return new
