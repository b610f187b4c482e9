"""The filled cells of a sheet, gathered by column, whatever kind of file they came from."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.schema import Integers
from engine.reading.limits import check_cells, check_size

BATCH_CELLS = 200_000
PADDING = " \t\r\n\xa0\u3000\u200b\ufeff\x00\x1a"
EXCEL_DAY_ZERO = dt.datetime(1899, 12, 31)
_DAY_TWO = EXCEL_DAY_ZERO + dt.timedelta(days=2)
_NUMBER_OR_BLANK = {float, int, NoneType}
# A row's number, and its cells.
Row = tuple[int, Sequence[object]]


class Strip(NamedTuple):
    """Cells of one column: an Arrow array of either text or numbers, and the row of each."""

    column: int
    rows: Integers
    values: Any

    @property
    def is_text(self) -> bool:
        return bool(self.values.type == pa.string())


def text_strip(column: int, rows: Integers, text: Any) -> Strip:
    if not _is_digits(text):
        # A file that was saved again with another separator has runs of the old one at its edge.
        text = pc.utf8_ltrim(pc.utf8_rtrim(text, PADDING + ",;"), PADDING)
    filled = pc.binary_length(text).to_numpy() > 0
    if filled.all():
        return Strip(column, rows, text)
    return Strip(column, rows[filled], text.filter(filled))


def _is_digits(text: Any) -> bool:
    """Whether there are only digits and - . / :, a test ten times as quick as trimming."""
    codes = np.frombuffer(text.buffers()[2] or b"0", np.uint8)
    return bool(codes.min() >= ord("-") and codes.max() <= ord(":"))


def strips_of(numbered_rows: Iterable[Row]) -> Iterator[Strip]:
    """Rows may differ in length, and hold None for a blank."""
    by_length: dict[int, list[Row]] = defaultdict(list)
    height = cells = 0
    for number, row in numbered_rows:
        if any(row) or row.count(None) < len(row):
            height += 1
            alike = by_length[len(row)]
            alike.append((number, row))
            if len(alike) * len(row) >= BATCH_CELLS:
                strips = _columns(by_length.pop(len(row)))
                cells += sum(len(strip.rows) for strip in strips)
                check_size(rows=height)
                check_cells(cells)
                yield from strips
    for alike in by_length.values():
        yield from _columns(alike)


def _columns(numbered_rows: list[Row]) -> list[Strip]:
    numbers, lines = zip(*numbered_rows, strict=True)
    rows, strips = np.array(numbers), []
    filled = [
        (column, cells)
        for column, cells in enumerate(zip(*lines, strict=True))
        if any(cells) or 0 in cells
    ]
    check_size(columns=len(filled))
    for column, cells in filled:
        if set(map(type, cells)) <= _NUMBER_OR_BLANK:
            values = np.array(cells, float)
        else:
            is_text = np.array([type(cell) not in _NUMBER_OR_BLANK for cell in cells])
            text = pa.array(map(_written, compress(cells, is_text.tolist())), pa.string())
            strips.append(text_strip(column, rows[is_text], text))
            values = np.where(is_text, np.nan, np.array(cells, object)).astype(float)
        known = np.isfinite(values)
        strips.append(Strip(column, rows[known], pa.array(values[known])))
    return strips


def _written(cell: object) -> str:
    """Dates become ISO text, so that one parser serves workbooks and text files."""
    if isinstance(cell, dt.datetime):
        if cell >= _DAY_TWO:
            return cell.isoformat(" ")
        cell = abs(cell - EXCEL_DAY_ZERO)
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
