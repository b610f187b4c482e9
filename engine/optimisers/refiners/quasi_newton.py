"""L-BFGS: needs only gradients, so its cost grows in step with the number of weights."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from engine.base.schema import Floats
from engine.networks.network import Differentiable
from engine.networks.sample import Sample

_MEMORY = 20
_STEP_LENGTHS = 0.5 ** np.arange(25)


def quasi_newton(
    network: Differentiable, weights: Floats, sample: Sample
) -> Iterator[tuple[Floats, float]]:
    """SciPy's `minimize` owns its loop and cannot pause, so only its curvature model is used."""
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    (error,), (gradient,) = network.gradients(weights[None], sample)
    while True:
        yield weights, float(error)
        direction = _direction(gradient, history)
        for length in _STEP_LENGTHS:
            trial = network.feasible((weights - length * direction).astype(weights.dtype))
            (trial_error,), (trial_gradient,) = network.gradients(trial[None], sample)
            if trial_error < error - 1e-4 * length * (gradient @ direction):
                break
        else:
            return
        move, change = trial - weights, trial_gradient - gradient
        if move @ change > 0:
            history.append((move, change))
        weights, error, gradient = trial, trial_error, trial_gradient


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats]]) -> Floats:
    from scipy.optimize import LbfgsInvHessProduct

    if not history:
        return gradient / max(float(np.linalg.norm(gradient)), 1)
    moves, changes = (np.array(part, np.float64) for part in zip(*history, strict=True))
    # SciPy starts from the identity; this starts from the usual multiple of it.
    scale = moves[-1] @ changes[-1] / (changes[-1] @ changes[-1])
    return scale * LbfgsInvHessProduct(moves, scale * changes).matvec(gradient)
