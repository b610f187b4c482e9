"""The arithmetic of one hidden layer, for a whole population at once.

Every network here computes  y = second @ activation(first @ x) + direct @ x[:links],  where x
starts with a one. So `links` is 0 without output biases, 1 with them, and all of x when inputs
also feed the outputs directly. The work is done in the precision of the weights.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.schema import Floats, Integers
from engine.networks.activations import ACTIVATIONS, ActivationName
from engine.networks.sample import LONG_TILE, Sample


@dataclass(frozen=True)
class Layers:
    activation: ActivationName
    first: Floats
    """candidates x hidden units x (1 + inputs)"""
    second: Floats
    """candidates x targets x hidden units"""
    direct: Floats
    """candidates x targets x links"""

    def take(self, candidates: Integers) -> "Layers":
        return Layers(self.activation, *(part.take(candidates, axis=0) for part in self._parts))

    @property
    def width(self) -> int:
        """The hidden units of all candidates together."""
        return self.first.shape[0] * self.first.shape[1]

    def errors(self, sample: Sample) -> Floats:
        """Each candidate's mean squared error."""
        total = np.zeros(len(self.first))
        for x, y in sample.tiles(self.width):
            total += self.squared_errors(x, y)
        return total / sample.y.size

    def squared_errors(self, x: Floats, y: Floats) -> Floats:
        """Each candidate's sum of squared errors over one tile."""
        residuals = self.residuals(x, y).reshape(len(self.first), -1)
        return np.vecdot(residuals, residuals)

    def residuals(self, x: Floats, y: Floats) -> Floats:
        """candidates x targets x rows"""
        units = ACTIVATIONS[self.activation].value(self._all_units @ x)
        return self._residuals(units.reshape(*self.first.shape[:2], -1), x, y)

    def gradients(self, sample: Sample) -> tuple[Floats, Floats]:
        """Each candidate's mean squared error, and its gradient over first, second and direct."""
        count, hidden, _ = self.first.shape
        activate = ACTIVATIONS[self.activation].value_and_slope
        total = np.zeros(count)
        first, second, direct = (np.zeros(part.shape) for part in self._parts)
        for x, y in sample.tiles(2 * self.width):
            units, slopes = (
                part.reshape(count, hidden, -1) for part in activate(self._all_units @ x)
            )
            residuals = self._residuals(units, x, y)
            total += np.vecdot(residuals, residuals).sum(axis=1)
            # matmul has no fast path for an inner dimension of one.
            slopes *= self.second.mT * residuals if len(y) == 1 else self.second.mT @ residuals
            first += (all_units(slopes) @ x.T).reshape(first.shape)
            second += residuals @ units.mT
            direct += residuals @ x[: self.direct.shape[2]].T
        return total / sample.y.size, flatten(first, second, direct) * (2 / sample.y.size)

    def normal_equations(self, sample: Sample) -> tuple[Floats, Floats]:
        """J'J and J'e per error, J being the Jacobian of a single candidate's errors e.

        Each column of J is a signal that is the same for all targets (slope_j x_i, unit_j or x_i)
        times a loading per target (second_kj, or one for the weight's own target). So only the
        signals are multiplied out, and more targets cost next to nothing.
        """
        (first,), (second,), (direct,) = self._parts
        (targets, hidden), links, inner = second.shape, direct.shape[1], first.size
        signals = inner + hidden + links
        products = np.zeros((signals + targets, signals + targets))
        for x, y in sample.tiles(len(products), LONG_TILE):
            units, slopes = ACTIVATIONS[self.activation].value_and_slope(first @ x)
            block = np.empty((len(products), x.shape[1]), first.dtype)
            np.multiply(slopes[:, None], x, out=block[:inner].reshape(*first.shape, -1))
            np.concatenate(
                [units, x[:links], self._residuals(units[None], x, y)[0]], out=block[inner:]
            )
            products += block @ block.T
        own = np.eye(targets)
        loading = np.hstack(
            [second.repeat(first.shape[1], 1), own.repeat(hidden, 1), own.repeat(links, 1)]
        )
        if targets > 1:
            inward, outward, straight, residuals = np.split(
                np.arange(len(products)), [inner, inner + hidden, signals]
            )
            order = np.r_[inward, np.tile(outward, targets), np.tile(straight, targets), residuals]
            products = products.take(order, axis=0).take(order, axis=1)
        scaled = loading.T / sample.y.size
        curvature = np.dot(scaled, loading)
        curvature *= products[:-targets, :-targets]
        return curvature, np.vecdot(products[:-targets, -targets:], scaled)

    @cached_property
    def _all_units(self) -> Floats:
        return all_units(self.first)

    @property
    def _parts(self) -> tuple[Floats, Floats, Floats]:
        return self.first, self.second, self.direct

    def _residuals(self, units: Floats, x: Floats, y: Floats) -> Floats:
        outputs = self.second @ units
        links = self.direct.shape[2]
        if links:
            outputs += self.direct if links == 1 else self.direct @ x
        outputs -= y
        return outputs


def all_units(layers: Floats) -> Floats:
    """All candidates' units as the rows of one matrix, so that one product serves them all."""
    return layers.reshape(-1, layers.shape[2])


def flatten(*parts: Floats) -> Floats:
    """One row of weights per candidate."""
    return np.hstack([part.reshape(len(part), -1) for part in parts])
