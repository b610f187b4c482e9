"""What a model with delays loses when some rows are missing, though too few to be an outage."""

import numpy as np

from engine.base.schema import Floats
from engine.data.smoothing import steps_since
from engine.data.state import State
from engine.data.timeline import Timeline
from engine.model.model import Model

_SHORTEST_GAP = 2.5
_UNKNOWN_SHARE = 0.7
"""Of a move: the RMS error of placing it at one end of a gap, if it may have come at any time."""


def gap_errors(model: Model, x: Floats, timeline: Timeline, state: State) -> Floats:
    """Rows by targets: the RMS error that comes of not knowing when in a gap the inputs moved.

    It starts as the effect of that move, or less if the gap is short beside the model's memory,
    and fades as the error of a cold start does.
    """
    errors = np.zeros((len(x), len(model.cleaner.targets)))
    if not (model.checks and model.calibrated.estimator.remembers):
        return errors
    clock, scores = timeline.clock[:, None], model.checks.redundancy.regressors.scores(x)
    steps = clock - state.previous("clock", clock, timeline)
    moves, gaps = scores - state.previous("scores", scores, timeline), steps > _SHORTEST_GAP
    age = steps_since(gaps, timeline, state, "gap")[:, 0]
    if np.isnan(age).all():
        return errors
    effects = np.sqrt(np.nan_to_num(moves) ** 2 @ model.checks.stand_ins.gains**2)
    sizes = np.where(gaps, np.hstack([steps, effects]), np.nan)
    length, *effect = np.nan_to_num(state.latest("sizes", sizes, timeline)).T
    for target, calibration in enumerate(model.calibrated.calibrations):
        cold = calibration.cold_start
        # A model that hardly minds a cold start follows its inputs at once.
        shape = cold / max(cold[0], model.usual_error(target))
        share = np.minimum(length / max(shape.sum(), 1), 1) * _UNKNOWN_SHARE
        errors[:, target] = (
            effect[target] * share * np.interp(age, range(len(cold)), shape, right=0)
        )
    return np.nan_to_num(errors)
