"""How each input follows from the others, so that it can be checked and stood in for.

Each input has a regression on a few witnesses among the `Regressors`. Their covariance is kept, so
that when a witness fails, the regression can be chosen and solved again without it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import PrivateAttr

from engine.base.arrays import in_runs
from engine.base.schema import Array, Floats, Frozen, Integers, Mask
from engine.data.state import State
from engine.data.timeline import Timeline
from engine.study.regressors import Regressors
from engine.study.stepwise import LEAST_PENALTY, Solution, moments, select, solve

_MOST_ROWS, _MOST_NUMBERS = 20_000, 3_000_000
_FOLDS = 4
MOST_WITNESSES = 24
_SIZES = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, MOST_WITNESSES])
_WORTHWHILE = 1.02
"""Of the squared error. Further witnesses must gain this much."""
_PENALTIES = np.logspace(-1, -6, 11)
_SLACK = 1.5
"""Of the squared error. Plants drift, so the largest penalty that costs no more is taken."""
_LEAST_ERROR = 1e-3
_MOST_CACHED = 256


VOUCHED = 0.5
"""Of an input's spread. With a larger error, its estimate says too little to check it by."""


class Regressions(NamedTuple):
    """For some input columns, in standard scores."""

    columns: Integers
    weights: Floats
    """Regressors by columns."""
    errors: Floats
    """The RMS error to expect on rows of another period."""


class Redundancy(Frozen):
    regressors: Regressors
    means: Array
    covariance: Array
    sizes: Array
    """How many witnesses each input has."""
    penalties: Array
    errors: Array
    """With no witness lacking, by cross-validation over long blocks of rows."""
    _solved: dict[bytes, Regressions] = PrivateAttr(default_factory=dict)

    @classmethod
    def fit(
        cls, x: Floats, timeline: Timeline, rows: Integers, tags: Integers
    ) -> tuple[Self, Integers, Floats]:
        """From some of these rows, which have no blank. Also gives those, and their residuals."""
        rows = in_runs(rows, int(np.clip(_MOST_NUMBERS // x.shape[1], 1000, _MOST_ROWS)))
        regressors = Regressors.fit(x[rows], tags, timeline.linked)
        sample = regressors.of(regressors.scores(x[rows]), timeline.excerpt(rows), State())
        folds, width = np.array_split(sample, _FOLDS), x.shape[1]
        products = [fold.T @ fold for fold in folds]
        columns, whole = np.arange(width), np.sum(products, axis=0)
        allowed = _others(regressors, columns)
        # Each fold is estimated from the others, with every number of witnesses.
        paths = []
        for product in products:
            means, covariance = moments(whole - product)
            chosen = select(covariance, columns, allowed, MOST_WITNESSES)
            paths.append((means, covariance, chosen))

        def solved(sizes: ArrayLike, penalties: ArrayLike) -> Iterator[Solution]:
            settings = np.broadcast_to(sizes, width), np.broadcast_to(penalties, width)
            return (solve(*path, columns, *settings) for path in paths)

        def squares(sizes: ArrayLike, penalties: ArrayLike) -> Floats:
            pairs = zip(solved(sizes, penalties), products, strict=True)
            return np.sum([one.squared_errors(columns, product) for one, product in pairs], axis=0)

        sizes = _simplest(_SIZES, [squares(size, LEAST_PENALTY) for size in _SIZES], _WORTHWHILE)
        penalties = _simplest(_PENALTIES, [squares(sizes, one) for one in _PENALTIES], _SLACK)
        means, covariance = moments(whole)
        pairs = zip(folds, solved(sizes, penalties), strict=True)
        left = sample[:, :width] - np.vstack([fold @ one.dense(len(means)) for fold, one in pairs])
        errors = np.sqrt(np.mean(left**2, axis=0)).clip(_LEAST_ERROR)
        fitted = cls(
            regressors=regressors,
            means=means,
            covariance=covariance,
            sizes=sizes,
            penalties=penalties,
            errors=errors,
        )
        return fitted, rows, left

    def estimate(self, columns: Floats, lacking: Mask, cold: Mask) -> tuple[Floats, Floats]:
        """Each cell's standard score as the other inputs give it, and the error to expect of that.

        `columns` are the regressors. No input that is `lacking` in a row is a witness there, and
        in `cold` rows no average is.
        """
        usual = self._usual
        # Stored by column, like the readings: arithmetic between the two layouts is slow.
        estimates = np.matmul(columns, usual.weights, order="F")
        errors = np.full_like(estimates, usual.errors)
        for rows, pattern in patterns(np.column_stack([lacking, cold])):
            found = self._regressions(pattern)
            cells = rows[:, None], found.columns
            estimates[cells], errors[cells] = columns[rows] @ found.weights, found.errors
        return estimates, errors

    def correlations(self, columns: Integers, lacking: Mask) -> Floats:
        """Among the errors of the estimates of these columns."""
        weights = self._usual.weights[:, columns]
        found = self._regressions(np.append(lacking, False))
        changed = np.isin(columns, found.columns)
        weights[:, changed] = found.weights[:, found.columns.searchsorted(columns[changed])]
        covariance = self._error_covariance(columns, weights) + _LEAST_ERROR**2 * np.eye(
            len(columns)
        )
        spread = np.sqrt(covariance.diagonal())
        return covariance / np.outer(spread, spread)

    def witnesses(self, column: int) -> Integers:
        """The tags that bear on a column's estimate, the weightiest first."""
        weights = self._usual.weights[:-1, column]
        shares = np.abs(weights) * np.sqrt(self.covariance.diagonal())
        totals = np.bincount(self.regressors.sources().ravel(), np.tile(shares, 2))
        return np.argsort(-totals)[: np.count_nonzero(totals > 0.1 * totals.max())]

    @property
    def _usual(self) -> Regressions:
        return self._regressions(np.zeros(len(self.sizes) + 1, bool))

    def _regressions(self, pattern: Mask) -> Regressions:
        """The pattern says which inputs are lacking, and last whether the averages are.

        If none is, it gives the regressions of all the columns, and otherwise those that change.
        """
        solved = self._solved
        if (found := solved.get(key := pattern.tobytes())) is not None:
            return found
        regressors, columns = self.regressors, np.arange(len(self.sizes))
        barred = np.isin(regressors.sources(), regressors.tags[pattern[:-1]]).any(axis=0)
        barred |= regressors.averages() & pattern[-1]
        usual = self._usual if pattern.any() else None
        if usual:
            columns = np.flatnonzero(usual.weights[:-1][barred].any(axis=0))
        sizes = self.sizes[columns]
        allowed = _others(regressors, columns) & ~barred
        chosen = select(self.covariance, columns, allowed, sizes.max(initial=0))
        solution = solve(
            self.means, self.covariance, chosen, columns, sizes, self.penalties[columns]
        )
        weights = solution.dense(len(self.means))
        errors = self.errors[columns]
        if usual:  # What is lost on the training rows is lost on any others too.
            now, before = (
                self._error_covariance(columns, one).diagonal()
                for one in (weights, usual.weights[:, columns])
            )
            errors = np.sqrt(errors**2 + np.maximum(now - before, 0))
        if len(solved) > _MOST_CACHED:
            self._solved = solved = {}
        solved[key] = found = Regressions(columns, weights, errors)
        return found

    def _error_covariance(self, columns: Integers, weights: Floats) -> Floats:
        misses = -weights[:-1]
        misses[columns, np.arange(len(columns))] = 1
        return misses.T @ self.covariance @ misses


def patterns(cells: Mask) -> Iterator[tuple[Integers, Mask]]:
    """The rows that have any of these cells, grouped by which they have."""
    rows = np.flatnonzero(cells.any(axis=1))
    if len(rows):
        packed = np.ascontiguousarray(np.packbits(cells[rows], axis=1))
        keys = packed.view(f"V{packed.shape[1]}")[:, 0]
        order = np.argsort(keys, kind="stable")
        edges = 1 + np.flatnonzero(keys[order][1:] != keys[order][:-1])
        yield from ((group, cells[group[0]]) for group in np.split(rows[order], edges))


def _simplest(choices: NDArray[Any], squares: ArrayLike, slack: float) -> NDArray[Any]:
    """For each column, the first choice whose squared error is near the least."""
    squares = np.maximum(squares, 0)
    return choices[np.argmax(squares <= slack * squares.min(axis=0), axis=0)]


def _others(regressors: Regressors, columns: Integers) -> Mask:
    """For each of these input columns, the regressors that owe nothing to its tag."""
    first, second = regressors.sources()
    own = regressors.tags[columns, None]
    return (first != own) & (second != own)
