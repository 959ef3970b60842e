"""The chunks of a .rply file: codec 1, and how the other codecs wrap it."""

from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from archived_chunks import unarchive
from capnp_values import require
from json_columns import payload_of, read_templates, read_words
from rply_blocks import Cursor

PLAIN, JSON_NUMBERS, ARCHIVED, JSON_COLUMNS = 1, 3, 4, 5
ZEROS, CONSTANT, STORED, DIFFERENCES, RUNS, RUNS_OF_DIFFERENCES = range(6)


class Table(NamedTuple):
    streams: list[list[int]]  # For each stream, its source id and number of commands.
    columns: list[tuple[int, bytes]]  # For each column, its mode and any constant value.


class Chunk(NamedTuple):
    ticks: range
    commands: dict[int, list[tuple[int, bytes]]]  # Each busy tick's source ids and payloads.


def read_table(cursor: Cursor) -> Table:
    row_size, stream_count = cursor.varints(2)
    require(row_size <= 256 and stream_count, "a table's rows are too long, or it has no stream")
    table = Table([cursor.varints(2) for _ in range(stream_count)], [])
    for _ in range(row_size):
        mode = cursor.take(1)[0]
        require(mode <= RUNS_OF_DIFFERENCES, f"unknown column mode {mode}")
        table.columns.append((mode, cursor.take(1) if mode == CONSTANT else b"\0"))
    return table


def read_column(cursor: Cursor, mode: int, constant: bytes, rows: int) -> bytes:
    if mode in (ZEROS, CONSTANT):
        return constant * rows
    values = cursor.take(rows if mode in (STORED, DIFFERENCES) else cursor.varint())
    if mode in (DIFFERENCES, RUNS_OF_DIFFERENCES):
        values = bytes(total % 256 for total in accumulate(values))
    if mode in (STORED, DIFFERENCES):
        return values
    lengths = [length + 1 for length in cursor.varints(len(values))]
    require(sum(lengths) == rows, "a column's runs do not add up to its rows")
    return b"".join(bytes([value]) * length for value, length in zip(values, lengths))


def read_rows(cursor: Cursor, table: Table) -> Iterator[bytes]:
    rows = sum(count for _, count in table.streams)
    if not table.columns:
        return iter([cursor.take(length) for length in cursor.varints(rows)])
    return map(bytes, zip(*[read_column(cursor, *column, rows) for column in table.columns]))


def read_plain_chunk(body: bytes) -> Chunk:
    cursor = Cursor(body)
    codec = cursor.take(1)[0]
    require(codec == PLAIN, f"chunk codec {codec} is unknown or out of place")
    first_tick, tick_count, busy_count, stream_count = cursor.varints(4)
    require(1 <= tick_count <= 2**20, "a chunk has no ticks, or more than the limit")
    tables: list[Table] = []
    described: list[list[int]] = []
    while len(described) < stream_count:
        tables.append(read_table(cursor))
        described += tables[-1].streams
    require(len(described) == stream_count, "a chunk's tables have too many streams")
    gaps, counts = cursor.varints(busy_count), cursor.varints(busy_count)
    total = sum(counts)
    require(sum(gaps) + busy_count <= tick_count, "a busy tick lies past its chunk")
    require(all(counts) and total <= 2**22, "a busy tick has no commands, or too many")
    require(total == sum(count for _, count in described), "ticks and streams differ in commands")

    number_size = (max(stream_count - 1, 0).bit_length() + 7) // 8
    planes = [cursor.take(total) for _ in range(number_size)]
    numbers = [int.from_bytes(digits, "little") for digits in zip(*planes)] or [0] * total
    streams = []
    for table in tables:
        rows = read_rows(cursor, table)
        for source, count in table.streams:
            streams.append([(source, row) for row in islice(rows, count)][::-1])
    require(not cursor.read(1), "bytes follow a chunk's last table")

    def next_of(number: int) -> tuple[int, bytes]:
        require(number < stream_count and streams[number], f"stream {number} has no command left")
        return streams[number].pop()

    in_order = map(next_of, numbers)
    busy_ticks = (first_tick - 1 + step for step in accumulate(gap + 1 for gap in gaps))
    commands = {tick: list(islice(in_order, count)) for tick, count in zip(busy_ticks, counts)}
    return Chunk(range(first_tick, first_tick + tick_count), commands)


def read_chunk(body: bytes) -> Chunk:
    if Cursor(body).take(1)[0] == ARCHIVED:
        body = unarchive(body)
    if body[0] not in (JSON_NUMBERS, JSON_COLUMNS):
        return read_plain_chunk(body)
    templates, inner = read_templates(Cursor(body[1:]))
    words, inner = read_words(Cursor(inner)) if body[0] == JSON_COLUMNS else (None, inner)
    chunk = read_plain_chunk(inner)
    for commands in chunk.commands.values():
        commands[:] = [
            (source, payload_of(record, templates, words)) for source, record in commands
        ]
    return chunk
