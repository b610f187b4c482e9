"""What a method may learn from, and what it hands back."""

from dataclasses import dataclass

from engine.dynamics.filters import Term
from engine.learning.fitting import Trace
from engine.models.estimator import Estimate, Estimator
from engine.schema import Array, Floats, Integers
from engine.tables.timeline import Timeline


@dataclass(frozen=True)
class Lesson:
    """Rows in time order, blank wherever they are test rows."""

    x: Floats
    y: Floats
    timeline: Timeline
    folds: list[tuple[Integers, Integers]]
    """The training and the validation rows of each fit. Those rows have no blank."""
    delays: tuple[Term, ...] = ()
    """As the engineer has set them."""


@dataclass(frozen=True)
class Learned:
    estimator: Estimator
    held_out: Estimate
    """For the validation rows at least, by members that did not train on them; NaN elsewhere."""
    trace: Trace
    refits_on_validation: bool = False
    out_of_time: Array | None = None
    """Estimates to calibrate on, where those held out were made with later rows too."""
