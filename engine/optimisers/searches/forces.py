"""Pulls between every pair of points, summed without an array of all their differences."""

import numpy as np

from engine.base.schema import Floats


class Forces:
    """Works in float64, since the sums cancel where points lie close together."""

    def __init__(self, points: Floats, targets: Floats) -> None:
        from scipy.spatial.distance import cdist

        self._points, self._targets = points.astype(np.float64), targets.astype(np.float64)
        self.distances = cdist(self._points, self._targets)
        # Any closer, and rounding would decide the direction.
        apart = self.distances > 1e-11 * np.linalg.norm(self._points, axis=1, keepdims=True)
        self._inverses = 1 / np.where(apart, self.distances, np.inf)

    def total(self, strengths: Floats) -> Floats:
        """For each point i, the sum over j of strengths[i, j] * unit(targets[j] - points[i])."""
        weights = strengths * self._inverses
        return weights @ self._targets - weights.sum(axis=1, keepdims=True) * self._points
