"""Chunk codecs 5 and 3: puts JSON commands together from templates, words and records."""

import math
import re
import struct
from fractions import Fraction

from capnp_values import require
from rply_blocks import Cursor

SLOT, NUMBER_SLOT = re.compile(rb"([\x01-\x05])"), re.compile(rb"([\x01-\x03])")
INTEGER, SHORT_DECIMAL, LONG_DECIMAL, WORD, DIGITS = 1, 2, 3, 4, 5
SLOT_SIZES = {INTEGER: 4, SHORT_DECIMAL: 5, LONG_DECIMAL: 9, WORD: 3, DIGITS: 4}
IS_FLOAT = 128
MAX_TEMPLATES, MAX_DECIMALS, MAX_WORDS, MAX_WORD_SIZE = 65535, 27, 2**23, 4096


def read_templates(cursor: Cursor) -> tuple[list[bytes], bytes]:
    """Returns the templates and what follows them."""
    count = cursor.varint()
    require(count <= MAX_TEMPLATES, "a chunk has too many templates")
    *templates, rest = cursor.read().split(b"\0", count)
    require(len(templates) == count, "a chunk ends inside its templates")
    return templates, rest


def read_words(cursor: Cursor) -> tuple[list[bytes], bytes]:
    """Returns the words and the inner chunk."""
    count = cursor.varint()
    require(count <= MAX_WORDS, "a chunk has too many words")
    sizes = [cursor.varint() for _ in range(count)]
    require(all(size <= MAX_WORD_SIZE for size in sizes), "a word is too long")
    return [cursor.take(size) for size in sizes], cursor.read()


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


def slot_text(slot: int, stored: bytes, words: list[bytes]) -> bytes:
    number = int.from_bytes(stored, "little")
    if slot == WORD:
        require(number < len(words), f"a record names the missing word {number}")
        return words[number]
    if slot == DIGITS:
        width, value = divmod(number, 2**28)
        require(width == 0 or width <= 8 and value < 10**width, "digits do not fit their width")
        return b"%0*d" % (width, value)
    return number_text(slot, stored)


def payload_of(record: bytes, templates: list[bytes], words: list[bytes] | None) -> bytes:
    """`words` is None for codec 3."""
    require(len(record) >= 2, "a record has no template number")
    number, values = int.from_bytes(record[:2], "little"), Cursor(record[2:])
    if number == 0:
        return values.read()
    require(number <= len(templates), f"a record names the missing template {number}")
    parts = (NUMBER_SLOT if words is None else SLOT).split(templates[number - 1])
    slots = b"".join(parts[1::2])
    size = 2 + sum(SLOT_SIZES[slot] for slot in slots)
    require(len(record) == size, "a record does not fit its template")
    parts[1::2] = [slot_text(slot, values.take(SLOT_SIZES[slot]), words or []) for slot in slots]
    return b"".join(parts)
