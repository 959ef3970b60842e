"""Reads a state in the packed form of formats/packed.md."""

import json
import math
import struct
from typing import Any

from capnp_values import Text, require

MAGIC = b"\xffpk1"
NUMBERS = {"bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B",
           "uint16": "H", "uint32": "I", "uint64": "Q", "float32": "f", "float64": "d",
           "number": "d"}


def unpack(value: bytes) -> Any:
    """The JSON value that a packed one stands for."""
    (size,) = struct.unpack_from("<I", value, len(MAGIC))
    data = Data(value[8:8 + size], json.loads(value[8 + size:]))
    result = data.value("any")
    require(data.position == size, "more data follows a packed value")
    return result


def shortest_float32(number: float) -> float:
    if not math.isfinite(number):
        return number
    spellings = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next(each for each in spellings
                if abs(each) < 2**128 - 2**103 and struct.pack("f", each) == struct.pack("f", number))


class Data:
    def __init__(self, data: bytes, types: dict[str, Any]) -> None:
        self.data, self.types, self.position = data, types, 0

    def take(self, count: int) -> bytes:
        self.position += count
        require(self.position <= len(self.data), "a packed value ends too soon")
        return self.data[self.position - count:self.position]

    def value(self, kind: Any) -> Any:
        if isinstance(kind, dict):
            return self.compound(kind)
        if kind in NUMBERS:
            (number,) = struct.unpack("<" + NUMBERS[kind], self.take(struct.calcsize(NUMBERS[kind])))
            return shortest_float32(number) if kind == "float32" else number
        count = self.value("uint32")
        if kind == "any":
            return self.value(self.types[str(count)])
        return Text(self.take(count)) if kind == "text" else json.loads(self.take(count))

    def compound(self, kind: dict[str, Any]) -> Any:
        if "const" in kind:
            return kind["const"]
        if "enum" in kind:
            number = self.value(kind["enum"])
            return kind["names"].get(str(number), number)
        if "optional" in kind:
            return self.value(kind["optional"]) if self.value("bool") else None
        if "struct" in kind:
            return {name: self.value(field) for name, field in kind["struct"].items()}
        count = kind["count"] if "array" in kind else self.value("uint32")
        if "block" in kind:
            return self.value(kind["block"])
        if "map" in kind:
            return {self.key(kind["key"]): self.value(kind["map"]) for _ in range(count)}
        return [self.value(kind.get("list", kind.get("array"))) for _ in range(count)]

    def key(self, kind: Any) -> str:
        key = self.value(kind)
        if isinstance(key, Text):
            return key.decode()
        return key if isinstance(key, str) else json.dumps(key)
