"""Whether measurements rise and fall with the estimate: a moved plant, or a dead analyser."""

import numpy as np

from engine.base.schema import Floats, Mask
from engine.data.state import State
from engine.data.timeline import Timeline

_FEWEST, _SHORTEST = 4, 60
"""To be believed, an offset must hold for so many measurements and so many steps."""
_SAME_OFFSET = 2
_LEFT_UNEXPLAINED = 0.5
_LEAST_FLICKER = 0.1
_CLEAR_MOVE, _FAR = 4, 6
"""In usual errors."""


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


def stuck(measured: Floats, estimate: Floats, noise: float, error: float, state: State) -> Mask:
    """The measurements that only flicker while the estimate moves. Units are standard deviations.

    On a steady plant, a drifting input also moves the estimate alone, but one way only. So it must
    go both up and down, unless the reading was far off from the moment it came to rest.
    """
    found, rows = np.zeros(len(measured), bool), np.flatnonzero(~np.isnan(measured - estimate))
    flicker = max(2 * noise, _LEAST_FLICKER)
    move = max(_CLEAR_MOVE * error, 3 * flicker)
    # Since the reading came to rest: its mean, and the estimate's range and largest moves.
    count, level, far, dead, low, high, rise, fall = state.get("rest", np.zeros(8)).tolist()
    for row, value, expected in zip(
        rows.tolist(), measured[rows].tolist(), estimate[rows].tolist(), strict=True
    ):
        if not count or abs(value - level) > (move if dead else flicker):
            far = abs(value - expected) > max(_FAR * error, 1)
            count, level, dead, low, high, rise, fall = 0, value, False, expected, expected, 0, 0
        count += 1
        level += (value - level) / count
        low, high = min(low, expected), max(high, expected)
        rise, fall = max(rise, expected - low), max(fall, high - expected)
        moved = max(rise, fall) if far else min(rise, fall)
        dead = found[row] = count > _FEWEST and moved > move
    state.put("rest", [count, level, far, dead, low, high, rise, fall])
    return found
