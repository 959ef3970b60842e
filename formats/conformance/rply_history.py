"""Follows a replay's history, to give its view at each tick."""

from collections.abc import Iterator

from byte_patches import apply_byte_patch
from capnp_values import Refused, require
from message_patches import apply_message_patch
from rply_groups import Replay

WHOLE, BYTE_PATCH, MESSAGE_PATCH = range(3)


def next_view(before: bytes | None, entry: bytes) -> bytes | None:
    """None stands for a view that is unknown."""
    if not entry:
        return before
    kind, rest = entry[0], entry[1:]
    require(kind <= MESSAGE_PATCH, f"unknown kind of entry {kind}")
    if kind == WHOLE:
        return rest
    apply_patch = apply_byte_patch if kind == BYTE_PATCH else apply_message_patch
    return None if before is None else apply_patch(before, rest)


def views(replay: Replay) -> Iterator[tuple[int, bytes]]:
    """Yields each tick whose view is known from history, and that view."""
    view = None
    for group in replay.groups:
        group_entries, keyframe = group.history, group.keyframe
        for tick in group.chunk.ticks:
            if tick not in group_entries:
                view = None
            elif keyframe and keyframe.tick == tick:
                view = keyframe.save if keyframe.view is None else keyframe.view
            else:
                try:
                    view = next_view(view, group_entries[tick])
                except Refused as error:
                    raise Refused(f"the history of tick {tick}: {error}") from error
            if view is not None:
                yield tick, view
