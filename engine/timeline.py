"""Rows in time order, measured in sampling steps and cut at outages."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.schema import Floats, Integers, Mask

OUTAGE_STEPS = 30


@dataclass(frozen=True)
class Timeline:
    """When each row was sampled. No fill, filter or lag may reach from one segment to the next."""

    clock: Floats
    """Non-decreasing time in the study's sampling steps; the row number if there is no time."""
    segment: Integers
    """Non-decreasing; it rises at every outage."""

    @classmethod
    def of_clock(cls, clock: Floats) -> Self:
        return cls(clock, np.cumsum(np.diff(clock, prepend=clock[:1]) > OUTAGE_STEPS))

    def __len__(self) -> int:
        return len(self.clock)

    def __getitem__(self, rows: Mask | Integers | slice) -> Self:
        return type(self)(self.clock[rows], self.segment[rows])

    @cached_property
    def first_row(self) -> Integers:
        """For each row, the row that starts its segment."""
        return np.searchsorted(self.segment, self.segment)
