"""A plan's seeds brought together: the best one becomes a model, with calibrated intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from engine.errors import InputError
from engine.language import _
from engine.learning.training import Attempt, Plan
from engine.methods.catalogue import lookup, settings_of
from engine.models.model import Model, Outlook, Provenance
from engine.reading import remember
from engine.tables.preparation import Prepared, check_trainable, prepare
from engine.tables.split import Part
from engine.tables.table import Table
from engine.uncertainty.calibration import Calibration, Evidence
from engine.uncertainty.cold_start import cold_start_errors
from engine.uncertainty.familiarity import Familiarity
from engine.uncertainty.stillness import patience

Task = tuple[Prepared, int]
"""Rows to train on, and a seed."""
_SPOILED_RATIO = 1.5
_NEGLIGIBLE_ERROR = 0.01
_MOST_ESTIMATES = 60_000_000
"""Over all seeds, rows and targets. Each is held in three arrays until the best seed is known."""


@dataclass(frozen=True)
class Run:
    attempts: Sequence[Attempt]
    best: Attempt
    model: Model


def make_run(
    table: Table,
    files: Sequence[str],
    prepared: Prepared,
    plan: Plan,
    attempt_all: Callable[[list[Task]], list[Attempt]],
) -> Run:
    """`attempt_all` may work through its tasks in any way: none depends on another."""
    _check_repeats(prepared, plan)
    whole = prepare(table, prepared.study, keep_test=False) if plan.refit else None
    if whole:
        check_trainable(whole)
    done = attempt_all([(rows, seed) for rows in (prepared, whole) if rows for seed in plan.seeds])
    attempts, refits = done[: plan.repeats], done[plan.repeats :]
    best = kept = min(attempts, key=lambda attempt: attempt.error)
    outlook, cleaner = _calibrate(prepared, best), prepared.cleaner
    coverage = _coverage(prepared, outlook)
    if whole:
        refit = min(refits, key=lambda attempt: attempt.error)
        if not _spoiled(prepared, best, refit):
            kept, outlook, cleaner = refit, _calibrate(whole, refit), whole.cleaner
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
    model = Model(reading=remember(table), cleaner=cleaner, outlook=outlook, provenance=provenance)
    return Run(attempts, best, model)


def _check_repeats(prepared: Prepared, plan: Plan) -> None:
    most = max(1, _MOST_ESTIMATES // (prepared.served.y.size * (1 + plan.refit)))
    if plan.repeats > most:
        raise InputError(
            _(
                "{repeats} repeats on so many rows need too much memory. Ask for at most {most}."
            ).format(repeats=plan.repeats, most=most)
        )


def _spoiled(prepared: Prepared, scored: Attempt, refit: Attempt) -> bool:
    """Whether the test rows taught the refit something that is false of all the others.

    The recipe was drawn up without them, so it may let a stop or a fault among them through.
    """
    rows = prepared.kept & (prepared.part != Part.TEST)
    before, after = (
        np.sqrt(prepared.losses(attempt.predicted, rows).mean()) for attempt in (scored, refit)
    )
    return bool(after > _SPOILED_RATIO * max(before, scored.error, _NEGLIGIBLE_ERROR))


def _calibrate(prepared: Prepared, attempt: Attempt) -> Outlook:
    taught, learned = prepared.taught, attempt.learned
    training, validation = (
        np.flatnonzero(prepared.rows(part)) for part in (Part.TRAINING, Part.VALIDATION)
    )
    seen = np.union1d(training, validation)
    fitted = seen if learned.refits_on_validation else training
    familiarity = Familiarity.fit(taught.x, fitted, validation)
    history = taught[: seen[-1] + 1]
    cold_starts = cold_start_errors(learned.estimator, history.x, history.timeline)
    means = learned.held_out.mean if learned.out_of_time is None else learned.out_of_time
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
            *(each.T for each in (means, learned.held_out.disagreement, taught.y)),
            cold_starts,
            strict=True,
        )
    )
    return Outlook(
        estimator=learned.estimator,
        familiarity=familiarity,
        calibrations=calibrations,
        patience=patience(history.x, history.timeline),
    )


def _coverage(prepared: Prepared, outlook: Outlook) -> tuple[float, ...]:
    served, test = prepared.served, prepared.rows(Part.TEST)
    bands, _novelty = outlook.bands(served, np.full_like(served.y, np.nan))
    return tuple(
        float(np.mean((np.abs(measured - band.raw) <= band.half_width)[test]))
        for band, measured in zip(bands, served.y.T, strict=True)
    )
