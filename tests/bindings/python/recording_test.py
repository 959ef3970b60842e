"""Recording, reading, and verifying in the same process."""

import math
import signal
import struct
import unittest
import warnings

import xxhash

from support import PROJECT, Case, hash_of

import libreplay
from shop import Shop, record


class Recording(Case):
    def test_counts_the_ticks_that_were_not_final(self):
        with libreplay.Recorder(self.path, Shop(), rollback_window=3) as recorder:
            for _ in range(5):
                recorder.step()
            recorder.rewind(4)
            self.assertRaisesRegex(libreplay.ReplayError, "step", recorder.mark, "no tick")
            recorder.step()
        self.assertEqual((recorder.ticks_left_out, recorder.finish(), recorder.failure), (3, 3, None))
        self.assertRaisesRegex(libreplay.ReplayError, "closed", recorder.confirm, 0)

    def test_an_exception_in_a_predicted_tick_reproduces_after_a_with_block(self):
        class Divides(Shop):
            def step(self, commands):
                self.shares = [1 / each.command for each in commands]

        for rewinds in False, True:
            with self.assertRaises(ZeroDivisionError), libreplay.Recorder(
                    self.path, Divides(), rollback_window=3, overwrite=True) as recorder:
                recorder.step()
                recorder.add("p2", 0)
                try:
                    recorder.step()
                finally:
                    if rewinds:
                        recorder.rewind(0)
            result = libreplay.verify(self.path, Divides())
            self.assertEqual((result.verdict, result.failing_tick), ("crashed", 1))

    def test_reads_back_all_that_it_recorded(self):
        with libreplay.Recorder(self.path, Shop(), seed=2**64 - 1, config={"gold": 2},
                                metadata={"level": "é"}, attachments={"map": b"\0\1"},
                                hash_bits=16, keyframe_interval=2) as recorder:
            self.assertRaisesRegex(libreplay.ReplayError, "step", recorder.mark, "too early")
            self.assertRaisesRegex(ValueError, "zero", recorder.add, "p\0", "cut short in C")
            recorder.add("p1", "plum")
            recorder.add("p2", [1.5, None])
            self.assertEqual(recorder.step().rejections, {1: "no gold"})
            recorder.mark("look")
            recorder.attach("picture", bytearray(b"png"))
            recorder.step()
            recorder.step()
        with libreplay.Reader(self.path) as reader:
            self.assertEqual(reader.header, libreplay.Header(
                "shop", "2.1", "", (30000, 1001), "json", 2**64 - 1, {"gold": 2}, 0, None,
                {"level": "é"}, {"map": b"\0\1"}))
            first, second, last = reader
            self.assertTrue(reader.is_complete())
            self.assertEqual(reader.seek(1), second.keyframe)
            self.assertEqual(list(reader), [last])
            self.assertIsNone(reader.seek(0))
        self.assertEqual(first.commands, [("p1", "plum"), ("p2", [1.5, None])])
        self.assertEqual(first.rejections, {1: "no gold"})
        self.assertEqual(first.markers, [("broke", True), ("look", False)])
        self.assertEqual(first.attachments, {"picture": b"png"})
        self.assertEqual({name: len(value) for name, value in first.hashes.items()},
                         {"": 2, "purse": 8, "basket": 8})
        self.assertEqual(last.keyframe.state["seed"], 2**64 - 1)
        self.assertEqual(int.from_bytes(last.hashes[""], "big"),
                         hash_of(last.keyframe.state, "state"))
        self.assertRaisesRegex(libreplay.ReplayError, "closed", next, reader)
        self.assertRaisesRegex(libreplay.ReplayError, "closed", recorder.step)

    def test_the_game_sees_the_same_commands_live_and_replayed(self):
        game = Shop()
        record(self.path, game)
        self.assertEqual(game.now["basket"][0], ["Zoë", "{'item': ['pear', 0], '7': 0.1}"])
        result = libreplay.verify(self.path, Shop())
        self.assertTrue(result, result)
        self.assertEqual(result.hashes_checked, 10)

    def test_records_into_a_function_and_plays_on_when_that_raises(self):
        parts = []
        record(parts.append)
        self.path.write_bytes(b"".join(parts))
        self.assertTrue(libreplay.verify(self.path, Shop()))

        game = Shop()
        with open(self.path, "wb") as file, self.assertWarnsRegex(libreplay.RecordingWarning,
                                                                  "closed file"):
            game.fault = file.close
            recorder = record(file.write, game)
        self.assertIsInstance(recorder.failure.__cause__, ValueError)
        self.assertEqual(game.now["tick"], 9)
        result = libreplay.verify(self.path, Shop())
        self.assertEqual((result.verdict, result.ticks), ("incomplete", 7))

    def test_names_what_json_cannot_hold(self):
        game = Shop()
        game.fault = lambda: game.now["basket"].append({"price": 1j})
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            recorder = record(self.path, game)
        self.assertEqual([str(each.message) for each in caught], [str(recorder.failure)])
        self.assertIn("state.basket[3].price is of type complex", str(recorder.failure))
        self.assertEqual(game.now["tick"], 9)
        self.assertRaisesRegex(ValueError, r"command\[0\] is of type set", recorder.add, "p1", [{1}])

    def test_refuses_a_bad_start(self):
        record(self.path)
        self.assertRaisesRegex(libreplay.ReplayError, "Spielstände.rply.*exists.*option `overwrite`",
                               record, self.path)
        self.assertRaisesRegex(TypeError, "object has no name", record, self.path, object())
        self.assertRaisesRegex(ValueError, "seed is -1", record, self.path, seed=-1)
        self.assertTrue(libreplay.verify(self.path, Shop()))

    def test_reads_a_foreign_format_by_field(self):
        with libreplay.Reader(PROJECT / "tests/compatibility/files/demo.lmp") as reader:
            self.assertEqual(reader.header.tick_rate, (35, 1))
            self.assertIn("strafe", next(reader).commands[0].command)
        self.assertRaisesRegex(libreplay.ReplayError, "cannot open", libreplay.Reader, self.path)

    def test_the_limit_on_work_can_be_set(self):
        with open(self.path, "w", encoding="utf-8") as text:
            text.write('{"replay":{"model":"g","commandSchema":"json","ticks":100000000}}')
        self.assertRaisesRegex(libreplay.ReplayError, "max_expansion", libreplay.Reader, self.path)
        self.assertIn("max_expansion", libreplay.verify(self.path, Shop()).cause)
        self.assertIn("max_expansion", libreplay.referee(self.path, Shop()).cause)
        with libreplay.Reader(self.path, max_expansion=2**40) as reader:
            self.assertEqual(next(reader).commands, [])
        self.assertEqual(libreplay.referee(self.path, Shop(), max_expansion=10**5).refused, "model")
        with open(self.path, "w", encoding="utf-8") as text:
            text.write('{"replay":{"model":"g","commandSchema":"json","ticks":10000}}')
        self.assertIn("max_expansion", libreplay.verify(self.path, Shop(), max_expansion=1).cause)

    def test_the_hash_is_as_the_manual_defines_it(self):
        def word(tag, number):
            return tag + struct.pack("<Q", number)

        canonical = (word(b"{", 2) + word(b'"', 1) + b"a" + word(b"[", 7) + b"ntf" + word(b"+", 3)
                     + word(b"-", 0) + b"." + struct.pack("<d", 0.1) + word(b"#", 21)
                     + b"-18446744073709551616" + word(b'"', 1) + b"b" + word(b'"', 2) + b"\xc3\xa9")
        value = {"b": "é", "a": [None, True, False, 3.0, -0.0, 0.1, -2**64]}
        self.assertEqual(hash_of(value, "state"), xxhash.xxh3_64_intdigest(canonical))


class Verifying(Case):
    def verify_with(self, fault):
        game = Shop()
        game.fault = lambda: fault(game)
        return libreplay.verify(self.path, game)

    def test_finds_the_last_bit_of_a_float_and_its_channel(self):
        record(self.path, history=True, config={"gold": 100.1})
        result = self.verify_with(lambda game: game.now.update(
            gold=math.nextafter(game.now["gold"], 0)))
        self.assertFalse(result)
        self.assertEqual((result.verdict, result.failing_tick, result.fields_tick),
                         ("diverged", 6, 6))
        self.assertEqual(result.fields, [("gold", 90.1, math.nextafter(90.1, 0))])
        self.assertIn("the channel that differs: purse", str(result))

    def test_a_step_that_raises_leaves_its_commands_and_is_a_crash_at_that_tick(self):
        game = Shop()
        game.fault = lambda: 1 // 0
        self.assertRaises(ZeroDivisionError, record, self.path, game)
        self.assertEqual(list(libreplay.Reader(self.path))[6].commands[0].source, "Zoë")
        result = libreplay.verify(self.path, game)
        self.assertEqual((result.verdict, result.failing_tick), ("crashed", 6))
        self.assertRegex(result.cause, r"ZeroDivisionError: .*recording_test.py, line \d+")
        self.assertIsInstance(result.exception, ZeroDivisionError)

    def test_an_interrupt_is_no_verdict(self):
        record(self.path)
        # A shell starts its background jobs with SIGINT ignored.
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, usual)
        self.assertRaises(KeyboardInterrupt, self.verify_with,
                          lambda _: signal.raise_signal(signal.SIGINT))


if __name__ == "__main__":
    unittest.main()
