"""The weight of each candidate in the ensemble."""

import numpy as np

from engine.base.schema import Floats, Integers

_PERIODS = 6
_SHRINKAGE = 0.2
_LEAST_WEIGHT = 0.02


def blend_weights(errors: Floats) -> Floats:
    """Non-negative weights that sum to one, given errors as rows (in time order) by members."""
    from scipy.optimize import nnls

    # Each period counts alike, so that one upset cannot decide.
    periods = np.array_split(errors, min(_PERIODS, len(errors)))
    scaled = np.vstack(
        [period / np.sqrt(np.median(np.mean(period**2, axis=0)) + 1e-200) for period in periods]
    )
    # A ridge penalty in proportion to each member's error spreads the weight among near equals.
    penalty = np.diag(np.sqrt(_SHRINKAGE * np.mean(scaled**2, axis=0)))
    system = np.vstack([scaled / np.sqrt(len(scaled)), penalty, np.ones(len(penalty))])
    weights = nnls(system, np.append(np.zeros(len(system) - 1), 1))[0]
    weights[weights < _LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()


def held_out_errors(errors: Floats, fold: Integers) -> Floats:
    """The blend's error in each row, under weights that were learned from the other folds alone.

    Weights flatter the rows that they were fitted to, as any other parameters do.
    """
    blended = np.empty(len(errors))
    for rows in fold == np.unique(fold)[:, None]:
        blended[rows] = errors[rows] @ blend_weights(errors[~rows])
    return blended
