"""Which rows below the header are data, and which are totals, remarks or repeated headers."""

import numpy as np

from engine.errors import InputError
from engine.language import _, ngettext
from engine.reading.context import Context, listed
from engine.reading.grid import Grid
from engine.reading.header import Header
from engine.reading.timing import Timing
from engine.reading.words import SUMMARY, TOTAL
from engine.schema import Mask

# This many blank rows end a table, unless full rows follow.
STRAY_GAP = 20


def data_rows(
    grid: Grid, body: Grid, header: Header, timing: Timing | None, context: Context
) -> Mask:
    is_text = body.is_text
    numeric = body.is_number.sum(axis=0) > is_text.sum(axis=0) - len(header.rows) - 3
    numeric &= body.is_number.any(axis=0)
    summary = body.says(SUMMARY)
    if timing:
        # A row without a time is data only if nothing else stands where the time should.
        label = is_text & (summary | ~body.says(r"[^\pL]*\d.*"))
        untimed = body.is_number.any(axis=1) & ~label[:, timing.columns].any(axis=1)
        untimed &= ~summary.any(axis=1) & ~_remarks(body, numeric)
        keep = np.where(
            np.isnan(timing.times), untimed, ~summary[:, numeric & _is_first(body)].any(axis=1)
        )
    else:
        keep = ~_summaries(body, summary, numeric) & ~_remarks(body, numeric)
    keep &= ~_headers(grid, body, header, numeric, keep, timing)
    if count := int((~keep).sum()):
        message = ngettext(
            "Row {rows} is a total, a remark or a repeated header, and is left out.",
            "Rows {rows} are totals, remarks or repeated headers, and are left out.",
            count,
        )
        context.notes.append(message.format(rows=listed(body.rows[~keep])))
    return keep


def _is_first(body: Grid) -> Mask:
    return np.arange(body.width) < 2


def _summaries(body: Grid, summary: Mask, numeric: Mask) -> Mask:
    """In a column of states, "Average" or "Max" can be a state too."""
    found = summary[:, numeric].any(axis=1) | body.says(TOTAL).any(axis=1)
    for column in np.flatnonzero(~numeric & summary.any(axis=0)):
        codes = body.codes[:, column]
        others = codes[body.is_word[:, column] & ~summary[:, column]]
        is_state = len(np.unique(others)) <= len(others) / 2
        once = np.bincount(codes)[codes] == 1
        found |= summary[:, column] & ((once & (column == 0)) | (not is_state and column == 0))
    return found


def _remarks(body: Grid, numeric: Mask) -> Mask:
    """Mostly blank rows with words where numbers belong, or far below the rest."""
    filled = body.is_filled.sum(axis=1)
    usual = np.median(filled)
    worded = body.is_text[:, numeric].any(axis=1)
    prose = (
        (filled == 1)
        & body.is_text[:, 0]
        & (usual > 2)
        & (np.bincount(body.codes[:, 0])[body.codes[:, 0]] == 1)
    )
    far = np.logical_or.accumulate(np.diff(body.rows, prepend=body.rows[0]) > STRAY_GAP)
    sparse = filled <= usual / 2
    captioned = body.says(".*[:：].*")[:, numeric].any(axis=1) & (
        body.is_number.sum(axis=1) <= usual / 2
    )
    return (sparse & (worded | far)) | prose | captioned


def _headers(
    grid: Grid, body: Grid, header: Header, numeric: Mask, keep: Mask, timing: Timing | None
) -> Mask:
    """Find the header's repeats, and refuse a different header: its values are of other tags."""
    wordy = ~body.is_number.any(axis=1) & body.is_text.any(axis=1)
    if timing:
        wordy &= np.isnan(timing.times)
    rows = np.flatnonzero(wordy)
    repeats = np.zeros(len(body), bool)
    for row in range(header.start)[-20:]:
        repeats[rows] |= (body.codes[rows] == grid.codes[row]).all(axis=1)
    last = np.flatnonzero(keep & ~wordy).max(initial=0)
    for row in rows[~repeats[rows] & body.is_text[rows][:, numeric].all(axis=1)]:
        names = body.codes[row, numeric]
        if len(set(names)) == len(names) > 1:
            repeats[row] = True
            if row < last:
                message = _(
                    "Row {row} starts another table with a different header. "
                    "Put each table in a sheet or file of its own."
                )
                raise InputError(message.format(row=body.rows[row]))
    return repeats
