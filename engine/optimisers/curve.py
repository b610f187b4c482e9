"""How the error fell during a fit."""

from typing import Literal, NamedTuple


class Point(NamedTuple):
    """One iteration or epoch of a convergence curve.

    Errors are RMSE over the targets' training standard deviation, so methods can share a chart.
    """

    phase: Literal["search", "refine"]
    error: float
    validation_error: float | None = None
