"""Scoring that gives up on a candidate as soon as it cannot win."""

import numpy as np

from engine.base.arrays import tile_length
from engine.base.schema import Floats
from engine.networks.layers import Layers
from engine.networks.network import Differentiable
from engine.networks.sample import Sample

_REORDER_EVERY = 10  # heats; reordering costs as much as scoring a few candidates


class EarlyAbandoning:
    """A sum of squares only grows, so a candidate is out once part of its sum passes its bar.

    That happens sooner with the hardest rows first: those that the average candidate misses most.
    """

    def __init__(self, network: Differentiable, sample: Sample) -> None:
        self._network, self._sample, self._heats = network, sample, 0

    def __call__(self, population: Floats, bars: Floats) -> Floats:
        """Each candidate's mean squared error, or +inf if it passed its bar on the way."""
        if self._heats % _REORDER_EVERY == 0:
            average = self._network.layers(population.mean(axis=0, keepdims=True))
            self._sample = _hardest_first(self._sample, average)
        self._heats += 1
        return _heat(self._network.layers(population), self._sample, bars)


def _hardest_first(sample: Sample, one: Layers) -> Sample:
    misses = np.hstack([one.misses(x, y)[0] for x, y in sample.tiles(one.width)])
    return sample.take(np.argsort(-np.square(misses).sum(axis=0)))


def _heat(layers: Layers, sample: Sample, bars: Floats) -> Floats:
    errors = np.full(len(bars), np.inf)
    running, totals, limits = np.arange(len(bars)), np.zeros(len(bars)), bars * sample.y.size
    done = 0
    while done < len(sample):
        (hopeful,) = (totals <= limits).nonzero()
        if not len(hopeful):
            return errors
        if len(hopeful) < len(running):
            layers = layers.take(hopeful)
            running, totals, limits = running[hopeful], totals[hopeful], limits[hopeful]
        # The fewer candidates are left, the longer a tile can be.
        rows = slice(done, done + tile_length(layers.width))
        totals += layers.squared_misses(*sample.tile(rows))
        done = rows.stop
    errors[running] = totals / sample.y.size
    return errors
