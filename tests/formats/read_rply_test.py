"""Tests the reader in formats/conformance. Usage: read_rply_test.py REPLAY_PROGRAM"""

import json
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import xxhash

CONFORMANCE = Path(__file__).resolve().parents[2] / "formats" / "conformance"
sys.path.insert(0, str(CONFORMANCE))

import rply_blocks
import rply_groups
from capnp_values import Refused

INCOMPLETE = {"journal-unfinished", "journal-cut-in-a-block", "journal-ending-in-zeros"}
REFUSALS = {
    "refused-newer-major": "version 2",
    "refused-unknown-required": "block type 302",
    "refused-unknown-codec": "chunk codec 2",
    "refused-flipped-byte": "checksum",
    "refused-missing-chunk": "ticks do not follow",
}


def read(path):
    command = [sys.executable, "-B", CONFORMANCE / "read_rply.py", path]
    return subprocess.run(command, capture_output=True, check=False)


def replay(*arguments):
    return subprocess.run([PROGRAM, *arguments], stdout=subprocess.PIPE, check=True).stdout


def json_value(line):
    """Comparable as JSON: Python would take true for 1."""

    def number(text):
        return ("number", float(text))

    return json.loads(line, parse_int=number, parse_float=number)


def with_body(file, block, body):
    """Replaces a block's body with a plain one, under sound checksums. Only End may follow it."""
    seed = rply_blocks.FRAME.unpack_from(file, rply_blocks.PREAMBLE_SIZE)[5]
    frame = struct.pack("<4sHHIIQ", rply_blocks.SYNC, block.type, rply_blocks.REQUIRED, len(body),
                        block.sequence, xxhash.xxh3_64_intdigest(body))
    frame += struct.pack("<I", xxhash.xxh3_64_intdigest(frame, seed) & 0xFFFFFFFF)
    return file[: block.offset] + frame + body + file[block.end :]


class ReadRply(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def assert_prints(self, path, expected, status=0):
        result = read(path)
        self.assertEqual(result.returncode, status, result.stderr)
        lines, expected_lines = result.stdout.splitlines(), expected.splitlines()
        for number, (line, expected_line) in enumerate(zip(lines, expected_lines), 1):
            self.assertEqual(json_value(line), json_value(expected_line), f"line {number}")
        self.assertEqual(len(lines), len(expected_lines))

    def assert_agrees(self, name, lines):
        text, path = self.folder / f"{name}.jsonl", self.folder / f"{name}.rply"
        text.write_text("\n".join(map(json.dumps, lines)))
        replay("convert", text, "-o", path)
        self.assert_prints(path, replay("convert", path, "--format", "jsonl", "-o", "-"))

    def test_prints_every_conformance_file(self):
        paths = [path for path in CONFORMANCE.glob("*.rply") if path.stem not in REFUSALS]
        self.assertGreaterEqual(len(paths), 12)
        for path in paths:
            with self.subTest(path.stem):
                expected = path.with_suffix(".jsonl").read_bytes()
                self.assert_prints(path, expected, 3 if path.stem in INCOMPLETE else 0)

    def test_refuses_by_name(self):
        for name, cause in REFUSALS.items():
            with self.subTest(name):
                result = read(CONFORMANCE / f"{name}.rply")
                self.assertEqual((result.returncode, result.stdout), (2, b""))
                self.assertIn(cause, result.stderr.decode())

    def test_a_file_cut_anywhere_after_its_header_is_incomplete(self):
        file = (CONFORMANCE / "every-record.rply").read_bytes()
        header_end = rply_blocks.scan(file)[0].end
        for size in range(header_end):
            self.assertRaisesRegex(Refused, "its header", rply_groups.read_replay, file[:size])
        for size in range(header_end, len(file)):
            self.assertFalse(rply_groups.read_replay(file[:size]).complete, size)

    def test_refuses_a_wrong_index(self):
        file = (CONFORMANCE / "index-pages.rply").read_bytes()
        block = rply_blocks.scan(file)[-2]
        unchanged = with_body(file, block, block.body)
        self.assertTrue(rply_groups.read_replay(unchanged).complete)
        entry = block.record()["entries"][1]
        for key in entry:
            with self.subTest(key), self.assertRaisesRegex(Refused, "the index"):
                right, wrong = (
                    struct.pack("<qQII", *each.values())
                    for each in (entry, entry | {key: entry[key] + 1})
                )
                body = block.body.replace(right, wrong)
                rply_groups.read_replay(with_body(file, block, body))

    def test_finds_groups_where_an_index_page_just_fills(self):
        for groups in (511, 512):
            with self.subTest(groups):
                keyframes = [{"tick": tick, "keyframe": ""} for tick in range(groups)]
                self.assert_agrees(groups, [{"replay": {"commandSchema": "raw"}}, *keyframes])

    def test_agrees_with_the_program_on_a_colony_game(self):
        for compression in ("fast", "max"):
            with self.subTest(compression):
                path = self.folder / f"{compression}.rply"
                replay("record", "-o", path, "--ticks", "700", "--ai", "2",
                       "--ai-style", "restless", "--compression", compression)
                expected = replay("convert", path, "--format", "jsonl", "-o", "-")
                self.assertGreater(expected.count(b'"command":'), 700)
                self.assert_prints(path, expected)

    def test_agrees_with_the_program_where_the_conformance_files_are_silent(self):
        header = {"commandSchema": "json", "configText": "a=b", "startState": "", "seed": 2**53,
                  "metadata": [[{"base64": "/w=="}, "a"]]}
        one_tick = [
            {"keyframe": "", "view": ""}, {"attachment": "a", "data": ""}, {"marker": "m"},
            {"hash": "aa", "channel": "z"}, {"hash": "bb"}, {"microseconds": 4}, {"join": "p1"},
            {"source": "p1", "command": 1, "commandText": " 1", "rejected": "no"},
            *({"source": "p1", "command": [1, 2], "commandText": f"[1,{gap}2]"} for gap in " \t\r"),
        ]
        typed_header = (CONFORMANCE / "every-type.jsonl").read_bytes().splitlines()[0]
        commands = [
            {"scalars": {"f32": 0.1, "f64": 1e300, "i64": -(2**53)}}, {"scalars": None},
            {"scalars": {"f32": "NaN:7f800001", "f64": "NaN:fff8000000000000"}},
            {"any": "AAAAAAAAAgAFAAAAEgAAAPz///8AAAAAYQAAAAAAAAA="},
        ]
        typed_tick = [{"join": "p1"}] + [{"source": "p1", "command": each} for each in commands]
        for name, first, records in (("json", {"replay": header}, one_tick),
                                     ("capnp", json.loads(typed_header), typed_tick)):
            with self.subTest(name):
                self.assert_agrees(name, [first] + [{"tick": 0} | record for record in records])


if __name__ == "__main__":
    PROGRAM = sys.argv.pop(1)
    unittest.main()
