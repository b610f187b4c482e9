"""Fewer points to draw, with every spike still there."""

import numpy as np

from engine.base.schema import Floats, Integers

MOST_POINTS = 2000


def thin(values: Floats, most: int = MOST_POINTS) -> Integers:
    """The rows to draw: the lowest and highest of each stretch, or a blank where it has none."""
    if len(values) <= most:
        return np.arange(len(values))
    size = -(-2 * len(values) // most)
    stretches = np.pad(values, (0, -len(values) % size), mode="edge").reshape(-1, size)
    blank = np.isnan(stretches)
    lowest = np.where(blank, np.inf, stretches).argmin(axis=1)
    highest = np.where(blank, -np.inf, stretches).argmax(axis=1)
    starts = size * np.arange(len(stretches))
    return np.unique(np.concatenate([starts + lowest, starts + highest]))
