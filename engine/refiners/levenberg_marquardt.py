"""Levenberg-Marquardt, plain and with Bayesian regularisation.

Both minimise  MSE + decay * |w|^2.  With A = J'J / Q and b = J'e / Q over Q errors, a step solves

    (A + (decay + damping) I) dw = -(b + decay * w).

The damping falls tenfold after a step that helps, and rises tenfold until one does.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from engine.networks.network import Differentiable
from engine.networks.sample import Sample
from engine.schema import Floats

_LEAST_DAMPING, _MOST_DAMPING = 1e-20, 1e10
_LEAST_GRADIENT = 1e-10
_LEAST_GAIN = 1e-6  # of the objective; single precision cannot tell smaller gains from rounding
_NEARLY_EXACT = 1e-4  # below this error, the rounding of J'J in single precision slows the descent


def levenberg_marquardt(
    network: Differentiable, weights: Floats, sample: Sample, bayesian: bool = False
) -> Iterator[tuple[Floats, float]]:
    error, damping, decay = network.error(weights, sample), 1e-3, 0.0
    yield weights, error
    while True:
        if error < _NEARLY_EXACT:
            weights = weights.astype(np.float64)
        curvature, slope = network.normal_equations(weights, sample)
        if bayesian:
            decay = _evident_decay(curvature, weights, error, decay, sample.y.size)
        slope += decay * weights
        if 2 * np.linalg.norm(slope) < _LEAST_GRADIENT:
            return
        before, after = error + decay * float(weights @ weights), np.inf
        while not after < before:
            if damping > _MOST_DAMPING:
                return
            step = _damped_step(curvature, slope, decay + damping)
            damping *= 10
            if step is not None:
                trial = network.feasible((weights - step).astype(weights.dtype))
                error = network.error(trial, sample)
                after = error + decay * float(trial @ trial)
        weights, damping = trial, max(damping / 100, _LEAST_DAMPING)
        yield weights, error
        if before - after < _LEAST_GAIN * before:
            return


def _damped_step(curvature: Floats, slope: Floats, damping: float) -> Floats | None:
    damped = curvature.copy()
    damped.flat[:: len(damped) + 1] += damping
    try:
        factor = cho_factor(damped.T, lower=True, overwrite_a=True, check_finite=False)
    except LinAlgError:
        return None
    return cho_solve(factor, slope, check_finite=False)


def _evident_decay(
    curvature: Floats, weights: Floats, error: float, decay: float, errors: int
) -> float:
    """MacKay's update: the noise's variance over the weights' variance, per error.

    Both follow from gamma, the number of weights that the data determine.
    """
    if not decay:
        # The error of untrained weights is no estimate of the noise: it would shrink them to zero.
        return 0.01 / errors
    strengths = np.maximum(np.linalg.eigvalsh(curvature), 0)
    gamma = float((strengths / (strengths + decay)).sum())
    return gamma * error / (max(errors - gamma, 1) * max(float(weights @ weights), 1e-12))
