"""Small operations on arrays."""

from collections.abc import Iterator

import numpy as np

from engine.base.schema import Floats, Integers

_TILE_NUMBERS = 2**17  # a tile's intermediate values stay in the processor's cache
SHORT_TILE = 128  # below this, calls cost more than cache misses
_ROUNDING = 1e-12  # a column that varies by less than this share of its size is constant
_RUNS = 8


def tile_length(width: int, fewest: int = SHORT_TILE) -> int:
    """The rows in a tile, given how many numbers the caller computes for each row."""
    return max(_TILE_NUMBERS // width // 16 * 16, fewest)


def tile_slices(rows: int, width: int, fewest: int = SHORT_TILE) -> Iterator[slice]:
    step = tile_length(width, fewest)
    return (slice(start, start + step) for start in range(0, rows, step))


def inverse_spread(spread: Floats, centre: Floats) -> Floats:
    """Zero for a constant column."""
    varies = spread > np.maximum(_ROUNDING * np.abs(centre), 1e-100)
    return np.divide(1, spread, out=np.zeros(len(spread)), where=varies)


def in_runs(rows: Integers, most: int) -> Integers:
    """At most so many rows, in a few runs spread over the period, so neighbours stay together."""
    if len(rows) <= most:
        return rows
    length = most // _RUNS
    starts = np.linspace(0, len(rows) - length, _RUNS).astype(int)
    return rows[(starts[:, None] + np.arange(length)).ravel()]


def quantiles(values: Floats, *shares: float) -> Floats:
    """For each share, the interpolated quantile of each column; NaN for an empty column.

    One sort serves all columns, whereas NumPy and pandas go column by column past blanks.
    """
    ranked = np.sort(values, axis=0)  # NaN sorts last.
    last = (len(values) - 1 - np.isnan(values).sum(axis=0)).clip(0)
    places = np.multiply.outer(shares, last)
    below, above = (
        np.take_along_axis(ranked, whole(places).astype(int), axis=0)
        for whole in (np.floor, np.ceil)
    )
    return below + (above - below) * (places % 1)
