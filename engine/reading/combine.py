"""Several blocks made one: the same tags are stacked, and different tags joined on time."""

from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.base.errors import InputError
from engine.base.language import _, ngettext
from engine.base.schema import Floats, Integers
from engine.data.clock_change import second_pass
from engine.data.table import Table
from engine.data.timeline import median_step
from engine.data.turnaround import is_turnaround
from engine.reading.context import Context, Question, blaming, listed, quoted
from engine.reading.grid import Grid, blank_grid
from engine.reading.layout.block import Block
from engine.reading.layout.names import unique
from engine.reading.layout.turnarounds import for_joining, is_lab
from engine.reading.matching import key, pair_up
from engine.reading.times.order import shown

MOST_OVERLAPS = 20
# A grid, some of its rows, and the rows and columns that they go to.
Placement = tuple[Grid, Integers, Integers, list[int]]


def combine(blocks: list[Block], context: Context) -> Block:
    zone = next((block.offset for block in blocks if np.isfinite(block.offset)), np.nan)
    groups: list[list[Block]] = []
    for block in blocks:
        if block.times is not None and np.isfinite(block.offset):
            block = replace(block, times=block.times + zone - block.offset)
        group = next((g for g in groups if _continues(g[0], block, context)), None)
        if group is None:
            groups.append([block])
        else:
            group.append(block)
    stacks = [_stacked(group, context) if len(group) > 1 else group[0] for group in groups]
    if len(blocks) > 1:
        context.decided["combine"] = "join" if len(stacks) > 1 else "stack"
    return _joined(stacks, context) if len(stacks) > 1 else stacks[0]


def _continues(first: Block, block: Block, context: Context) -> bool:
    ours, theirs = (
        {key(name) for name in one.names if not is_turnaround(name)} for one in (first, block)
    )
    choice = context.options.combine
    if choice == "stack":
        return True
    if not ours & theirs:
        return False
    if _overlap(first, block) is None:
        return ours == theirs or choice is None
    if choice is None and ours == theirs:
        return True
    if (choice or context.habits.combine) is None:
        message = _(
            "{one} and {other} cover the same period and share only some tags. "
            "Choose whether to stack their rows or join them on time."
        )
        raise Question(message.format(one=first.place, other=block.place), "combine")
    return (choice or context.habits.combine) == "stack"


def _overlap(one: Block, other: Block) -> tuple[float, float] | None:
    if one.period is None or other.period is None:
        return None
    start, end = max(one.period[0], other.period[0]), min(one.period[1], other.period[1])
    return (start, end) if start <= end else None


def _stacked(blocks: list[Block], context: Context) -> Block:
    times = [block.times for block in blocks if block.times is not None]
    if 0 < len(times) < len(blocks):
        message = _(
            "There is no time column in {places}, unlike the others. Add it, or turn times off."
        )
        raise InputError(message.format(places=listed(b.place for b in blocks if b.times is None)))
    units: dict[str, str] = {}
    placements: list[Placement] = []
    start = 0
    for block in blocks:
        with blaming(block.place):
            known = {theirs: ours for ours, theirs in pair_up(units, block.tags).items()}
        names = [known.get(name, name) for name in block.names]
        units |= {
            name: units.get(name) or unit for name, unit in zip(names, block.units, strict=True)
        }
        column_at = {name: at for at, name in enumerate(units)}
        rows = np.arange(len(block.grid))
        placements.append((block.grid, rows, rows + start, [column_at[name] for name in names]))
        start += len(rows)
    grid = _placed(placements, start, len(units))
    message = _("The rows of {places} are stacked in that order.")
    context.notes.append(message.format(places=listed(block.place for block in blocks)))
    everywhere = set.intersection(*(set(placement[3]) for placement in placements))
    if partial := [name for at, name in enumerate(units) if at not in everywhere]:
        message = _("Not every file or sheet has {tags}. They are blank in the others.")
        context.notes.append(message.format(tags=quoted(partial)))
    _report_overlaps(blocks, grid, context)
    stacked_times = np.concatenate(times) if times else None
    return replace(
        blocks[0], grid=grid, names=[*units], units=[*units.values()], times=stacked_times
    )


def _report_overlaps(blocks: list[Block], grid: Grid, context: Context) -> None:
    overlaps = ((*pair, period) for pair in combinations(blocks, 2) if (period := _overlap(*pair)))
    for one, other, period in islice(overlaps, MOST_OVERLAPS):
        message = _("{one} and {other} overlap from {start} to {end}.")
        start, end = map(shown, period)
        context.notes.append(message.format(one=one.place, other=other.place, start=start, end=end))
    if blocks[0].times is None:
        _distinct, first, which = np.unique(
            pd.util.hash_pandas_object(pd.DataFrame(grid.numbers), index=False),
            return_index=True,
            return_inverse=True,
        )
        origin = np.repeat(np.arange(len(blocks)), [len(block.grid) for block in blocks])
        if count := int((origin[first[which]] != origin).sum()):
            message = ngettext(
                "{count} row is a copy of one in an earlier file or sheet.",
                "{count} rows are copies of rows in an earlier file or sheet. "
                "A stretch that is repeated counts once in training and in the scores.",
                count,
            )
            context.notes.append(message.format(count=count))


def _joined(blocks: list[Block], context: Context) -> Block:
    """The block with most rows sets the times, unless it is a lab's. Nothing is interpolated."""
    base = max(blocks, key=lambda block: (not is_lab(block), len(block.grid)))
    names: list[str] = []
    units: list[str] = []
    placements: list[Placement] = []
    for block in blocks:
        if base.times is None or block.times is None:
            message = _(
                "{place} has no time column, so it cannot be joined to a table of other tags. "
                "Name its time column, or choose to stack the rows."
            )
            raise InputError(message.format(place=(block if block.times is None else base).place))
        rows: Integers = np.arange(len(base.grid))
        targets = rows
        if block is not base:
            rows, targets = _nearest(
                _moments(block.grid, block.times), _moments(base.grid, base.times)
            )
            _report_join(block, base, len(rows), context)
            named = replace(block, names=unique(names + block.names)[len(names) :])
            block = for_joining(named, rows, block.times[rows] - base.times[targets])
        units += block.units
        placements.append(
            (block.grid, rows, targets, list(range(len(names), len(names) + len(block.names))))
        )
        names += block.names
    grid = _placed(placements, len(base.grid), len(names))
    return replace(base, grid=grid, names=unique(names), units=units)


def _moments(grid: Grid, times: Floats) -> Floats:
    """The times, with a repeated hour's second pass mirrored so that it meets only its like."""
    table = Table(pd.DataFrame(grid.numbers, copy=False), pd.Series(times.astype("datetime64[ms]")))
    return np.where(second_pass(table), -times, times)


def _nearest(times: Floats, base: Floats) -> tuple[Integers, Integers]:
    """Pair rows with the base's rows that lie within half a step, the closest pair winning."""
    order = np.argsort(base, kind="stable")[: np.isfinite(base).sum()]
    ordered = base[order]
    target = order[np.searchsorted((ordered[1:] + ordered[:-1]) / 2, times)]
    distance = abs(base[target] - times)
    rows = np.argsort(distance, kind="stable")[: (distance <= median_step(base) / 2).sum()]
    targets, closest = np.unique(target[rows], return_index=True)
    return rows[closest], targets


def _report_join(block: Block, base: Block, matched: int, context: Context) -> None:
    if not matched:
        message = _(
            "No time in {place} matches a row of {base}. Check that they cover the same period."
        )
        raise InputError(message.format(place=block.place, base=base.place))
    message = _(
        "{matched:,} of the {count:,} rows of {place} are joined to the row of {base} that is "
        "nearest in time. Nothing is filled in between."
    )
    context.notes.append(
        message.format(matched=matched, count=len(block.grid), place=block.place, base=base.place)
    )


def _placed(placements: list[Placement], height: int, width: int) -> Grid:
    """Copy rows of each grid to the given rows and columns of a new one."""
    merged = pa.concat_arrays([placement[0].words for placement in placements]).dictionary_encode()
    with blaming(_("All the files together")):
        result = blank_grid(height, width, merged.dictionary)
    new_codes, start = merged.indices.to_numpy(), 0
    for grid, rows, targets, columns in placements:
        for source, column in enumerate(columns):
            result.numbers[targets, column] = grid.numbers[rows, source]
            result.codes[targets, column] = new_codes[grid.codes[rows, source] + start]
        start += len(grid.words)
    return result
