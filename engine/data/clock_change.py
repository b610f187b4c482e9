"""The hour that local time goes through twice in autumn.

A clock is taken to be set back when, on a night on which clocks are, a row falls half an hour or
more behind the newest, within the same hour. An overlapping export falls back too, but its rows
are copies. Only earlier rows are asked, so that the answer is the same however they are cut.
"""

import hashlib

import numpy as np

from engine.base.schema import Floats, Integers, Mask
from engine.data.state import NO_STATE, State
from engine.data.table import Table
from engine.data.timeline import positions

HOUR = 3_600_000
_FIRST_NIGHT, _HOURS_A_NIGHT, _HOURS_A_WEEK = 71, 5, 168
"""In hours since 1970: from Saturday 23:00, as in Chile, to Sunday 04:00, as in Finland."""
_SEASONS = (((4, 1), (4, 8)), ((10, 25), (11, 7)))
"""The Sundays' months and days, south and north of the equator."""
_NONE = np.empty(0, np.int64)


def unfold(table: Table, state: State = NO_STATE) -> Floats:
    """The rows' positions on a clock that is never set back. The state takes note of the rows."""
    time = positions(table)
    if table.time is None:
        return time
    second, changes = _second_pass(table, time, state)
    state.put("time", np.fmax.reduce(time, initial=state.get("time")))
    if not len(changes):
        return time
    state.put("changes", changes)
    return time + HOUR * (second + changes.searchsorted(time - HOUR, "right"))


def second_pass(table: Table) -> Mask:
    """The rows that were sampled in a repeated hour, after the clock was set back."""
    return _second_pass(table, positions(table), NO_STATE)[0]


def repeatable_hours(time: Floats) -> list[float]:
    """The starts of those of these times' hours that may come twice."""
    hours = time // HOUR
    at_night = hours[(hours - _FIRST_NIGHT) % _HOURS_A_WEEK < _HOURS_A_NIGHT]
    if not len(at_night):
        return []
    return [hour * HOUR for hour in np.unique(at_night).tolist() if _in_season(hour)]


def digests(table: Table, rows: Integers) -> Integers:
    """A number for each of these rows, which only a row with its time and values shares."""
    values = table.values  # Indexing in pandas is slow for one row, and converting for very many.
    cells = (
        values.to_numpy()[rows] if len(rows) == len(table) else values.iloc[rows].to_numpy()
    ).tolist()
    hashes = (
        hashlib.blake2b(repr(row).encode(), digest_size=8).digest()
        for row in zip(positions(table)[rows].tolist(), cells, strict=True)
    )
    return np.frombuffer(b"".join(hashes), np.int64)


def _in_season(hour: float) -> bool:
    sunday = np.datetime64(int(hour) + 1, "h").item()
    return any(first <= (sunday.month, sunday.day) <= last for first, last in _SEASONS)


def _second_pass(table: Table, time: Floats, state: State) -> tuple[Mask, Floats]:
    """The rows of a second pass, and the starts of all the hours that were repeated so far."""
    second, changes = np.zeros(len(time), bool), state.get("changes", _NONE)
    if not (hours := repeatable_hours(time)):
        return second, changes
    rows = np.flatnonzero(np.isfinite(time))
    if np.sign(np.diff(time[rows])).sum() < -1:  # The newest row comes first.
        rows = rows[::-1]
    time = time[rows]
    newest = np.fmax.accumulate(np.append(state.get("time"), time))
    for start in hours:
        inside = np.flatnonzero((start <= time) & (time < start + HOUR))
        in_a_run = np.diff(inside, prepend=-1) == 1  # Unsorted rows stray in from anywhere.
        before = newest[inside]
        fell = in_a_run & (before - time[inside] >= HOUR / 2) & (before < start + HOUR)
        ends_here = newest[-1] < start + HOUR
        if not (fell.any() or ends_here or start in changes):
            continue
        known, found = state.get("first pass", _NONE), digests(table, rows[inside])
        fresh = ~np.isin(found, known)
        fresh[np.setdiff1d(np.arange(len(found)), np.unique(found, return_index=True)[1])] = False
        since = np.logical_or.accumulate(fell & fresh) | (start in changes)
        first = np.append(known, found[fresh & ~since])
        second[rows[inside]] = since & ~np.isin(found, first)
        if since.any():
            changes = np.union1d(changes, [start])
        if ends_here:
            state.put("first pass", first if newest[0] >= start else found[fresh & ~since])
    return second, changes
