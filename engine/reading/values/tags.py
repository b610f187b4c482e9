"""A block's columns as tags of numbers or of states, with every missing cell accounted for."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from engine.base.language import _, ngettext
from engine.base.schema import Floats, Integers
from engine.data.table import ReadOptions, Table
from engine.reading.context import Context, KnownTag, listed, quoted
from engine.reading.grid import NO_WORD, Grid, written
from engine.reading.layout.block import Block
from engine.reading.times.order import order_notes
from engine.reading.units import one_unit
from engine.reading.values.percentages import match_percentages
from engine.reading.values.sentinels import find_sentinels
from engine.reading.words import COUNTER_NAME, NO_READING, TIME_NAME, any_of, are, entries, is_a

MAX_REASONS = 12


def table_of(block: Block, known: Mapping[str, KnownTag], context: Context) -> Table:
    grid, options = block.grid, context.options
    extra, real = entries(options.missing_values), entries(options.real_values)
    is_extra, is_real = are(any_of(extra), grid.words), are(any_of(real), grid.words)
    no_reading = (are(NO_READING, grid.words) & ~is_real) | is_extra
    no_reading[NO_WORD] = True

    values: dict[str, Floats | pd.Series] = {}
    numbers, missing, units = {}, {}, block.tags
    for at, tag in enumerate(block.names):
        absent, codes = ~grid.is_number[:, at], grid.codes[:, at]
        words, is_status = codes[grid.is_word[:, at]], grid.is_status[:, at][grid.is_word[:, at]]
        states = words[(~is_status | is_real[words]) & ~is_extra[words]]
        if known[tag].is_text if tag in known else _is_text(grid, at, states):
            absent &= no_reading[codes]
            values[tag] = pd.Series(grid.labels(at), dtype="str").mask(absent)
        else:
            values[tag] = numbers[tag] = grid.numbers[:, at]
            suffixes = grid.words.take(np.unique(codes[~absent & (codes != NO_WORD)]))
            units[tag] = one_unit(tag, [units[tag], *suffixes.to_pylist()])
        missing[tag] = _reasons(grid, codes[absent])

    for tag, counts in blank_sentinels(numbers, known, options).items():
        missing[tag] |= counts
    match_percentages(block, numbers, known, context)

    frame = pd.DataFrame(values)
    counters = tuple(tag for at, tag in enumerate(values) if is_counter(frame[tag], tag, at))
    _report(frame, missing, counters, context)
    time = None
    if block.times is not None:
        context.notes += order_notes(block.times)
        name = block.time_name + "_" * (block.time_name in frame)
        time = pd.Series(block.times.astype("datetime64[ms]"), name=name)
    return Table(
        frame,
        time,
        units={tag: unit for tag, unit in units.items() if unit},
        missing={tag: reasons for tag, reasons in missing.items() if reasons},
        counters=counters,
    )


def blank_sentinels(
    numbers: Mapping[str, Floats], known: Mapping[str, KnownTag], options: ReadOptions
) -> dict[str, dict[str, int]]:
    """In place, with the user's word on what is missing. Gives the count per tag and value."""
    sentinels = find_sentinels(numbers, known)
    extra, real = (
        as_numbers(entries(text)) for text in (options.missing_values, options.real_values)
    )
    counts: dict[str, dict[str, int]] = {tag: {} for tag in numbers}
    for tag, column in numbers.items():
        for value in {*sentinels.get(tag, ()), *extra} - real:
            if (found := column == value).any():
                column[found] = np.nan
                counts[tag][written(value)] = int(found.sum())
    return counts


def as_numbers(items: Iterable[str]) -> set[float]:
    numbers = set()
    for item in items:
        with suppress(ValueError):
            numbers.add(float(item.replace(",", ".")))
    return {number for number in numbers if np.isfinite(number)}


def _is_text(grid: Grid, column: int, states: Integers) -> bool:
    """A tag may show one unknown status for most of the time, and still be a tag of numbers."""
    counted = grid.is_number[:, column]
    count = int(np.count_nonzero(counted))
    if len(states) <= count or not count:
        return len(states) > count
    return len(np.unique(states)) >= max(len(np.unique(grid.numbers[counted, column])), 2)


def _reasons(grid: Grid, codes: Integers) -> dict[str, int]:
    distinct, counts = np.unique_counts(codes)
    commonest = np.argsort(-counts, kind="stable")[:MAX_REASONS]
    words = grid.words.take(distinct[commonest]).to_pylist()
    own = {"": _("blank"), "bad quality": _("bad quality")}
    reasons = {own.get(w, w): int(n) for w, n in zip(words, counts[commonest], strict=True)}
    if rest := len(codes) - sum(reasons.values()):
        reasons[_("other text")] = rest
    return reasons


def is_counter(column: pd.Series, tag: str, position: int) -> bool:
    is_named = is_a(f"{COUNTER_NAME}|{TIME_NAME}", tag) and tag != "NO"
    if column.dtype.kind != "f":
        count = column.count()
        return bool(count >= (3 if is_named else 20) and column.nunique() > 0.9 * count)
    if not (is_named or position == 0) or column.count() < 3:
        return False
    values = column.dropna().to_numpy()
    steps = np.diff(values)
    step = np.median(steps)
    # Stacked files start counting again, and deleted rows leave holes.
    steady = step != 0 and np.isclose(steps, step).mean() >= 0.9
    return bool(steady and (is_named or (step == 1 and values[0] in (0, 1))))


def _report(
    frame: pd.DataFrame,
    missing: Mapping[str, Mapping[str, int]],
    counters: tuple[str, ...],
    context: Context,
) -> None:
    totals = sum(map(Counter, missing.values()), Counter[str]())
    del totals[_("blank")]
    if totals:
        reasons = listed(f"“{reason}” ({count:,})" for reason, count in totals.most_common())
        context.notes.append(_("These count as missing: {reasons}.").format(reasons=reasons))
    if empty := [tag for tag in missing if missing[tag] == {_("blank"): len(frame)}]:
        context.notes.append(_("There are no values for {tags}.").format(tags=quoted(empty)))
    if counters:
        message = ngettext(
            "{tags} only numbers or labels the rows, and is no input.",
            "{tags} only number or label the rows, and are no inputs.",
            len(counters),
        )
        context.notes.append(message.format(tags=quoted(counters)))
    if states := [str(tag) for tag in frame.select_dtypes(exclude=float) if tag not in counters]:
        message = ngettext("{tags} holds text states.", "{tags} hold text states.", len(states))
        context.notes.append(message.format(tags=quoted(states)))
