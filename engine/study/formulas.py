"""Targets that were calculated from some of the inputs, as heat rate is from coal flow and MW.

A measured target has an error of its own, which no input can tell. A calculated one is fitted to
within the rounding of the export.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.base.schema import Floats
from engine.study.screening import noise_of, unit_scores

_MOST_ROWS, _FEWEST_ROWS = 1500, 60
_MOST_TRIED, _MOST_TAGS = 20, 6
_ROWS_PER_WEIGHT = 6
_FEWEST_LEVELS = 20
# Shares of the target's standard deviation.
_EXACT, _ROUNDED = 0.005, 0.05


@dataclass(frozen=True)
class Formula:
    target: str
    tags: tuple[str, ...]

    @property
    def title(self) -> str:
        return _("“{target}” looks calculated, not measured").format(target=self.target)

    @property
    def advice(self) -> str:
        return _(
            "It is an exact formula of {tags}. A model with these inputs only relearns that "
            "formula, so its score says nothing about the plant. To learn what drives the target, "
            "take one of them out of the inputs."
        ).format(tags=", ".join(f"“{tag}”" for tag in self.tags))


def find_formula(inputs: pd.DataFrame, target: pd.Series) -> Formula | None:
    """The fewest inputs of which the target is a smooth function. The rows are in time order."""
    measured = np.flatnonzero(target.notna())
    if len(measured) < _FEWEST_ROWS or inputs.empty:
        return None
    rows = np.arange(1, len(measured), 1 + len(measured) // _MOST_ROWS)
    now, before = (
        np.column_stack([inputs.iloc[each].to_numpy(float), target.iloc[each]])
        for each in (measured[rows], measured[rows - 1])
    )
    if len(np.unique(now[:, -1])) < _FEWEST_LEVELS:
        return None
    noise = noise_of(target.to_numpy(float)[measured])
    # Sums are straight lines as they stand, and products and ratios in their logarithms.
    for scale in (np.asarray, _logarithms):
        scaled = scale(np.vstack([now, before]))
        values = scaled[: len(now)]
        columns = _sources(unit_scores(values - scaled[len(now) :]))
        if not _is_exact(now[:, [*columns, -1]], values[:, [*columns, -1]], noise):
            continue
        for column in columns[::-1]:
            fewer = [other for other in columns if other != column]
            if fewer and _is_exact(now[:, [*fewer, -1]], values[:, [*fewer, -1]], noise):
                columns = fewer
        return Formula(str(target.name), tuple(inputs.columns[sorted(columns)]))
    return None


def _logarithms(values: Floats) -> Floats:
    """Of the columns that are positive but for faults; the others stay as they are."""
    positive = (values <= 0).mean(axis=0) < 0.05
    return np.where(positive, np.log(np.where(values > 0, values, np.nan)), values)


def _sources(changes: Floats) -> list[int]:
    """The columns whose changes from row to row best explain the last one's, strongest first.

    Forward selection takes too many, since a ratio's parts may tell little one by one. Backward
    elimination then keeps those that are needed.
    """
    x, y = changes[:, :-1], changes[:, -1]
    overlap, unexplained = x.T @ y, np.ones(x.shape[1])
    basis, chosen = np.empty((0, len(y))), list[int]()
    for _tag in range(min(_MOST_TRIED, x.shape[1], len(y) // _ROWS_PER_WEIGHT)):
        merit = overlap**2 / (unexplained.clip(0) + 1e-9)
        merit[chosen] = -1
        chosen.append(best := int(merit.argmax()))
        axis = x[:, best] - basis @ x[:, best] @ basis
        axis /= np.linalg.norm(axis) + 1e-12
        projections = axis @ x
        overlap, unexplained = overlap - (axis @ y) * projections, unexplained - projections**2
        basis = np.vstack([basis, axis])
    gram, cross = x[:, chosen].T @ x[:, chosen] + 1e-9 * np.eye(len(chosen)), y @ x[:, chosen]
    left, dropped = list(range(len(chosen))), list[int]()
    while left:
        inverse = np.linalg.inv(gram[np.ix_(left, left)])
        dropped.append(left.pop(int(np.argmin((inverse @ cross[left]) ** 2 / inverse.diagonal()))))
    return [chosen[index] for index in dropped[::-1][:_MOST_TAGS]]


def _is_exact(raw: Floats, scaled: Floats, noise: float) -> bool:
    """Whether a polynomial in the other columns gives the last, in four rows of five."""
    complete = np.isfinite(scaled).all(axis=1)
    if complete.sum() < _FEWEST_ROWS - 1:
        return False
    raw, scaled = raw[complete], scaled[complete]
    low, centre, high = np.quantile(scaled, [0.05, 0.5, 0.95], axis=0)
    if high[-1] == low[-1]:
        return False
    scores = (scaled - centre) / np.where(high > low, high - low, 1)
    terms, y = _polynomial(scores[:, :-1]), scores[:, -1]
    used = (np.abs(scores) < 3).all(axis=1)
    for _round in range(3):  # Rows in which a tag was at fault are left out.
        gram = terms[used].T @ terms[used]
        weights = np.linalg.solve(gram + 1e-10 * np.eye(len(gram)), y[used] @ terms[used])
        misses = np.abs(y - terms @ weights)
        used = misses <= 3 * np.median(misses)
    # For a normal distribution, 5% to 95% is 3.3 standard deviations, and 80% lie within 1.3.
    miss, spread = np.quantile(misses, 0.8) / 1.3, 1 / 3.3
    widths = np.ptp(np.quantile(raw, [0.05, 0.95], axis=0), axis=0) + 1e-100
    slopes = np.append(weights[1 : raw.shape[1]], 1)
    rounding = np.linalg.norm(slopes * [_resolution(column) for column in raw.T] / widths) / 12**0.5
    tolerance = min(2 * rounding, 0.5 * noise / widths[-1], _ROUNDED * spread)
    return bool(miss < max(_EXACT * spread, tolerance))


def _polynomial(x: Floats) -> Floats:
    """1, the columns, and their products up to the third degree, as far as the rows allow."""
    terms = [np.ones(len(x)), *x.T]
    for degree in (2, 3):
        factors = list(combinations_with_replacement(range(x.shape[1]), degree))
        if (len(terms) + len(factors)) * _ROWS_PER_WEIGHT > len(x):
            break
        terms += [x[:, each].prod(axis=1) for each in factors]
    return np.column_stack(terms)


def _resolution(values: Floats) -> float:
    """The last digit that was exported. A tag with few levels has stages, and was not rounded."""
    levels = np.unique(values)
    return float(np.diff(levels).min()) if len(levels) >= _FEWEST_LEVELS else 0.0
