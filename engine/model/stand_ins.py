"""What takes the place of a failed input, and what that costs."""

import numpy as np
from pydantic import Field

from engine.base.schema import Array, Floats, Frozen, Mask
from engine.data.smoothing import follow, steps_since
from engine.data.state import State
from engine.data.timeline import Timeline
from engine.model.predictors.trees import TreePredictor
from engine.study.redundancy import Redundancy, patterns

_OFFSET_MEMORY, _OFFSET_LIFE = 200.0, 1000.0


class StandIns(Frozen):
    """Inputs are in standard scores, and targets in their own units."""

    gains: Array
    """Inputs by targets: how far the estimate moves with a lasting error in the input."""
    costs: Array
    """Inputs by targets: the RMS error that a stand-in adds while all its witnesses are sound."""
    useless: Array
    """For each target, the cost at which the model is no better than a guess."""
    fading: Array
    """The share of an input's residual that is still there a step later."""
    trees: dict[int, TreePredictor] = Field(default_factory=dict)
    """For some input columns, what the regression leaves, from all the scores."""

    def refine(
        self, scores: Floats, estimates: Floats, failed: Mask, timeline: Timeline, state: State
    ) -> Floats:
        """The estimates, improved in the cells that have failed.

        A tag that has gone blank goes on from its last residual, which fades into its recent mean
        residual, and that into none. A wrong reading gives no such start: it was wrong before it
        was seen to be.
        """
        last = state.latest("residual", np.where(failed, np.nan, scores - estimates), timeline)
        offset = follow(
            np.where(np.isnan(last), 0, last), timeline, _OFFSET_MEMORY, state.part("mean")
        )
        offset = state.latest("offset", np.where(failed, np.nan, offset), timeline)
        age = steps_since(~failed, timeline, state, "good")
        if not failed.any():
            return estimates
        kept = self.fading**age
        carried = kept * last + (1 - kept) * offset * np.exp(-age / _OFFSET_LIFE)
        refined = estimates + np.where(np.isnan(scores) & ~np.isnan(carried), carried, 0)
        for column, trees in self.trees.items():
            rows = failed[:, column]
            refined[rows, column] += trees.predict(np.where(failed, estimates, scores)[rows])[:, 0]
        return refined

    def cost(self, redundancy: Redundancy, failed: Mask, errors: Floats) -> Floats:
        """Rows by targets: the RMS error that the stand-ins for these cells add."""
        cost = np.zeros((len(failed), self.gains.shape[1]))
        for rows, pattern in patterns(failed):
            columns = np.flatnonzero(pattern)
            # What lost witnesses add to an error is as slow as the plant.
            added = errors[rows[:, None], columns] ** 2 - redundancy.errors[columns] ** 2
            gains = self.gains[columns]
            effects = np.copysign(
                np.sqrt(self.costs[columns] ** 2 + added.clip(0)[..., None] * gains**2), gains
            )
            alike = redundancy.correlations(columns, pattern) if len(columns) > 1 else np.eye(1)
            cost[rows] = np.sqrt(np.maximum((effects * (alike @ effects)).sum(axis=1), 0))
        return cost
