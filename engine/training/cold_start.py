"""How much a model loses when a shift brings no earlier rows."""

import numpy as np

from engine.base.schema import Floats
from engine.data.timeline import Timeline
from engine.model.estimator import Estimator

_LONGEST = 480
_TRIALS = 16


def cold_start_errors(estimator: Estimator, x: Floats, timeline: Timeline) -> Floats:
    """Targets by steps since the start: the RMS change when the last rows lose their history."""
    length = max(1, min(_LONGEST, len(x) // _TRIALS))
    rows = slice(-length * min(len(x), _TRIALS + 4), None)
    if not estimator.remembers:
        rows = slice(-length, None)
    x, timeline = x[rows], timeline[rows]
    age = np.arange(len(x)) % length
    warm = estimator.estimate(x, timeline).mean
    cold = estimator.estimate(x, timeline.cut_before(age == 0)).mean
    squares = np.nan_to_num(cold - warm) ** 2
    by_age = np.array([np.bincount(age, column) / np.bincount(age) for column in squares.T])
    # Read from the end, so that a lucky step does not end the warm-up early.
    return np.sqrt(np.maximum.accumulate(by_age[:, ::-1], axis=1)[:, ::-1])
