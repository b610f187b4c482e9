"""Many stepwise regressions at once, all from one covariance matrix."""

from typing import NamedTuple

import numpy as np

from engine.base.arrays import tile_slices
from engine.base.schema import Floats, Integers, Mask

LEAST_PENALTY = 1e-6


def moments(products: Floats) -> tuple[Floats, Floats]:
    """Means and covariance from sums of products whose last column is the constant 1."""
    means = products[-1, :-1] / products[-1, -1]
    return means, products[:-1, :-1] / products[-1, -1] - np.outer(means, means)


def select(covariance: Floats, columns: Integers, allowed: Mask, count: int) -> Integers:
    """Forward selection for many regressions at once. -1 where nothing useful is left.

    It is a pivoted Cholesky factorisation: `axes` are the chosen regressors made orthonormal, as
    their covariances with all the regressors.
    """
    chosen = np.full((len(columns), count), -1)
    for tile in tile_slices(len(columns), 1 + count * len(covariance) // 8, fewest=16):
        overlap = covariance[columns[tile]]
        each, open_ = np.arange(len(overlap)), allowed[tile].copy()
        unexplained = np.tile(covariance.diagonal() + LEAST_PENALTY, (len(each), 1))
        axes = np.zeros((len(each), count, len(covariance)))
        for step in range(count):
            gains = overlap**2 / np.maximum(unexplained, LEAST_PENALTY) * open_
            best = gains.argmax(axis=1)
            chosen[tile, step] = np.where(gains[each, best] > 1e-10, best, -1)
            length = np.sqrt(np.maximum(unexplained[each, best], LEAST_PENALTY))[:, None]
            shadow = (axes[each, :step, best][:, None] @ axes[:, :step])[:, 0]
            axes[:, step] = axis = (
                (covariance[best] - shadow) / length * (chosen[tile, step, None] >= 0)
            )
            overlap -= overlap[each, best][:, None] / length * axis
            unexplained -= axis**2
            open_[each, best] = False
    return chosen


class Solution(NamedTuple):
    """Regressions by their regressors, the last of which is the constant."""

    chosen: Integers
    weights: Floats

    def dense(self, count: int) -> Floats:
        """All `count` regressors and the constant, by regressions."""
        weights = np.zeros((count + 1, len(self.chosen)))
        np.add.at(weights, (self.chosen, np.arange(len(self.chosen))[:, None]), self.weights)
        return weights

    def squared_errors(self, columns: Integers, products: Floats) -> Floats:
        """Summed over the rows whose sums of products these are."""
        terms = np.column_stack([columns, self.chosen])
        factors = np.column_stack([np.ones(len(columns)), -self.weights])
        return np.vecdot(factors, np.matvec(products[terms[:, :, None], terms[:, None]], factors))


def solve(
    means: Floats,
    covariance: Floats,
    chosen: Integers,
    columns: Integers,
    sizes: Integers,
    penalties: Floats,
) -> Solution:
    """Each column's ridge regression on the first so many of its chosen regressors."""
    chosen = chosen[:, : sizes.max(initial=0)]
    used = (chosen >= 0) & (np.arange(chosen.shape[1]) < sizes[:, None])
    gram = covariance[chosen[:, :, None], chosen[:, None]] * used[:, :, None] * used[:, None]
    gram += penalties[:, None, None] * np.eye(chosen.shape[1])
    slopes = np.linalg.solve(gram, (covariance[chosen, columns[:, None]] * used)[..., None])[..., 0]
    intercepts = means[columns] - np.vecdot(means[chosen], slopes)
    constant = np.full(len(columns), len(means))
    return Solution(np.column_stack([chosen, constant]), np.column_stack([slopes, intercepts]))
