"""Replays' commands as pandas frames and Arrow tables. NumPy is imported only when it is needed."""

from __future__ import annotations

import importlib
import os
import warnings
from ctypes import c_void_p, string_at
from typing import Any, NamedTuple

from . import _structs as c
from ._native import FilePath, ReplayError, checked, expansion_limit, library, reader_options

_FIXED = ("file", "tick", "seconds", "source", "kind", "rejected")


class TableWarning(UserWarning):
    """A replay was cut off, or one in a folder was left out."""


def _module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ReplayError(f"this needs the package {name}; install it") from None


class _Column(NamedTuple):
    """One field's values, in the rows that have it."""

    name: str
    rows: Any
    values: Any  # Numbers, the lengths of lists, or positions in `texts`.
    items: Any  # The elements of all lists, or None.
    texts: list[str] | list[bytes] | None

    def where(self, chosen: Any, new_rows: Any) -> _Column:
        kept = chosen[self.rows]
        items = None if self.items is None else self.items[kept.repeat(self.values)]
        return self._replace(rows=new_rows[self.rows[kept]], values=self.values[kept], items=items)

    def spread(self, count: int, filler: Any) -> tuple[Any, Any]:
        """A value for every row, and which rows have none. That is None if all have one."""
        if len(self.rows) == count:
            return self.values, None
        numpy = _module("numpy")
        values = numpy.full(count, filler, self.values.dtype)
        missing = numpy.ones(count, bool)
        values[self.rows] = self.values
        missing[self.rows] = False
        return values, missing


def _column_from(column: Any) -> _Column:
    numpy = _module("numpy")

    def copied(pointer: Any, count: int, stored: str, wanted: str) -> Any:
        if count == 0:
            return numpy.zeros(0, wanted)
        return numpy.ctypeslib.as_array(pointer, (count,)).view(stored).astype(wanted)

    name, kind = c.text_of(column.name), column.type.decode()
    rows = copied(column.rows, column.count, "uint32", "intp")
    if kind in ("text", "json", "bytes"):
        ends = copied(column.text_ends, column.text_count, "int64", "int64").tolist()
        # The text may hold zero bytes, at which ctypes would cut it.
        address = c_void_p.from_buffer(column, type(column).text.offset)
        whole = string_at(address, ends[-1]) if ends else b""
        raw = [whole[start:end] for start, end in zip([0] + ends, ends)]
        codes = copied(column.values, column.count, "int64", "int32")
        if kind == "bytes":
            return _Column(name, rows, codes, None, raw)
        return _Column(name, rows, codes, None, [c.text_of(each) for each in raw])
    stored = "float64" if kind.startswith("float") else "uint64" if kind == "uint64" else "int64"
    if not column.is_list:
        return _Column(name, rows, copied(column.values, column.count, stored, kind), None, None)
    return _Column(name, rows, copied(column.values, column.count, "int64", "int64"),
                   copied(column.items, column.item_count, stored, kind), None)


def _for_pandas(column: _Column, count: int) -> Any:
    numpy, pandas = _module("numpy"), _module("pandas")
    if column.texts is not None:
        return pandas.Categorical.from_codes(column.spread(count, -1)[0],
                                             pandas.Index(column.texts, dtype=object))
    if column.items is not None:
        ends = column.values.cumsum().tolist()
        cells = numpy.full(count, None, object)
        for row, start, end in zip(column.rows.tolist(), [0] + ends, ends):
            cells[row] = column.items[start:end]
        return cells
    if column.values.dtype.kind == "f":
        return column.spread(count, numpy.nan)[0]
    values, missing = column.spread(count, 0)
    if missing is None:
        return values
    nullable = pandas.arrays.BooleanArray if values.dtype == bool else pandas.arrays.IntegerArray
    return nullable(values, missing)


def _for_arrow(column: _Column, count: int) -> Any:
    numpy, arrow = _module("numpy"), _module("pyarrow")
    values, missing = column.spread(count, 0)
    if column.items is not None:
        offsets = numpy.concatenate(([0], values.cumsum()))
        mask = None if missing is None else arrow.array(missing)
        return arrow.LargeListArray.from_arrays(offsets, arrow.array(column.items), mask=mask)
    numbers = arrow.array(values, mask=missing)
    if column.texts is None:
        return numbers
    return arrow.DictionaryArray.from_arrays(
        numbers, arrow.array(column.texts, None if column.texts else arrow.string()))


class Commands:
    """The commands of a replay, or of all below a folder: a row for each, a column for each field.

    The options are as for a Reader. A replay in a folder that cannot be read is left out,
    with a TableWarning and an entry in `problems`. Otherwise that raises ReplayError.
    """

    def __init__(self, path: FilePath, *, format: str | None = None,
                 command_schema: str | None = None, max_expansion: int | None = None) -> None:
        _module("numpy")
        native = library()
        handle = checked(native.replay_table_read_limited(
            os.fsencode(path), reader_options(format, command_schema),
            expansion_limit(max_expansion)))
        try:
            table = handle[0]
            self._count: int = table.row_count
            self._columns = [_column_from(each) for each in table.columns[:table.column_count]]
            self.problems = [c.text_of(each) for each in table.problems[:table.problem_count]]
        finally:
            native.replay_table_free(handle)
        self._kind = self._columns[_FIXED.index("kind")]
        for problem in self.problems:
            warnings.warn(problem, TableWarning, stacklevel=2)

    def __len__(self) -> int:
        return self._count

    @property
    def kinds(self) -> list[str]:
        """Those that occur, in the order in which they first do."""
        names: list[Any] = self._kind.texts or []
        return [str(names[code]) for code in _module("numpy").unique(self._kind.values)]

    def to_pandas(self, kind: str | None = None) -> Any:
        """A DataFrame of all commands, or of one kind with only the fields that it has."""
        count, columns = self._chosen(kind)
        cells = {column.name: _for_pandas(column, count) for column in columns}
        return _module("pandas").DataFrame(cells, copy=False)

    def to_arrow(self, kind: str | None = None) -> Any:
        """The same as a pyarrow Table."""
        count, columns = self._chosen(kind)
        arrow = _module("pyarrow")
        return arrow.table({column.name: _for_arrow(column, count) for column in columns})

    def _chosen(self, kind: str | None) -> tuple[int, list[_Column]]:
        if kind is None:
            return self._count, self._columns
        names: list[Any] = self._kind.texts or []
        if kind not in names:
            raise ReplayError(f'there is no command of the kind "{kind}"; use one of {self.kinds}')
        chosen = self._kind.values == names.index(kind)
        new_rows = chosen.cumsum() - 1
        columns = [column.where(chosen, new_rows) for column in self._columns]
        return int(chosen.sum()), [each for each in columns if len(each.rows) or each.name in _FIXED]
