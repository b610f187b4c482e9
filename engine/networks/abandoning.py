"""Early abandoning: scoring stops for a candidate as soon as its error must exceed a bound."""

import numpy as np

from engine.base.arrays import tile_length
from engine.base.schema import Floats
from engine.networks.layers import Layers
from engine.networks.network import Differentiable
from engine.networks.sample import Sample

_REORDER_EVERY = 10  # calls; reordering costs as much as scoring a few candidates


class EarlyAbandoning:
    """A sum of squares only grows, so a candidate is dropped once part of its sum passes its bound.

    That happens sooner with the hardest rows first: those where the average candidate errs most.
    """

    def __init__(self, network: Differentiable, sample: Sample) -> None:
        self._network, self._sample, self._calls = network, sample, 0

    def __call__(self, population: Floats, bounds: Floats) -> Floats:
        """Each candidate's mean squared error, or +inf if it passed its bound on the way."""
        if self._calls % _REORDER_EVERY == 0:
            average = self._network.layers(population.mean(axis=0, keepdims=True))
            self._sample = _hardest_first(self._sample, average)
        self._calls += 1
        return _bounded_errors(self._network.layers(population), self._sample, bounds)


def _hardest_first(sample: Sample, one: Layers) -> Sample:
    residuals = np.hstack([one.residuals(x, y)[0] for x, y in sample.tiles(one.width)])
    return sample.take(np.argsort(-np.square(residuals).sum(axis=0)))


def _bounded_errors(layers: Layers, sample: Sample, bounds: Floats) -> Floats:
    errors = np.full(len(bounds), np.inf)
    remaining, totals, limits = (
        np.arange(len(bounds)),
        np.zeros(len(bounds)),
        bounds * sample.y.size,
    )
    done = 0
    while done < len(sample):
        (within,) = (totals <= limits).nonzero()
        if not len(within):
            return errors
        if len(within) < len(remaining):
            layers = layers.take(within)
            remaining, totals, limits = remaining[within], totals[within], limits[within]
        # The fewer candidates are left, the longer a tile can be.
        rows = slice(done, done + tile_length(layers.width))
        totals += layers.squared_errors(*sample.tile(rows))
        done = rows.stop
    errors[remaining] = totals / sample.y.size
    return errors
