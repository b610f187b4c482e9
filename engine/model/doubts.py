"""Doubts about a whole model or sensor. Each goes with every row, until measurements lift it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.base.language import _
from engine.base.schema import Floats, Mask
from engine.data.split import Part
from engine.data.state import State
from engine.data.timeline import Timeline
from engine.model.model import Model
from engine.model.result import Results
from engine.model.trust import Status
from engine.study.bounds import bounded

_LEAST_R2 = 0.1
_GUESSING = 0.7
"""An error, over the target's spread in the history. Answering with its average gives 1."""
_ENOUGH_ROWS = 30
_LEAST_COVERAGE = 0.8
"""Errors come in runs, so a sound 90% interval may hold well under 90% of one test period."""
_RECENT, _PROVING = 8, 6
"""A sound interval holds 6 of 8 measurements 96 times in 100."""
_MISSED_SAMPLES, _LEAST_STEPS = 3, 120
"""A proof lapses when so many measurements have failed to come, and so many steps have passed."""
_FAR_MISS = 3
"""In half-widths of the interval."""
_LARGE_CORRECTION = 6
"""In validation or test errors, whichever are larger.
It must also pass the target's standard deviation."""


class Proof(IntEnum):
    """What recent measurements must be, while they correct the model, to lift a doubt."""

    INSIDE = 0
    """Inside their intervals."""
    CLOSE = 1
    """That, and twice as near to the prediction as to the history's average."""


class Doubt(NamedTuple):
    target: int
    reason: str
    proof: Proof | None
    """None if no measurement can lift it."""


def model_doubts(model: Model) -> Iterator[Doubt]:
    """What its test showed: at most one for each target."""
    for target, tag in enumerate(model.cleaner.targets):
        coverage = model.provenance.coverage[target]
        rows = model.provenance.metrics(tag.name, Part.TEST).rows
        if lacks_skill(model, target):
            reason = _("in its test, the model followed “{tag}” little better than an average")
            yield Doubt(target, reason.format(tag=tag.name), Proof.CLOSE)
        # Less two standard errors, since a few rows prove little.
        elif coverage < _LEAST_COVERAGE - 2 * np.sqrt(
            _LEAST_COVERAGE * (1 - _LEAST_COVERAGE) / rows
        ):
            reason = _("in the model's test, only {share:.0%} of “{tag}” fell inside the interval")
            yield Doubt(target, reason.format(tag=tag.name, share=coverage), Proof.INSIDE)


def lacks_skill(model: Model, target: int) -> bool:
    """A poor R² is not enough: in a flat period, the least error outweighs all the variation.

    So the error must also be near the target's spread in the whole history. The validation rows
    have their say in that, and the larger one if the test is short.
    """
    name = model.cleaner.targets[target].name
    test, validation = (model.provenance.metrics(name, at) for at in (Part.TEST, Part.VALIDATION))
    if test.r2 is not None and test.r2 >= _LEAST_R2:
        return False
    weights = [min(one.rows, _ENOUGH_ROWS) for one in (test, validation)]
    error = np.sqrt(np.average([test.rmse**2, validation.rmse**2], weights=weights))
    return is_guessing(model, target, error)


def is_guessing(model: Model, target: int, error: float) -> bool:
    return bool(error > _GUESSING * model.calibrated.calibrations[target].spread)


def qualify(
    model: Model, results: Results, timeline: Timeline, state: State, others: Sequence[Doubt] = ()
) -> Results:
    """Results in time order, within their bounds and marked with `others` and the test's doubts."""
    cleaner, clock = model.cleaner, timeline.clock
    raw, corrected = bounded(cleaner, results.raw), bounded(cleaner, results.corrected)
    correcting = results.corrected != results.raw
    misses = np.abs(bounded(cleaner, results.measured) - corrected)
    lapses = [
        _lapses(results, misses, target, one.centre, clock, state.part(target))
        for target, one in enumerate(model.calibrated.calibrations)
    ]
    found: list[tuple[Mask, str]] = []
    for target, reason, proof in (*others, *model_doubts(model)):
        lasts = -np.inf if proof is None else lapses[target][:, proof]
        found.append((~(correcting[:, target] & (clock <= lasts)), reason))
    if not (cleaner.horizon or timeline.independent):
        found += _at_odds(model, results, misses, timeline, state.part("misses"))
    # A bound must not make a wild estimate look sane.
    wild = np.abs(results.corrected - corrected) > results.half_width
    for target in np.flatnonzero(wild.any(axis=0)).tolist():
        reason = _("the model's own estimate is far from {bound}")
        bound = cleaner.recipe.bound(cleaner.targets[target].name)
        found.append((wild[:, target], reason.format(bound=bound)))
    return _cautioned(replace(results, raw=raw, corrected=corrected), found)


def _at_odds(
    model: Model, results: Results, misses: Floats, timeline: Timeline, state: State
) -> Iterator[tuple[Mask, str]]:
    """Model and measurements differ as they never did in the history. Either may be wrong."""
    for at, tag in enumerate(model.cleaner.targets):
        spread = model.calibrated.calibrations[at].spread
        correction = np.abs(results.corrected[:, at] - results.raw[:, at])
        error = max(model.usual_error(at), model.provenance.metrics(tag.name, Part.TEST).rmse)
        large = correction > max(_LARGE_CORRECTION * error, spread)
        reason = _("measurements have moved “{tag}” far from the model's own estimate")
        yield large, reason.format(tag=tag.name)
        widths = misses[:, at] / results.half_width[:, at]
        missing = _keeps_missing(widths, results.measured[:, at], timeline, state.part(at))
        reason = _("the last measurements of “{tag}” fell far outside the interval")
        yield missing & ~large, reason.format(tag=tag.name)


def _keeps_missing(widths: Floats, measured: Floats, timeline: Timeline, state: State) -> Mask:
    """From the second far miss in a row, since one may be a slip, until a measurement is inside."""
    verdicts, rows = np.full(len(widths), np.nan), np.flatnonzero(~np.isnan(widths))
    if len(rows):  # A value that is only repeated is no news.
        rows = rows[state.changes("measured", measured[rows]) != 0]
    if len(rows):
        far = widths[rows] > _FAR_MISS
        again = far & (state.changes("far", far.astype(float)) == 0)
        verdicts[rows] = np.select([again, widths[rows] <= 1], [1, 0], np.nan)
    return state.latest("verdict", verdicts, timeline) == 1


def _lapses(
    results: Results, misses: Floats, target: int, average: float, clock: Floats, state: State
) -> Floats:
    """Rows by proofs: the time until which the measurements in earlier rows give each."""
    lapses = np.array([state.get("lapses", np.full(len(Proof), -np.inf))])
    rows = np.flatnonzero(~np.isnan(misses[:, target]))
    if len(rows):  # A value that is only repeated is no news.
        rows = rows[state.changes("measured", results.measured[rows, target]) != 0]
    if len(rows):
        miss, width = misses[rows, target], results.half_width[rows, target]
        guess = np.abs(results.measured[rows, target] - average)
        hits = np.column_stack([miss <= width, miss <= np.minimum(width, guess / 2)])
        hits = np.vstack([state.get("hits", np.zeros((_RECENT - 1, len(Proof)), bool)), hits])
        proven = sliding_window_view(hits, _RECENT, axis=0).sum(axis=-1) >= _PROVING
        lasting = np.fmax(_MISSED_SAMPLES * state.changes("clock", clock[rows]), _LEAST_STEPS)
        lapses = np.vstack([lapses, np.where(proven, (clock[rows] + lasting)[:, None], -np.inf)])
        state.put("hits", hits[1 - _RECENT :])
        state.put("lapses", lapses[-1])
    return lapses[rows.searchsorted(np.arange(len(clock)))]


def _cautioned(results: Results, doubts: Sequence[tuple[Mask, str]]) -> Results:
    """These reasons go before the rows' own."""
    if not doubts:
        return results
    status, reasons = results.status.copy(), results.reason.copy()
    for doubted, reason in reversed(doubts):
        rows = doubted & (status != Status.NO_PREDICTION.value)
        reasons[rows & (reasons != "")] = "; " + reasons[rows & (reasons != "")]
        status[rows], reasons[rows] = Status.CAUTION.value, reason + reasons[rows]
    return replace(results, status=status, reason=reasons)
