"""Measurements that look absurd, but keep one distance from the estimate: the plant has moved."""

import numpy as np

from engine.base.schema import Floats, Mask
from engine.data.state import State
from engine.data.timeline import Timeline

_FEWEST, _SHORTEST = 4, 60
"""To be believed, an offset must hold for so many measurements and so many steps."""
_SAME_OFFSET = 2
_LEFT_UNEXPLAINED = 0.5


def lasting_offset(
    measured: Floats, estimate: Floats, absurd: Mask, timeline: Timeline, state: State
) -> Mask:
    """The measurements that belong to an offset which has lasted. Units are standard deviations.

    They must rise and fall with the estimate, which those of a failed analyser do not.
    """
    lasting, kept = np.zeros(len(measured), bool), state.pop("offset")
    # The count, when they began, and Welford's mean and squares of the residual and the estimate.
    count, began, believed, *moments = np.zeros(7) if kept is None else kept
    means, squares = np.array(moments).reshape(2, 2)
    for row in np.flatnonzero(~np.isnan(measured - estimate)).tolist():
        pair = np.array([measured[row] - estimate[row], estimate[row]])
        if not count or abs(pair[0] - means[0]) > _SAME_OFFSET:
            count, began, believed, squares = 0, timeline.clock[row], 0, np.zeros(2)
            if not absurd[row]:
                continue
        count, apart = count + 1, pair - means
        means = means + apart / count
        squares = squares + apart * (pair - means)
        long = count >= _FEWEST and timeline.clock[row] - began >= _SHORTEST
        believed = lasting[row] = believed or (long and squares[0] < _LEFT_UNEXPLAINED * squares[1])
    if count:
        state.put("offset", [count, began, believed, *means, *squares])
    return lasting & (not timeline.independent)
