"""Inputs that are the target's own reading, damped, averaged or delayed.

Each suspect is regressed on the target's neighbouring rows, which finds the filter h whatever it
is. A second instrument knows nothing of the reading's noise s, so the fit must miss it by at least
the noise that the filter lets through, s |h|. A copy comes closer than that. And a cause runs ahead
of the target, so the target's future tells more of it than its past does.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.base.arrays import quantiles
from engine.base.language import _
from engine.base.schema import Floats, Integers, Mask
from engine.study.screening import jitter, noise_of, unit_scores

_MOST_ROWS, _FEWEST_ROWS = 4000, 150
_MOST_LAGS = 32
_WINDOWS = (10, 12, 15, 20, 24, 30, 36, 40, 45, 48, 50, 60, 72, 90, 96, 120, 180, 240, 360, 480)
_RESPONSE_TIMES = (4, 8, 12, 18, 27, 40, 60, 90, 135, 200)
_MOST_SUSPECTS = 6
_FEWEST_BLOCKS = 15
_CLOSER = 0.5
_WILD = 2.5  # times the range of the middle 80% of a tag's values
# Shares of a standard deviation. Any filter fits a noiseless sine wave more finely than the finest.
_SAME_READING, _FINEST = 0.03, 0.001


class _Filter(NamedTuple):
    fitted: Floats
    miss: float
    gain: float
    """What it makes of a lasting change of 1: the sum of h."""
    passed: float
    """What it makes of noise of 1: the length of h."""


def find_smoothed_copies(
    inputs: pd.DataFrame, target: pd.Series
) -> tuple[dict[str, str], dict[str, str]]:
    """The copies, and the tags that may as well be a controller's answer to the reading."""
    rows = np.flatnonzero(target.notna())[-_MOST_ROWS:]
    x, y = inputs.iloc[rows].to_numpy(float), target.to_numpy(float)[rows]
    if len(y) < _FEWEST_ROWS or not (noise := noise_of(y)):
        return {}, {}
    low, high = quantiles(x, 0.1, 0.9)
    x = np.where(np.abs(x - (low + high) / 2) > _WILD * (high - low), np.nan, x)
    evidence = _(
        "It looks like a damped, averaged or delayed copy of “{target}”: it can be worked out from "
        "those readings alone, to within {miss:.2g}. If that instrument fails, so does this tag."
    )
    closeness = np.abs(unit_scores(x).T @ unit_scores(y))
    related = np.flatnonzero((closeness > 0.3) & (np.isfinite(x).mean(axis=0) > 0.5))
    if not len(related):
        return {}, {}
    filters, leaks, doubts = _Filters(y), dict[str, str](), dict[str, str]()
    for column in related[filters.likeliest(x[:, related])]:
        if found := _as_copy(x[:, column], y, noise, filters):
            # A controller's output is made from the reading too, but it drives the target.
            sure = abs(found.gain - 1) < 0.1 or closeness[column] > 0.9
            sentence = evidence.format(target=target.name, miss=2 * found.miss)
            (leaks if sure else doubts)[str(inputs.columns[int(column)])] = sentence
    for column in related:
        if (miss := _miss_of_block_means(x[:, column], y, noise)) is not None:
            leaks[str(inputs.columns[int(column)])] = evidence.format(
                target=target.name, miss=2 * miss
            )
    return leaks, doubts


def _as_copy(x: Floats, y: Floats, noise: float, filters: "_Filters") -> _Filter | None:
    past = filters.fit(x, filters.past)
    same_scale = abs(past.gain - 1) < 0.05 and abs(np.nanmedian(x - y)) < 0.1 * y.std()
    # A tag that was damped before the historian sampled it shows little of the reading's noise.
    twin = same_scale and past.miss < max(_SAME_READING * y.std(), 1.5 * noise * past.passed)
    if (
        (twin or past.miss < _CLOSER * noise * past.passed)
        and past.passed < 1.1 * abs(past.gain)  # To undo a lag would amplify the noise.
        and past.miss < _CLOSER * filters.fit(x, filters.future).miss
    ):
        return past
    # A centred average has no direction. Nor has a set-point, but that does not flicker.
    centred, known = filters.fit(x, filters.past | filters.future), x[np.isfinite(x)]
    smoother = noise_of(known) * y.std() < _CLOSER * noise * known.std()
    smoother &= centred.passed < abs(centred.gain)
    flickers = unit_scores(jitter(x)) @ unit_scores(jitter(centred.fitted)) > 0.6
    exact = centred.miss < _CLOSER * noise * centred.passed
    return centred if exact and smoother and flickers else None


class _Filters:
    """The target under lags, moving means and first-order responses, backwards and forwards."""

    def __init__(self, y: Floats) -> None:
        from scipy import fft

        reach = len(y) // 4
        ages = np.arange(reach)
        kernels = [ages == lag for lag in range(min(_MOST_LAGS, len(y) // 30))]
        kernels += [ages < rows for rows in _WINDOWS if len(kernels) < rows <= reach / 2]
        kernels += [np.exp(-ages / time) for time in _RESPONSE_TIMES if time <= reach / 5]
        past = np.pad([kernel / kernel.sum() for kernel in kernels], ((0, 0), (reach - 1, 0)))
        self._kernels = np.vstack([past, past[1:, ::-1]])
        padded = np.pad((y - y.mean()) / y.std(), reach - 1, "edge")
        length = fft.next_fast_len(len(padded), real=True)
        lines = fft.irfft(fft.rfft(self._kernels, length) * fft.rfft(padded, length), length)
        self._lines = np.vstack([lines[:, 2 * reach - 2 : len(padded)], np.ones(len(y))]).T.copy()
        self._gram, self._spread = self._lines.T @ self._lines, y.std()
        self._gram += 1e-9 * len(y) * np.eye(len(self._gram))
        self.past = np.arange(len(self._gram)) < len(past)
        self.future = ~self.past
        self.past[-1] = self.future[0] = True  # Both have the intercept and the present.

    def likeliest(self, x: Floats) -> Integers:
        """The few columns that the filters fit best."""
        known = pd.DataFrame(x).ffill().bfill().to_numpy()
        scores = (known - known.mean(axis=0)) / (known.std(axis=0) + 1e-100)
        left = scores - self._lines @ np.linalg.solve(self._gram, self._lines.T @ scores)
        misses = np.median(np.abs(left), axis=0)
        return np.argsort(misses)[: min(_MOST_SUSPECTS, (misses < 0.2).sum())]

    def fit(self, x: Floats, chosen: Mask) -> _Filter:
        """Least squares, without the rows that a fault or a restart throws far off."""
        lines, gram = self._lines[:, chosen], self._gram[np.ix_(chosen, chosen)]
        used = np.isfinite(x)
        for _round in range(4):
            unused = lines[~used]
            weights = np.linalg.solve(gram - unused.T @ unused, np.where(used, x, 0) @ lines)
            misses = np.abs(x - lines @ weights)
            miss = float(np.nanquantile(misses, 0.68))
            used, before = misses <= 3 * miss, used
            if (used != before).mean() < 0.01:
                break
        # A tag that moves in rare steps fits between them, but a copy fits at them too.
        at_moves = misses[1:][np.abs(np.diff(x)) > 0]
        miss = max(miss, _FINEST * np.nanstd(x), np.median(at_moves) / 2 if len(at_moves) else 0)
        h = weights[:-1] @ self._kernels[chosen[:-1]] / self._spread
        return _Filter(lines @ weights, miss, h.sum(), float(np.linalg.norm(h)))


def _miss_of_block_means(x: Floats, y: Floats, noise: float) -> float | None:
    """How closely a tag holds the last period's mean, as an hourly average does; None if not."""
    starts = np.flatnonzero(np.abs(np.diff(x)) > 0) + 1
    if not _FEWEST_BLOCKS < len(starts) < len(x) / 2:
        return None
    sums, lengths = np.r_[0, y.cumsum()], np.diff(starts)
    miss = min(
        float(np.median(np.abs(np.diff(sums[ends]) / lengths - x[starts[1:]])))
        for ends in (starts, starts + 1)
    )
    return miss if miss < 0.3 * noise / np.sqrt(np.median(lengths)) else None
