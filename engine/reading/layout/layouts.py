"""A grid made into a block of tags, whichever way its tags and times are laid out."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.turnaround import TURNAROUND
from engine.reading.context import Context, NoValues, quoted
from engine.reading.grid import Grid
from engine.reading.layout.block import Block, Section
from engine.reading.layout.header import Head, Header
from engine.reading.layout.pivots import long_block, paired_block
from engine.reading.layout.quality import without_qualities
from engine.reading.layout.rows import data_rows
from engine.reading.layout.timing import TimeFinder, Timing
from engine.reading.layout.turnarounds import read_turnarounds, with_hours


def block_of(grid: Grid, context: Context) -> Block:
    layout, head = context.options.layout, Head(grid, context)
    context.decided["layout"] = "wide"
    if layout == "transposed" or (layout is None and head.has_tags_in_rows()):
        context.decided["layout"] = "transposed"
        context.notes.append(_("Each row of the file is a tag, and each column a sample."))
        context.line_lengths = []
        grid = grid.take(slice(head.first_tag_row(), None)).transposed()
        head = Head(grid, context)
    header = head.header()
    whole = grid.take(slice(header.start, None))
    finder = TimeFinder(whole, header, context)
    timing = finder.find()
    keep = data_rows(grid, header, timing, context)
    body = whole if keep.all() else whole.take(keep)
    _check_lengths(body, grid.rows[header.rows].tolist(), context)
    section = Section(body, header, _tag_columns(body, header, timing), context)
    if not len(body) or not section.columns:
        raise NoValues
    context.decided["timed"] = timing is not None
    if timing is None:
        if layout == "long":
            raise InputError(_("A long table needs a time column. Name it."))
        context.notes.append(_("There is no time column, so rows are taken in the file's order."))
        return _wide_block(section, None)

    names = [header.names[column] for column in timing.columns]
    context.decided["time_column"] = names[0]
    message = _("Times come from {columns}.").format(columns=quoted(names))
    is_named = header.named[timing.columns[0]]
    context.notes.append(message if is_named else _("Times come from a column without a name."))
    times, clocks = timing.times[keep], finder.parallel_times(timing)
    if np.isnan(times).all():
        message = _("No time in {columns} can be read. Choose another time column, or none.")
        raise InputError(message.format(columns=quoted(names)))
    columns = [column for column in section.columns if column not in (*clocks, *finder.results)]
    section = replace(section, header=_named_after(header, clocks), columns=columns)
    if not section.columns:
        raise NoValues
    hours = None
    if finder.results:
        hours = read_turnarounds(
            section, [*finder.results], times, finder.result_times(timing)[keep]
        )
    if not all(np.array_equal(own, timing.times, equal_nan=True) for own in clocks.values()):
        if hours is not None:
            raise InputError(
                _("Tables side by side cannot have result times. Give the lab a sheet of its own.")
            )
        block = paired_block(replace(section, body=whole), clocks)
    elif (long := long_block(section, times, hours)) is not None:
        block = long
    else:
        block = with_hours(
            _wide_block(section, times), {} if hours is None else {TURNAROUND: hours}
        )
    return replace(
        block, time_name=" ".join(names) if is_named else _("Time"), offset=timing.offset
    )


def _named_after(header: Header, clocks: Collection[int]) -> Header:
    """A tag's name may stand above its own times, and nothing above its values."""
    heads = [at - (at - 1 in clocks and not named) for at, named in enumerate(header.named)]
    names, units = [header.names[at] for at in heads], [header.units[at] for at in heads]
    return replace(header, names=names, units=units)


def _tag_columns(body: Grid, header: Header, timing: Timing | None) -> list[int]:
    """Named columns are kept even if empty. Unnamed ones must hold more than a stray remark."""
    is_tag = body.is_filled.any(axis=0)
    if header.rows:
        is_tag = header.named | (body.is_number.sum(axis=0) > 1)
        is_tag |= body.is_filled.sum(axis=0) > len(body) / 2
    return [at for at in np.flatnonzero(is_tag).tolist() if not timing or at not in timing.columns]


def _check_lengths(body: Grid, header_rows: list[int], context: Context) -> None:
    """A separator inside a value pushes the rest of its row under the wrong names."""
    lengths = [n for row, n in enumerate(context.line_lengths, 1) if row in header_rows]
    beyond = body.is_number[:, body.columns > max(lengths, default=np.inf)].any(axis=1)
    if beyond.any():
        message = _(
            "Row {row} has more values than the header has names. Complete the header, or "
            "export with a column separator that does not occur inside the values."
        )
        raise InputError(message.format(row=body.rows[beyond.argmax()]))


def _wide_block(section: Section, times: Floats | None) -> Block:
    tags, body, header = without_qualities(section), section.body, section.header
    # A slice copies nothing.
    kept = slice(tags[0], tags[-1] + 1) if tags[-1] - tags[0] + 1 == len(tags) else np.array(tags)
    grid = body.transposed().take(kept).transposed()
    return Block(grid, [header.names[at] for at in tags], [header.units[at] for at in tags], times)
