"""A sheet's table as it is laid out (a section), and rearranged into tags (a block)."""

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
    """The data rows of a sheet, with their header."""

    body: Grid
    header: Header
    columns: list[int]
    """The columns other than the time's."""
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
