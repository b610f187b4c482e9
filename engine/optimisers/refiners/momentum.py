"""Gradient descent with momentum (GDM), for one set of weights or a whole population."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from engine.base.schema import Floats
from engine.networks.network import Differentiable
from engine.networks.sample import Sample

_OVERSHOOT = 1.04
_SPEED_UP, _SLOW_DOWN = 1.05, 0.5


def momentum(
    network: Differentiable, weights: Floats, sample: Sample
) -> Iterator[tuple[Floats, float]]:
    for population, errors in _descend(network, weights[None], sample):
        yield population[0], float(errors[0])


def polish(network: Differentiable, sample: Sample, population: Floats, epochs: int) -> Floats:
    """Each candidate's best weights within so many epochs."""
    return next(islice(_descend(network, population, sample), epochs, None))[0]


def _descend(
    network: Differentiable, population: Floats, sample: Sample
) -> Iterator[tuple[Floats, Floats]]:
    """dw = momentum * dw - pace * rates * gradient. Yields each candidate's best weights so far.

    No fixed rate suits every plant, so each candidate has a pace: it grows while the error falls.
    After an overshoot it is halved, and the candidate starts again from its best weights.
    """
    best, best_errors = population, np.full(len(population), np.inf)
    best_gradients, step = np.zeros(population.shape), np.zeros(population.shape)
    rates, pace = network.rates, np.ones((len(population), 1))
    while True:
        errors, gradients = network.gradients(population, sample)
        better = (errors < best_errors)[:, None]
        overshot = ~(errors <= _OVERSHOOT * best_errors)[:, None]
        best, best_errors = np.where(better, population, best), np.fmin(errors, best_errors)
        best_gradients = np.where(better, gradients, best_gradients)
        yield best, best_errors
        pace *= np.where(better, _SPEED_UP, np.where(overshot, _SLOW_DOWN, 1))
        step = np.where(overshot, 0, network.momentum * step)
        step -= pace * rates * np.where(overshot, best_gradients, gradients)
        moved = np.where(overshot, best, population) + step
        population = network.feasible(moved.astype(population.dtype))
