"""The filled cells of a sheet, gathered by column, whatever kind of file they came from."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from engine.reading.limits import check_size
from engine.schema import Integers

BATCH_ROWS = 4_000
PADDING = " \t\r\n\xa0\u3000\u200b\ufeff\x00\x1a"
EXCEL_DAY_ZERO = dt.datetime(1899, 12, 31)


@dataclass(frozen=True)
class Strip:
    """Cells of one column: an Arrow array of either text or numbers, and the row of each."""

    column: int
    rows: Integers
    values: Any

    @property
    def is_text(self) -> bool:
        return bool(self.values.type == pa.string())


def text_strip(column: int, rows: Integers, text: Any) -> Strip:
    # A file that was saved again with another separator has runs of the old one at its edge.
    text = pc.utf8_ltrim(pc.utf8_rtrim(text, PADDING + ",;"), PADDING)
    filled = pc.not_equal(text, "")
    return Strip(column, rows[filled.to_numpy(zero_copy_only=False)], text.filter(filled))


def strips_of(numbered_rows: Iterable[tuple[int, Sequence[object]]]) -> Iterator[Strip]:
    """Rows may differ in length, and hold None for a blank."""
    filled = ((at, row) for at, row in numbered_rows if any(row) or row.count(None) < len(row))
    total = 0
    while batch := list(islice(filled, BATCH_ROWS)):
        total += len(batch)
        check_size(rows=total)
        by_length = defaultdict(list)
        for pair in batch:
            by_length[len(pair[1])].append(pair)
        for alike in by_length.values():
            numbers, rows = zip(*alike, strict=True)
            yield from _columns(np.array(numbers), np.array(rows, dtype=object))


def _columns(rows: Integers, cells: Any) -> Iterator[Strip]:
    types = np.frompyfunc(type, 1, 1)(cells)
    is_number = (types == float) | (types == int)  # noqa: E721
    is_other = ~is_number & (types != NoneType) & (cells != "")
    columns = np.flatnonzero((is_number | is_other).any(axis=0)).tolist()
    check_size(columns=len(columns))
    for column in columns:
        if (chosen := is_number[:, column]).any():
            yield Strip(column, rows[chosen], pa.array(cells[chosen, column].astype(float)))
        if (chosen := is_other[:, column]).any():
            text = pa.array(map(_written, cells[chosen, column]), pa.string())
            yield text_strip(column, rows[chosen], text)


def _written(cell: object) -> str:
    """Dates become ISO text, so that one parser serves workbooks and text files."""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, dt.datetime) and cell < EXCEL_DAY_ZERO + dt.timedelta(days=2):
        cell = abs(cell - EXCEL_DAY_ZERO)
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
