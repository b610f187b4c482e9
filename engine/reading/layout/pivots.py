"""Layouts in which each reading has its own time, turned into one row per time."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base.errors import InputError
from engine.base.language import _, ngettext
from engine.base.schema import Floats, Integers
from engine.data.clock_change import HOUR, repeatable_hours
from engine.data.turnaround import turnaround_of
from engine.reading.context import NoValues, blaming
from engine.reading.grid import Grid, blank_grid
from engine.reading.layout.block import Block, Section
from engine.reading.layout.names import tag_names
from engine.reading.layout.quality import apply_row_quality, without_qualities
from engine.reading.layout.turnarounds import with_hours
from engine.reading.units import bare, one_unit
from engine.reading.words import QUALITY_NAME, TAG_NAME, TIME_NAME, UNIT_NAME, VALUE_NAME, are, is_a


def long_block(section: Section, times: Floats, hours: Floats | None) -> Block | None:
    """A row per tag and time, with any `hours` until its result. None for another layout."""
    context, body, names = section.context, section.body, section.header.names
    if context.options.layout not in (None, "long") or not (roles := _long_roles(section, times)):
        return None
    tag, value = roles
    context.decided["layout"] = "long"
    message = _("Each row is one reading: “{tag}” names the tag, and “{value}” holds its value.")
    context.notes.append(message.format(tag=names[tag], value=names[value]))
    apply_row_quality(section, value)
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
    coded = labels.take(rows).dictionary_encode()
    written, tags = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    grid, moments = _pivoted(body, rows, np.full(len(rows), value), tags, times[rows])
    units = [""] * len(written)
    if (unit := section.column_named(UNIT_NAME)) is not None and unit != tag:
        given = pd.DataFrame({"tag": tags, "unit": body.labels(unit).take(rows)}).drop_duplicates()
        for at, name in given.itertuples(index=False):
            units[at] = one_unit(written[at], [units[at], bare(name)])
    block = Block(grid, *tag_names(written, units, grid.columns.tolist()), moments)
    if hours is None:
        return block
    cells = replace(body, numbers=hours[:, None])
    waits = _pivoted(cells, rows, np.zeros_like(rows), tags, times[rows])[0].numbers
    by_tag = zip(map(turnaround_of, block.names), waits.T, strict=True)
    return with_hours(block, {name: own for name, own in by_tag if np.isfinite(own).any()})


def _long_roles(section: Section, times: Floats) -> tuple[int, int] | None:
    """The columns of tag names and of values: by their headers, or by how times repeat."""
    body, header, forced = section.body, section.header, section.context.options.layout == "long"
    tag, value = section.column_named(TAG_NAME), section.column_named(VALUE_NAME)
    rest = [
        at for at in section.columns if not is_a(f"{QUALITY_NAME}|{TIME_NAME}", header.names[at])
    ]
    numeric = [at for at in rest if body.is_number[:, at].any() and at != tag]
    moments = len(np.unique(times))
    could_be = forced or len(numeric) < 2 or moments < len(body)
    if tag is not None and value is not None and could_be:
        return tag, value
    # A text column and a number column with ordinary headers are a wide table.
    is_hinted = tag is not None or value is not None or not header.rows
    if tag is None:
        tag = next((at for at in rest if body.is_word[:, at].all()), None)
    if tag is not None and numeric:
        readings = len(pd.DataFrame({"time": times, "tag": body.labels(tag)}).drop_duplicates())
        takes_turns = len(numeric) == 1 and readings >= max(1.5 * moments, 0.9 * len(body))
        if forced or (is_hinted and takes_turns):
            return tag, numeric[0] if value is None else value
    if forced:
        raise InputError(_("A long table needs a column of tag names and a column of values."))
    return None


def paired_block(section: Section, clocks: Mapping[int, Floats]) -> Block:
    """Tags side by side, each timed by the nearest time column to its left."""
    header, columns = section.header, without_qualities(section)
    owners = [max((at for at in clocks if at < tag), default=min(clocks)) for tag in columns]
    rows = [np.flatnonzero(np.isfinite(clocks[owner])) for owner in owners]
    times = np.concatenate([clocks[owner][own] for owner, own in zip(owners, rows, strict=True)])
    tags = np.repeat(np.arange(len(columns)), [len(own) for own in rows])
    grid, moments = _pivoted(
        section.body, np.concatenate(rows), np.array(columns)[tags], tags, times
    )
    section.context.notes.append(
        _("The tags have time columns of their own, and are matched by time.")
    )
    names, units = [header.names[at] for at in columns], [header.units[at] for at in columns]
    return Block(grid, names, units, moments)


def _pivoted(
    body: Grid, rows: Integers, columns: Integers, tags: Integers, times: Floats
) -> tuple[Grid, Floats]:
    """A tag's second reading at one time, as at a clock change, gets a row of its own."""
    if not len(rows):
        raise NoValues
    readings = pd.DataFrame({"time": times, "tag": tags})
    readings["repeat"] = readings.groupby(["time", "tag"]).cumcount()
    steps = readings.groupby("tag")["time"].diff()
    oldest_first = (steps > 0).sum() >= (steps < 0).sum()
    # In an hour that may come twice, the first readings all go before the second ones.
    hour = times // HOUR * HOUR
    readings["period"] = np.where(np.isin(hour, repeatable_hours(times)), hour, times)
    if not oldest_first:
        readings[["period", "time"]] *= -1
    at = readings.groupby(["period", "repeat", "time"]).ngroup().to_numpy()
    with blaming(_("With a row for each time and a column for each tag")):
        grid = blank_grid(at.max() + 1, tags.max() + 1, body.words)
    grid.numbers[at, tags] = body.numbers[rows, columns]
    grid.codes[at, tags] = body.codes[rows, columns]
    moments = np.empty(len(grid))
    moments[at] = times
    return grid, moments
