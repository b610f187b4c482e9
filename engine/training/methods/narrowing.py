"""Tables with too many inputs for their rows, cut down to what a network can learn from."""

from collections.abc import Callable

import numpy as np

from engine.base.arrays import in_runs, inverse_spread
from engine.base.schema import Floats, Integers
from engine.features.regression import SLOW, pursue, whiten
from engine.model.predictors.layered import LinearPredictor, NetworkPredictor
from engine.networks.sample import Rows
from engine.training.methods.baselines import fit_line

_FEW_INPUTS, _ROWS_PER_INPUT = 100, 50
_MOST_NUMBERS = 5_000_000
_MOST_FOUND, _STRICTNESS = 12, 2
_SHORTLIST = 60
_MOST_AXES, _STANDS_OUT = 16, 10
_WORTHWHILE = 0.9
"""Of the validation error that the chosen mixtures leave."""


def too_wide(rows: int, inputs: int) -> bool:
    return inputs > max(_FEW_INPUTS, rows / _ROWS_PER_INPUT)


def shortlist(x: Floats, y: Floats) -> Integers:
    """All the inputs, or if too many, those that bear on y and then those most like it."""
    if not too_wide(*x.shape):
        return np.arange(x.shape[1])
    rows, scores, _gain = _scores(x)
    likeness = np.abs(scores @ _standard(y[rows]))
    likeness[_bearing(scores, y[rows])] = np.inf
    return np.sort(np.argsort(-likeness, kind="stable")[:_SHORTLIST])


def find_mixtures(
    train: Rows, validation: Rows, rng: np.random.Generator, pulse: Callable[[], None]
) -> Floats:
    """Inputs by mixtures: the principal axes that stand out, the other axes and single inputs
    that bear on a target, and for a target that many inputs each move a little, their sum.
    """
    rows, scores, gain = _scores(train.x)
    axes = _principal_axes(scores, rng)
    along = axes.T @ scores
    lines, variances = np.vstack([_standard(along), scores]), along.var(axis=1)
    found: list[Integers] = [np.flatnonzero(variances > _STANDS_OUT * variances.min())]
    for y in train.y[rows].T:
        pulse()
        found.append(_bearing(lines, y))
    offered = np.hstack([axes, np.eye(len(gain), dtype=np.float32)])
    chosen = gain[:, None] * offered[:, np.unique(np.concatenate(found))]
    if len(train) < len(gain) / 2:  # Too few rows to weigh every input.
        return chosen
    return np.hstack([chosen, _sums(train, validation, chosen, pulse)])


def mixed(rows: Rows, mixtures: Floats) -> Rows:
    return Rows(rows.x @ mixtures, rows.y)


def unmixed(network: NetworkPredictor, mixtures: Floats) -> NetworkPredictor:
    """A network over the mixtures, as one over the inputs."""
    hidden, direct = (
        LinearPredictor(slopes=layer.slopes @ mixtures.T, intercepts=layer.intercepts)
        for layer in (network.hidden, network.direct)
    )
    return NetworkPredictor(
        activation=network.activation, hidden=hidden, weights=network.weights, direct=direct
    )


def _scores(x: Floats) -> tuple[Integers, Floats, Floats]:
    """Enough rows to choose by, each input's standard scores in them, and the gains to those."""
    rows = in_runs(np.arange(len(x)), _MOST_NUMBERS // x.shape[1])
    x = x[rows]
    centre = x.mean(axis=0)
    gain = inverse_spread(x.std(axis=0), centre)
    return rows, ((x - centre) * gain).T.astype(np.float32, order="C"), gain


def _principal_axes(scores: Floats, rng: np.random.Generator) -> Floats:
    """By subspace iteration: a full decomposition would grow with the cube of the width."""
    axes = rng.standard_normal((len(scores), _MOST_AXES), np.float32)
    for _round in range(4):
        axes = np.linalg.svd(scores @ (scores.T @ axes), full_matrices=False).U
    return axes


def _bearing(lines: Floats, y: Floats) -> Integers:
    """The lines that explain y, straight or squared, or else the size of what those leave.

    The second finds lines that act only in a product with another.
    """
    shapes, target = np.vstack([lines, _standard(lines**2)]), _standard(y)
    found = _pursued(shapes, target)
    left = target - np.linalg.lstsq(shapes[found].T, target)[0] @ shapes[found]
    return np.array(found + _pursued(shapes, _standard(np.abs(left)))) % len(lines)


def _pursued(lines: Floats, target: Floats) -> list[int]:
    return [
        line
        for memory in (None, SLOW)
        for line in pursue(whiten(lines, memory), whiten(target, memory), _MOST_FOUND, _STRICTNESS)
    ]


def _sums(train: Rows, validation: Rows, chosen: Floats, pulse: Callable[[], None]) -> Floats:
    """The slopes of each target's straight line on all inputs, where the chosen ones do worse."""

    def fit(train: Rows, validation: Rows) -> tuple[Floats, Floats]:
        line = fit_line(train, validation, pulse)
        return line.slopes, np.mean((line.predict(validation.x) - validation.y) ** 2, axis=0)

    slopes, with_all = fit(train, validation)
    _slopes, with_chosen = fit(mixed(train, chosen), mixed(validation, chosen))
    return slopes[with_all < _WORTHWHILE * with_chosen].T


def _standard(lines: Floats) -> Floats:
    lines = whiten(lines, None)
    return lines / (lines.std(axis=-1, keepdims=True) + 1e-30)
