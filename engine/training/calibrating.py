"""A fit's intervals, lab correction and input checks, learned from rows that it did not see."""

import numpy as np

from engine.base.schema import Floats, Mask
from engine.data.split import Part
from engine.data.timeline import Timeline
from engine.features.selection import LONGEST_ON_GRID
from engine.model.calibrated import CalibratedEstimator
from engine.model.calibration import Calibration, Evidence
from engine.model.estimator import Estimator
from engine.model.familiarity import Familiarity
from engine.model.metrics import Metrics
from engine.model.stillness import patience
from engine.study.bounds import bounded
from engine.study.prepared import Prepared
from engine.training.fitting import Fit

_LONGEST = 480
_TRIALS = 16
_ENOUGH_READ = 30


def calibrate(prepared: Prepared, fit: Fit) -> CalibratedEstimator:
    signals = prepared.for_training
    training, validation = (
        np.flatnonzero(prepared.rows(part)) for part in (Part.TRAINING, Part.VALIDATION)
    )
    seen = np.union1d(training, validation)
    fitted = seen if fit.refits_on_validation else training
    familiarity = Familiarity.fit(signals.x, fitted, validation)
    history = signals[: seen[-1] + 1]
    cold_starts = cold_start_errors(fit.estimator, history.x, history.timeline)
    means = fit.held_out.mean if fit.out_of_time is None else fit.out_of_time
    rows = np.flatnonzero(_really_read(prepared, ~np.isnan(means.sum(axis=1))))
    novelty, timeline = familiarity.novelty(signals.x[rows]), signals.timeline[rows]
    calibrations = tuple(
        Calibration.fit(
            Evidence(mean[rows], disagreement[rows], novelty, timeline),
            y[rows],
            y[seen],
            cold_start,
        )
        for mean, disagreement, y, cold_start in zip(
            *(each.T for each in (means, fit.held_out.disagreement, signals.y)),
            cold_starts,
            strict=True,
        )
    )
    return CalibratedEstimator(
        estimator=fit.estimator,
        familiarity=familiarity,
        calibrations=calibrations,
        patience=patience(history.x, history.timeline),
    )


def coverage_of(calibrated: CalibratedEstimator, prepared: Prepared) -> tuple[float, ...]:
    """For each target, the share of test rows inside their interval, without lab values."""
    signals, test = prepared.for_scoring, _really_read(prepared, prepared.rows(Part.TEST))
    bands, _novelty = calibrated.bands(signals, np.full_like(signals.y, np.nan))
    raw = np.column_stack([band.raw for band in bands])
    errors = np.abs(bounded(prepared.cleaner, signals.y) - bounded(prepared.cleaner, raw))
    return tuple(
        float(np.mean((error <= band.half_width)[test]))
        for band, error in zip(bands, errors.T, strict=True)
    )


def usual_errors(prepared: Prepared, predicted: Floats) -> Floats:
    """For each target, the validation RMSE with sound inputs."""
    rows = _really_read(prepared, prepared.rows(Part.VALIDATION))
    pairs = zip(prepared.for_scoring.y[rows].T, predicted[rows].T, strict=True)
    return np.array([Metrics.of(*pair).rmse for pair in pairs])


def _really_read(prepared: Prepared, rows: Mask) -> Mask:
    """Those without a stand-in, if they are enough: in service, its cost is added on top."""
    read = rows & ~prepared.stood_in
    return read if read.sum() >= _ENOUGH_READ else rows


def cold_start_errors(estimator: Estimator, x: Floats, timeline: Timeline) -> Floats:
    """Targets by steps since the start: the RMS change when the last rows lose their history."""
    length = max(1, min(_LONGEST, len(x) // _TRIALS))
    if estimator.dead_time > max(length / 2, LONGEST_ON_GRID):  # The warm-up must outlast it.
        length = min(int(2 * estimator.dead_time), len(x) // 2)
    rows = slice(-length * min(len(x), _TRIALS + 4), None)
    if not estimator.remembers:
        rows = slice(-length, None)
    x, timeline = x[rows], timeline[rows]
    age = np.arange(len(x)) % length
    warm = estimator.estimate(x, timeline).mean
    cold = estimator.estimate(x, timeline.cut_before(age == 0)).mean
    squares = np.nan_to_num(cold - warm) ** 2
    by_age = np.array([np.bincount(age, column) / np.bincount(age) for column in squares.T])
    # Read from the end, so that a lucky step does not end the warm-up early.
    return np.sqrt(np.maximum.accumulate(by_age[:, ::-1], axis=1)[:, ::-1])
