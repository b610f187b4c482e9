"""Ridge regression from sums of products, with the penalty chosen by the data."""

from collections.abc import Callable

import numpy as np

from engine.base.schema import Floats
from engine.networks.sample import LONG_TILE, Sample

_PENALTIES = np.logspace(-9, 3, 49)
_RESOLUTION = 1e-12  # errors found by subtracting sums are rounding noise below this


def mean_products(sample: Sample, features: Callable[[Floats], Floats], count: int) -> Floats:
    """All pairs among `count` features of x and the targets, in double precision."""
    blocks = (
        np.vstack([features(x.astype(np.float64)), y]) for x, y in sample.tiles(count, LONG_TILE)
    )
    return np.asarray(sum(block @ block.T for block in blocks)) / len(sample)


def ridge(train: Floats, validation: Floats, rows: int, targets: int) -> Floats:
    """Weights, targets by (1 + features), given the mean products of [1, features, targets].

    Each target gets the penalty with the least sum of two errors. The validation rows' error shows
    drift, and the generalised cross-validation error of the training rows steadies the choice when
    validation rows are few. Features are standardised, and the intercept goes unpenalised.
    """
    means = train[0, 1:]
    covariance = train[1:, 1:] - np.outer(means, means)
    features = len(means) - targets
    spread = np.sqrt(np.maximum(covariance.diagonal()[:features], _RESOLUTION))
    strengths, axes = np.linalg.eigh(covariance[:features, :features] / np.outer(spread, spread))
    axes /= spread[:, None]
    strengths = np.maximum(strengths, 0)
    inverse = 1 / (strengths + _PENALTIES[:, None])
    spare = np.maximum(1 - (1 + inverse @ strengths) / rows, _RESOLUTION)

    def best(target: int) -> Floats:
        slopes = (inverse * (covariance[features + target, :features] @ axes)) @ axes.T
        intercepts = means[features + target] - slopes @ means[:features]
        minus_target = np.tile(-np.eye(targets)[target], (len(_PENALTIES), 1))
        misses = np.column_stack([intercepts, slopes, minus_target])
        fitted, held_out = (
            np.maximum(np.vecdot(misses @ products, misses), _RESOLUTION)
            for products in (train, validation)
        )
        return misses[np.argmin(fitted / spare**2 + held_out), :-targets]

    return np.stack([best(target) for target in range(targets)])
