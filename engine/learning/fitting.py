"""What every method is given, reports and returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.schema import Floats, Frozen

Stage = Literal["search", "refine"]


@dataclass(frozen=True)
class Rows:
    """Finite examples in engineering units: x is rows by inputs, y rows by targets."""

    x: Floats
    y: Floats

    def __len__(self) -> int:
        return len(self.x)


class Point(NamedTuple):
    """One iteration or epoch of a convergence curve.

    Errors are RMSE over the targets' training standard deviation, so methods can share a chart.
    """

    stage: Stage
    error: float
    validation_error: float | None = None


Report = Callable[[float, Point | None], None]
"""Told the share of the work that is done, from 0 to 1, and the newest point of the curve."""


def portion(report: Report, number: int, count: int) -> Report:
    """The report of one of `count` equal pieces of the work. The curve is the first piece's."""
    return lambda share, point: report((number + share) / count, None if number else point)


class Entrant(NamedTuple):
    """How one of `auto`'s candidates did on one target."""

    target: int
    name: str
    weight: float
    validation_rmse: float | None
    """None if it was dropped early."""


class Trace(Frozen):
    """How a fit went."""

    curve: tuple[Point, ...] = ()
    entrants: tuple[Entrant, ...] = ()
    hidden: int | None = None
    evaluations: int = 0
    stop: str = ""
    """Why the last stage ended, as an untranslated sentence."""
