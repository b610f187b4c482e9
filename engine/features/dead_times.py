"""The coarse search for dead times that are too long for the grid of responses."""

import numpy as np

from engine.base.arrays import tile_slices
from engine.base.schema import Floats, Integers
from engine.data.timeline import OUTAGE_STEPS, Timeline
from engine.features.regression import prewhiten, shared_sample_size

LONGEST = 1000
"""In sampling steps. It must also fit four times into the rows."""
BIN = 4
_MEMORY = 4
"""For `prewhiten`. Of slower movements, the short terms have already explained much by proxy."""
_MOST_SIGNALS = 3
_LEAST_CORRELATION = 0.1
_LEAST_EVIDENCE = 5
"""In standard errors. The best of a hundred thousand lags reaches 4.5 by chance."""


def long_lags(
    signals: Floats, residual: Floats, timeline: Timeline, rows: Integers, beyond: int
) -> dict[int, int]:
    """The signals that explain the residual best from over `beyond` steps back, and that lag.

    The residual r is that of these rows. With W for prewhitening, (W x)'(W r) = x'(W'W r), so one
    cross-correlation with the signal as it stands tries every lag, however sparse the rows are.
    """
    from scipy import fft

    steps = np.diff(timeline.clock, prepend=timeline.clock[0]).clip(max=OUTAGE_STEPS)
    bins = (steps.cumsum() // BIN).astype(int)
    reach = int(min(LONGEST // BIN, np.ptp(bins[rows]) // 4))
    if reach * BIN <= beyond:
        return {}
    residual = prewhiten(residual, _MEMORY)
    backwards = prewhiten(np.r_[0, residual[::-1], 0], _MEMORY)  # W' is W run backwards in time.
    weights = np.bincount(bins[rows], backwards[::-1])
    length = fft.next_fast_len(len(weights) + reach, real=True)
    spectrum = fft.rfft(weights.astype(np.float32), length)
    # Two rows stand for a bin, which is close enough for the fine search to take over.
    ends = bins.searchsorted(np.arange(len(weights)), "right") - 1
    middles = (ends - BIN // 2).clip(np.r_[0, ends[:-1] + 1].clip(max=ends))
    overlap = np.empty((signals.shape[1], reach + 1))
    for tile in tile_slices(len(overlap), length, fewest=1):
        coarse = (signals[ends, tile] + signals[middles, tile]).T.astype(np.float32) / 2
        coarse -= coarse.mean(axis=1, keepdims=True)
        overlap[tile] = fft.irfft(spectrum * fft.rfft(coarse, length).conj(), length)[
            :, : reach + 1
        ]
    lags = BIN * np.abs(overlap).argmax(axis=1)
    columns = np.flatnonzero(lags > beyond)
    series = prewhiten(signals[np.ix_(rows, columns)].T, _MEMORY)
    sizes = np.linalg.norm(series, axis=1) * np.linalg.norm(residual) + 1e-9
    correlation = np.abs(overlap[columns]).max(axis=1) / sizes
    return {
        int(columns[best]): int(lags[columns[best]])
        for best in np.argsort(-correlation)[:_MOST_SIGNALS]
        if correlation[best] > _LEAST_CORRELATION
        and correlation[best] ** 2 * shared_sample_size(series[best], residual) > _LEAST_EVIDENCE**2
    }
