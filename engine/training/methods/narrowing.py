"""Tables with too many inputs for their rows, cut down to what a network can learn from."""

from collections.abc import Callable

import numpy as np

from engine.base.arrays import in_runs, inverse_spread
from engine.base.schema import Floats, Integers
from engine.features.regression import SLOW, prewhiten, select_forward
from engine.model.predictors.layered import LinearPredictor, NetworkPredictor
from engine.networks.sample import Rows
from engine.training.methods.baselines import fit_line

_FEW_INPUTS, _ROWS_PER_INPUT = 100, 50
_MOST_NUMBERS = 5_000_000
_MOST_FOUND, _STRICTNESS = 12, 2
_SHORTLIST = 60
_MOST_AXES, _LEAST_VARIANCE_RATIO = 16, 10
_WORTHWHILE = 0.9  # a mixture of all inputs must cut the validation error to this share


def too_wide(rows: int, inputs: int) -> bool:
    return inputs > max(_FEW_INPUTS, rows / _ROWS_PER_INPUT)


def shortlist(x: Floats, y: Floats) -> Integers:
    """All the inputs, or if too many, the relevant ones and then those most correlated with y."""
    if not too_wide(*x.shape):
        return np.arange(x.shape[1])
    rows, scores, _gain = _scores(x)
    correlation = np.abs(scores @ _standardised(y[rows]))
    correlation[_relevant(scores, y[rows])] = np.inf
    return np.sort(np.argsort(-correlation, kind="stable")[:_SHORTLIST])


def find_mixtures(
    train: Rows, validation: Rows, rng: np.random.Generator, pulse: Callable[[], None]
) -> Floats:
    """A matrix of inputs by mixtures. A mixture is a dominant principal axis, another axis or
    single input that is relevant to a target, or a target's ridge estimate from all the inputs.
    """
    rows, scores, gain = _scores(train.x)
    axes = _principal_axes(scores, rng)
    along = axes.T @ scores
    series, variances = np.vstack([_standardised(along), scores]), along.var(axis=1)
    found: list[Integers] = [np.flatnonzero(variances > _LEAST_VARIANCE_RATIO * variances.min())]
    for y in train.y[rows].T:
        pulse()
        found.append(_relevant(series, y))
    directions = np.hstack([axes, np.eye(len(gain), dtype=np.float32)])
    chosen = gain[:, None] * directions[:, np.unique(np.concatenate(found))]
    if len(train) < len(gain) / 2:  # Too few rows to weigh every input.
        return chosen
    return np.hstack([chosen, _slopes(train, validation, chosen, pulse)])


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
    """A subsample of the rows, its z-scores as inputs by rows, and 1 / each input's spread."""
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


def _relevant(series: Floats, y: Floats) -> Integers:
    """The series that, plain or squared, explain y or the size of its residuals.

    The second finds series that act only in a product with another.
    """
    shapes, target = np.vstack([series, _standardised(series**2)]), _standardised(y)
    found = _selected(shapes, target)
    residuals = target - np.linalg.lstsq(shapes[found].T, target)[0] @ shapes[found]
    return np.array(found + _selected(shapes, _standardised(np.abs(residuals)))) % len(series)


def _selected(series: Floats, target: Floats) -> list[int]:
    found = []
    for memory in (None, SLOW):
        whitened = prewhiten(target, memory)
        found += select_forward(prewhiten(series, memory), whitened, _MOST_FOUND, _STRICTNESS)
    return found


def _slopes(train: Rows, validation: Rows, chosen: Floats, pulse: Callable[[], None]) -> Floats:
    """Each target's ridge slopes on all inputs, if they beat a fit on the chosen mixtures."""

    def fit(train: Rows, validation: Rows) -> tuple[Floats, Floats]:
        line = fit_line(train, validation, pulse)
        return line.slopes, np.mean((line.predict(validation.x) - validation.y) ** 2, axis=0)

    slopes, with_all = fit(train, validation)
    with_chosen = fit(mixed(train, chosen), mixed(validation, chosen))[1]
    return slopes[with_all < _WORTHWHILE * with_chosen].T


def _standardised(series: Floats) -> Floats:
    series = prewhiten(series, None)
    return series / (series.std(axis=-1, keepdims=True) + 1e-30)
