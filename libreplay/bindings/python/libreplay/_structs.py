"""Turns the library's own declarations of replay.h into ctypes, and reads its structs."""

from __future__ import annotations

import ctypes
import re
from ctypes import CFUNCTYPE, POINTER, Structure, c_char, c_char_p, c_void_p, string_at
from typing import Any

ABI_VERSION = 2

# It matches `int count`, `int f(int count)` and `int (*f)(int count)`.
_DECLARATION = re.compile(r"(?P<type>[\w *]*?)(?:\(\*)?(?P<name>\w+)\)?(?:\((?P<parameters>.*)\))?")


def declare(library: Any, declarations: str) -> None:
    """Gives the library's functions their types, and adds each struct to it as an attribute."""
    structs: dict[str, Any] = {}

    def type_of(text: str, known: dict[str, Any]) -> Any:
        base, depth = text.strip(" *"), text.count("*")
        if base.startswith("replay_"):
            kind = known.get(base)
        else:
            kind = vars(ctypes).get("c_" + re.sub(r"(?<=\d)_t", "", base))
        for _ in range(depth):
            kind = c_void_p if kind is None else c_char_p if kind is c_char else POINTER(kind)
        return kind

    def parse(text: str, known: dict[str, Any]) -> tuple[str, Any, list[Any]]:
        found: Any = _DECLARATION.fullmatch(text.strip())
        parameters = [] if found["parameters"] in (None, "void") else found["parameters"].split(",")
        return (found["name"], type_of(found["type"], known),
                [parse(each, known)[1] for each in parameters])

    def member_of(text: str) -> tuple[str, Any]:
        # A callback gets a struct as a plain address, since ctypes makes that much faster.
        name, kind, parameters = parse(text, {} if "(" in text else structs)
        return name, CFUNCTYPE(kind, *parameters) if "(" in text else kind

    text = " ".join(re.sub(r"\bconst\b", "", declarations).split())
    for name, body in re.findall(r"struct (\w+) \{(.*?); \}", text):
        members = [member_of(each) for each in body.split(";")]
        structs[name] = type(name, (Structure,), {"_fields_": members})
    vars(library).update(structs)
    for prototype in re.findall(r"REPLAY_API (.*?);", text):
        name, result, parameters = parse(prototype, structs)
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters


def text_of(raw: bytes) -> str:
    """A foreign replay's names need not be UTF-8."""
    return raw.decode("utf-8", "replace")


def bytes_of(field: Any) -> bytes | None:
    return None if field.data is None else string_at(field.data, field.size)


def read_entries(entries: Any, count: int) -> dict[str, bytes]:
    return {text_of(each.name): string_at(each.data, each.size) for each in entries[:count]}
