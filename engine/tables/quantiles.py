"""Quantiles of many columns with blanks, in one sort. NumPy and pandas go column by column."""

import numpy as np

from engine.schema import Floats


def quantiles(values: Floats, *shares: float) -> Floats:
    """For each share, the interpolated quantile of each column; NaN for an empty column."""
    ranked = np.sort(values, axis=0)  # NaN sorts last.
    last = (len(values) - 1 - np.isnan(values).sum(axis=0)).clip(0)
    places = np.multiply.outer(shares, last)
    below, above = (
        np.take_along_axis(ranked, whole(places).astype(int), axis=0)
        for whole in (np.floor, np.ceil)
    )
    return below + (above - below) * (places % 1)
