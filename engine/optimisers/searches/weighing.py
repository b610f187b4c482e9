"""Scores turned into weights, whether they are tiny, negative, infinite or all equal."""

import numpy as np

from engine.base.schema import Floats


def fitness(scores: Floats) -> Floats:
    """In proportion to 1/score, with 1 for the best. If any is not positive, 1/(score-best+1)."""
    best = scores.min()
    if best == np.inf:
        return np.ones_like(scores)
    return best / scores if best > 0 else 1 / (scores - best + 1)


def capped(scores: Floats) -> Floats:
    """The scores with each failure counted as the worst of the rest."""
    finite = scores[scores < np.inf]
    return np.minimum(scores, finite.max() if len(finite) else 0)


def standings(scores: Floats) -> Floats:
    """The scores scaled from 0 for the best to 1 for the worst."""
    excess = capped(scores)
    excess -= excess.min()
    return excess / (excess.max() or 1)


def shares(weights: Floats) -> Floats:
    """The weights scaled to sum to 1; equal if all are 0."""
    total = weights.sum()
    return weights / total if total else np.full_like(weights, 1 / len(weights))
