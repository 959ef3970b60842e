"""States with NumPy's arrays and scalars."""

from __future__ import annotations

import sys
import unittest
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from support import PROGRAM, Case, Slides

import libreplay

BODY = np.dtype([("id", ">u2"), ("at", "f4", (2,)), ("life", [("on", "?"), ("left", "f8")])],
                align=True)


@dataclass
class Field:
    heat: NDArray[np.float32]
    sparks: Annotated[NDArray[np.int16], (-1, 3)]
    bodies: Annotated[np.ndarray, BODY]
    dice: np.random.Generator
    total: np.uint8


class Fire:
    name = "fire"

    def start(self, seed, config):
        self.field = Field(np.zeros((4, 5), "f4"), np.zeros((0, 3), "i2"), np.ones(2, BODY),
                           np.random.default_rng(seed), np.uint8(3))

    def step(self, commands):
        self.field.heat += self.field.dice.random((4, 5), "f4")
        self.field.bodies["at"] *= 1.1

    def state(self):
        return self.field

    def load(self, state):
        self.field = libreplay.restore(Field, state)

    def channels(self):
        return {"heat": self.field.heat}


class Arrays(Case):
    def test_the_view_holds_every_element(self):
        arrays = [np.arange(-3, 3).astype(dtype).reshape(2, 3)
                  for dtype in "? i1 u1 >i2 u4 i8 >u8 f2 f4 >f8 U2 O".split()]
        arrays += [np.zeros((0, 3)), np.zeros((3, 0)), np.array(2.5), np.array([np.inf, np.nan]),
                   np.int8(-1), np.uint64(2**64 - 1), np.float32(0.1), np.bool_(True), np.str_("é")]
        self.assert_same(self.views_of(arrays)[0], [each.tolist() for each in arrays])
        self.assert_same(self.views_of({np.int64(4): np.array([("a", 1)], "U1,i4")}),
                         [{"4": [{"f0": "a", "f1": 1}]}])

    def test_the_layout_in_memory_does_not_count(self):
        array = np.arange(12.0).reshape(3, 4)
        self.views_of(array)
        for same in np.asfortranarray(array), array.astype(">f8"), array.repeat(2, 1)[:, ::2]:
            self.assertEqual(self.verdict_on(same), "ok")

    def test_padding_and_the_bits_of_a_nan_or_a_bool_do_not_count(self):
        def state(filler, nan):
            bodies = np.full(3 * BODY.itemsize, filler, "u1").view(BODY)
            bodies["id"], bodies["at"], bodies["life"]["left"] = 7, nan, nan
            return [bodies, np.full(2, nan, "f4"), np.full(2, filler, "u1").view("?")]

        view, = self.views_of(state(1, np.nan))
        self.assert_same(view[0][2], {"id": 7, "at": [np.nan] * 2, "life": {"on": True, "left": np.nan}})
        self.assertEqual(self.verdict_on(state(9, -np.nan)), "ok")

    def test_an_element_the_shape_and_the_dtype_count(self):
        array = np.full((2, 3, 4), 200, "u1")
        self.views_of(array, array)
        changed = array.copy()
        changed[1, 2, 3] = 0
        for other in changed, array.reshape(2, 4, 3), array.reshape(6, 4), array.view("i1"):
            result = libreplay.verify(self.path, Slides(array, other))
            self.assertEqual((result.verdict, result.failing_tick), ("diverged", 1))
            self.assertIn("the hash was", result.cause)

    def test_what_cannot_be_stored_is_named(self):
        self.assert_refused({"z": np.zeros(2, complex)}, "state.z has the dtype complex128")
        self.assert_refused([np.datetime64(1, "D")], "state[0] has the dtype datetime64[D]")
        self.assert_refused([np.ma.array([1], mask=[True])], "state[0] is of type MaskedArray")
        self.assertRaisesRegex(ValueError, "dtype is unknown", libreplay.restore, np.ndarray, [1])

    def test_a_game_of_arrays_goes_on_exactly_after_a_load(self):
        with libreplay.Recorder(self.path, Fire(), keyframe_interval=3) as recorder:
            for _ in range(10):
                recorder.step()
        for check in ["synctest"], ["verify", "--every-keyframe"]:
            self.replay(*check, self.path, "--model", self.model(__file__)[1] + " serve")

    def test_it_does_not_matter_when_numpy_was_imported(self):
        (self.folder / "late.py").write_text("""if True:
            import sys, libreplay
            if "early" in sys.argv: import numpy
            class Late:
                name = "late"
                def start(self, seed, config): pass
                def step(self, commands): pass
                def state(self):
                    assert "lists" not in sys.argv or "numpy" not in sys.modules
                    if "lists" in sys.argv: return [0.10000000149011612]
                    import numpy
                    return numpy.array([0.1], "f4")
            if sys.argv[1] == "serve": libreplay.serve(Late())
            else:
                with libreplay.Recorder(sys.argv[1] + ".rply", Late()) as recorder: recorder.step()
            """)
        names = ["early", "late", "lists"]
        for name in names:
            self.run_here(sys.executable, "late.py", name)
        for name in names[:2]:
            self.run_here(PROGRAM, "verify", *(f"{each}.rply" for each in names), "-j1",
                          "--reuse-process", "--model",
                          self.model("late.py")[1] + f" serve {name}")


if __name__ == "__main__":
    libreplay.serve(Fire()) if sys.argv[1:] == ["serve"] else unittest.main()
