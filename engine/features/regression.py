"""Ridge regression and forward selection, and prewhitening for series that drift."""

import math

import numpy as np

from engine.base.arrays import tile_slices
from engine.base.schema import Floats

SLOW, FAST = 30, 0
"""Memories for `prewhiten`, in rows: SLOW removes the drift, and FAST leaves only the changes."""
_REMOVED = 0.95
_BLOCK = 32
_PENALTIES = np.logspace(-9, 3, 49)
_RESOLUTION = 1e-12  # errors found by subtracting sums are rounding noise below this


def prewhiten(series: Floats, memory: int | None) -> Floats:
    """Centre each series, and subtract most of its moving average. With no memory, only centre.

    Two tags that drift together are no evidence of a link, so links are sought in what is left.
    """
    if memory is None:
        return series - series.mean(axis=-1, keepdims=True)
    from scipy.signal import lfilter

    # Within a block of rows the filter is a matrix product, which is far faster than running it.
    # Only the state that each block hands to the next is found in turn.
    decay, lines = np.exp(-1 / memory) if memory else 0.0, np.atleast_2d(series)
    zeros, poles = [1, -decay - _REMOVED * (1 - decay)], [1, -decay]
    responses = lfilter(zeros, poles, np.eye(_BLOCK), zi=np.zeros((_BLOCK, 1)))
    to_rows, to_state, fading = (
        np.asarray(one, series.dtype) for one in (*responses, decay ** np.arange(_BLOCK))
    )
    count = lines.shape[1]
    whitened = np.empty((len(lines), math.ceil(count / _BLOCK), _BLOCK), series.dtype)
    for tile in tile_slices(len(lines), count, fewest=1):
        blocks, some = np.zeros_like(whitened[tile]), lines[tile]
        blocks.reshape(len(some), -1)[:, :count] = some - some.mean(axis=1, keepdims=True)
        states = lfilter([0, 1], [1, -(decay**_BLOCK)], blocks @ to_state, axis=1)
        np.add(blocks @ to_rows, states.astype(series.dtype) * fading, out=whitened[tile])
    return whitened.reshape(*series.shape[:-1], whitened.shape[1] * _BLOCK)[..., 1:count]


def solve_ridge(gram: Floats, cross: Floats, penalty: float) -> Floats:
    """The weights w of  (X'X + penalty I) w = X'y,  for one such system or an array of them."""
    return np.linalg.solve(gram + penalty * np.eye(gram.shape[-1]), cross)


def prewhitened_ridge(
    x: Floats, y: Floats, penalty: float, memory: int | None
) -> tuple[Floats, float]:
    """Slopes fitted on prewhitened rows, and the intercept."""
    series = prewhiten(np.vstack([x.T, y]), memory)
    gram = series @ series.T / series.shape[1]
    slopes = solve_ridge(gram[:-1, :-1], gram[:-1, -1], penalty)
    return slopes, float(np.mean(y - x @ slopes))


def tuned_ridge(train: Floats, validation: Floats, rows: int, targets: int) -> Floats:
    """Weights, targets by (1 + features), given the mean products of [1, features, targets].

    Each target gets the penalty with the least sum of two errors. The validation rows' error shows
    drift, and the generalised cross-validation error of the training rows steadies the choice when
    validation rows are few. Features are standardised, and the intercept goes unpenalised.
    """
    means = train[0, 1:]
    covariance = train[1:, 1:] - np.outer(means, means)
    features = len(means) - targets
    spread = np.sqrt(np.maximum(covariance.diagonal()[:features], _RESOLUTION))
    # One eigendecomposition solves the system for every penalty.
    correlation = covariance[:features, :features] / np.outer(spread, spread)
    eigenvalues, axes = np.linalg.eigh(correlation)
    axes /= spread[:, None]
    eigenvalues = np.maximum(eigenvalues, 0)
    inverse = 1 / (eigenvalues + _PENALTIES[:, None])
    freedom = np.maximum(1 - (1 + inverse @ eigenvalues) / rows, _RESOLUTION)

    def best(target: int) -> Floats:
        slopes = (inverse * (covariance[features + target, :features] @ axes)) @ axes.T
        intercepts = means[features + target] - slopes @ means[:features]
        minus_target = np.tile(-np.eye(targets)[target], (len(_PENALTIES), 1))
        weights = np.column_stack([intercepts, slopes, minus_target])
        fitted, held_out = (
            np.maximum(np.vecdot(weights @ products, weights), _RESOLUTION)
            for products in (train, validation)
        )
        return weights[np.argmin(fitted / freedom**2 + held_out), :-targets]

    return np.stack([best(target) for target in range(targets)])


def effective_sample_size(series: Floats) -> float:
    """The effective sample size n (1 - r) / (1 + r), r being the lag-one autocorrelation."""
    r = np.clip(series[1:] @ series[:-1] / (series @ series + 1e-12), 0, 0.9999)
    return float(len(series) * (1 - r) / (1 + r))


def shared_sample_size(one: Floats, other: Floats) -> float:
    """The effective sample size of a correlation between two series, by Bartlett's formula:
    n over the sum of the products of their autocorrelations, here at every lag.
    """
    power = np.abs(np.fft.rfft([one, other])) ** 2
    return float(2 * power.sum(axis=1).prod() / (power[0] @ power[1] + 1e-100))


def select_forward(series: Floats, target: Floats, most: int, strictness: float) -> list[int]:
    """Orthogonal least squares: add the series that explains most of the residual, for as long as
    it explains more than the best of so many would by chance. One is always chosen.
    """
    count, residual = len(target), target.astype(np.float32)
    unexplained = np.einsum("ij,ij->i", series, series)
    # Keeps a near copy of the chosen series from winning on rounding error.
    floor = 1e-3 * unexplained + 1e-4 * count
    overlap, basis, chosen = series @ residual, np.empty((0, count), np.float32), list[int]()
    while len(chosen) < most:
        best = int(np.argmax(overlap**2 / (np.maximum(unexplained, 0) + floor)))
        axis = series[best] - basis @ series[best] @ basis
        axis /= np.linalg.norm(axis) + 1e-9
        step = axis @ residual
        residual = residual - step * axis
        evidence = effective_sample_size(residual) * np.log1p(
            step**2 / (residual @ residual + 1e-9)
        )
        if chosen and (evidence < strictness * np.log(len(series)) or best in chosen):
            break
        projections = series @ axis
        unexplained -= projections**2
        overlap -= step * projections
        basis = np.vstack([basis, axis])
        chosen.append(best)
    return chosen
