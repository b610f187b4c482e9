"""A lab's result times, made into columns of turnarounds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import InputError
from engine.base.language import _, ngettext
from engine.base.schema import Floats, Integers
from engine.data.turnaround import HOURS, TURNAROUND, is_turnaround, turnaround_of
from engine.reading.context import quoted
from engine.reading.grid import NO_WORD
from engine.reading.layout.block import Block, Section
from engine.reading.layout.names import unique
from engine.reading.times.order import shown
from engine.reading.times.stamps import HOUR
from engine.reading.words import COUNTER_NAME, RESULT_TIME_NAME, is_a

Times = NDArray[np.datetime64]


@lru_cache(4096)  # A stream asks the same of every row.
def is_result_time(name: str) -> bool:
    return is_a(RESULT_TIME_NAME, name)


def read_turnarounds(
    section: Section, columns: list[int], sampled: Floats, known: Floats
) -> Floats:
    """Each row's, from the times `known` that these columns of result times hold."""
    body, names = section.body, quoted(section.header.names[at] for at in columns)
    lacking = np.isnan(known - sampled) & ~np.isnan(sampled)
    values = [at for at in section.columns if not is_a(COUNTER_NAME, section.header.names[at])]
    lacking &= body.is_number[:, values].any(axis=1)
    garbled = lacking & (body.is_text | body.is_number)[:, columns].any(axis=1)
    if garbled.any():
        message = _("The result time in row {row} cannot be read. Correct it, or leave it blank.")
        raise InputError(message.format(row=body.rows[garbled.argmax()]))
    message = _("Results count as known from their times in {columns}.")
    section.context.notes.append(message.format(columns=names))
    if count := int(lacking.sum()):
        message = ngettext(
            "{count:,} row has no result time.", "{count:,} rows have no result time.", count
        )
        section.context.notes.append(message.format(count=count))
    return _hours(sampled, known, body.rows)


def hours_between(sampled: Times, known: Sequence[Times]) -> Floats:
    """For a program's rows. Of several result times, the latest counts."""
    times = (np.array([sampled, *known]) - np.datetime64(0, "ms")) / np.timedelta64(1, "ms")
    return _hours(times[0], np.fmax.reduce(times[1:]), np.arange(1, len(sampled) + 1))


def _hours(sampled: Floats, known: Floats, rows: Integers) -> Floats:
    """Where no time is later than its row's, the rows themselves say when values were known."""
    if (early := known < sampled).any() and (known > sampled).any():
        at = early.argmax()
        raise InputError(
            _(
                "In row {row}, the result time {known} is before the sample time {sampled}. "
                "Correct one of them."
            ).format(row=rows[at], known=shown(known[at]), sampled=shown(sampled[at]))
        )
    return np.maximum(known - sampled, 0) / HOUR


def turnaround_pairs(pairs: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    """Those of the turnarounds among `names` that go with these tags, renamed as the tags are."""
    found = {turnaround_of(tag): turnaround_of(name) for tag, name in pairs.items()}
    found[TURNAROUND] = TURNAROUND
    return {tag: name for tag, name in found.items() if name in names}


def with_hours(block: Block, columns: Mapping[str, Floats]) -> Block:
    """With these turnarounds after its tags."""
    if not columns:
        return block
    grid, added = block.grid, ((0, 0), (0, len(columns)))
    grid = replace(
        grid,
        numbers=np.asfortranarray(np.column_stack([grid.numbers, *columns.values()])),
        codes=np.pad(grid.codes, added, constant_values=NO_WORD),
        columns=np.pad(grid.columns, added[1], "edge"),
    )
    names, units = unique([*block.names, *columns]), block.units + [HOURS] * len(columns)
    return replace(block, grid=grid, names=names, units=units)


def is_lab(block: Block) -> bool:
    """Whether most of its rows have a result time."""
    columns = [at for at, name in enumerate(block.names) if is_turnaround(name)]
    return bool(np.isfinite(block.grid.numbers[:, columns]).any(axis=1).mean() > 0.5)


def for_joining(block: Block, rows: Integers, ahead: Floats) -> Block:
    """Among other tags, a turnaround must name its own, and count from the row that it joins.

    These rows are so many milliseconds `ahead` of those.
    """
    grid, names = block.grid, block.names
    tags = [at for at, name in enumerate(names) if not is_turnaround(name)]
    if len(tags) == len(names):
        return block
    hours = {name: grid.numbers[:, at].copy() for at, name in enumerate(names) if at not in tags}
    for column in hours.values():
        column[rows] = np.maximum(column[rows] + ahead / HOUR, 0)
    if (shared := hours.pop(TURNAROUND, None)) is not None:
        for at in tags:
            if grid.is_number[:, at].any() and not is_a(COUNTER_NAME, names[at]):
                hours.setdefault(turnaround_of(names[at]), shared)
    plain = replace(
        block,
        grid=grid.transposed().take(np.array(tags, int)).transposed(),
        names=[names[at] for at in tags],
        units=[block.units[at] for at in tags],
    )
    return with_hours(plain, hours)
