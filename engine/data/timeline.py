"""Rows in time order, measured in sampling steps and cut at outages."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.base.schema import Floats, Integers, Mask
from engine.data.table import Table

OUTAGE_STEPS = 30


@dataclass(frozen=True)
class Timeline:
    """When each row was sampled. No fill, filter or lag may reach from one segment to the next."""

    JITTER: ClassVar = 0.25
    """A row that comes this share of a step late still counts as on time."""

    clock: Floats
    """Non-decreasing time in the study's sampling steps; the row number if there is no time."""
    segment: Integers
    """Non-decreasing; it rises at every outage."""
    independent: bool = False
    """The rows have no order, so that none may learn anything from another."""

    @classmethod
    def of_clock(cls, clock: Floats, after: float = np.nan) -> Self:
        """`after` is the clock of the row before these, whose segment is 0."""
        return cls(clock, np.cumsum(clock - np.append(after, clock[:-1]) > OUTAGE_STEPS))

    @classmethod
    def of_samples(cls, count: int) -> Self:
        return cls(np.arange(float(count)), np.arange(count), independent=True)

    @cached_property
    def linked(self) -> bool:
        """Whether any row has a history."""
        return bool((np.diff(self.segment) == 0).any())

    def __len__(self) -> int:
        return len(self.clock)

    def __getitem__(self, rows: Mask | Integers | slice) -> Self:
        return type(self)(self.clock[rows], self.segment[rows], self.independent)

    @cached_property
    def first_row(self) -> Integers:
        """For each row, the row that starts its segment."""
        return np.searchsorted(self.segment, self.segment)

    @cached_property
    def starts(self) -> Mask:
        """The rows that start a segment, other than segment 0."""
        return self.segment > np.append(0, self.segment[:-1])

    def excerpt(self, rows: Integers) -> Self:
        """Of these rows alone, with a new segment wherever many are left out."""
        return self[rows].cut_before(np.diff(rows, prepend=rows[0]) > OUTAGE_STEPS)

    def pieces(self, rows: int) -> Iterator[tuple[slice, Self]]:
        """So many rows at a time, each piece numbered to go on from the one before."""
        for start in range(0, len(self), rows):
            piece, before = slice(start, start + rows), self.segment[start - 1] if start else 0
            yield (
                piece,
                type(self)(self.clock[piece], self.segment[piece] - before, self.independent),
            )

    def cut_before(self, rows: Mask) -> Self:
        return type(self)(self.clock, self.segment + np.cumsum(rows), self.independent)


def positions(table: Table) -> Floats:
    """Where each row lies: milliseconds since 1970 (NaN if unreadable), or its number from 1."""
    if table.time is None:
        return np.arange(1.0, len(table) + 1)
    time = np.asarray(table.time.values, "datetime64[ms]")
    return np.where(np.isnat(time), np.nan, time.astype(np.int64))


def sampling_step(table: Table) -> float | None:
    """The usual seconds between rows, judged on the earlier half, which holds no test row."""
    if table.time is None:
        return None
    return median_step(positions(table), earlier_half=True) / 1000 or None


def median_step(times: Floats, *, earlier_half: bool = False) -> float:
    """In the times' own unit; 0 if they are all the same."""
    gaps = gaps_between(times)
    if earlier_half:
        gaps = gaps[: len(gaps) // 2 + 1]
    return float(np.median(gaps)) if len(gaps) else 0.0


def gaps_between(times: Floats) -> Floats:
    """From each distinct time to the next."""
    return np.diff(np.unique(times[np.isfinite(times)]))


def holes(gaps: Floats) -> Mask:
    """Of the gaps between rows, those where rows are missing.

    Uneven sampling leaves none, nor does a coarser stretch: three like gaps in a row.
    """
    if not len(real := gaps[gaps > 0]):
        return np.zeros(len(gaps), bool)
    usual, long = np.quantile(real, [0.5, 0.9], method="lower")
    steady = sliding_window_view(sliding_window_view(np.pad(gaps, 2), 3).min(axis=1), 3).max(axis=1)
    return np.asarray(gaps > np.minimum(1.5 * np.maximum(long, steady), OUTAGE_STEPS * usual))
