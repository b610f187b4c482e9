"""A grid made into a block of tags, whichever way its tags and times are laid out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.errors import InputError
from engine.language import _, ngettext
from engine.reading.context import Context, NoTable, quoted
from engine.reading.grid import FLAGGED, Grid, blank_cells
from engine.reading.header import Head, Header
from engine.reading.names import tag_names
from engine.reading.quality import bad_rows, judged_columns
from engine.reading.rows import data_rows
from engine.reading.timing import TimeFinder, Timing
from engine.reading.words import (
    QUALITY_NAME,
    TAG_NAME,
    UNIT_NAME,
    VALUE_NAME,
    any_of,
    are,
    entries,
    is_a,
)
from engine.schema import Floats, Integers, Mask


@dataclass(frozen=True)
class Block:
    """Data rows only, and one column per tag."""

    place: str
    grid: Grid
    names: list[str]
    units: list[str]
    times: Floats | None = None
    time_name: str = ""
    offset: float = np.nan


def block_of(grid: Grid, context: Context) -> Block:
    layout, head = context.options.layout, Head(grid, context)
    context.decided["layout"] = "wide"
    if layout == "transposed" or (layout is None and head.has_times_across()):
        context.decided["layout"] = "transposed"
        context.notes.append(_("Each row of the file is a tag, and each column a sample."))
        grid = grid.take(slice(head.first_wide_row(), None)).transposed()
        head = Head(grid, context)
    return _Sheet(grid, head.header(), context).block()


class _Sheet:
    def __init__(self, grid: Grid, header: Header, context: Context) -> None:
        self._header, self._context = header, context
        body = grid.take(slice(header.start, None))
        self._finder = TimeFinder(body, header, context)
        self._timing = self._finder.find()
        self._all_rows = body
        self._keep = data_rows(grid, body, header, self._timing, context)
        self._body = body if self._keep.all() else body.take(self._keep)
        if not len(self._body):
            raise NoTable(_("It has no rows of values. Check that the export holds data."))
        self._tags = self._tag_columns(grid)

    def block(self) -> Block:
        context, timing, header = self._context, self._timing, self._header
        context.decided["timed"] = timing is not None
        if timing is None:
            if context.options.layout == "long":
                raise InputError(_("A long table needs a time column. Name it."))
            context.notes.append(
                _("There is no time column, so rows are taken in the file's order.")
            )
            return Block(context.place, *self._wide())
        names = [header.names[column] for column in timing.columns]
        context.decided["time_column"] = names[0]
        context.notes.append(_("Times come from {columns}.").format(columns=quoted(names)))
        times = timing.times[self._keep]
        if roles := self._long_roles(times):
            content = self._long(times, *roles)
        else:
            content = self._paired(timing) or (*self._wide(), times)
        name = " ".join(names) if header.named[timing.columns[0]] else _("Time")
        return Block(context.place, *content, time_name=name, offset=timing.offset)

    def _tag_columns(self, grid: Grid) -> list[int]:
        """Named columns stay even if empty. Unnamed ones must hold more than a stray remark."""
        body, header = self._body, self._header
        if header.rows and grid.rows[header.rows[-1]] <= len(self._context.line_lengths):
            self._check_lengths(grid)
        filled = body.is_filled.sum(axis=0)
        worded = body.says(r".*\pL.*").sum(axis=0)
        is_tag = header.named | (
            body.is_number.sum(axis=0) > (len(body) > 10 and bool(header.rows))
        )
        is_tag |= (worded > len(body) / 2) | ((filled > 0) & (not header.rows))
        if self._timing:
            is_tag[self._timing.columns] = False
        if not is_tag.any():
            raise NoTable(_("It has times but no tags. Check that the export holds data."))
        return np.flatnonzero(is_tag).tolist()

    def _check_lengths(self, grid: Grid) -> None:
        """A separator inside a value pushes the rest of its row under the wrong names."""
        if self._context.decided["layout"] == "transposed":
            return
        length = max(self._context.line_lengths[grid.rows[row] - 1] for row in self._header.rows)
        beyond = self._body.is_number[:, grid.columns > length].any(axis=1)
        if beyond.any() and not any(c > length for c in grid.columns[self._finder.dated]):
            message = _(
                "Row {row} has more values than the header has names. Complete the header, or "
                "export with a column separator that does not occur inside the values."
            )
            raise InputError(message.format(row=self._body.rows[beyond.argmax()]))

    def _wide(self) -> tuple[Grid, list[str], list[str]]:
        header, tags = self._header, self._apply_qualities()
        body = self._body
        grid = Grid(
            body.numbers[:, tags], body.codes[:, tags], body.words, body.rows, body.columns[tags]
        )
        return grid, [header.names[at] for at in tags], [header.units[at] for at in tags]

    def _apply_qualities(self) -> list[int]:
        """Blank the readings that are marked bad, and give the columns that remain tags."""
        names, qualities = self._header.names, []
        for column, judged in judged_columns(names, self._tags).items():
            bad = bad_rows(self._body, column, names[column], trusted=False)
            if bad is not None:
                self._flag(bad, column, judged)
                qualities.append(column)
        self._report_qualities(qualities)
        return [column for column in self._tags if column not in qualities]

    def _flag(self, bad: Mask, quality: int, columns: list[int]) -> None:
        body = self._body
        if real := entries(self._context.options.real_values):
            bad = bad & ~are(any_of(real), body.labels(quality))
        cells = np.ix_(bad, columns)
        body.numbers[cells], body.codes[cells] = np.nan, FLAGGED

    def _report_qualities(self, columns: list[int]) -> None:
        if columns:
            message = _("Readings count as missing unless marked good in {columns}.")
            names = quoted(self._header.names[column] for column in columns)
            self._context.notes.append(message.format(columns=names))

    def _named(self, pattern: str) -> int | None:
        return next((at for at in self._tags if is_a(pattern, self._header.names[at])), None)

    def _long_roles(self, times: Floats) -> tuple[int, int] | None:
        """The columns of tag names and of values, if each row is one reading of one tag."""
        layout, body = self._context.options.layout, self._body
        if layout not in (None, "long") or self._context.decided["layout"] != "wide":
            return None
        tag, value = self._named(TAG_NAME), self._named(VALUE_NAME)
        if tag is not None and value is not None:
            return tag, value
        rest = [at for at in self._tags if at != self._named(QUALITY_NAME)]
        worded = [at for at in rest if body.is_word[:, at].all()]
        numeric = [at for at in rest if body.is_number[:, at].any() and at != tag]
        if worded and numeric:
            tag = worded[0] if tag is None else tag
            moments = len(np.unique(times))
            readings = len(
                pd.DataFrame({"time": times, "tag": body.codes[:, tag]}).drop_duplicates()
            )
            if layout or (
                len(numeric) == 1 and readings >= 1.5 * moments and readings > 0.9 * len(body)
            ):
                return tag, numeric[0] if value is None else value
        if layout:
            raise InputError(_("A long table needs a column of tag names and a column of values."))
        return None

    def _long(
        self, times: Floats, tag: int, value: int
    ) -> tuple[Grid, list[str], list[str], Floats]:
        context, body, header = self._context, self._body, self._header
        context.decided["layout"] = "long"
        message = _(
            "Each row of the file is one reading: “{tag}” names the tag, “{value}” holds its value."
        )
        context.notes.append(message.format(tag=header.names[tag], value=header.names[value]))
        labels = body.labels(tag)
        # WinCC logs its own events under names such as $RT_OFF$.
        rows = np.flatnonzero(np.isfinite(times) & ~are(r"|\$.*\$", labels))
        if count := len(body) - len(rows):
            message = ngettext(
                "{count} row has no tag or no time, and is left out.",
                "{count} rows have no tag or no time, and are left out.",
                count,
            )
            context.notes.append(message.format(count=count))
        if (quality := self._named(QUALITY_NAME)) is not None:
            bad = bad_rows(body, quality, header.names[quality], trusted=True)
            if bad is not None:
                self._flag(bad, quality, [value])
                self._report_qualities([quality])
        coded = labels.take(rows).dictionary_encode()
        written, tags = coded.dictionary.to_pylist(), coded.indices.to_numpy()
        units = [""] * len(written)
        if (unit := self._named(UNIT_NAME)) is not None:
            units = body.labels(unit).take(rows[np.unique(tags, return_index=True)[1]]).to_pylist()
        grid, moments = _pivoted(body, rows, np.full(len(rows), value), tags, times[rows])
        return grid, *tag_names(written, units, grid.columns.tolist()), moments

    def _paired(self, timing: Timing) -> tuple[Grid, list[str], list[str], Floats] | None:
        """Tags side by side, each with a time column of its own, as historians export raw points."""
        starts, body, header = self._finder.dated, self._all_rows, self._header
        if len(starts) < 2 or starts[0] != timing.columns[0]:
            return None
        sizes = set(np.diff([*starts, body.width]))
        apart = (np.diff(body.columns)[np.array(starts[1:]) - 1] > 1).all()
        if min(sizes) < 2 or not (len(sizes) == 1 or apart):
            return None
        self._body, self._tags = body, [at for at in self._tags if at not in starts]
        tags = self._apply_qualities()
        clocks = {start: self._finder.read(start).times for start in starts}
        owners = [max((s for s in starts if s < tag), default=starts[0]) for tag in tags]
        rows = [np.flatnonzero(np.isfinite(clocks[owner])) for owner in owners]
        times = np.concatenate([clocks[owner][r] for owner, r in zip(owners, rows, strict=True)])
        which = np.repeat(np.arange(len(tags)), [len(r) for r in rows])
        grid, moments = _pivoted(body, np.concatenate(rows), np.array(tags)[which], which, times)
        self._context.notes.append(
            _("The tags have time columns of their own, and are matched by time.")
        )
        # A tag's name often stands above its times, and nothing above its values.
        names = [
            header.names[
                owner if header.named[owner] and not header.named[tag] and tag == owner + 1 else tag
            ]
            for tag, owner in zip(tags, owners, strict=True)
        ]
        return grid, names, [header.units[tag] for tag in tags], moments


def _pivoted(
    body: Grid, rows: Integers, columns: Integers, tags: Integers, times: Floats
) -> tuple[Grid, Floats]:
    """One row per time. A tag's second reading at one time, as at a clock change, gets another."""
    if not len(rows):
        raise NoTable(_("It has no rows of values. Check that the export holds data."))
    readings = pd.DataFrame({"time": times, "tag": tags})
    readings["repeat"] = readings.groupby(["time", "tag"]).cumcount()
    newest_first = (np.diff(times) < 0).sum() > (np.diff(times) > 0).sum()
    at = readings.groupby(["time", "repeat"]).ngroup(ascending=not newest_first).to_numpy()
    numbers, codes = blank_cells(at.max() + 1, tags.max() + 1)
    numbers[at, tags], codes[at, tags] = body.numbers[rows, columns], body.codes[rows, columns]
    moments = np.empty(len(numbers))
    moments[at] = times
    height, width = numbers.shape
    return Grid(numbers, codes, body.words, np.arange(height) + 1, np.arange(width) + 1), moments
