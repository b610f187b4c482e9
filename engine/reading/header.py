"""Where the values start, and which of the rows above them name the tags."""

import re
from dataclasses import dataclass

import numpy as np

from engine.language import _, ngettext
from engine.reading.context import Context, NoTable, listed
from engine.reading.grid import Grid
from engine.reading.names import combined_names, is_unit_row, tag_names
from engine.reading.stamps import Stamps
from engine.reading.units import bare
from engine.reading.words import TAG_NAME, TIME_NAME, is_a
from engine.schema import Mask

HEAD_ROWS = 300
MAX_HEADER_ROWS = 12
# A column of values has at most this many more words than values: its titles, names and footers.
LABELS = 12


@dataclass(frozen=True)
class Header:
    start: int
    """The grid's first data row."""
    rows: list[int]
    names: list[str]
    units: list[str]
    named: Mask
    titles: list[str]


class Head:
    """The first rows of a grid, which are enough to show how it is laid out."""

    def __init__(self, grid: Grid, context: Context) -> None:
        self._context = context
        above = np.searchsorted(grid.rows, context.options.first_data_row or 0)
        self._grid = head = grid.take(slice(above + HEAD_ROWS))
        self._is_time = np.zeros_like(head.is_word)
        words = head.words.take(head.codes[head.is_word])
        stamps = Stamps.of(words)
        self._is_time[head.is_word] = stamps.has_date | stamps.has_clock
        self._is_value = head.is_number | self._is_time
        self._is_text = head.is_text & ~self._is_time
        values = (self._is_value | head.is_status).sum(axis=0)
        self._valued = (values > 0) & (self._is_text.sum(axis=0) <= values + LABELS)
        times = self._is_time.sum(axis=0)
        timed = (times > head.is_number.sum(axis=0)) & (
            2 * times > head.is_number.sum(axis=0).max()
        )
        self._time = int(np.argmax(times * timed)) if timed.any() else None

    def has_times_across(self) -> bool:
        across, down = self._is_time.sum(axis=1).max(), self._is_time.sum(axis=0).max()
        return bool(
            down <= 2
            and across > max(down, self._grid.width / 2 - (across > 2))
            and not self._grid.is_number[self._is_time.sum(axis=1).argmax()].any()
        )

    def first_wide_row(self) -> int:
        """Where the titles end."""
        filled = self._grid.is_filled.sum(axis=1)
        return int(np.argmax(filled > filled.max() / 2))

    def header(self) -> Header:
        grid, options = self._grid, self._context.options
        if options.first_data_row:
            start = int(np.searchsorted(grid.rows, options.first_data_row))
        else:
            start = max(self._first_data_row(), options.header_rows or 0)
        if start >= len(grid):
            raise NoTable(_("It has no rows of values. Check that the export holds data."))
        if options.header_rows is None:
            rows = self._header_rows(start)
        else:
            rows = list(range(max(start - options.header_rows, 0), start))
        unit_row, name_rows = self._roles(rows)
        written = combined_names([grid.text(row) for row in name_rows], grid.width)
        units = [""] * grid.width if unit_row is None else list(map(bare, grid.text(unit_row)))
        names, units = tag_names(written, units, grid.columns.tolist())
        titles = [cell for row in range(rows[0] if rows else start) for cell in grid.text(row)]
        self._report(start, rows, unit_row)
        return Header(start, rows, names, units, np.array(written) != "", titles)

    def _first_data_row(self) -> int:
        """Find a row that is surely data, then take in the sparser ones just above it."""
        grid = self._grid
        readings = (grid.is_number | grid.is_status).sum(axis=1)
        is_label = self._is_text[:, self._valued].sum(axis=1) > self._is_value.sum(axis=1)
        if self._time is not None:
            timed = self._is_time[:, self._time]
            possible = timed | ~(
                is_label | self._is_text[:, self._time] | ~grid.is_number.any(axis=1)
            )
            sure = timed & (readings > 0)
            if not sure.any():
                sure = timed & (np.arange(len(grid)) >= np.argmax(is_label))
        else:
            possible = ~is_label & ~self._numbers_the_columns()
            numbers = grid.is_number.sum(axis=1)
            usual = np.median(numbers[numbers > 0]) if numbers.any() else 0
            sure = possible & (readings > usual / 2)
            # A units row may be all dashes, and a title may stand over a column of states.
            possible &= ~grid.says("-").any(axis=1) | (numbers > 0)
            possible &= (readings > 0) & (
                (numbers > 0) | ~self._is_text[:, self._valued].any(axis=1)
            )
            possible &= ~(self._is_text[:, 0] & self._valued[0] & (readings < usual / 2))
        if not sure.any():
            return len(grid)
        start = int(np.argmax(sure))
        # A line of settings, such as a date and an interval, can look like data above the header.
        names = (self._is_text[:, self._valued].mean(axis=1) > 0.9) & ~self._is_value.any(axis=1)
        if not names[:start].any() and names[start : start + 3].any() and sure[start + 3 :].any():
            start += 1 + int(np.argmax(names[start:]))
            start += int(np.argmax(sure[start:]))
        while (
            start
            and possible[start - 1]
            and (grid.rows[start] - grid.rows[start - 1] == 1 or names[: start - 1].any())
        ):
            start -= 1
        return start

    def _numbers_the_columns(self) -> Mask:
        """A first row of 0, 1, 2... above measured values."""
        numbers = self._grid.numbers
        counts = np.zeros(len(numbers), bool)
        first = numbers[0, ~np.isnan(numbers[0])]
        if len(first) > 2 and first[0] in (0, 1) and (np.diff(first) == 1).all():
            counts[0] = np.nansum(numbers[1:2] % 1) > 0
        return counts

    def _header_rows(self, start: int) -> list[int]:
        """Climb from the values to the row that names most columns, then over its group names."""
        grid = self._grid
        used = grid.is_filled[start:].any(axis=0)
        if self._time is not None and used.sum() > 1:
            used[self._time] = False
        covers = grid.is_filled[:, used].mean(axis=1) > 0.5 - 0.01 * (used.sum() > 2)
        near = list(range(max(start - MAX_HEADER_ROWS, 0), start))[::-1]
        worded = self._is_text.sum(axis=1) > self._is_value.sum(axis=1)
        full = [row for row in near if covers[row] and worded[row]]
        full = [row for row in full if not is_unit_row(grid.text(row))] or full
        # Merged names may cover few columns each, and tags may be known by numbers alone.
        full = full or [row for row in near[:1] if covers[row] or self._is_text[row].sum() > 1]
        if not full:
            return []
        top = full[0]
        while top - 1 in near and grid.rows[top] - grid.rows[top - 1] == 1:
            if self._is_title(top - 1, covers[top - 1]):
                break
            top -= 1
        return list(range(top, start))

    def _is_title(self, row: int, covers: bool) -> bool:
        cells = self._grid.text(row)
        filled = [cell for cell in cells if cell]
        if self._is_time[row].any():
            return True
        if covers and is_a(f"({TAG_NAME}|{TIME_NAME})[:：]?", cells[0]):
            return False
        if len(filled) <= 2 and cells[0]:
            return not is_a(TIME_NAME, cells[0])
        remarks = sum(bool(re.search(r"：|:( |$)", cell)) for cell in filled)
        return remarks > 1 or (not covers and (remarks > 0 or len(filled) == 1))

    def _roles(self, rows: list[int]) -> tuple[int | None, list[int]]:
        """The row of units, and the rows of names. Others hold limits and the like."""
        grid = self._grid
        unit_row = next((row for row in rows[:0:-1] if is_unit_row(grid.text(row))), None)
        others = [row for row in rows if row != unit_row]
        worded = [
            row
            for row in others
            if self._is_text[row].sum() > self._is_value[row].sum()
            and (row == rows[0] or grid.is_filled[row, 1:].any())
        ]
        return unit_row, worded or others[:1]

    def _report(self, start: int, rows: list[int], unit_row: int | None) -> None:
        context, number = self._context, self._grid.rows
        context.decided |= {"first_data_row": int(number[start]), "header_rows": len(rows)}
        if context.decided["layout"] == "transposed":
            return
        if rows:
            message = ngettext(
                "The header is row {rows}, and the values start in row {start}.",
                "The header is rows {rows}, and the values start in row {start}.",
                len(rows),
            )
        else:
            message = _(
                "There is no header, so tags are numbered. The values start in row {start}."
            )
        context.notes.append(message.format(rows=listed(number[rows]), start=number[start]))
        if unit_row is not None:
            context.notes.append(_("Row {row} gives the units.").format(row=number[unit_row]))
