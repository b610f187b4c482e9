"""How unlike the training rows a row is."""

from typing import Self

import numpy as np

from engine.base.arrays import in_runs, inverse_spread, tile_slices
from engine.base.schema import Array, Floats, Frozen, Integers

_MOST_AXES = 30
_MOST_ROWS = 20_000
_FLOOR = 0.01
"""Added to each variance, so that tags which moved as one may part a little without alarm."""
_FAR = 0.5
"""Of the training range: a value further outside it may well be a fault."""


class Familiarity(Frozen):
    """A Mahalanobis distance: T² along the main principal axes, plus the SPE that they leave."""

    low: Array
    high: Array
    centre: Array
    gain: Array
    axes: Array
    variances: Array
    """Along each axis, and last in any other direction."""
    limit: float = 1

    @classmethod
    def fit(cls, x: Floats, training: Integers, validation: Integers) -> Self:
        """The limit comes from later rows too, since a plant always drifts a little."""
        sample = x[in_runs(training, _MOST_ROWS)]
        centre = sample.mean(axis=0)
        gain = inverse_spread(sample.std(axis=0), centre)
        scores = (sample - centre) * gain
        variances, axes = np.linalg.eigh(scores.T @ scores / len(scores))
        others = variances[:-_MOST_AXES].mean() if len(variances) > _MOST_AXES else 0
        # With few rows for so many tags, some directions look narrow by chance alone.
        floor = max(_FLOOR, (min(len(variances), _MOST_AXES) / len(sample)) ** 2)
        unit = cls(
            low=x[training].min(axis=0),
            high=x[training].max(axis=0),
            centre=centre,
            gain=gain,
            axes=axes[:, -_MOST_AXES:],
            variances=np.append(variances[-_MOST_AXES:], others) + floor,
        )
        limit = max(np.quantile(unit.novelty(rows), 0.99) for rows in (sample, x[validation]))
        return unit.model_copy(update={"limit": float(limit) + 1e-9})

    def tamed(self, x: Floats) -> Floats:
        margin = _FAR * (self.high - self.low)
        return x.clip(self.low - margin, self.high + margin)

    def novelty(self, x: Floats) -> Floats:
        """Under 1 for all but one in a hundred of the rows that were seen."""
        novelty = np.empty(len(x))
        for tile in tile_slices(len(x), x.shape[1]):
            novelty[tile] = self.contributions(x[tile]).sum(axis=1)
        return novelty

    def contributions(self, x: Floats) -> Floats:
        """Each column's share of each row's novelty."""
        scores = (x - self.centre) * self.gain
        extra = 1 / self.variances[:-1] - 1 / self.variances[-1]
        pull = (scores @ self.axes * extra) @ self.axes.T + scores / self.variances[-1]
        return scores * pull / self.limit
