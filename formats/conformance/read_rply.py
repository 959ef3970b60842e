#!/usr/bin/python3
"""Prints a .rply file's text form. Exits with 3 if it is incomplete, and 2 if it is refused."""

import argparse
import base64
import json
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from capnp_values import NOT_IN_UNION, Field, Message, Record, Refused, Schema, Text, require
from packed_values import MAGIC, unpack
from rply_blocks import Type
from rply_groups import Group, Replay, read_replay
from rply_history import views
from rply_rollbacks import Load, Play

EXIT_REFUSED, EXIT_INCOMPLETE = 2, 3


def to_json(value: Any) -> Any:
    if isinstance(value, Text):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return {"base64": to_json(bytes(value))}
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, int) and abs(value) > 2**53:
        return str(value)
    if isinstance(value, list):
        return [to_json(element) for element in value]
    if isinstance(value, dict):
        return {key: to_json(member) for key, member in value.items()}
    return value


class JsonText(str):
    """JSON that goes into a line as it is."""


def dump(value: Any) -> str:
    if isinstance(value, JsonText):
        return value
    if isinstance(value, dict):
        return "{" + ",".join(f"{dump(key)}:{dump(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dump, value)) + "]"
    return json.dumps(to_json(value), ensure_ascii=False, separators=(",", ":"))


def json_members(key: str, text: bytes) -> Record:
    """Returns `key` with the value, and `keyText` if one line cannot hold the exact text."""

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    try:
        json.loads(text.decode(), parse_constant=refuse)
    except (ValueError, RecursionError):
        return {key + "Text": Text(text)}
    one_line = text.translate(None, delete=b"\t\n\r").strip()
    members: Record = {key: JsonText(one_line.decode())}
    return members if one_line == text else members | {key + "Text": Text(text)}


def payload_schema(stored: Record) -> Schema:
    schema = Schema({}, {}, dict(enumerate(stored["enums"])))
    for number, struct in enumerate(stored["structs"]):
        schema.discriminant_offsets[number] = struct["discriminantOffset"]
        schema.fields[number] = [
            Field(each["name"].decode(errors="replace"), each["kind"], each["offset"],
                  each["index"], each["listDepth"], each["discriminant"], each["defaultBits"])
            for each in struct["fields"]
        ]  # fmt: skip
        for field in schema.fields[number]:
            targets = stored["enums" if field.kind == "enum" else "structs"]
            require(isinstance(field.kind, str), f"unknown kind of field {field.kind}")
            require(field.target < len(targets), f"the field {field.name} has no type")
    require(stored["structs"] or stored["encoding"] != "capnp", "a schema has no root")
    return schema


def without_null_pointers(value: Any, struct: int, schema: Schema) -> Any:
    """Drops null fields from a struct or lists of structs, except union members and Voids."""
    if isinstance(value, list):
        return [without_null_pointers(element, struct, schema) for element in value]
    if value is None:
        return None
    members = {}
    for field in schema.fields[struct]:
        member = value.get(field.name)
        if field.kind in ("struct", "group"):
            member = without_null_pointers(member, field.target, schema)
        stays = field.discriminant != NOT_IN_UNION or (field.kind, field.list_depth) == ("void", 0)
        if field.name in value and (member is not None or stays):
            members[field.name] = member
    return members


def value_members(key: str, value: bytes, encoding: str, schema: Schema) -> Record:
    if encoding == "capnp":
        return {key: without_null_pointers(Message([value], schema).root(0), 0, schema)}
    if encoding == "raw":
        return {key: value}
    return {key: unpack(value)} if value.startswith(MAGIC) else json_members(key, value)


def schema_value(stored: Record) -> Any:
    def without_defaults(record: Record) -> Record:
        defaults = {"kind": "void", "discriminant": NOT_IN_UNION}
        return {
            key: value
            for key, value in record.items()
            if value != defaults.get(key, 0) and value is not None
        }

    require(isinstance(stored["encoding"], str), f"unknown encoding {stored['encoding']}")
    if stored["encoding"] != "capnp":
        return stored["encoding"]
    structs = [
        without_defaults(struct | {"fields": list(map(without_defaults, struct["fields"]))})
        for struct in stored["structs"]
    ]
    return stored | {"structs": structs}


def attachment_members(attachment: Record) -> Record:
    return {"attachment": attachment["name"], "data": attachment["data"]}


def header_line(replay: Replay) -> Record:
    header = replay.header
    members = {key: header[key] for key in ("model", "modelVersion", "seed", "firstTick")}
    members["ticks"] = members["writtenTicks"] = replay.end_tick - header["firstTick"]
    members["textVersion"] = 1
    members["tickRate"] = [header["rateTicks"], header["rateSeconds"]]
    members["sources"] = [source["name"] for source in header["sources"]]
    optional = ("content", "startMicroseconds", "startUnknown")
    members |= {key: header[key] for key in optional if header[key]}
    if header["config"]:
        members |= json_members("config", header["config"])
    if pairs := [[to_json(each["key"]), each["value"]] for each in header["metadata"]]:
        members["metadata"] = dict(pairs) if all(isinstance(k, str) for k, _ in pairs) else pairs
    if header["startState"] is not None:
        members["startState"] = header["startState"]
    if header["attachments"]:
        members["attachments"] = list(map(attachment_members, header["attachments"]))
    members |= {key: schema_value(header[key]) for key in ("commandSchema", "stateSchema")}
    return {"replay": members}


def command_lines(group: Group, replay: Replay, schema: Schema) -> Iterator[Record]:
    encoding = replay.header["commandSchema"]["encoding"]
    notes = group.records.get(Type.Notes, {})
    rejected: dict[tuple[int, int], Record] = {}
    for rejection in notes.get("rejections", []):
        require(rejection["reason"] < len(notes["reasons"]), "a rejection has no reason")
        place = group.chunk.ticks.start + rejection["tick"], rejection["command"]
        require(not rejected or place > next(reversed(rejected)), "rejections are out of order")
        rejected[place] = {"rejected": notes["reasons"][rejection["reason"]] or Text()}
    for tick, commands in group.chunk.commands.items():
        for position, (source, payload) in enumerate(commands):
            line = {"tick": tick, "source": replay.sources[source]["name"]}
            line |= value_members("command", payload, encoding, schema)
            yield line | rejected.pop((tick, position), {})
    require(not rejected, "a rejection names no command")


def step_members(step: Play | Load, encoding: str, schema: Schema) -> Record:
    if isinstance(step, Load):
        return {"load": step.tick}
    members: Record = {"play": step.tick}
    if step.microseconds is not None:
        members["microseconds"] = step.microseconds
    if step.commands:
        members["commands"] = [
            {"source": name} | value_members("command", payload, encoding, schema)
            for name, payload in step.commands
        ]
    return members


def rollback_lines(group: Group, encoding: str, schema: Schema) -> Iterator[Record]:
    for tick, entry in group.rollbacks.items():
        if entry.steps or entry.omitted or not entry.predicted:
            steps = [step_members(step, encoding, schema) for step in entry.steps]
            yield {"tick": tick, "rollbacks": steps} | ({"omitted": True} if entry.omitted else {})
        if entry.predicted:
            yield {"tick": tick, "predicted": True}


def hash_lines(hashes: Record, mixed: bool) -> Iterator[Record]:
    require(len(hashes["shapeOfHash"]) == len(hashes["tickSteps"]), "hashes' lists differ in size")
    end = 0
    for number, step in zip(hashes["shapeOfHash"], accumulate(hashes["tickSteps"])):
        require(number < len(hashes["shapes"]), "a hash has no shape")
        shape = hashes["shapes"][number]
        channel, size, span = shape["channel"], shape["bytes"], shape["span"]
        require(size and (size <= 8 or (channel and not span)), f"a hash has {size} bytes")
        end += size
        value = hashes["values"][end - size : end]
        line = {"tick": hashes["firstTick"] + step, "hash": value.hex()}
        line |= {"channel": channel} if channel else {}
        line |= {"span": span} if span != int(mixed and not channel and size < 8) else {}
        yield line | ({"byModel": True} if shape["byModel"] else {})
    require(end == len(hashes["values"]), "hashes' values do not fit their shapes")


def has_mixed_hashes(replay: Replay) -> bool:
    """Whether the first tick has a hash with a span of 1, which the text form then implies."""
    hashes = replay.groups[0].records.get(Type.Hashes) if replay.groups else None
    lines = hash_lines(hashes, False) if hashes else []
    first = replay.header["firstTick"]
    return any(each["tick"] == first and each.get("span") == 1 for each in lines)


def group_lines(group: Group, replay: Replay, schema: Schema, mixed: bool) -> Iterator[Record]:
    """Yields a group's lines, one type of record after another, in their order within a tick."""
    ticks, notes = group.chunk.ticks, group.records.get(Type.Notes, {})
    for source in group.records.get(Type.Sources, {}).get("sources", []):
        yield {"tick": source["tick"], "join": source["name"]}
    lengths = notes.get("tickLengths", [])
    require(len(lengths) in (0, len(ticks)), "tick lengths do not fit their chunk")
    for tick, length in zip(ticks, lengths):
        if length:
            yield {"tick": tick, "microseconds": length - 1}
    yield from command_lines(group, replay, schema)
    if Type.Hashes in group.records:
        yield from hash_lines(group.records[Type.Hashes], mixed)
    for marker in notes.get("markers", []):
        line = {"tick": ticks.start + marker["tick"], "marker": marker["name"]}
        yield line | ({"byModel": True} if marker["byModel"] else {})
    for attachment in notes.get("attachments", []):
        yield {"tick": ticks.start + attachment["tick"]} | attachment_members(attachment)
    for tick, entry in group.history.items():
        yield {"tick": tick, "history": entry}
    yield from rollback_lines(group, replay.header["commandSchema"]["encoding"], schema)
    if keyframe := group.keyframe:
        line = {"tick": keyframe.tick, "keyframe": keyframe.save if keyframe.resumable else None}
        yield line | ({} if keyframe.view is None else {"view": keyframe.view})


def text_form(replay: Replay) -> Iterator[Record]:
    mixed = has_mixed_hashes(replay)
    header = header_line(replay)
    header["replay"] |= {"mixedHashes": True} if mixed else {}
    yield header
    first_tick = replay.header["firstTick"]
    yield {"boundary": "begin", "tick": first_tick}
    schema = payload_schema(replay.header["commandSchema"])
    for group in replay.groups:
        lines = group_lines(group, replay, schema, mixed)
        for line in sorted(lines, key=lambda each: int(each["tick"])):
            require(line["tick"] in group.chunk.ticks, f"tick {line['tick']} is outside its chunk")
            yield line
    yield from map(attachment_members, replay.attachments)
    for block in replay.copied_blocks:
        yield {"block": block.type, "data": block.body}
    yield {"boundary": "end", "tick": max(replay.end_tick - 1, first_tick)}


def view_lines(replay: Replay) -> Iterator[Record]:
    stored = replay.header["stateSchema"]
    schema = payload_schema(stored)
    for tick, view in views(replay):
        yield {"tick": tick} | value_members("state", view, stored["encoding"], schema)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--views", action="store_true", help="print the views that history gives")
    arguments = parser.parse_args()
    path = arguments.file
    try:
        replay = read_replay(path.read_bytes())
        lines = view_lines(replay) if arguments.views else text_form(replay)
        sys.stdout.buffer.write("".join(dump(line) + "\n" for line in lines).encode())
    except (Refused, OSError) as error:
        print(f"{path}: {error}", file=sys.stderr)
        return EXIT_REFUSED
    if replay.complete:
        return 0
    print(f"{path}: incomplete: it stops before the end of its End block", file=sys.stderr)
    return EXIT_INCOMPLETE


if __name__ == "__main__":
    sys.exit(main())
