"""Where the values start, and which of the rows above them name the tags."""

import re
from dataclasses import dataclass

import numpy as np

from engine.base.language import _, ngettext
from engine.base.schema import Integers, Mask
from engine.reading.context import Context, NoValues, listed
from engine.reading.grid import Grid
from engine.reading.layout.names import combined_names, is_unit_row, tag_names
from engine.reading.times.stamps import Stamps
from engine.reading.units import bare
from engine.reading.words import TAG_NAME, TIME_NAME, is_a

HEAD_ROWS = 300
# The most rows in a header. A column of values may hold this many more words than values.
HEADER_ROWS = 12


@dataclass(frozen=True)
class Header:
    start: int
    """The grid's first data row."""
    rows: list[int]
    names: list[str]
    units: list[str]
    named: Mask
    title: str


class Head:
    """The first rows of a grid, which are enough to show how it is laid out."""

    def __init__(self, grid: Grid, context: Context) -> None:
        self._context = context
        self._given_start = int(np.searchsorted(grid.rows, context.options.first_data_row or 0))
        self._grid = head = grid.take(slice(self._given_start + HEAD_ROWS))
        stamps = Stamps.of(head.words.take(head.codes[head.is_word]))
        self._is_time = np.zeros_like(head.is_word)
        self._is_time[head.is_word] = stamps.has_date | stamps.has_clock
        self._is_value = head.is_number | self._is_time
        self._is_text = head.is_text & ~self._is_time
        self._is_worded = self._is_text.sum(axis=1) > self._is_value.sum(axis=1)
        times, numbers = self._is_time.sum(axis=0), head.is_number.sum(axis=0)
        times[(times <= numbers) | (2 * times < numbers.max())] = 0
        self._time_column = int(times.argmax()) if times.any() else None

    def has_tags_in_rows(self) -> bool:
        return self._has_times_across() if self._is_time.any() else self._has_names_down()

    def _has_names_down(self) -> bool:
        """A few long rows of numbers, each under a name of its own."""
        grid, names = self._grid, self._grid.codes[:, 0]
        return bool(
            2 <= len(np.unique(names)) == len(grid) < grid.width / 2
            and self._is_text[:, 0].all()
            and not self._is_text[:, 1:].any()
        )

    def _has_times_across(self) -> bool:
        row = self._is_time.sum(axis=1).argmax()
        times = np.flatnonzero(self._is_time[row])
        return bool(
            len(times) >= max(self._grid.is_number.sum(axis=1).max() / 2, 2)
            and times[0] > 0
            and np.median(np.diff(times)) == 1
            and self._is_time.sum(axis=0).max() <= 2
            # Words across the same columns are a header, so these times are data or a title.
            and not self._is_text[: row + 2, times].all(axis=1).any()
        )

    def first_tag_row(self) -> int:
        """Where the titles end, if tags are in rows."""
        if self._is_time.any():
            return int(self._is_time.sum(axis=1).argmax())
        return int(np.argmax(self._grid.is_filled.sum(axis=1) > 1))

    def header(self) -> Header:
        grid, count = self._grid, self._context.options.header_rows
        start = self._given_start
        if not self._context.options.first_data_row:
            start = max(self._first_data_row(), count or 0)
        if start >= len(grid):
            raise NoValues
        rows = self._header_rows(start) if count is None else [*range(max(start - count, 0), start)]
        unit_row = next((row for row in rows[:0:-1] if is_unit_row(grid.text(row))), None)
        others = [row for row in rows if row != unit_row]
        # Rows of limits or of sampling intervals name nothing.
        name_rows = [row for row in others if self._is_worded[row]] or others[:1]
        written = combined_names([grid.text(row) for row in name_rows], grid.width)
        units = [""] * grid.width if unit_row is None else list(map(bare, grid.text(unit_row)))
        names, units = tag_names(written, units, grid.columns.tolist())
        title = " ".join(cell for row in range(start)[:HEADER_ROWS] for cell in grid.text(row))
        self._report(start, rows, unit_row)
        return Header(start, rows, names, units, np.array(written) != "", title)

    def _first_data_row(self) -> int:
        """Find a row that is surely data, then take in the sparser ones just above it."""
        grid = self._grid
        values = (self._is_value | grid.is_status).sum(axis=0)
        valued = (values > 0) & (self._is_text.sum(axis=0) <= values + HEADER_ROWS)
        labels, numbers = self._is_text[:, valued].sum(axis=1), grid.is_number.sum(axis=1)
        # A row of statuses repeats one word, whereas a row of names has different ones.
        varied = np.diff(grid.codes[:, valued]).any(axis=1) | (valued.sum() == 1)
        names = varied & (2 * labels > valued.sum()) & self._is_worded & ~self._is_time.any(axis=1)
        if self._time_column is None:
            sure, possible = self._untimed_data(labels, numbers)
        else:
            timed = self._is_time[:, self._time_column]
            time_lost = (numbers >= np.maximum(labels, 1)) & ~grid.is_label[:, self._time_column]
            sure, possible = timed & (numbers > 0), timed | (time_lost & (names.cumsum() > 0))
        # A line of settings above the header, such as a date and an interval, can look like data.
        above, below = np.split(sure, [names.argmax()])
        if above.sum() <= min(2, below.sum()) and not below[0]:
            sure[: len(above)] = possible[: len(above)] = False
        start = int([*np.flatnonzero(sure if sure.any() else possible), len(grid)][0])
        while start and possible[start - 1]:
            start -= 1
        return start

    def _untimed_data(self, labels: Integers, numbers: Integers) -> tuple[Mask, Mask]:
        """The rows that are surely data, and those that may be."""
        grid = self._grid
        # Dashes are missing values beside a number, and otherwise a row of units.
        statuses = (grid.is_status & ~grid.says("-")).sum(axis=1)
        possible = np.where(numbers > 0, labels <= 2 * numbers + statuses, statuses > labels)
        possible &= ~grid.says(".*[:：]")[:, 0]
        possible[0] &= not self._counts_columns()
        usual = np.median(numbers[numbers > 0]) if numbers.any() else 0
        return possible & (numbers > usual / 2), possible

    def _counts_columns(self) -> bool:
        """Whether the first row is 0, 1, 2... above measured values."""
        numbers = self._grid.numbers
        first = numbers[0, self._grid.is_number[0]]
        counts = len(first) > 2 and first[0] in (0, 1) and (np.diff(first) == 1).all()
        return bool(counts and (numbers[1:2] % 1 > 0).sum() > len(first) / 2)

    def _header_rows(self, start: int) -> list[int]:
        """Search upwards from the values for a row that names most columns, then up to a title."""
        grid = self._grid
        used = grid.is_filled[start:].any(axis=0)
        # The column of times or of row numbers often has no name.
        used &= (np.arange(grid.width) != (self._time_column or 0)) | (used.sum() == 1)
        covers = 2 * grid.is_filled[:, used].sum(axis=1) > used.sum()
        near = [*range(start)[::-1][:HEADER_ROWS]]
        # PI DataLink counts each tag's readings under its name.
        near = [row for row in near if not is_a("number of values:?", grid.text(row)[0])]
        full = [row for row in near if covers[row] and self._is_worded[row]]
        found = (
            [row for row in full if not is_unit_row(grid.text(row))]
            or full
            # Merged names may cover few columns each, and tags may be known by numbers alone.
            or [row for row in near[:1] if covers[row] or self._is_text[row].sum() > 1]
        )
        if not found:
            return []
        top = found[0]
        while top - 1 in near and not self._is_title(top - 1, covers[top - 1]):
            top -= 1
        return list(range(top, start))

    def _is_title(self, row: int, covers: bool) -> bool:
        """Whether a row above the names is a title, and so no part of the header."""
        cells = self._grid.text(row)
        filled = [cell for cell in cells if cell]
        if self._grid.rows[row + 1] - self._grid.rows[row] > 1 or self._is_time[row].any():
            return True
        if is_a(f"({TAG_NAME}|{TIME_NAME})[:：]?", cells[0]) and len(filled) > 1:
            return False
        # Commas split a title into cells, the first of which stands above "Time".
        is_prose = " " in cells[0] and not re.match(TAG_NAME, cells[0], re.IGNORECASE)
        if is_prose and is_a(TIME_NAME, self._grid.text(row + 1)[0]):
            return True
        if len(filled) == 1:
            return bool(cells[0]) or self._grid.is_filled[row + 1].sum() > 1
        remarks = sum(bool(re.search(r"：|:( |$)", cell)) for cell in filled)
        settings = len(filled) == 2 or self._grid.is_number[row].sum() >= len(filled) / 4
        return remarks > covers or (settings and bool(cells[0]))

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
