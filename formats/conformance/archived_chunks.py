"""Chunk codec 4: an arithmetic decoder, and the model that gives it the chance of each bit."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

from capnp_values import require
from rply_blocks import Cursor

MASK = 2**32 - 1
GOLDEN = 0x9E3779B1
CONTEXTS = 12
MAX_LOGIT, MAX_WEIGHT, MAX_CONTENT = 3071, 2**20, 16 << 20


@cache
def logit_tables() -> tuple[list[int], list[int]]:
    """Returns `squash`, which starts at the lowest logit, and `stretch`."""
    upper, odds = [], 2**32
    for _ in range(MAX_LOGIT + 1):
        upper.append(2**48 // (2**32 + odds))
        odds = odds * 4278222805 >> 32
    squash = [65536 - chance for chance in upper[:0:-1]] + upper
    return squash, [bisect_left(squash, 16 * k + 8) - MAX_LOGIT for k in range(4096)]


def limited(value: int, limit: int) -> int:
    return limit if value > limit else -limit if value < -limit else value


def hashed(a: int, b: int) -> int:
    product = (a ^ b) * GOLDEN & MASK
    return (product << 15 | product >> 17) + 1 & MASK


def coarse(number: int) -> int:
    shift = max(number.bit_length() - 2, 0)
    return 2 * shift + (number >> shift)


def signed(byte: int) -> int:
    return 2 * coarse(byte) if byte < 128 else 2 * coarse(256 - byte) + 1


def joined(*parts: int) -> int:
    return int.from_bytes(parts, "little")


class BitDecoder:
    def __init__(self, coded: Cursor) -> None:
        self.coded = coded
        self.low, self.high, self.value = 0, MASK, int.from_bytes(coded.take(4), "big")

    def bit(self, chance: int) -> int:
        middle = self.low + ((self.high - self.low) * chance >> 16)
        bit = self.value <= middle
        self.low, self.high = (self.low, middle) if bit else (middle + 1, self.high)
        while self.low >> 24 == self.high >> 24:
            self.low = self.low << 8 & MASK
            self.high = (self.high << 8 & MASK) + 255
            self.value = (self.value << 8 & MASK) + self.coded.take(1)[0]
        return int(bit)


@dataclass(slots=True)
class Counter:
    chance: int = 32768
    count: int = 0
    check: int = 0


class Model:
    def __init__(self, decoder: BitDecoder, content_size: int) -> None:
        self.decoder = decoder
        self.squash, self.stretch = logit_tables()
        self.counter_bits = min(max(content_size.bit_length() + 6, 12), 22)
        self.counters: dict[int, Counter] = {}
        self.stage_weights = [[16384] * CONTEXTS for _ in range(9)]
        self.column_weights = [[0] * CONTEXTS for _ in range(512)]

    def counter(self, context: int, node: int) -> Counter:
        key = (context + node * 0x2545F491) * GOLDEN & MASK
        number = key >> 32 - self.counter_bits
        counter = self.counters.get(number) or self.counters.setdefault(number, Counter())
        if counter.check != key % 256:
            counter.chance, counter.count, counter.check = 32768, 0, key % 256
        return counter

    def bit(self, column_id: int, contexts: list[int], node: int) -> int:
        stage = self.stage_weights[node.bit_length()]
        column = self.column_weights[2 * (column_id % 256) + (node != 0)]
        counters, inputs = [], []
        for context in contexts:
            counters.append(counter := self.counter(context, node))
            confidence = 65536 * counter.count // (counter.count + 2)
            inputs.append(self.stretch[counter.chance >> 4] * confidence >> 16)
        total = sum(each * (a + b) for each, a, b in zip(inputs, stage, column))
        chance = self.squash[limited(total >> 16, MAX_LOGIT) + MAX_LOGIT]
        bit = self.decoder.bit(chance)
        error = 65536 * bit - chance
        for i, counter in enumerate(counters):
            if step := inputs[i] * error + 2**17 >> 18:
                stage[i] = limited(stage[i] + step, MAX_WEIGHT)
                column[i] = limited(column[i] + step, MAX_WEIGHT)
            counter.chance += (65535 * bit - counter.chance) * (65536 // (counter.count + 2)) >> 16
            counter.count += counter.count < 255
        return bit

    def byte(self, column_id: int, contexts: list[int], above: int) -> int:
        if self.bit(column_id, contexts, 0):
            return above
        node = 1
        while node < 256:
            node = 2 * node + self.bit(column_id, contexts, node)
        return node - 256


class Column:
    def __init__(self, column_id: int) -> None:
        self.id = column_id
        self.seeds = [hashed(column_id, i << 24) for i in range(CONTEXTS)]
        self.content = bytearray()
        self.above = (0,) * 6  # The nearest first.
        self.values = self.run = 0

    def add(self, byte: int) -> None:
        if byte == self.above[0]:
            self.run += 1
        else:
            self.values, self.run = self.values * 256 + byte & MASK, 0
        self.above = (byte, *self.above[:5])
        self.content.append(byte)


@dataclass
class Row:
    hash_above: int
    hash: int = 0
    left1: int = 0
    left2: int = 0
    changes: int = 0

    def add(self, byte: int, above: int) -> None:
        self.hash = hashed(self.hash, byte)
        self.left1, self.left2 = byte, self.left1
        self.changes = (2 * self.changes + (byte != above)) % 8


def contexts_of(column: Column, row: Row) -> list[int]:
    up1, up2, up3, up4, up5, up6 = column.above
    values = (
        0,
        up1,
        joined(up1, up2),
        joined(up1, up2, up3),
        hashed(joined(up1, up2, up3, up4), 0) + joined(up5, up6),
        hashed(column.values, 0) + coarse(column.run),
        joined(signed(up1), signed(up2), signed(up3)),
        row.hash,
        row.hash + up1 + 1,
        hashed(row.hash_above, 0) + row.hash,
        joined(row.left1, row.left2),
        joined(row.left1, up1, row.changes),
    )
    return list(map(hashed, column.seeds, values))


def read_segment(model: Model, column_ids: range, rows: int) -> bytes:
    columns, row = list(map(Column, column_ids)), Row(0)
    for _ in range(rows):
        row = Row(hash_above=row.hash)
        for column in columns:
            byte = model.byte(column.id, contexts_of(column, row), column.above[0])
            row.add(byte, column.above[0])
            column.add(byte)
    return b"".join(column.content for column in columns)


def unarchive(chunk: bytes) -> bytes:
    """Returns the inner chunk."""
    cursor = Cursor(chunk[1:])
    segments = [cursor.varints(2) for _ in range(cursor.varint())]
    sound = all(1 <= columns <= 256 and rows for columns, rows in segments)
    require(segments and sound, "an archived chunk's segments are empty or too wide")
    size = sum(columns * rows for columns, rows in segments)
    limit = min(256 * len(chunk) + 4096, MAX_CONTENT)
    require(size <= limit, "an archived chunk claims too much for its size")
    model, content, first_id = Model(BitDecoder(cursor), size), bytearray(), 0
    for columns, rows in segments:
        content += read_segment(model, range(first_id, first_id + columns), rows)
        first_id += columns
    require(not cursor.read(1), "bytes follow an archived chunk's last bit")
    return bytes(content)
