"""Calamine fills the rectangle around a sheet's cells, and one stray cell can make that vast.

It aborts the process if memory runs out. So a sheet is measured first, and one that is mostly blank
is handed over without its blank rows and columns.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

SMALL_AREA = 5_000_000


@dataclass(frozen=True)
class Extent:
    cells: int = 0
    height: int = 0
    width: int = 0
    text: int = 0
    """The bytes of shared text, counted once for each cell that shows it."""

    @property
    def is_mostly_blank(self) -> bool:
        return self.height * self.width > max(SMALL_AREA, 4 * self.cells)


def _in_turn() -> dict[int, int]:
    return defaultdict(count().__next__)


@dataclass(frozen=True)
class Places:
    """New indices of the filled rows and columns, from 0, assigned as each is first looked up."""

    rows: dict[int, int] = field(default_factory=_in_turn)
    columns: dict[int, int] = field(default_factory=_in_turn)
