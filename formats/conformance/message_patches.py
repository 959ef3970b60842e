"""Applies message patches, which follow the structure of a Cap'n Proto view."""

from byte_patches import CHANGE, LAST, SKIP, apply_byte_edits, next_edit, size_limit
from capnp_trees import POINTER_LIST, Node, Numbers, Struct, Structs
from capnp_trees import byte_count, read_tree, write_tree
from capnp_values import MAX_NESTING, STRUCT_LIST, Refused, require
from rply_blocks import Cursor

NULL, SAME_SIZES, NEW_STRUCT, NEW_LIST = range(4)


def zeros(data_words: int, pointers: int) -> Struct:
    return Struct(bytes(8 * data_words), (None,) * pointers)


class Patcher:
    def __init__(self, cursor: Cursor, budget: int) -> None:
        self.cursor = cursor
        self.budget = budget

    def pointer(self, old: Node, depth: int) -> Node:
        code = self.cursor.varint()
        if code == NULL:
            return None
        target = old if code == SAME_SIZES else self.new_object(code)
        if isinstance(target, Struct):
            return self.struct(target, depth)
        if target is None:
            raise Refused("a patch changes what a null pointer leads to")
        length = self.cursor.varint()
        require(length < 2**29, "a patch makes a list longer than Cap'n Proto allows")
        if isinstance(target, Structs):
            return self.structs(target, length, depth)
        size = byte_count(target.size_code, length)
        self.spend(size)
        return Numbers(target.size_code, length, apply_byte_edits(target.data, size, self.cursor))

    def new_object(self, code: int) -> Node:
        if code == NEW_STRUCT:
            return zeros(*self.struct_sizes())
        size_code = code - NEW_LIST
        require(size_code <= STRUCT_LIST, f"unknown pointer patch {code}")
        if size_code < POINTER_LIST:
            return Numbers(size_code, 0, b"")
        data_words, pointers = self.struct_sizes() if size_code == STRUCT_LIST else (0, 1)
        return Structs(size_code, data_words, pointers, ())

    def struct_sizes(self) -> tuple[int, int]:
        sizes = self.cursor.varint(), self.cursor.varint()
        require(max(sizes) < 2**16, "a patch makes a struct larger than Cap'n Proto allows")
        return sizes

    def struct(self, old: Struct, depth: int) -> Struct:
        require(depth <= MAX_NESTING, "a patch is nested past the limit")
        self.spend(len(old.data) + 8 * len(old.pointers))
        data, pointers = bytearray(old.data), list(old.pointers)
        data_words, slot = len(data) // 8, -1
        while step := self.cursor.varint():
            slot += step
            require(slot < data_words + len(pointers), "a patch reaches outside its struct")
            if slot >= data_words:
                pointers[slot - data_words] = self.pointer(pointers[slot - data_words], depth + 1)
                continue
            mask = self.cursor.take(1)[0]
            for at in (8 * slot + bit for bit in range(8) if mask >> bit & 1):
                data[at] = (data[at] + self.cursor.take(1)[0]) % 256
        return Struct(bytes(data), tuple(pointers))

    def structs(self, old: Structs, length: int, depth: int) -> Structs:
        new: list[Struct] = []
        position = 0

        def take_old(count: int) -> tuple[Struct, ...]:
            nonlocal position
            require(count <= len(old.elements) - position, "a patch reaches outside the old list")
            position += count
            return old.elements[position - count : position]

        while True:
            keep, kind = next_edit(self.cursor)
            if kind == LAST:
                return old._replace(elements=(*new, *take_old(length - len(new))))
            new += take_old(keep)
            if kind == CHANGE:
                new.append(self.struct(take_old(1)[0], depth))
            elif kind == SKIP:
                take_old(self.cursor.varint())
            else:
                new.append(self.struct(zeros(old.data_words, old.pointers), depth))
            require(len(new) <= length, "a patch reaches outside the new list")

    def spend(self, size: int) -> None:
        self.budget -= size
        require(self.budget >= 0, "a patch expands past the limit")


def apply_message_patch(old: bytes, patch: bytes) -> bytes:
    cursor = Cursor(patch)
    root = Patcher(cursor, size_limit(old, patch)).pointer(read_tree(old), 0)
    require(not cursor.read(1), "bytes follow a patch's last edit")
    return write_tree(root)
