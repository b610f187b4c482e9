"""One target's 90% interval and lab correction, learned from errors on rows not trained on."""

from typing import NamedTuple, Self

import numpy as np

from engine.base.schema import Array, Floats, Frozen, Mask
from engine.data.state import NO_STATE, State
from engine.data.timeline import OUTAGE_STEPS, Timeline
from engine.features.regression import effective_sample_size
from engine.model.arrivals import PROMPT, Arrivals
from engine.model.offsets import lasting_offset, stuck
from engine.model.residual import ResidualModel, Track

COVERAGE = 0.9
NORMAL_90 = 1.645
_MOST_NOVELTY = 25
_ADAPTATION = 0.1
_MOST_MISS = 25
_PERSISTENCE = 20
"""A passing error is much the same for many rows, which so count as one piece of evidence."""
_ROUNDING = 1e-12
"""Means of the same values may differ by this share."""
_LONGEST_GAP, _REHEARSED = 100, 4000


class Evidence(NamedTuple):
    """What is known of each row before it is measured."""

    estimate: Floats
    disagreement: Floats
    novelty: Floats
    timeline: Timeline
    echo: Floats | float = 0
    """How much of the estimate comes from wild inputs in earlier rows."""
    cost: Floats | float = 0
    """The RMS error that stand-ins for failed inputs add."""


class Band(NamedTuple):
    raw: Floats
    corrected: Floats
    half_width: Floats
    warming_up: Mask
    """The earlier rows that the model needs are missing, or wild."""
    rejected: Mask
    """The row's own measurement. Before a late one has arrived, only its size can tell."""
    stuck: Mask
    """The newest measurement, in this row or before it, does not follow the estimate."""
    refused: Mask
    """A late result that arrived just before this row is rejected."""
    ignored: Mask
    """For each entry of the `Arrivals`: its measurement is rejected."""


class Calibration(Frozen):
    centre: float
    spread: float
    plausible: tuple[float, float]
    """A measurement outside this corrects nothing, unless it is part of a lasting offset."""
    residual: ResidualModel
    usual_disagreement: float
    quantiles: tuple[float, float] = (1, 1)
    """Before and after a measurement has corrected the estimate."""
    cold_start: Array
    """The RMS error that a missing history adds, by steps since the predictions began."""

    @classmethod
    def fit(cls, evidence: Evidence, measured: Floats, known: Floats, cold_start: Floats) -> Self:
        """`known` is every value of the target that the method was shown."""
        centre, spread = float(known.mean()), float(known.std()) or 1.0
        residual, estimate = (measured - evidence.estimate) / spread, evidence.estimate - centre
        rough = cls(
            centre=centre,
            spread=spread,
            plausible=(known.min() - np.ptp(known), known.max() + np.ptp(known)),
            residual=ResidualModel.fit(residual, estimate / spread, evidence.timeline),
            usual_disagreement=evidence.disagreement.mean() + 1e-6 * spread**2,
            cold_start=cold_start,
        )
        # Errors after a correction have another shape, so they get a quantile of their own, from
        # a rehearsal with measurements at gaps of 1 to 100 rows.
        gaps = np.ceil(_LONGEST_GAP ** np.random.default_rng(0).random(_REHEARSED)).cumsum()
        lab = np.isin(np.arange(1, len(measured) + 1), gaps[gaps <= len(measured)])
        quantiles = [
            rough._quantile(evidence, residual, np.where(given, residual, np.nan))
            for given in (np.zeros_like(lab), lab)
        ]
        return rough.model_copy(update={"quantiles": (quantiles[0], max(quantiles))})

    def _quantile(self, evidence: Evidence, residual: Floats, given: Floats) -> float:
        """Conformal, with the level raised by its standard error: few errors are independent."""
        estimate = (evidence.estimate - self.centre) / self.spread
        track = self.residual.track(estimate, estimate + given, evidence.timeline)
        error = residual - track.correction
        level = COVERAGE + np.sqrt(COVERAGE * (1 - COVERAGE) / effective_sample_size(error))
        scores = np.abs(error) / self._half_width(evidence, track)
        return float(np.quantile(scores, min(level, 0.995))) + 1e-9

    def band(
        self,
        evidence: Evidence,
        measured: Floats,
        state: State = NO_STATE,
        late: Mask | bool = False,
        arrivals: Arrivals = PROMPT,
    ) -> Band:
        """A measurement bears only on the rows after it has arrived, and never on its own.

        One that is `late` was taken in the row before.
        """
        timeline, outside = evidence.timeline, self._absurd(measured)
        # A historian repeats a lab value until the next one: the repeats are no news.
        stale = np.abs(state.changes("measured", measured)) <= _ROUNDING * np.abs(measured)
        stale &= np.logical_not(arrivals.overtaking)
        moved = state.changes("estimate", evidence.estimate)
        if np.any(late):
            measured, stale = measured + np.where(late, moved, 0), stale & ~np.asarray(late)
        ages = np.arange(len(self.cold_start))
        cold = np.interp(_age(evidence, state), ages, self.cold_start, right=0)
        warming = np.hypot(cold, evidence.echo) / self.spread
        unsettled = np.hypot(warming, evidence.cost / self.spread)

        # Measurements are judged and learned from entry by entry, as they arrive.
        entries, absurd = arrivals.timeline(timeline), arrivals.move("absurd", outside, False)
        measured = arrivals.move("measured", np.where(stale, np.nan, measured))
        estimate = arrivals.copy("estimate", evidence.estimate)
        if absurd.any() or state.get("offset", None) is not None:
            absurd = absurd & ~lasting_offset(
                measured / self.spread, estimate / self.spread, absurd, entries, state
            )
        # An absurd estimate comes of a faulty input, and its error says nothing of other rows.
        useless = absurd | self._absurd(estimate)
        measured = (np.where(useless, np.nan, measured) - self.centre) / self.spread
        estimate = (estimate - self.centre) / self.spread
        dead = self._stuck(measured, estimate, entries, state)
        passing = arrivals.copy("passing", _PERSISTENCE * unsettled**2)
        taken = None if arrivals is PROMPT else arrivals.copy("taken", timeline.clock)
        track = self.residual.track(
            estimate, measured, entries, passing, state.part("biases"), dead, taken
        )
        ignored, track = absurd | track.rejected, Track(*map(arrivals.rows, track))
        settled, extra = self._half_width(evidence, track), NORMAL_90 * unsettled
        # An interval is widened by how its own kind missed: those given at the samples' times.
        misses = NORMAL_90 * (measured - estimate - arrivals.copy("correction", track.correction))
        misses /= arrivals.copy("width", np.hypot(settled, extra))
        stretch = _stretch(np.where(dead, np.nan, misses**2), entries, state)
        settled *= np.sqrt(arrivals.rows(stretch))
        still = state.latest("stuck", np.where(np.isnan(measured), np.nan, dead), entries) == 1

        # Where exports overlap, a row comes twice, and its copy must not learn from the original.
        copies = stale & (state.changes("clock", timeline.clock) == 0)
        own = np.column_stack([track.correction, settled])
        first = state.latest("original", np.where(copies[:, None], np.nan, own), timeline)
        correction, settled = np.where(np.isnan(first + own), own, first).T
        return Band(
            evidence.estimate,
            evidence.estimate + self.spread * correction,
            self.spread * np.hypot(settled, extra),
            warming**2 > track.prior_variance,
            arrivals.rows(ignored) | (outside & arrivals.late),
            arrivals.rows(still),
            arrivals.announced(ignored),
            ignored,
        )

    def _stuck(self, measured: Floats, estimate: Floats, timeline: Timeline, state: State) -> Mask:
        if timeline.independent:
            return np.zeros(len(measured), bool)
        error = float(self.residual.variance(np.zeros(1))[0]) ** 0.5
        return stuck(measured, estimate, self.residual.noise**0.5, error, state)

    def _absurd(self, values: Floats) -> Mask:
        return (values < self.plausible[0]) | (values > self.plausible[1])

    def _half_width(self, evidence: Evidence, track: Track) -> Floats:
        """Wider where the members differ or the inputs are new."""
        quantile = np.interp(track.variance / track.prior_variance, [0.5, 1], self.quantiles[::-1])
        doubt = 2 + evidence.disagreement / self.usual_disagreement
        return quantile * np.sqrt(track.variance * doubt * evidence.novelty.clip(1, _MOST_NOVELTY))


def _age(evidence: Evidence, state: State) -> Floats:
    """Steps since the segment began, or since an input was blank for as long as an outage."""
    timeline, clock = evidence.timeline, evidence.timeline.clock
    made = state.latest("made", np.where(np.isnan(evidence.estimate), np.nan, clock), timeline)
    unbroken = clock - state.previous("made before", made, timeline) <= OUTAGE_STEPS
    return clock - state.latest("began", np.where(unbroken, np.nan, clock), timeline)


def _stretch(misses: Floats, timeline: Timeline, state: State) -> Floats:
    """The factor on each row's variance after recent measurements fell wide.

    `misses` are squared errors over their expected variance. The factor is their running mean, but
    never below one: the measurements may be rows that the model was fitted on.
    """
    after, stretch = np.full(len(misses), np.nan), float(state.get("stretch", 1))
    rows = np.flatnonzero(~np.isnan(misses))
    for row, miss in zip(rows.tolist(), misses[rows].tolist(), strict=True):
        # The cap follows the stretch, so one slip counts little but a lasting change counts fully.
        stretch += _ADAPTATION * (min(miss, _MOST_MISS * stretch) - stretch)
        stretch = after[row] = max(stretch, 1)
    state.put("stretch", stretch)
    after = state.latest("stretch after", after, timeline)
    return np.fmax(state.previous("stretch before", after, timeline), 1)
