"""Commands as pandas frames and, where pyarrow is installed, as Arrow tables."""

import importlib.util
import json
import os
import subprocess
import unittest
import warnings
from pathlib import Path

import pandas

from support import PROJECT, Case

import libreplay

SAMPLES = Path(PROJECT) / "sample_replays"


def flattened(value, name=""):
    if not isinstance(value, dict):
        return {} if value is None else {name: value}
    return {key: each for member, inner in value.items()
            for key, each in flattened(inner, f"{name}.{member}" if name else member).items()}


class Tables(Case):
    def write(self, name, *commands):
        lines = [{"replay": {"model": "any", "commandSchema": "json"}}]
        lines += [{"tick": tick, "source": "p1", "command": command}
                  for tick, command in enumerate(commands)]
        path = Path(self.path).parent / name
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    def test_every_cell_is_as_the_text_form_has_it(self):
        path = SAMPLES / "restless.rply"
        call = [os.environ["REPLAY_PROGRAM"], "inspect", path, "--commands", "--json"]
        lines = map(json.loads, subprocess.check_output(call).splitlines())
        rows = libreplay.Commands(path).to_pandas().to_dict("records")
        for line, row in zip(lines, rows, strict=True):
            cells = {key: value.tolist() if hasattr(value, "tolist") else value
                     for key, value in row.items() if pandas.isna(value) is not True}
            for key, value in flattened(line.pop("command")).items():
                cell = cells[key]
                is_json = isinstance(value, list) and isinstance(cell, str)
                self.assertEqual(json.loads(cell) if is_json else cell, value, key)
            self.assertEqual({key: cells[key] for key in line}, line)
            self.assertEqual("rejected" in cells, "rejected" in line)

    def test_a_kind_has_its_own_fields_with_the_schemas_types(self):
        commands = libreplay.Commands(SAMPLES)
        self.assertIn("move", commands.kinds)
        moves = commands.to_pandas("move")
        self.assertEqual([name for name in moves if "." in name], ["move.unit", "move.x", "move.y"])
        self.assertEqual(moves["move.unit"].dtype, "uint32")
        self.assertGreater(moves["file"].nunique(), 3)
        whole = commands.to_pandas()
        self.assertEqual(whole["move.unit"].dtype, "UInt32")
        self.assertEqual(whole["move.x"].dropna().tolist(), moves["move.x"].tolist())
        self.assertRaisesRegex(libreplay.ReplayError, "move", commands.to_pandas, "mvoe")

    def test_json_values_of_several_types_share_a_column(self):
        path = self.write("a.jsonl", {"type": "a", "n": 1, "mixed": 1, "file": "x", "big": 2**63 + 1},
                          {"type": "b", "n": 2.5, "mixed": "1", "at": {"tick": [1, 2]}})
        frame = libreplay.Commands(path).to_pandas()
        self.assertEqual(frame["n"].tolist(), [1.0, 2.5])
        self.assertEqual(frame["mixed"].tolist(), ["1", '"1"'])
        self.assertEqual((frame["command.file"][0], frame["big"][0]), ("x", str(2**63 + 1)))
        self.assertEqual(json.loads(frame["at.tick"][1]), [1, 2])

    def test_a_bad_file_in_a_folder_is_left_out_with_a_warning(self):
        folder = self.write("a.jsonl", {"n": 1}).parent
        bad = self.write("b.jsonl", {"n": 2}, {"n": 3}, {"n": 4})
        bad.write_text(bad.read_text() + "nonsense\n")
        self.write("c.jsonl", {"n": 5})
        with self.assertWarnsRegex(libreplay.TableWarning, "b.jsonl"):
            self.assertEqual(libreplay.Commands(folder).to_pandas()["n"].tolist(), [1, 5])
        self.assertRaisesRegex(libreplay.ReplayError, "line 5", libreplay.Commands, bad)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertEqual(libreplay.Commands(self.write("d.jsonl")).to_pandas().shape, (0, 6))

    @unittest.skipUnless(importlib.util.find_spec("pyarrow"), "the slow check `arrow` has pyarrow")
    def test_arrow_goes_to_parquet_and_back(self):
        from pyarrow import parquet
        commands = libreplay.Commands(SAMPLES)
        for kind in [None, *commands.kinds]:
            table, frame = commands.to_arrow(kind), commands.to_pandas(kind)
            parquet.write_table(table, self.path)
            self.assertEqual(parquet.read_table(self.path).to_pylist(), table.to_pylist())
            for name in frame:
                cells = [each.tolist() if hasattr(each, "tolist") else each
                         for each in frame[name].dropna()]
                self.assertEqual(table[name].drop_null().to_pylist(), cells, name)
        self.assertEqual(str(commands.to_arrow("move")["move.unit"].type), "uint32")


if __name__ == "__main__":
    unittest.main()
