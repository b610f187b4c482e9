"""Which input is to blame when the inputs of a row disagree with one another.

A tag is to blame if the others agree again once it is no longer their witness. If no tag's removal
does that, the plant itself has moved, and nothing is blamed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.base.schema import Floats, Integers, Mask

Misfits = Callable[[Integers, Mask], Floats]
"""Given rows, and their cells that may not bear witness: each cell's residual over its limit."""

_SUSPECTS = 5
_PROGRESS = 0.7
"""A removal must leave less than this share of the sum of squared misfits."""
_TOO_CLOSE = 0.5
"""Between two such sums. With limits of four standard errors, that is odds of 50 to 1."""
_FITS, _CLEAR, _STANDS_OUT = 0.7, 1.5, 2.0
"""Misfits: of a tag that is no suspect, of one that is blamed, and of that over all others'."""


class Blame(NamedTuple):
    certain: Mask
    possible: Mask
    """Either of two tags that only vouch for each other."""


def isolate(misfits: Misfits, first: Floats, lacking: Mask, rows: Integers, odd: Mask) -> Blame:
    """In these rows, remove the worst witness up to three times. `first` is the misfits before.

    Of two tags that explain a row equally well, one that is `odd` in itself is the one at fault.
    """
    possible = np.zeros_like(lacking)
    if not len(rows):
        return Blame(possible, possible)
    out, now = lacking.copy(), first.copy()

    def remove_worst(rows: Integers) -> Integers:
        """Gives the rows in which that helped."""
        left = np.where(out[rows], 0, now[rows])
        rows, left = rows[unexplained := left.max(axis=1) > 1], left[unexplained]
        if not len(rows):
            return rows
        each, suspects = (
            np.arange(len(rows)),
            np.argsort(-left, axis=1, kind="stable")[:, :_SUSPECTS].T,
        )
        tried = np.repeat(out[None, rows], len(suspects), axis=0)
        tried[np.arange(len(suspects))[:, None], each, suspects] = True
        after = np.array([misfits(rows, cells) for cells in tried])
        others = np.where(tried, 0, after)
        # A tag that fits is no explanation, though without it the tag at fault goes unchecked.
        others[left[each, suspects] < _FITS] = np.inf
        sums = (others**2).sum(axis=2)
        close = (sums < sums.min(axis=0) + _TOO_CLOSE) | (others.max(axis=2) <= 1)
        close &= odd[rows, suspects] | ~(close & odd[rows, suspects]).any(axis=0)
        best = np.where(close, sums, np.inf).argmin(axis=0)
        helps = sums[best, each] < _PROGRESS * (left**2).sum(axis=1)
        possible[rows, suspects] |= close & helps & (close.sum(axis=0) > 1)
        rows, best, each = rows[helps], best[helps], each[helps]
        out[rows], now[rows] = tried[best, each], after[best, each]
        return rows

    rows = remove_worst(rows)
    earliest = out & ~lacking
    if len(rows := remove_worst(rows)):
        remove_worst(rows)
        # The first was chosen while other faults confused the picture, so it is chosen again.
        out[rows] &= ~earliest[rows]
        now[rows] = misfits(rows, out[rows])
        remove_worst(rows)
    rest = np.where(out, 0, now).max(axis=1, keepdims=True)
    blamed = out & ~lacking & (now > np.maximum(_CLEAR, _STANDS_OUT * rest))
    return Blame(blamed & ~possible, possible)
