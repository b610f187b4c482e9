"""Which rows below the header are data, and which are totals, remarks or repeated headers."""

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _, ngettext
from engine.base.schema import Integers, Mask
from engine.reading.context import Context, listed
from engine.reading.grid import Grid
from engine.reading.layout.header import HEADER_ROWS, Header
from engine.reading.layout.timing import Timing
from engine.reading.words import SUMMARY, TAG_NAME, TOTAL, is_a

# After a gap of this many blank rows, mostly blank rows are remarks.
STRAY_GAP = 20


def data_rows(grid: Grid, header: Header, timing: Timing | None, context: Context) -> Mask:
    body = grid.take(slice(header.start, None))
    numbers = body.is_number.sum(axis=0)
    numeric = (numbers > 0) & (body.is_text.sum(axis=0) < numbers + HEADER_ROWS)
    # Words in a margin without a header say nothing about their row.
    labelled = header.named | (body.is_filled.mean(axis=0) > 0.5) | (np.arange(body.width) == 0)
    summary = body.says(SUMMARY) & labelled
    # In a column of states or of tag names, "Average" or "Max" can be a value like any other.
    totals = body.says(TOTAL) & [not is_a(TAG_NAME, name) for name in header.names]
    keep: Mask = ~(summary & (numeric | totals)).any(axis=1)
    timeless = np.isnan(timing.times) if timing else np.ones(len(body), bool)
    aside = _remarks(body, numeric)
    if timing:
        label = body.is_label[:, timing.columns].any(axis=1)
        aside |= label | summary.any(axis=1) | ~body.is_number.any(axis=1)
    elif not _holds_states(body, summary[:, 0]):
        aside |= summary[:, 0]
    keep &= ~(timeless & aside)
    keep &= ~_headers(grid, header, timeless & ~body.is_number.any(axis=1), numeric, keep)
    rows = np.flatnonzero(keep)
    if len(rows) > 3 and timeless[rows[-1]]:
        keep[rows[-1]] = not _adds_up(body, rows)
    if count := int((~keep).sum()):
        message = ngettext(
            "Row {rows} is a total, a remark or a repeated header, and is left out.",
            "Rows {rows} are totals, remarks or repeated headers, and are left out.",
            count,
        )
        context.notes.append(message.format(rows=listed(body.rows[~keep])))
    return keep


@np.errstate(over="ignore", invalid="ignore")
def _adds_up(body: Grid, rows: Integers) -> bool:
    """Whether the last of these rows is the total of the others, without saying so."""
    columns = np.flatnonzero(np.nan_to_num(body.numbers[rows[-1]]))
    return len(columns) > 1 and all(
        np.isclose(np.nansum(body.numbers[rows[:-1], at]), body.numbers[rows[-1], at], 1e-4, 0)
        for at in columns
    )


def _holds_states(body: Grid, summary: Mask) -> bool:
    """Whether the first column's summary words stand among its other words, not below them."""
    others = np.flatnonzero(body.is_word[:, 0] & ~summary)
    repeats = len(np.unique(body.codes[others, 0])) < len(others)
    return repeats and bool(summary[: others[-1]].any())


def _remarks(body: Grid, numeric: Mask) -> Mask:
    """Mostly blank rows that have words where numbers belong, or stand far below the rest."""
    filled = body.is_filled.sum(axis=1)
    half = max(np.median(filled) / 2, 1)
    first = body.codes[:, 0]
    prose = body.is_text[:, 0] & (filled == 1) & (np.bincount(first)[first] == 1)
    far = np.logical_or.accumulate(np.diff(body.rows, prepend=body.rows[0]) > STRAY_GAP)
    worded = body.is_text[:, numeric].any(axis=1) | prose
    captioned = body.says(".*[:：].*")[:, numeric].any(axis=1) & (
        body.is_number.sum(axis=1) <= half
    )
    return captioned | ((worded | far) & (filled <= half) & (body.width > 1))


def _headers(grid: Grid, header: Header, wordy: Mask, numeric: Mask, keep: Mask) -> Mask:
    """Find the header's repeats, and refuse a different header: its values are of other tags."""
    rows = np.flatnonzero(wordy)
    lines = grid.take(rows + header.start)
    found = np.zeros(len(rows), bool)
    for row in range(header.start)[-2 * HEADER_ROWS :]:
        found |= (lines.codes == grid.codes[row]).all(axis=1)
    # A row of statuses repeats one word, whereas a header has a different one in each column.
    names = np.sort(lines.codes[:, numeric], axis=1)
    other = lines.is_text[:, numeric].all(axis=1) & np.diff(names).all(axis=1) & ~found
    other &= numeric.sum() > 1
    if other.any() and (keep & ~wordy)[rows[other][0] :].any():
        message = _(
            "Row {row} starts another table with a different header. "
            "Put each table in a sheet or file of its own."
        )
        raise InputError(message.format(row=lines.rows[other][0]))
    return np.isin(np.arange(len(wordy)), rows[found | other])
