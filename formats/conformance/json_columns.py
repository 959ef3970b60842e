"""Chunk codec 3: puts JSON commands together from templates and records."""

import math
import re
import struct
from fractions import Fraction

from capnp_values import require
from rply_blocks import Cursor

SLOT = re.compile(rb"([\x01-\x03])")
INTEGER, SHORT_DECIMAL, LONG_DECIMAL = 1, 2, 3
SLOT_SIZES = {INTEGER: 4, SHORT_DECIMAL: 5, LONG_DECIMAL: 9}
IS_FLOAT = 128
MAX_TEMPLATES, MAX_DECIMALS = 65535, 27


def read_templates(cursor: Cursor) -> tuple[list[bytes], bytes]:
    """Returns the templates and the inner chunk."""
    count = cursor.varint()
    require(count <= MAX_TEMPLATES, "a chunk has too many templates")
    *templates, inner = cursor.read().split(b"\0", count)
    require(len(templates) == count, "a chunk ends inside its templates")
    return templates, inner


def balanced(digits: bytes) -> int:
    total = sum(digit << 8 * place for place, digit in enumerate(memoryview(digits).cast("b")))
    half = 1 << 8 * len(digits) - 1
    return (total + half) % (2 * half) - half


def decimal_text(negative: bool, magnitude: int, decimals: int) -> bytes:
    require(decimals <= MAX_DECIMALS, f"a number has {decimals} decimals")
    digits = b"%0*d" % (decimals + 1, magnitude)
    if decimals:
        digits = digits[:-decimals] + b"." + digits[-decimals:]
    return b"-" + digits if negative else digits


def float_text(stored: bytes, decimals: int) -> bytes:
    (value,) = struct.unpack("<f", stored)
    require(math.isfinite(value), "a float is not finite")
    # A fraction is exact, and rounds a tie to the even number.
    magnitude = round(Fraction(abs(value)) * 10**decimals)
    require(magnitude < 2**63, "a float has too many digits")
    return decimal_text(stored[3] >= 0x80, magnitude, decimals)


def number_text(slot: int, stored: bytes) -> bytes:
    digits, decimals = (stored, 0) if slot == INTEGER else (stored[:-1], stored[-1])
    if slot == SHORT_DECIMAL and decimals >= IS_FLOAT:
        return float_text(digits, decimals - IS_FLOAT)
    value = balanced(digits)
    return decimal_text(value < 0, abs(value), decimals)


def payload_of(record: bytes, templates: list[bytes]) -> bytes:
    require(len(record) >= 2, "a record has no template number")
    number, values = int.from_bytes(record[:2], "little"), Cursor(record[2:])
    if number == 0:
        return values.read()
    require(number <= len(templates), f"a record names the missing template {number}")
    parts = SLOT.split(templates[number - 1])
    slots = b"".join(parts[1::2])
    size = 2 + sum(SLOT_SIZES[slot] for slot in slots)
    require(len(record) == size, "a record does not fit its template")
    parts[1::2] = [number_text(slot, values.take(SLOT_SIZES[slot])) for slot in slots]
    return b"".join(parts)
