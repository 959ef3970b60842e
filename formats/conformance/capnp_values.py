"""Decodes Cap'n Proto messages into dicts, lists and scalars, by a `Schema` of replay.capnp."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Record = dict[str, Any]

NOT_IN_UNION = 0xFFFF
MAX_NESTING = 64
SCALAR_BITS = {
    "void": 0, "bool": 1, "int8": 8, "int16": 16, "int32": 32, "int64": 64, "uint8": 8,
    "uint16": 16, "uint32": 32, "uint64": 64, "float32": 32, "float64": 64, "enum": 16,
}  # fmt: skip
STRUCT_POINTER, LIST_POINTER, FAR_POINTER = range(3)
# The data bits and pointers of a list's element, by the size code in the list's pointer.
ELEMENT_SIZES = [(0, 0), (1, 0), (8, 0), (16, 0), (32, 0), (64, 0), (0, 1)]
BYTE_LIST, STRUCT_LIST = 2, 7


class Refused(Exception):
    """The file breaks a rule of the format, or needs a later reader."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Refused(complaint)


class Text(bytes):
    """A Text value, as opposed to Data. It need not be UTF-8."""


class Field(NamedTuple):
    name: str
    kind: str
    offset: int = 0
    target: Any = None  # The key of its struct or enum in the schema.
    list_depth: int = 0
    discriminant: int = NOT_IN_UNION
    default_bits: int = 0


@dataclass
class Schema:
    fields: dict[Any, list[Field]]
    discriminant_offsets: dict[Any, int]
    enums: dict[Any, Sequence[str | Text]]


class Sections(NamedTuple):
    """Where a struct or a list's element lies. Positions and sizes are in bits."""

    segment: bytes = b""
    start: int = 0
    data_bits: int = 0
    pointers: int = 0

    def bits(self, offset: int, width: int) -> int:
        """Zero past the data section, where a struct of an older schema ends."""
        if (offset + 1) * width > self.data_bits:
            return 0
        return read_bits(self.segment, self.start + offset * width, width)


def read_bits(segment: bytes, start: int, width: int) -> int:
    require(0 <= start <= 8 * len(segment) - width, "a pointer leads outside its message")
    covering = int.from_bytes(segment[start // 8 : (start + width + 7) // 8], "little")
    return covering >> start % 8 & (1 << width) - 1


def read_bytes(segment: bytes, start: int, count: int) -> bytes:
    require(0 <= start // 8 <= len(segment) - count, "a pointer leads outside its message")
    return segment[start // 8 : start // 8 + count]


def signed(bits: int, width: int) -> int:
    return bits - (bits >> width - 1 << width)


def float_value(bits: int, width: int) -> float | str:
    """As in the text form, since a Python float keeps neither its width nor a NaN's bits."""
    code, stored = ("<f" if width == 32 else "<d"), bits.to_bytes(width // 8, "little")
    value: float = struct.unpack(code, stored)[0]
    if math.isnan(value):
        return "NaN" if bits in (0x7FC00000, 0x7FF8000000000000) else f"NaN:{bits:x}"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    for digits in range(1, 10):
        short = float(f"{value:.{digits}g}")
        if abs(short) <= 3.4028235e38 and struct.pack(code, short) == stored:
            return short
    return value


def split_segments(message: bytes) -> list[bytes]:
    """The segments of a message in the stream framing."""
    count = read_bits(message, 0, 32) + 1
    start, segments = (count // 2 + 1) * 64, []
    for number in range(count):
        words = read_bits(message, 32 * (number + 1), 32)
        segments.append(read_bytes(message, start, 8 * words))
        start += 64 * words
    return segments


class Message:
    def __init__(self, segments: list[bytes], schema: Schema) -> None:
        require(segments[0] and len(segments[0]) % 8 == 0, "a message is not whole words")
        self.segments = segments
        self.schema = schema
        self.budget = 1024 * sum(map(len, segments)) + 2**20

    def root(self, struct_key: int | str) -> Record:
        holder = Sections(self.segments[0], pointers=1)
        value: Record | None = self.value(holder, Field("", "struct", target=struct_key), 0)
        return self.record(Sections(), struct_key, 0) if value is None else value

    def record(self, sections: Sections, struct_key: int | str, depth: int) -> Record:
        """Has None for a null pointer, and only the active member of a union."""
        active = sections.bits(self.schema.discriminant_offsets.get(struct_key, 0), 16)
        fields = self.schema.fields[struct_key]
        members = {field.discriminant for field in fields} - {NOT_IN_UNION}
        require(not members or active in members, "a union's member is not in the schema")
        return {
            field.name: self.value(sections, field, depth + 1)
            for field in fields
            if field.discriminant in (NOT_IN_UNION, active)
        }

    def value(self, holder: Sections, field: Field, depth: int) -> Any:
        self.spend(1, depth)
        if field.kind == "group":
            return self.record(holder, field.target, depth)
        if field.kind in SCALAR_BITS and not field.list_depth:
            return self.scalar(holder, field)
        segment, start, pointer = self.follow(holder, field.offset)
        if not pointer:
            return None
        if field.list_depth:
            element = field._replace(offset=0, list_depth=field.list_depth - 1, default_bits=0)
            elements = self.elements(segment, start, pointer)
            if element.kind == "struct" and not element.list_depth:
                return [self.record(each, field.target, depth + 1) for each in elements]
            return [self.value(each, element, depth + 1) for each in elements]
        if field.kind == "struct":
            return self.record(struct_at(segment, start, pointer), field.target, depth)
        if field.kind == "anyPointer":
            copy = bytearray(8)
            self.copy(holder, field.offset, copy, 0, depth)
            return bytes(copy)
        require(pointer & 3 == LIST_POINTER and pointer >> 32 & 7 == BYTE_LIST, "not a byte list")
        content = read_bytes(segment, start, pointer >> 35)
        self.spend(len(content), depth)
        if field.kind == "data":
            return content
        require(content.endswith(b"\0"), "a text does not end in a zero byte")
        return Text(content[:-1])

    def scalar(self, holder: Sections, field: Field) -> Any:
        width = SCALAR_BITS[field.kind]
        bits = holder.bits(field.offset, width) ^ field.default_bits
        if field.kind == "void":
            return None
        if field.kind == "bool":
            return bool(bits)
        if field.kind == "enum":
            names = self.schema.enums[field.target]
            return names[bits] if bits < len(names) else bits
        if field.kind.startswith("float"):
            return float_value(bits, width)
        return signed(bits, width) if field.kind.startswith("int") else bits

    def follow(self, holder: Sections, position: int) -> tuple[bytes, int, int]:
        """An object's segment, its start, and the pointer that gives its size: 0 if null."""
        if position >= holder.pointers:
            return b"", 0, 0
        segment, at = holder.segment, holder.start + holder.data_bits + 64 * position
        pointer = read_bits(segment, at, 64)
        if pointer & 3 == FAR_POINTER:
            two_word_pad = pointer & 4
            segment, at = self.far_target(pointer)
            pointer = read_bits(segment, at, 64)
            if two_word_pad:
                return *self.far_target(pointer), read_bits(segment, at + 64, 64)
        return segment, at + 64 * (1 + signed(pointer >> 2 & 2**30 - 1, 30)), pointer

    def far_target(self, pointer: int) -> tuple[bytes, int]:
        require(pointer >> 32 < len(self.segments), "a pointer leads to a missing segment")
        return self.segments[pointer >> 32], 64 * (pointer >> 3 & 2**29 - 1)

    def elements(self, segment: bytes, start: int, pointer: int) -> list[Sections]:
        require(pointer & 3 == LIST_POINTER, "a list's pointer is not to a list")
        if pointer >> 32 & 7 == STRUCT_LIST:
            tag = read_bits(segment, start, 64)
            first, count = struct_at(segment, start + 64, tag), tag >> 2 & 2**30 - 1
        else:
            first = Sections(segment, start, *ELEMENT_SIZES[pointer >> 32 & 7])
            count = pointer >> 35
        self.spend(count, 0)
        stride = first.data_bits + 64 * first.pointers
        return [first._replace(start=first.start + number * stride) for number in range(count)]

    def copy(self, holder: Sections, position: int, out: bytearray, at: int, depth: int) -> None:
        """Appends a pointer's object to `out`, then what that points to; sets the pointer `at`."""
        segment, start, pointer = self.follow(holder, position)
        if not pointer:
            return
        if pointer & 3 == STRUCT_POINTER:
            parts, tag_bits = [struct_at(segment, start, pointer)], 0
        else:
            parts = self.elements(segment, start, pointer)
            tag_bits = 64 if pointer >> 32 & 7 == STRUCT_LIST else 0
        size = (tag_bits + sum(part.data_bits + 64 * part.pointers for part in parts) + 7) // 8
        self.spend(size, depth)
        copy_start = len(out)
        out += read_bytes(segment, start, size) + bytes(-size % 8)
        # An empty struct points at its own pointer, which would otherwise be null.
        offset = -1 if pointer & 3 == STRUCT_POINTER and not size else (copy_start - at) // 8 - 1
        struct.pack_into("<iI", out, at, offset << 2 | pointer & 3, pointer >> 32)
        for part in parts:
            first_pointer = copy_start + (part.start - start + part.data_bits) // 8
            for number in range(part.pointers):
                self.copy(part, number, out, first_pointer + 8 * number, depth + 1)

    def spend(self, amount: int, depth: int) -> None:
        self.budget -= amount
        require(self.budget >= 0, "a value expands past the limit")
        require(depth <= MAX_NESTING, "a value is nested past the limit")


def struct_at(segment: bytes, start: int, pointer: int) -> Sections:
    require(pointer & 3 == STRUCT_POINTER, "a struct's pointer is not to a struct")
    return Sections(segment, start, 64 * (pointer >> 32 & 0xFFFF), pointer >> 48)
