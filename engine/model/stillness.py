"""Which inputs have stopped moving. Unlike the cleaning rule, this never looks at a later row."""

import numpy as np

from engine.base.arrays import last_known
from engine.base.schema import Floats
from engine.data.timeline import Timeline
from engine.study.detectors import FROZEN_ROWS

_LONGER_THAN_EVER = 3


def stillness(column: Floats, timeline: Timeline) -> Floats:
    """The steps for which each row's value has been exactly the same."""
    moved = np.diff(column, prepend=np.nan) != 0
    return timeline.clock - timeline.clock[np.maximum(last_known(moved), timeline.first_row)]


def patience(x: Floats, timeline: Timeline) -> Floats:
    """For each column, the stillness after which it is frozen. Set-points earn a long one."""
    longest = np.array([stillness(column, timeline).max() for column in x.T])
    return np.maximum(FROZEN_ROWS, _LONGER_THAN_EVER * longest)
