"""Stand-ins in the history: for gaps too long to hold, and for a state code among the readings."""

import numpy as np

from engine.base.arrays import in_runs, quantiles, tile_length
from engine.base.schema import Floats, Integers, Mask
from engine.data.state import State
from engine.data.timeline import Timeline
from engine.study.redundancy import VOUCHED, Redundancy

_FEWEST_ROWS, _FEWEST_LEVELS, _FEWEST_REPEATS = 100, 20, 3
_MOST_CODED = 0.2
"""Of the rows. A value that is commoner is a state of the plant, such as a mill at rest."""
_CONFIRMS = 3
_MOST_LACKING = 0.25
_HARMLESS = 0.5
_MOST_ROWS_FOR_LINE = 20_000


class Repairer:
    """It learns from the rows of `learn_from` that have no blank, and from nothing else."""

    def __init__(
        self, x: Floats, y: Floats, timeline: Timeline, learn_from: Mask, tags: Integers
    ) -> None:
        rows: Integers = np.flatnonzero(learn_from & ~np.isnan(x).any(axis=1))
        self._timeline, self._redundancy = timeline, Redundancy.fit(x, timeline, rows, tags)[0]
        # A straight line stands for the model, which is yet to come.
        rows = in_runs(rows[~np.isnan(y[rows]).any(axis=1)], _MOST_ROWS_FOR_LINE)
        scores = np.column_stack([self._redundancy.regressors.scores(x[rows]), np.ones(len(rows))])
        penalty = 1e-3 * len(rows) * np.diag([1.0] * x.shape[1] + [0]) + 1e-9 * np.eye(
            x.shape[1] + 1
        )
        self._line = np.linalg.solve(scores.T @ scores + penalty, scores.T @ y[rows])
        self._error = (
            np.sqrt(np.sum((y[rows] - scores @ self._line) ** 2, axis=0) / max(len(rows), 1))
            + 1e-30
        )

    @staticmethod
    def can_learn(x: Floats, learn_from: Mask) -> bool:
        complete = learn_from & ~np.isnan(x).any(axis=1)
        return x.shape[1] > 1 and int(complete.sum()) >= _FEWEST_ROWS

    def fill(self, x: Floats) -> Mask:
        """In place, and gives the rows that it has made whole.

        A row stays as it is if a stand-in in it would be a mere guess at an input that matters.
        """
        blank = np.isnan(x)
        counts = blank.sum(axis=1)
        rows = np.flatnonzero((counts > 0) & (counts <= _MOST_LACKING * (x.shape[1] + 1)))
        estimates, errors = self._estimate(x, rows)
        effects = (np.abs(self._line[:-1]) / self._error).max(axis=1)
        good = ((errors < VOUCHED) | (errors * effects < _HARMLESS) | ~blank[rows]).all(axis=1)
        rows, estimates = rows[good], self._redundancy.regressors.unscored(estimates[good])
        x[rows] = np.where(blank[rows], estimates, x[rows])
        return np.isin(np.arange(len(x)), rows)

    def confirmed(self, x: Floats, y: Floats, rows: Integers) -> bool:
        """Whether in these rows, where `x` has a blank, a target or another input is far from what
        it would be if the blank stood for nothing unusual.
        """
        estimates, errors = self._estimate(x, rows)
        scores = self._redundancy.regressors.scores(x[rows])
        guessed = np.where(np.isnan(scores), estimates, scores) @ self._line[:-1] + self._line[-1]
        doubt = np.hypot(self._error, (errors * np.isnan(scores)) @ np.abs(self._line[:-1]))
        misfits = np.hstack([(scores - estimates) / errors, (y[rows] - guessed) / doubt])
        return bool((np.abs(quantiles(misfits, 0.5)) > _CONFIRMS).any())

    def _estimate(self, x: Floats, rows: Integers) -> tuple[Floats, Floats]:
        regressors, state, found = self._redundancy.regressors, State(), [(x[:0], x[:0])]
        wanted = np.isin(np.arange(len(x)), rows)
        for piece, timeline in self._timeline.pieces(8 * tile_length(len(self._redundancy.means))):
            scores, here = regressors.scores(x[piece]), wanted[piece]
            columns = regressors.of(scores, timeline, state.part("regressors"), here)
            lacking = regressors.spoiled(np.isnan(scores), timeline, state.part("blank"))
            cold = regressors.cold(timeline, state)
            found.append(self._redundancy.estimate(columns, lacking[here], cold[here]))
        estimates, errors = map(np.concatenate, zip(*found, strict=True))
        return estimates, errors


def find_codes(x: Floats, y: Floats, timeline: Timeline, learn_from: Mask, tags: Integers) -> Mask:
    """Cells with a value that recurs exactly, far from all that the tag really reads, while
    nothing else in the plant shows it: a logger's 253 in an O2, but not a pump's 0.
    """
    cells = np.zeros(x.shape, bool, order="F")
    for column, values in enumerate(x.T):
        if codes := _far_and_repeated(values[learn_from]):
            cells[:, column] = np.isin(values, codes)
    if not cells.any() or not Repairer.can_learn(without := np.where(cells, np.nan, x), learn_from):
        return cells & False
    repairer = Repairer(without, y, timeline, learn_from, tags)
    for column in np.flatnonzero(cells.any(axis=0)).tolist():
        rows = np.flatnonzero(cells[:, column] & learn_from)
        cells[:, column] &= not repairer.confirmed(without, y, rows)
    return cells


def _far_and_repeated(values: Floats) -> list[float]:
    """The lowest or highest value, if it is so. A gap as wide as the usual range parts it."""
    values, found = values[~np.isnan(values)], []
    for end in (values.min(), values.max()) if len(values) else ():
        others = values[values != end]
        if _FEWEST_REPEATS <= len(values) - len(others) <= _MOST_CODED * len(values):
            low, high = quantiles(others, 0.1, 0.9)
            if (
                np.abs(others - end).min() > 1.5 * (high - low)
                and len(np.unique(others)) >= _FEWEST_LEVELS
            ):
                found.append(float(end))
    return found
