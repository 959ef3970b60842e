"""The blocks of a .rply file: their frames and their bodies."""

import io
import re
import struct
from enum import IntEnum
from typing import Any, NamedTuple

import xxhash
import zstandard

from capnp_values import Field, Message, Record, Refused, Schema, Text, require, split_segments

MAGIC = b"\x89RPLY\r\n\x1a"
SYNC = b"\xb1\x0c\x4b\xe5"
NOT_ZERO = re.compile(rb"[^\0]")
PREAMBLE_SIZE = 12
FRAME = struct.Struct("<4sHHIIQI")
END = struct.Struct("<QQI")
REQUIRED, SAFE_TO_COPY, COMPRESSED = 1, 2, 4
MAX_BLOCK_SIZE = 256 << 20


class Type(IntEnum):
    """Block types. Most are named after their body's struct."""

    Header = 1
    Sources = 2
    Commands = 3
    Notes = 4
    Hashes = 5
    Keyframe = 6
    Trailer = 7
    IndexPage = 8
    Index = 9
    End = 10
    KeyframeDelta = 12
    ViewKeyframe = 13
    KeyframePromise = 14
    KeyframePiece = 15
    History = 16
    SpanHashes = 17
    Rollbacks = 18
    Play = 19
    LateHistory = 20
    Padding = 21


SHARED_BODIES: dict[int, int] = {
    Type.KeyframeDelta: Type.Keyframe,
    Type.ViewKeyframe: Type.Keyframe,
    Type.SpanHashes: Type.Hashes,
    Type.Rollbacks: Type.History,
    Type.LateHistory: Type.History,
}


def structs(name: str, position: int, target: str) -> Field:
    return Field(name, "struct", position, target, list_depth=1)


# replay.capnp, with the offsets that `capnp compile -ocapnp` shows.
BODIES = Schema(
    fields={
        "Header": [
            Field("model", "text", 0), Field("modelVersion", "text", 1),
            Field("content", "text", 2), Field("rateTicks", "uint32", 0),
            Field("rateSeconds", "uint32", 1), Field("seed", "uint64", 1),
            Field("config", "text", 3), structs("metadata", 4, "Property"),
            Field("commandSchema", "struct", 5, "Schema"),
            Field("stateSchema", "struct", 6, "Schema"), Field("firstTick", "int64", 2),
            Field("startState", "data", 7), Field("startUnknown", "bool", 192),
            structs("sources", 8, "Source"), structs("attachments", 9, "Attachment"),
            Field("startMicroseconds", "int64", 4),
        ],
        "Property": [Field("key", "text", 0), Field("value", "text", 1)],
        "Schema": [
            Field("encoding", "enum", 0, "Encoding"), structs("structs", 0, "Struct"),
            Field("enums", "text", 1, list_depth=2),
        ],
        "Struct": [
            Field("name", "text", 0), Field("dataWords", "uint16", 0),
            Field("pointers", "uint16", 1), Field("discriminantOffset", "uint32", 1),
            structs("fields", 1, "Field"),
        ],
        "Field": [
            Field("name", "text", 0), Field("kind", "enum", 0, "Kind"),
            Field("listDepth", "uint8", 2), Field("index", "uint16", 2),
            Field("discriminant", "uint16", 3, default_bits=0xFFFF), Field("offset", "uint32", 2),
            Field("defaultBits", "uint64", 2), Field("defaultMessage", "data", 1),
        ],
        "Source": [Field("name", "text", 0), Field("tick", "int64", 0)],
        "Attachment": [Field("name", "text", 0), Field("data", "data", 1), Field("tick", "uint32")],
        "Sources": [Field("firstId", "uint32", 0), structs("sources", 0, "Source")],
        "Notes": [
            structs("rejections", 0, "Rejection"), structs("markers", 1, "Marker"),
            structs("attachments", 2, "Attachment"),
            Field("tickLengths", "uint32", 3, list_depth=1),
            Field("reasons", "text", 4, list_depth=1), Field("firstTick", "int64", 0),
        ],
        "Rejection": [
            Field("tick", "uint32", 0), Field("command", "uint32", 1), Field("reason", "uint32", 2),
        ],
        "Marker": [Field("tick", "uint32", 0), Field("name", "text"), Field("byModel", "bool", 32)],
        "Hashes": [
            structs("shapes", 0, "Shape"), Field("shapeOfHash", "uint16", 1, list_depth=1),
            Field("tickSteps", "uint32", 2, list_depth=1), Field("values", "data", 3),
            Field("firstTick", "int64", 0),
        ],
        "Shape": [
            Field("channel", "text", 0), Field("bytes", "uint32", 0), Field("span", "uint8", 4),
            Field("byModel", "bool", 40),
        ],
        "Keyframe": [
            Field("save", "data", 0), Field("view", "data", 1), Field("tick", "int64", 0),
            Field("baseDistance", "uint32", 2),
        ],
        "History": [
            Field("firstTick", "int64", 0), Field("lengths", "uint32", 0, list_depth=1),
            Field("entries", "data", 1),
        ],
        "Trailer": [structs("attachments", 0, "Attachment")],
        "IndexEntry": [
            Field("tick", "int64", 0), Field("offset", "uint64", 1), Field("sequence", "uint32", 4),
            Field("keyframeDistance", "uint32", 5),
        ],
        "IndexPage": [structs("entries", 0, "IndexEntry")],
        "Index": [
            structs("pages", 0, "IndexEntry"), structs("entries", 1, "IndexEntry"),
            structs("lateSources", 2, "Source"),
        ],
    },
    discriminant_offsets={},
    enums={
        "Encoding": ["raw", "json", "capnp", "packed"],
        "Kind": "void bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 enum "
        "text data struct anyPointer group".split(),
    },
)  # fmt: skip


def with_defaults(record: Record, struct_name: str) -> Record:
    """Makes null pointers empty, except the three whose null has a meaning."""
    for field in BODIES.fields[struct_name]:
        value: Any = record[field.name]
        if field.list_depth:
            value = value or []
            if field.kind == "struct":
                value = [with_defaults(element, field.target) for element in value]
        elif field.kind == "struct":
            default = Message([bytes(8)], BODIES).root(field.target)
            value = with_defaults(value or default, field.target)
        elif value is None and field.name not in ("startState", "view", "defaultMessage"):
            value = Text() if field.kind == "text" else b""
        record[field.name] = value
    return record


class Block(NamedTuple):
    offset: int
    end: int
    type: int
    flags: int
    sequence: int
    body: bytes

    def record(self) -> Record:
        name = Type(SHARED_BODIES.get(self.type, self.type)).name
        return with_defaults(Message(split_segments(self.body), BODIES).root(name), name)


def entries_of(history: Record) -> dict[int, bytes]:
    """The entries of a `History` struct, by tick."""
    found, end = {}, 0
    for tick, length in enumerate(history["lengths"], history["firstTick"]):
        if length:
            start, end = end, end + length - 1
            found[tick] = history["entries"][start:end]
    require(end == len(history["entries"]), "its entries do not fit their lengths")
    return found


def is_zero_from(file: bytes, offset: int) -> bool:
    return NOT_ZERO.search(file, offset) is None


def frame_is_sound(file: bytes, offset: int) -> bool:
    if offset == PREAMBLE_SIZE:
        seed = xxhash.xxh3_64_intdigest(file[:PREAMBLE_SIZE])
    else:
        seed = FRAME.unpack_from(file, PREAMBLE_SIZE)[5]
    computed = xxhash.xxh3_64_intdigest(file[offset : offset + 24], seed) & 0xFFFFFFFF
    return bool(computed == FRAME.unpack_from(file, offset)[6])


def decompress(stored: bytes, place: str) -> bytes:
    try:
        size = zstandard.frame_content_size(stored)
        require(0 <= size <= MAX_BLOCK_SIZE, f"{place} states no size, or one past the limit")
        return bytes(zstandard.ZstdDecompressor().decompress(stored))
    except zstandard.ZstdError as error:
        raise Refused(f"{place}: {error}") from error


def block_at(file: bytes, offset: int) -> Block | None:
    """None if the file stops before the block's end, or has only zeros from there on."""
    place = f"the block at byte {offset}"
    frame = file[offset : offset + FRAME.size]
    if SYNC.startswith(frame.rstrip(b"\0")[:4]) and is_zero_from(file, offset + FRAME.size - 1):
        if len(frame) < FRAME.size or not frame_is_sound(file, offset):
            return None
    require(frame.startswith(SYNC), f"{place} has no sync word")
    require(frame_is_sound(file, offset), f"{place} fails its frame checksum")
    _, block_type, flags, length, sequence, body_checksum, _ = FRAME.unpack(frame)
    end = offset + FRAME.size + length
    if end > len(file):
        return None
    body = file[end - length : end]
    if xxhash.xxh3_64_intdigest(body) != body_checksum:
        zeros_start = end - length if block_type == Type.End else end - 1
        require(is_zero_from(file, zeros_start), f"{place} fails its body checksum")
        return None
    if flags & COMPRESSED:
        require(block_type != Type.End, "the End block is compressed")
        require(block_type != Type.KeyframePiece, f"{place} is a compressed KeyframePiece")
        require(block_type != Type.LateHistory, f"{place} is compressed late history")
        body = decompress(body, place)
        is_archived = block_type == Type.Commands and body.startswith(b"\4")
        require(not is_archived, f"{place} is an archived chunk that is compressed again")
    return Block(offset, end, block_type, flags, sequence, body)


def scan(file: bytes) -> list[Block]:
    """Returns all complete blocks, in order."""
    require(MAGIC.startswith(file[:8]), "not a .rply file")
    major = int.from_bytes(file[8:10], "little")
    require(len(file) < 10 or major == 1, f"major version {major} is not 1")
    blocks: list[Block] = []
    while block := block_at(file, blocks[-1].end if blocks else PREAMBLE_SIZE):
        blocks.append(block)
        if block.type == Type.End:
            require(block.end == len(file), "bytes follow the End block")
    return blocks


class Cursor(io.BytesIO):
    def take(self, count: int) -> bytes:
        taken = self.read(min(count, MAX_BLOCK_SIZE))
        require(len(taken) == count, "a chunk, a patch or a step ends too soon")
        return taken

    def varint(self) -> int:
        value = 0
        for shift in range(0, 64, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise Refused("a varint is longer than 64 bits")

    def sized(self) -> bytes:
        return self.take(self.varint())

    def is_at_end(self) -> bool:
        return self.tell() == len(self.getbuffer())

    def varints(self, count: int) -> list[int]:
        return [self.varint() for _ in range(count)]
