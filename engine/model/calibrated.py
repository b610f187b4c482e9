"""From cleaned rows to estimates with their intervals."""

from typing import Self

import numpy as np

from engine.base.schema import Array, Floats, Frozen, Mask
from engine.data.state import NO_STATE, State
from engine.model.arrivals import PROMPT, Arrivals
from engine.model.calibration import Band, Calibration, Evidence
from engine.model.estimator import Estimate, Estimator
from engine.model.familiarity import Familiarity
from engine.study.cleaner import Signals

_FADED = 1e-10
"""In standard deviations of an input: a trace of a wild value that no result would show."""


class CalibratedEstimator(Frozen):
    estimator: Estimator
    familiarity: Familiarity
    calibrations: tuple[Calibration, ...]
    patience: Array
    """For each input column, the steps without a change after which it looks frozen."""

    def settled(self) -> Self:
        """For rows that have held for ever, and so lack no history."""
        warm = [one.model_copy(update={"cold_start": np.zeros(1)}) for one in self.calibrations]
        return self.model_copy(update={"calibrations": tuple(warm)})

    def bands(
        self,
        signals: Signals,
        measured: Floats,
        state: State = NO_STATE,
        cost: Floats | float = 0,
        unknown: Floats | float = 0,
        late: Mask | None = None,
        arrivals: Arrivals = PROMPT,
    ) -> tuple[list[Band], Floats]:
        """Each target's band, and each row's novelty.

        `cost` is the RMS error that faulty inputs add, and `unknown` that from missing rows.
        """
        (mean, disagreement), echo = self._estimate(signals, state)
        novelty, timeline = self.familiarity.novelty(signals.x), signals.timeline
        cost, echo = cost + np.zeros_like(mean), np.hypot(echo, unknown)
        return [
            calibration.band(
                Evidence(
                    mean[:, at], disagreement[:, at], novelty, timeline, echo[:, at], cost[:, at]
                ),
                measured[:, at],
                state.part("targets").part(at),
                late is not None and late[:, at],
                arrivals.of_target(at),
            )
            for at, calibration in enumerate(self.calibrations)
        ], novelty

    def _estimate(self, signals: Signals, state: State) -> tuple[Estimate, Floats]:
        """The estimate, and its echo: the part of it that comes from wild inputs in earlier rows.

        A wild input comes back after its delay, in rows whose own inputs look ordinary. So until it
        has faded from the filters, a second set of them is run on inputs clipped to a sane range.
        """
        x, timeline, filters = signals.x, signals.timeline, state.part("filters")
        tame = self.familiarity.tamed(x) if self.estimator.remembers else x
        wild = (np.abs(tame - x) > 0).any(axis=1, keepdims=True)
        tame_filters = state.pop("tame filters") or (filters.copy() if wild.any() else None)
        estimate = self.estimator.estimate(x, timeline, filters)
        if not tame_filters:
            return estimate, np.zeros_like(estimate.mean)
        calm = self.estimator.estimate(tame, timeline, tame_filters)
        others = tame_filters.arrays()
        if any(np.abs(one - others[name]).max() > _FADED for name, one in filters.arrays().items()):
            state.put("tame filters", tame_filters)
        return estimate, np.where(wild, 0, np.abs(estimate.mean - calm.mean))
