"""Every input checked against the others, and stood in for where it has failed."""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from engine.base.arrays import tile_length
from engine.base.language import _
from engine.base.schema import Array, Floats, Frozen, Integers, Mask
from engine.data.smoothing import follow
from engine.data.state import State
from engine.data.timeline import Timeline
from engine.model.isolation import isolate
from engine.model.jitter import Jitter
from engine.model.stand_ins import StandIns
from engine.study.redundancy import MOST_WITNESSES, Redundancy

STANDARD_ERRORS = 4
_LASTING_STEPS = 12.0
_EXTRAPOLATION = 0.25
"""Of the distance outside the training range: the error to allow for that."""
_NEAR_WORST, _CLOSELY_VOUCHED = 0.8, 0.25


class Fault(IntEnum):
    """All but the last are stood in for. The numbers are stored."""

    NONE = 0
    MISSING = 1
    STILL = 2
    WRONG = 3
    DOUBTFUL = 4
    """It is still or disagrees with other tags, but nothing shows that it is the one at fault."""

    @property
    def label(self) -> str:
        return (
            "",
            _("has no good value"),
            _("is stuck or drawn as a line"),
            _("disagrees with the other tags"),
            _("may be faulty"),
        )[self]


class Checked(NamedTuple):
    x: Floats
    """With the stand-ins. Blank in a row where what is left is no better than a guess."""
    faults: Integers
    estimates: Floats
    """Of every cell, from the other inputs."""
    cost: Floats
    """Rows by targets: the RMS error that the stand-ins add."""
    doubt: Floats
    """Likewise, if the other of a reading and its estimate is the right one."""


class _Comparison(NamedTuple):
    estimates: Floats
    errors: Floats
    misfits: Floats
    """Each residual over its limit."""


class InputChecks(Frozen):
    """Sizes are in standard scores of the inputs."""

    redundancy: Redundancy
    jitter: Jitter
    stand_ins: StandIns
    limits: Array
    """A residual beyond this is more than the training rows showed. Zero: it is never judged."""
    lasting: Array
    """The share of that limit which the running mean of a residual may reach."""
    harmless: Array
    """A residual under this would not matter to any target."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        redundancy, regressors, stand_ins = (
            self.redundancy,
            self.redundancy.regressors,
            self.stand_ins,
        )
        (width,), count = regressors.tags.shape, regressors.sources().shape[1]
        by_input = (
            *(regressors.centre, regressors.gain, regressors.low, regressors.high),
            *(redundancy.sizes, redundancy.penalties, redundancy.errors),
            *(self.limits, self.lasting, self.harmless),
            *(self.jitter.usual, self.jitter.floor, stand_ins.fading),
        )
        if (
            {array.shape for array in by_input} != {(width,)}
            or {stand_ins.gains.shape, stand_ins.costs.shape} != {(width, *stand_ins.useless.shape)}
            or (redundancy.means.shape, redundancy.covariance.shape) != ((count,), (count, count))
            or not {*stand_ins.trees, *regressors.tags.tolist()} <= set(range(width))
            or not 0 <= redundancy.sizes.min() <= redundancy.sizes.max() <= MOST_WITNESSES
        ):
            raise ValueError("the input checks do not fit together")
        return self

    def check(self, x: Floats, read: Mask, timeline: Timeline, state: State) -> Checked:
        """Cells that were not `read` are blank, or hold an earlier value."""
        pieces = timeline.pieces(8 * tile_length(len(self.redundancy.means)))
        found = [self._check(x[rows], read[rows], piece, state) for rows, piece in pieces]
        return Checked(*map(np.concatenate, zip(*found, strict=True))) if found[1:] else found[0]

    def cost_without(self, lacking: Mask) -> Floats:
        """For each row of input columns, and each target: what standing in for them adds."""
        no_rows = np.zeros((len(lacking), len(self.redundancy.means) + 1))
        errors = self.redundancy.estimate(no_rows, lacking, np.zeros(len(lacking), bool))[1]
        return self.stand_ins.cost(self.redundancy, lacking, errors)

    def _check(self, x: Floats, read: Mask, timeline: Timeline, state: State) -> Checked:
        regressors, stand_ins = self.redundancy.regressors, self.stand_ins
        scores, blank = regressors.scores(x), np.isnan(x)
        still, jumps = self.jitter.watch(np.where(read, scores, np.nan), timeline, state)
        still &= ~blank
        # If most tags are still at once, it is the export or the historian, and no tag can help.
        together = still.sum(axis=1, keepdims=True) > max(
            2, np.count_nonzero(self.jitter.floor) / 2
        )
        stuck, empty = still & ~together, blank.all(axis=1, keepdims=True)
        found, wrong, doubtful = self._disagreements(
            scores, (blank | stuck) & ~empty, jumps, timeline, state
        )

        failed = blank | stuck | wrong
        doubtful = (doubtful | still) & ~failed
        estimates = stand_ins.refine(
            scores, found.estimates, failed, timeline, state.part("stand-ins")
        )
        cost = stand_ins.cost(self.redundancy, failed & ~empty, found.errors)
        lost = failed.all(axis=1) | (cost > stand_ins.useless).any(axis=1)
        # A doubtful tag's estimate may be right. So may a still tag's reading, if it fits.
        doubt = np.zeros_like(cost)
        if (unsure := doubtful | (stuck & (found.misfits <= 1))).any():
            shares = np.where(doubtful, 1, np.minimum(found.errors, 1) ** 2)
            apart = np.where(unsure, shares * np.abs(scores - estimates), 0)
            doubt = (apart[..., None] * np.abs(stand_ins.gains)).max(axis=1)
        faults = np.zeros_like(x, np.int8)
        faults[doubtful], faults[wrong], faults[stuck] = Fault.DOUBTFUL, Fault.WRONG, Fault.STILL
        faults[(blank | (wrong & ~read)) & ~empty] = Fault.MISSING
        estimates = regressors.unscored(estimates)
        repaired = np.where(failed, np.where(lost[:, None], np.nan, estimates), x)
        return Checked(repaired, faults, np.where(empty, np.nan, estimates), cost, doubt)

    def _disagreements(
        self, scores: Floats, failed: Mask, jumps: Mask, timeline: Timeline, state: State
    ) -> tuple[_Comparison, Mask, Mask]:
        """The comparison of each cell with its estimate, the wrong cells, and the doubtful ones."""
        regressors = self.redundancy.regressors
        columns = regressors.of(scores, timeline, state.part("regressors"))
        cold = regressors.cold(timeline, state)

        def compare(rows: Integers | slice, lacking: Mask) -> _Comparison:
            return self._compare(scores[rows], columns[rows], lacking, cold[rows])

        def off(found: _Comparison) -> Mask:
            return (found.misfits > 1) & (np.abs(scores - found.estimates) > self.harmless)

        lacking = regressors.spoiled(failed, timeline, state.part("failed"))
        found = compare(slice(None), lacking)
        # A tag is odd if it jumped in the row in which it stopped fitting, or is far out of range.
        fitted = ~(state.previous("misfits", found.misfits, timeline) > 1)
        odd = state.latest("jumped", np.where(fitted, jumps, np.nan), timeline) == 1
        odd |= np.abs(scores - regressors.tamed(scores)) > 0
        # A tag has glided if it has made no jump since the last row in which all fitted.
        calm = (found.misfits <= 1).all(axis=1, keepdims=True)
        glided = (
            state.latest("glided", np.where(jumps, 0, np.where(calm, 1, np.nan)), timeline) == 1
        )
        alarms = np.flatnonzero((off(found) & ~lacking).any(axis=1))
        blamed, possible = isolate(
            lambda rows, out: compare(rows, out).misfits, found.misfits, lacking, alarms, odd
        )
        # A tag that has lately been blamed is no witness, and is judged without further proof.
        blamed = regressors.spoiled(blamed, timeline, state.part("blamed"))
        if len(rows := np.flatnonzero(blamed.any(axis=1))):
            for whole, part in zip(found, compare(rows, (lacking | blamed)[rows]), strict=True):
                whole[rows] = part
        cells = off(found) & ~failed
        wrong = cells & (lacking | blamed)
        # Tags that glide away together are likelier an upset that the history never showed.
        glided &= (cells | blamed) & ~odd
        wrong &= ~glided | (glided.sum(axis=1, keepdims=True) == 1)
        doubtful = cells & ~wrong
        doubtful |= possible & doubtful.any(axis=1, keepdims=True)
        return found, wrong, doubtful | self._biased(scores, found, failed, timeline, state)

    def _biased(
        self, scores: Floats, found: _Comparison, failed: Mask, timeline: Timeline, state: State
    ) -> Mask:
        """The cells that have long been off to one side, if by too little for one row to show."""
        residuals = np.where(failed | np.isnan(scores), 0, scores - found.estimates)
        misfits = np.sign(residuals) * np.minimum(found.misfits, 1)
        means = running_mean(misfits, timeline, state.part("bias")) / self.lasting
        # A loose relation is no law of the plant, and wanders by itself.
        judged = (found.errors < _CLOSELY_VOUCHED) & (np.sign(means) * residuals > self.harmless)
        sizes = np.abs(means) * judged
        return sizes > np.maximum(_NEAR_WORST * sizes.max(axis=1, keepdims=True), 1)

    def _compare(self, scores: Floats, columns: Floats, lacking: Mask, cold: Mask) -> _Comparison:
        """The limit grows as witnesses are lost, and outside the training range.

        A tag that nothing vouches for may truly go where it has never been, as the weather does. So
        its limit also takes in the whole training range.
        """
        low, high = self.redundancy.regressors.low, self.redundancy.regressors.high
        estimates, errors = self.redundancy.estimate(columns, lacking, cold)
        # One reading outside its range may be a fault. Two or more show that the plant has moved.
        outside = np.fmax(np.maximum(scores - high, low - scores), 0)
        moved = np.sort(outside, axis=1)[:, -2:-1] if len(low) > 1 else 0
        limits = (
            self.limits
            + STANDARD_ERRORS * (errors - self.redundancy.errors)
            + _EXTRAPOLATION * np.maximum(np.maximum(estimates - high, low - estimates), moved)
            + (high - low) * np.minimum(errors, 1) ** 3
        )
        judged = (self.limits > 0) & ~np.isnan(scores)
        misfits = np.divide(np.abs(scores - estimates), limits, np.zeros_like(scores), where=judged)
        return _Comparison(estimates, errors, misfits)


def running_mean(residuals: Floats, timeline: Timeline, state: State) -> Floats:
    """It starts from zero, or a segment's first row would count as a long run."""
    starts = np.isnan(state.previous("clock", timeline.clock[:, None], timeline))
    return follow(np.where(starts, 0, residuals), timeline, _LASTING_STEPS, state.part("mean"))
