"""Tests the reader in formats/conformance. Usage: read_rply_test.py REPLAY_PROGRAM

The program faulty-game has to be in the same folder.
"""

import json
import random
import shlex
import struct
import subprocess
import sys
import tempfile
import unittest
from functools import partial
from pathlib import Path

import xxhash

ROOT = Path(__file__).resolve().parents[2]
CONFORMANCE = ROOT / "formats" / "conformance"
sys.path.insert(0, str(CONFORMANCE))

import read_rply
import rply_blocks
import rply_groups
from archived_chunks import unarchive
from byte_patches import apply_byte_patch
from capnp_values import Refused
from json_columns import payload_of
from message_patches import apply_message_patch
from rply_blocks import Type

INCOMPLETE = {"journal-unfinished", "journal-cut-in-a-block", "journal-ending-in-zeros",
              "journal-without-last-piece", "journal-with-plays", "journal-cut-after-a-chunk",
              "journal-with-crashes"}
REFUSALS = {
    "refused-newer-major": "version 2",
    "refused-unknown-required": "block type 302",
    "refused-unknown-codec": "chunk codec 2",
    "refused-short-record": "does not fit its template",
    "refused-archive-too-large": "too much for its size",
    "refused-archive-compressed": "compressed again",
    "refused-flipped-byte": "checksum",
    "refused-missing-chunk": "ticks do not follow",
    "refused-missing-base": "base at tick 3 is missing",
    "refused-long-chain": "more than 15 deltas",
    "refused-patch-outside-state": "outside the old state",
    "refused-open-rollback": "does not end at its tick",
}


def read(path, *options):
    command = [sys.executable, "-B", CONFORMANCE / "read_rply.py", path, *options]
    return subprocess.run(command, capture_output=True, check=False)


def replay(*arguments):
    return subprocess.run([PROGRAM, *arguments], stdout=subprocess.PIPE, check=True).stdout


def faulty_game(*arguments):
    program = Path(PROGRAM).with_name("faulty-game")
    return subprocess.run([program, *arguments], stdout=subprocess.PIPE, check=True).stdout


def block_types(path):
    return [block.type for block in rply_blocks.scan(path.read_bytes())]


def codecs(path):
    """Each chunk's codec, followed by that of the inner chunk if it is archived."""
    chunks = [block.body for block in rply_blocks.scan(path.read_bytes())
              if block.type == Type.Commands]
    return {(4, unarchive(chunk)[0]) if chunk[0] == 4 else (chunk[0],) for chunk in chunks}


def spelled_number(rng):
    """A JSON number that may fit any slot, or just miss one."""
    edge = rng.choice((0, 2**7, 2**31, 2**63, 2**64, 10**9, 10**18)) + rng.randint(-2, 2)
    (single,) = struct.unpack("f", struct.pack("f", rng.random() * 10 ** rng.randint(-12, 12)))
    digits = "".join(rng.choices("0123456789", k=rng.randint(1, 30)))
    return rng.choice(("", "-")) + rng.choice((
        str(abs(edge)), str(rng.randrange(1000)), repr(single), repr(rng.random()),
        f"{single:.{rng.randint(0, 30)}f}", f"{single:.17g}", f"{single:.3E}",
        f"{rng.randrange(4096) / 256:.{rng.randint(0, 9)}f}", f"{abs(edge)}.{digits[:2]}",
        f"0.{digits}", f"0.{'0' * len(digits)}", f"0.{'0' * len(digits)}1",
    ))


def filled_like(value, filled):
    """Adds the empty members that only `filled` has, since `state` fills in null pointers."""

    def is_empty(member):
        return all(map(is_empty, member.values())) if isinstance(member, dict) else not member

    if isinstance(value, dict) and isinstance(filled, dict):
        empty = {key: member for key, member in filled.items() if is_empty(member)}
        return empty | {key: filled_like(member, filled.get(key)) for key, member in value.items()}
    if isinstance(value, list) and isinstance(filled, list) and len(value) == len(filled):
        return list(map(filled_like, value, filled))
    return value


def json_value(line):
    """Comparable as JSON: Python would take true for 1."""

    def number(text):
        return ("number", float(text))

    return json.loads(line, parse_int=number, parse_float=number)


def command_lines(text):
    """For comparing as text: as JSON values, two spellings of one number would be equal."""
    return [line for line in text.splitlines() if b'"command":' in line]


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
        self.assert_reads_like_the_program(path)

    def assert_reads_like_the_program(self, path):
        self.assert_prints(path, replay("convert", path, "--format", "jsonl", "-o", "-"))

    def assert_views_are_states(self, path, ticks, state_at):
        result = read(path, "--views")
        self.assertEqual(result.returncode, 0, result.stderr)
        lines = map(json.loads, result.stdout.splitlines())
        views = {line["tick"]: line["state"] for line in lines}
        for tick in ticks:
            state = json.loads(state_at("--json", "--at", str(tick)))["state"]
            self.assertEqual(filled_like(views[tick], state), state, f"tick {tick}")

    def assert_history_agrees(self, run, model, options, ticks):
        """Compares with `state` on the history, and on a copy without it that the game plays."""
        path, plain = self.folder / "history.rply", self.folder / "plain.rply"
        record = ["record", "--force", "--model", model, "--ticks", str(ticks[-1] + 1), *options]
        run(*record, "--history", "-o", path)
        run(*record, "-o", plain)
        self.assert_reads_like_the_program(path)
        self.assert_views_are_states(path, ticks, partial(replay, "state", path))
        played = partial(run, "state", plain, "--model", model)
        self.assert_views_are_states(path, ticks[-2:], played)
        return path

    def large_game(self):
        config = self.folder / "large.json"
        config.write_text('{"kilobytes":300}')
        return ["--config", config, "--ai", "0", "--keyframe-interval", "4"]

    def test_prints_every_conformance_file(self):
        paths = [path for path in CONFORMANCE.glob("*.rply") if path.stem not in REFUSALS]
        self.assertGreaterEqual(len(paths), 23)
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

    def test_the_conformance_files_have_the_codecs_that_they_show(self):
        for name, used in (("json-columns", (3,)), ("json-words", (5,)), ("archive", (4, 1)),
                           ("archive-json", (4, 3))):
            with self.subTest(name):
                self.assertEqual(codecs(CONFORMANCE / f"{name}.rply"), {used})

    def test_spells_the_numbers_of_the_conformance_files_exactly(self):
        for name in ("json-columns", "json-words", "archive-json"):
            with self.subTest(name):
                path = CONFORMANCE / f"{name}.rply"
                expected = command_lines(path.with_suffix(".jsonl").read_bytes())
                self.assertEqual(command_lines(read(path).stdout), expected)

    def test_refuses_records_that_give_no_command(self):
        for record, cause in (
            ("01", "no template number"),
            ("04 00", "missing template 4"),
            ("01 00 00 00 00 00 00 00", "does not fit"),
            ("01 00 01 00 00 00 1c", "28 decimals"),
            ("01 00 00 00 80 7f 80", "not finite"),
            ("01 00 00 00 00 5f 80", "too many digits"),
            ("02 00 01 00 00", "missing word 1"),
            ("03 00 0a 00 00 10", "their width"),
        ):
            with self.subTest(record):
                self.assertRaisesRegex(Refused, cause, payload_of, bytes.fromhex(record),
                                       [b"\2", b"\4", b"\5"], [b"word"])

    def test_gives_the_views_of_the_conformance_files(self):
        for name in ("history-of-bytes", "history-of-messages"):
            with self.subTest(name):
                path = CONFORMANCE / f"{name}.rply"
                expected = path.with_suffix(".views").read_bytes()
                self.assertEqual(read(path, "--views").stdout, expected)
                ticks = [json.loads(line)["tick"] for line in expected.splitlines()]
                self.assert_views_are_states(path, ticks, partial(replay, "state", path))

    def test_refuses_patches_that_do_not_fit(self):
        one_word = struct.pack("<IHHQ", 0, 1, 0, 7)
        for apply_patch, old, patch, cause in (
            (apply_byte_patch, b"ab", "03 00", "outside the old state"),
            (apply_byte_patch, b"ab", "02 02 01 00", "outside the old state"),
            (apply_byte_patch, b"ab", "01 03 02 78 79 00", "outside the new state"),
            (apply_byte_patch, b"ab", "02 00 00", "bytes follow"),
            (apply_byte_patch, b"ab", "80 80 80 40 00", "past the limit"),
            (apply_message_patch, bytes(8), "01 00", "null pointer"),
            (apply_message_patch, one_word, "01 02 00 00", "outside its struct"),
            (apply_message_patch, one_word, "09 01 00", "outside the old list"),
            (apply_message_patch, one_word, "02 00 01 01" * 100, "nested past the limit"),
        ):
            with self.subTest(patch):
                self.assertRaisesRegex(Refused, cause, apply_patch, old, bytes.fromhex(patch))

    def test_follows_the_history_of_a_capnp_state(self):
        options = ["--ai", "2", "--ai-style", "restless", "--keyframe-interval", "70"]
        self.assert_history_agrees(replay, "colony", options, range(0, 120, 8))

    def test_follows_the_history_of_a_json_state(self):
        game = shlex.join([sys.executable, "-B", str(ROOT / "tools/examples/python/tiles.py")])
        self.assert_history_agrees(replay, f"exec:{game}", [], range(40))

    def test_follows_the_history_and_the_deltas_of_a_raw_state(self):
        path = self.assert_history_agrees(faulty_game, "large", self.large_game(), range(0, 70, 3))
        self.assertEqual(block_types(path).count(Type.Keyframe), 2)
        self.assertGreater(block_types(path).count(Type.KeyframeDelta), 15)

    def test_reads_a_game_that_has_only_views(self):
        options = ["--keyframe-interval", "20"]
        path = self.assert_history_agrees(faulty_game, "view-only", options, range(50))
        self.assertIn(Type.ViewKeyframe, block_types(path))

    def test_reads_late_keyframes(self):
        path = self.folder / "journal.rply"
        path.write_bytes(faulty_game("record", "--model", "large", *self.large_game(),
                                     "--ticks", "14", "--realtime", "-o", "-"))
        self.assertIn(Type.KeyframePromise, block_types(path))
        self.assert_reads_like_the_program(path)

    def test_reads_a_flight_recording(self):
        path = self.folder / "flight.rply"
        replay("record", "-o", path, "--ticks", "70", "--keep-last", "20", "--history")
        self.assert_reads_like_the_program(path)
        self.assert_views_are_states(path, range(50, 70, 6), partial(replay, "state", path))

    def test_a_file_cut_anywhere_after_its_header_is_incomplete(self):
        file = (CONFORMANCE / "every-record.rply").read_bytes()
        header_end = rply_blocks.scan(file)[0].end
        for size in range(header_end):
            self.assertRaisesRegex(Refused, "its header", rply_groups.read_replay, file[:size])
        for size in range(header_end, len(file)):
            self.assertFalse(rply_groups.read_replay(file[:size]).complete, size)

    def test_agrees_with_the_program_wherever_a_journal_with_plays_is_cut(self):
        file = (CONFORMANCE / "journal-with-plays.rply").read_bytes()
        path = self.folder / "cut.rply"
        for block in rply_blocks.scan(file):
            with self.subTest(block.sequence):
                path.write_bytes(file[: block.end])
                command = [PROGRAM, "convert", path, "--format", "jsonl", "-o", "-"]
                expected = subprocess.run(command, capture_output=True, check=False).stdout
                lines = map(read_rply.dump,
                            read_rply.text_form(rply_groups.read_replay(file[: block.end])))
                self.assertEqual(list(map(json_value, lines)),
                                 list(map(json_value, expected.splitlines())))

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

    def test_agrees_with_the_program_on_an_archived_colony_game(self):
        path = self.folder / "archive.rply"
        replay("record", "-o", path, "--seed", "7", "--ticks", "300", "--ai", "2",
               "--ai-style", "restless", "--compression", "archive")
        self.assertIn((4, 1), codecs(path))
        self.assert_reads_like_the_program(path)

    def test_gives_back_every_spelling_of_a_number(self):
        rng = random.Random(1)
        commands = []
        for tick in range(3000):
            # These numbers make columns smaller than text, so that the writer picks them.
            steady = ",".join(str(1000 * step + round(rng.gauss(0, 9))) for step in range(1, 13))
            form = rng.choice(("%s", '"unit %s"', '"0%s.5."'))
            commands.append(f'{{"at":[{steady}],"n":{form % spelled_number(rng)}}}'.encode())
        text, path = self.folder / "numbers.jsonl", self.folder / "numbers.rply"
        for compression, count, used in (("fast", 3000, (5,)), ("archive", 150, (4, 5))):
            with self.subTest(compression):
                lines = [b'{"tick":%d,"source":"a","command":%s}' % each
                         for each in enumerate(commands[:count])]
                header = b'{"replay":{"commandSchema":"json","sources":["a"]}}'
                text.write_bytes(b"\n".join([header, *lines]))
                replay("convert", text, "-o", path, "--force", "--compression", compression)
                self.assertEqual(codecs(path), {used})
                self.assertEqual(command_lines(read(path).stdout), lines)
                printed = replay("convert", path, "--format", "jsonl", "-o", "-")
                self.assertEqual(command_lines(printed), lines)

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
