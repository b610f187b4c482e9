"""What every method reports and returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from engine.base.schema import Array, Frozen
from engine.model.estimator import Estimate, Estimator
from engine.optimisers.curve import Point

Report = Callable[[float, Point | None], None]
"""Told the share of the work that is done, from 0 to 1, and the newest point of the curve."""


def portion(report: Report, number: int, count: int) -> Report:
    """The report of one of `count` equal pieces of the work. The curve is the first piece's."""
    return lambda share, point: report((number + share) / count, None if number else point)


class CandidateScore(NamedTuple):
    """How one of `auto`'s candidates did on one target."""

    target: int
    name: str
    weight: float
    validation_rmse: float | None
    """None if it was dropped early."""


class Trace(Frozen):
    """How a fit went."""

    curve: tuple[Point, ...] = ()
    candidates: tuple[CandidateScore, ...] = Field((), alias="entrants")  # its stored name
    hidden: int | None = None
    evaluations: int = 0
    stop: str = ""
    """Why the last stage ended, as an untranslated sentence."""


@dataclass(frozen=True)
class Fit:
    estimator: Estimator
    held_out: Estimate
    """For the validation rows at least, by members that did not train on them; NaN elsewhere."""
    trace: Trace
    refits_on_validation: bool = False
    out_of_time: Array | None = None
    """Estimates to calibrate on, if `held_out` came from fits that also saw later rows."""
