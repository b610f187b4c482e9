"""Levenberg-Marquardt, with a set weight decay or with Bayesian regularisation.

Both minimise  MSE + sum(decay * w^2).  With A = J'J / Q and b = J'e / Q for Q errors, a step is

    (A + diag(decay) + damping I) dw = -(b + decay * w).

The damping starts high and falls slowly, so the first epochs make smooth models: that gives the
validation stop something to choose from when rows are few.

Nearly all the work is in A, which only shapes the step. So `curvature_rows` may limit it to a fresh
draw of rows each epoch. b and the test of each step use every row, and the minimum stays the same.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg.lapack import dposv

from engine.base.schema import Floats
from engine.networks.network import Differentiable
from engine.networks.sample import Sample

Decay = Callable[[Floats, Floats, float], Floats]
"""Each weight's decay for the next epoch, given A, the weights and their error."""

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1.0, 1e-20, 1e10
_DAMPING_FALL, _DAMPING_RISE = 3, 10
_LEAST_GRADIENT = 1e-10
_LEAST_GAIN = 1e-6  # of the objective; single precision cannot tell smaller gains from rounding
_NEARLY_EXACT = 1e-4  # below this error, the rounding of J'J in single precision slows the descent


def levenberg_marquardt(
    network: Differentiable,
    weights: Floats,
    sample: Sample,
    weight_decay: float,
    curvature_rows: int | None = None,
) -> Iterator[tuple[Floats, float]]:
    """The decay follows the error, so it is strong for a noisy fit and nil for an exact one."""
    decays = weight_decay * network.decays
    return _descend(
        network, weights, sample, lambda _curvature, _weights, error: decays * error, curvature_rows
    )


def bayesian(
    network: Differentiable, weights: Floats, sample: Sample, curvature_rows: int | None = None
) -> Iterator[tuple[Floats, float]]:
    """MacKay's rule: the decay is the noise's variance over the weights' variance, per error.

    Both follow from gamma, the number of weights that the data determine.
    """
    errors, decay = sample.y.size, 0.0

    def update(curvature: Floats, weights: Floats, error: float) -> Floats:
        nonlocal decay
        if decay:
            eigenvalues = np.maximum(np.linalg.eigvalsh(curvature), 0)
            gamma = (eigenvalues / (eigenvalues + decay)).sum()
            decay = gamma * error / (max(errors - gamma, 1) * max(float(weights @ weights), 1e-12))
        else:
            # The error of untrained weights is no estimate of the noise.
            decay = 0.01 / errors
        return np.full(len(weights), decay)

    return _descend(network, weights, sample, update, curvature_rows)


def _descend(
    network: Differentiable,
    weights: Floats,
    sample: Sample,
    next_decay: Decay,
    curvature_rows: int | None,
) -> Iterator[tuple[Floats, float]]:
    error, damping = network.error(weights, sample), _FIRST_DAMPING
    rng = np.random.default_rng(0)
    yield weights, error
    while True:
        if error < _NEARLY_EXACT:
            weights = weights.astype(np.float64)
        drawn = sample.thinned(curvature_rows, rng)
        curvature, slope = network.normal_equations(weights, drawn)
        if drawn is not sample:
            slope = network.gradients(weights[None], sample)[1][0] / 2
        decay = next_decay(curvature, weights, error)
        slope += decay * weights
        if 2 * np.linalg.norm(slope) < _LEAST_GRADIENT:
            return
        before = error + decay @ weights**2
        while True:
            step = _damped_step(curvature, slope, decay + damping)
            if step is not None:
                trial = network.feasible((weights - step).astype(weights.dtype))
                error = network.error(trial, sample)
                if (after := error + decay @ trial**2) < before:
                    break
            damping *= _DAMPING_RISE
            if damping > _MOST_DAMPING:
                return
        weights, damping = trial, max(damping / _DAMPING_FALL, _LEAST_DAMPING)
        yield weights, error
        if before - after < _LEAST_GAIN * before:
            return


def _damped_step(curvature: Floats, slope: Floats, damping: Floats) -> Floats | None:
    """By Cholesky's method, which fails when rounding outweighs the damping."""
    damped = curvature.copy()
    damped.flat[:: len(damped) + 1] += damping
    _factor, step, failed = dposv(damped.T, slope, lower=1, overwrite_a=1)
    return None if failed else step
