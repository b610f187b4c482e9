"""A plan's seeds brought together: the best one becomes a model, with calibrated intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.split import Part
from engine.data.table import Table
from engine.model.calibrated import CalibratedEstimator
from engine.model.calibration import Calibration, Evidence
from engine.model.familiarity import Familiarity
from engine.model.model import Model, Provenance
from engine.model.stillness import patience
from engine.reading import remember
from engine.study.preparation import Prepared, check_trainable, prepare
from engine.training.catalogue import lookup, settings_of
from engine.training.cold_start import cold_start_errors
from engine.training.trial import Plan, Trial

Task = tuple[Prepared, int]
"""Rows to train on, and a seed."""
_SPOILED_RATIO = 1.5
_NEGLIGIBLE_ERROR = 0.01
_MOST_ESTIMATES = 60_000_000
"""Over all seeds, rows and targets. Each is held in three arrays until the best seed is known."""


@dataclass(frozen=True)
class Run:
    trials: Sequence[Trial]
    best: Trial
    model: Model


def make_run(
    table: Table,
    files: Sequence[str],
    prepared: Prepared,
    plan: Plan,
    attempt_all: Callable[[list[Task]], list[Trial]],
) -> Run:
    """`attempt_all` may work through its tasks in any way: none depends on another."""
    _check_repeats(prepared, plan)
    whole = prepare(table, prepared.study, keep_test=False) if plan.refit else None
    if whole:
        check_trainable(whole)
    done = attempt_all([(rows, seed) for rows in (prepared, whole) if rows for seed in plan.seeds])
    trials, refits = done[: plan.repeats], done[plan.repeats :]
    best = kept = min(trials, key=lambda trial: trial.error)
    calibrated, cleaner = _calibrate(prepared, best), prepared.cleaner
    coverage = _coverage(prepared, calibrated)
    if whole:
        refit = min(refits, key=lambda trial: trial.error)
        if not _spoiled(prepared, best, refit):
            kept, calibrated, cleaner = refit, _calibrate(whole, refit), whole.cleaner
    plan = plan.model_copy(update={"refit": kept is not best})
    defaults = {name: field.default for name, field in settings_of(plan.method).items()}
    provenance = Provenance(
        method=lookup(plan.method).title,
        settings=defaults | plan.settings,
        seed=kept.seed,
        files=tuple(files),
        period=None if table.time is None else (table.time.min(), table.time.max()),
        split=prepared.study.split,
        scores=best.scores,
        coverage=coverage,
        refitted=plan.refit,
        trained_on=date.today(),
    )
    model = Model(
        reading=remember(table), cleaner=cleaner, calibrated=calibrated, provenance=provenance
    )
    return Run(trials, best, model)


def _check_repeats(prepared: Prepared, plan: Plan) -> None:
    most = max(1, _MOST_ESTIMATES // (prepared.for_scoring.y.size * (1 + plan.refit)))
    if plan.repeats > most:
        raise InputError(
            _(
                "{repeats} repeats on so many rows need too much memory. Ask for at most {most}."
            ).format(repeats=plan.repeats, most=most)
        )


def _spoiled(prepared: Prepared, scored: Trial, refit: Trial) -> bool:
    """Whether the test rows taught the refit something that is false of all the others.

    The recipe was drawn up without them, so it may let a stop or a fault among them through.
    """
    rows = prepared.kept & (prepared.part != Part.TEST)
    before, after = (
        np.sqrt(prepared.losses(trial.predicted, rows).mean()) for trial in (scored, refit)
    )
    return bool(after > _SPOILED_RATIO * max(before, scored.error, _NEGLIGIBLE_ERROR))


def _calibrate(prepared: Prepared, trial: Trial) -> CalibratedEstimator:
    taught, fit = prepared.for_training, trial.fit
    training, validation = (
        np.flatnonzero(prepared.rows(part)) for part in (Part.TRAINING, Part.VALIDATION)
    )
    seen = np.union1d(training, validation)
    fitted = seen if fit.refits_on_validation else training
    familiarity = Familiarity.fit(taught.x, fitted, validation)
    history = taught[: seen[-1] + 1]
    cold_starts = cold_start_errors(fit.estimator, history.x, history.timeline)
    means = fit.held_out.mean if fit.out_of_time is None else fit.out_of_time
    rows = np.flatnonzero(~np.isnan(means).any(axis=1))
    novelty, timeline = familiarity.novelty(taught.x[rows]), taught.timeline[rows]
    calibrations = tuple(
        Calibration.fit(
            Evidence(mean[rows], disagreement[rows], novelty, timeline),
            y[rows],
            y[seen],
            cold_start,
        )
        for mean, disagreement, y, cold_start in zip(
            *(each.T for each in (means, fit.held_out.disagreement, taught.y)),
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


def _coverage(prepared: Prepared, calibrated: CalibratedEstimator) -> tuple[float, ...]:
    served, test = prepared.for_scoring, prepared.rows(Part.TEST)
    bands, _novelty = calibrated.bands(served, np.full_like(served.y, np.nan))
    return tuple(
        float(np.mean((np.abs(measured - band.raw) <= band.half_width)[test]))
        for band, measured in zip(bands, served.y.T, strict=True)
    )
