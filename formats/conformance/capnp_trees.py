"""Turns a Cap'n Proto message of one segment into a tree of objects and back, with no schema."""

import struct
from typing import NamedTuple

from capnp_values import ELEMENT_SIZES, LIST_POINTER, STRUCT_LIST, STRUCT_POINTER
from capnp_values import Message, Schema, Sections, read_bits, read_bytes, struct_at

POINTER_LIST = 6


class Struct(NamedTuple):
    data: bytes
    pointers: tuple["Node", ...]


class Numbers(NamedTuple):
    """A list of numbers, bits or voids."""

    size_code: int
    length: int
    data: bytes


class Structs(NamedTuple):
    """A list of structs, or one of pointers as structs with no data and one pointer."""

    size_code: int
    data_words: int
    pointers: int
    elements: tuple[Struct, ...]


Node = Struct | Numbers | Structs | None


def byte_count(size_code: int, length: int) -> int:
    return (ELEMENT_SIZES[size_code][0] * length + 7) // 8


def read_tree(segment: bytes) -> Node:
    message = Message([segment], Schema({}, {}, {}))

    def read_struct(sections: Sections, depth: int) -> Struct:
        message.spend(sections.data_bits // 8 + 8 * sections.pointers, depth)
        data = read_bytes(segment, sections.start, sections.data_bits // 8)
        return Struct(data, tuple(read(sections, n, depth + 1) for n in range(sections.pointers)))

    def read(holder: Sections, position: int, depth: int) -> Node:
        _, start, pointer = message.follow(holder, position)
        if not pointer:
            return None
        if pointer & 3 != LIST_POINTER:
            return read_struct(struct_at(segment, start, pointer), depth)
        size_code, length = pointer >> 32 & 7, pointer >> 35
        if size_code < POINTER_LIST:
            message.spend(byte_count(size_code, length), 0)
            data = read_bytes(segment, start, byte_count(size_code, length))
            return Numbers(size_code, length, data)
        sizes = read_bits(segment, start + 32, 32) if size_code == STRUCT_LIST else 1 << 16
        elements = (read_struct(each, depth) for each in message.elements(segment, start, pointer))
        return Structs(size_code, sizes & 0xFFFF, sizes >> 16, tuple(elements))

    return read(Sections(segment, pointers=1), 0, 0)


def write_tree(root: Node) -> bytes:
    out = bytearray(8)

    def write_structs(structs: tuple[Struct, ...]) -> None:
        children: list[tuple[Node, int]] = []
        for each in structs:
            out.extend(each.data)
            for child in each.pointers:
                children.append((child, len(out)))
                out.extend(bytes(8))
        for child, at in children:
            write(child, at)

    def write(node: Node, at: int) -> None:
        offset = (len(out) - at) // 8 - 1
        if isinstance(node, Struct):
            sizes = len(node.data) // 8, len(node.pointers)
            # An empty struct points at its own pointer, which would otherwise be null.
            offset = offset if any(sizes) else -1
            struct.pack_into("<iHH", out, at, offset << 2 | STRUCT_POINTER, *sizes)
            write_structs((node,))
        elif isinstance(node, Numbers):
            sizes = offset << 2 | LIST_POINTER, node.length << 3 | node.size_code
            struct.pack_into("<iI", out, at, *sizes)
            out.extend(node.data + bytes(-len(node.data) % 8))
        elif isinstance(node, Structs):
            length = len(node.elements)
            words = length * (node.data_words + node.pointers)
            sizes = offset << 2 | LIST_POINTER, words << 3 | node.size_code
            struct.pack_into("<iI", out, at, *sizes)
            if node.size_code == STRUCT_LIST:
                out.extend(struct.pack("<IHH", length << 2, node.data_words, node.pointers))
            write_structs(node.elements)

    write(root, 0)
    return bytes(out)
