"""A sheet before and after its layout is undone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.schema import Floats
from engine.reading.context import Context
from engine.reading.grid import Grid
from engine.reading.layout.header import Header
from engine.reading.words import is_a


@dataclass(frozen=True)
class Section:
    body: Grid
    header: Header
    columns: list[int]
    """Those that hold something other than the time."""
    context: Context

    def column_named(self, pattern: str) -> int | None:
        return next((at for at in self.columns if is_a(pattern, self.header.names[at])), None)


@dataclass(frozen=True)
class Block:
    """One row per sample, and one column per tag."""

    grid: Grid
    names: list[str]
    units: list[str]
    times: Floats | None = None
    time_name: str = ""
    offset: float = np.nan
    place: str = ""

    @cached_property
    def period(self) -> tuple[float, float] | None:
        if self.times is None:
            return None
        return float(np.nanmin(self.times)), float(np.nanmax(self.times))

    @property
    def tags(self) -> dict[str, str]:
        return dict(zip(self.names, self.units, strict=True))
