"""Values that a game offers to `replay blame`."""

from __future__ import annotations

from typing import Any, Callable

listener: Callable[[str, Any], None] | None = None
"""It is set only while a tick is traced."""


def note(label: str, value: Any = None) -> None:
    """Shows `value` to `replay blame`, which compares it between builds. Otherwise does nothing."""
    if listener is not None:
        listener(label, value)
