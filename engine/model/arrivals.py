"""Rows and late lab results, in the order in which they became known.

A measurement bears on whatever follows it. So one that is not known at its sample's row is taken
out of that row, and gets an entry of its own before the first row after its result time. The entry
carries what it needs from the sample's row, which waits in the state until then. Whatever learns
from measurements runs over the entries as it would over rows.

A result is not waited for across an outage or a stop, since no correction reaches across one.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.base.schema import Floats, Integers, Mask
from engine.data.state import State
from engine.data.timeline import Timeline

LONGEST_WAIT = 20_000
"""In steps: ten times the memory of the slowest bias. It bounds the state."""
_NAME = "awaited"
Values = NDArray[Any]


class Arrivals:
    """While no result is late, the entries are the rows, and nothing is copied or kept.

    As in a `State`, a name serves one call in a step, and every step must make that call.
    """

    late: Mask | bool = False
    """The rows whose measurement is not yet known there."""
    overtaking: Mask | bool = False
    """The rows whose late result comes before that of the row before, so is no repeat of it."""

    def of_target(self, target: int) -> Self:
        return self

    def timeline(self, of_rows: Timeline) -> Timeline:
        """An entry has the time of the row that follows it."""
        return of_rows

    def copy(self, name: str, values: Values) -> Values:
        """For each entry, the value of its own row, or of its sample's."""
        return values

    def move(self, name: str, values: Values, blank: float = np.nan) -> Values:
        """As `copy`, but each value is only in the entry at which it is known."""
        return values

    def fill(self, values: Values) -> Values:
        """For each entry, any row's value: for those that nothing is learned from."""
        return values

    def rows(self, values: Values) -> Values:
        """From entries back to rows."""
        return values

    def announced(self, entries: Mask) -> Mask:
        """The rows just before which one of these entries came as a late result."""
        return np.zeros_like(entries)

    def newest(self, measured: Floats, timeline: Timeline) -> Floats:
        """Entries by targets, without those that came after the result of a later sample."""
        return measured


PROMPT = Arrivals()


@dataclass(frozen=True, kw_only=True)
class _Late(Arrivals):
    """A sample is a place among the awaited results followed by this step's rows."""

    late: Mask
    overtaking: Mask
    samples: Integers
    following: Integers
    """For each entry, the row that it is, or that it comes before."""
    is_row: Mask
    brings: Mask
    """Entries by targets: the measurement is known here."""
    awaited: Integers
    """The samples whose results are still to come after this step."""
    state: State

    def of_target(self, target: int) -> Self:
        masks = {name: getattr(self, name)[:, target] for name in ("late", "overtaking", "brings")}
        return replace(self, **masks, state=self.state.part(target))

    def timeline(self, of_rows: Timeline) -> Timeline:
        return of_rows[self.following]

    def copy(self, name: str, values: Values) -> Values:
        values = _after_awaited(self.state, name, values)
        self.state.put(name, values[self.awaited])
        return values[self.samples]

    def move(self, name: str, values: Values, blank: float = np.nan) -> Values:
        return np.where(self.brings, self.copy(name, values), blank)

    def fill(self, values: Values) -> Values:
        return values[self.following]

    def rows(self, values: Values) -> Values:
        return values[self.is_row]

    def announced(self, entries: Mask) -> Mask:
        rows = np.zeros_like(entries[self.is_row])
        np.logical_or.at(rows, self.following[~self.is_row], entries[~self.is_row])
        return rows

    def newest(self, measured: Floats, timeline: Timeline) -> Floats:
        taken = np.where(np.isnan(measured), np.nan, self.copy("taken", timeline.clock)[:, None])
        newest = np.fmax(np.fmax.accumulate(taken), self.state.get("newest"))
        self.state.put("newest", newest[-1])
        return np.where(taken < newest, np.nan, measured)


def arrivals_of(known: Floats | None, time: Floats, timeline: Timeline, state: State) -> Arrivals:
    """`known` is rows by targets: when each result became known, on the wall clock like `time`."""
    kept = state.pop(_NAME)
    if kept is None and (known is None or not (known > time[:, None]).any()):
        return PROMPT
    kept = kept or State()
    if known is None:
        known = np.full((len(time), len(kept.get("newest"))), np.nan)
    late, count = known > time[:, None], len(time)
    rows, targets = late.nonzero()
    due, taken, targets = (
        _after_awaited(kept, name, values)
        for name, values in (
            ("due", known[late]),
            ("sampled", timeline.clock[rows]),
            ("targets", targets),
        )
    )
    earlier = len(due) - len(rows)
    samples = np.append(np.arange(earlier), earlier + rows)
    following = _first_after(time, due, np.append(np.zeros(earlier, int), rows + 1))
    reached = timeline[np.minimum(following, count - 1)]
    segments = np.append(np.zeros(earlier, int), timeline.segment[rows])
    useful = (reached.segment == segments) & (reached.clock - taken <= LONGEST_WAIT)
    waiting, come = useful & (following == count), np.flatnonzero(useful & (following < count))
    for name, values in (("due", due), ("sampled", taken), ("targets", targets)):
        kept.put(name, values[waiting])
    if waiting.any():
        state.put(_NAME, kept)

    # Results that come before the same row are taken in the order of their samples.
    following = np.append(following[come], np.arange(count))
    order = np.argsort(following, kind="stable")
    brings = np.vstack([targets[come, None] == np.arange(late.shape[1]), ~late])
    known = np.where(late, known, np.nan)
    before = np.vstack([kept.get("known", np.full(late.shape[1], np.nan)), known[:-1]])
    kept.put("known", known[-1])
    return _Late(
        late=late,
        overtaking=before > known,
        samples=np.append(samples[come], earlier + np.arange(count))[order],
        following=following[order],
        is_row=order >= len(come),
        brings=brings[order],
        awaited=samples[waiting],
        state=kept,
    )


def _after_awaited(state: State, name: str, values: Values) -> Values:
    return np.concatenate([state.get(name, values[:0]), values])


def _first_after(time: Floats, due: Floats, earliest: Integers) -> Integers:
    """For each due time, the first row after it from `earliest` on; or the count of rows."""
    found = np.full(len(due), len(time))
    # The wall clock rises, except where it is set back.
    runs = [0, *(np.flatnonzero(np.diff(time) < 0) + 1), len(time)]
    for start, stop in pairwise(runs):
        rows = np.maximum(start + time[start:stop].searchsorted(due, "right"), earliest)
        found = np.where(rows < stop, np.minimum(found, rows), found)
    return found
