"""Which inputs have stopped moving. Unlike the cleaning rule, this never looks at a later row."""

import numpy as np

from engine.base.schema import Floats
from engine.data.smoothing import steps_since
from engine.data.state import NO_STATE, State
from engine.data.timeline import Timeline
from engine.study.detectors import FROZEN_ROWS

_LONGER_THAN_EVER = 3


def stillness(x: Floats, timeline: Timeline, state: State = NO_STATE) -> Floats:
    """The steps for which each cell's value has been exactly the same."""
    return steps_since(x != state.previous("values", x, timeline), timeline, state, "moved")


def patience(x: Floats, timeline: Timeline) -> Floats:
    """For each column, the stillness after which it is frozen. Set-points earn a long one."""
    longest = np.array([stillness(column[:, None], timeline).max() for column in x.T])
    return np.maximum(FROZEN_ROWS, _LONGER_THAN_EVER * longest)
