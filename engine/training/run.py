"""A plan's seeds brought together: the best one becomes a model, with calibrated intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.split import Part
from engine.data.table import Table
from engine.model.calibrated import CalibratedEstimator
from engine.model.calibration import Calibration
from engine.model.model import Model, Provenance
from engine.model.trust import STRANGE
from engine.reading import remember
from engine.study.definition import Study
from engine.study.preparation import prepare
from engine.study.prepared import Prepared, check_trainable
from engine.study.stops import find_running_condition
from engine.training.calibrating import calibrate, coverage_of, usual_errors
from engine.training.catalogue import lookup, settings_of
from engine.training.checking import fit_checks
from engine.training.fitting import Fit
from engine.training.plan import AUTO, Plan, check_fits
from engine.training.trial import Trial

Task = tuple[Prepared, int]
"""Rows to train on, and a seed."""
_SPOILED_RATIO, _FAR_WIDER = 1.5, 10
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
    run_tasks: Callable[[dict[int, Task]], list[Trial]],
) -> Run:
    """Score each seed, and refit the best. The tasks are numbered through the whole run.

    `run_tasks` may work through those that it is given in any way: none depends on another.
    """
    check_trainable(prepared)
    check_fits(plan, prepared.study)
    _check_repeats(prepared, plan)
    tasks = {number: (prepared, seed) for number, seed in enumerate(plan.seeds)}
    whole = _with_test_rows(table, prepared, plan) if plan.refit else None
    if whole and plan.repeats == 1:  # The best seed is known, so its refit need not wait.
        tasks[1] = whole, plan.seed
    done = run_tasks(tasks)
    trials = done[: plan.repeats]
    best = min(trials, key=lambda trial: trial.error)
    calibrated, learned_from = calibrate(prepared, best.fit), prepared
    coverage, usual = coverage_of(calibrated, prepared), usual_errors(prepared, best.predicted)
    if whole:
        [refit] = done[plan.repeats :] or run_tasks({plan.repeats: (whole, best.seed)})
        level, witness, tested = prepared, best, calibrated
        if whole.lift.any():
            # The scored fit's errors are mostly the step, which the refit is rid of. So the same
            # split is fitted once more at the newest level, to show what errors are left.
            level = _lifted(prepared, whole.lift)
            [witness] = run_tasks({plan.fits: (level, best.seed)})
            tested = calibrate(level, witness.fit)
        newer = calibrate(whole, _out_of_time(refit.fit, whole, level, witness, tested))
        spoiled = _spoiled(prepared, best, refit.predicted - whole.lift)
        if not (spoiled or _far_wider(calibrated, newer)):
            calibrated, learned_from = newer, whole
            if level is not prepared:
                coverage, usual = coverage_of(tested, level), usual_errors(level, witness.predicted)
    checks = fit_checks(learned_from, calibrated.estimator, usual + 1e-9 * prepared.target_spread)
    defaults = {name: field.default for name, field in settings_of(plan.method).items()}
    provenance = Provenance(
        method=lookup(plan.method).title,
        settings=defaults | plan.settings,
        seed=best.seed,
        files=tuple(files),
        period=None if table.time is None else (table.time.min(), table.time.max()),
        split=prepared.study.split,
        scores=best.scores,
        coverage=coverage,
        refitted=learned_from is whole,
        trained_on=date.today(),
    )
    model = Model(
        reading=remember(table),
        cleaner=learned_from.cleaner,
        checks=checks,
        calibrated=calibrated,
        provenance=provenance,
        usual_errors=tuple(usual.tolist()),
    )
    return Run(trials, best, model)


def _lifted(prepared: Prepared, lift: Floats) -> Prepared:
    for_scoring, for_training = (
        replace(signals, y=signals.y + lift)
        for signals in (prepared.for_scoring, prepared.for_training)
    )
    return replace(prepared, for_scoring=for_scoring, for_training=for_training)


def _out_of_time(
    refit: Fit, whole: Prepared, prepared: Prepared, trial: Trial, tested: CalibratedEstimator
) -> Fit:
    """The refit, with honest estimates to calibrate on.

    Its validation rows may lie between rows that it learned from, which flatters it. Its intervals
    then come from the trial's errors on the later rows, apart from any that were strange to that
    fit and are not to this one.
    """
    if prepared.study.split.folded or refit.refits_on_validation:
        return refit
    later = (prepared.part != Part.TRAINING) & prepared.kept & whole.kept
    later &= (prepared.part != Part.TEST) | (
        tested.familiarity.novelty(prepared.for_scoring.x) < STRANGE
    )
    return replace(refit, out_of_time=np.where(later[:, None], trial.predicted, np.nan))


def _with_test_rows(table: Table, prepared: Prepared, plan: Plan) -> Prepared | None:
    """The test rows are the newest, so they join a part that the method's weights are fitted to.

    Auto ends by fitting its validation rows too. Other methods only stop by theirs.
    """
    validates = plan.method == AUTO and not prepared.study.split.folded
    try:
        whole = prepare(
            table, _with_late_stop(table, prepared), Part.VALIDATION if validates else Part.TRAINING
        )
        check_trainable(whole)
    except InputError:  # The cleaning takes all those rows, say. The scored model still stands.
        return None
    return whole.at_newest_level()


def _with_late_stop(table: Table, prepared: Prepared) -> Study:
    """The recipe was drawn up without the test rows, so it knows nothing of a first stop there."""
    study, numbers = prepared.study, table.values.select_dtypes("number")
    used = numbers[[tag for tag in (*study.inputs, *study.targets) if tag in numbers]]
    found = not study.recipe.running and find_running_condition(
        used.iloc[prepared.order], list(study.inputs), study.targets, table.units
    )
    if not found:
        return study
    earlier = used[found.tag].to_numpy()[prepared.order[prepared.part != Part.TEST]]
    if found.excludes(earlier).any():  # Then it is by choice that there is no condition.
        return study
    return study.model_copy(
        update={"recipe": study.recipe.model_copy(update={"running": (found,)})}
    )


def _check_repeats(prepared: Prepared, plan: Plan) -> None:
    most = max(1, _MOST_ESTIMATES // prepared.for_scoring.y.size - plan.refit)
    if plan.repeats > most:
        raise InputError(
            _(
                "{repeats} repeats on so many rows need too much memory. Ask for at most {most}."
            ).format(repeats=plan.repeats, most=most)
        )


def _spoiled(prepared: Prepared, scored: Trial, refit: Floats) -> bool:
    """Whether the test rows taught the refit something that is false of all the others.

    The recipe was drawn up without them, so it may let a fault among them through.
    """
    rows = prepared.kept & (prepared.part != Part.TEST)
    before, after = (
        np.sqrt(prepared.losses(predicted, rows).mean()) for predicted in (scored.predicted, refit)
    )
    return bool(after > _SPOILED_RATIO * max(before, scored.error, _NEGLIGIBLE_ERROR))


def _far_wider(before: CalibratedEstimator, after: CalibratedEstimator) -> bool:
    """Whether such a fault would blow the intervals up."""

    def size(one: Calibration) -> float:
        return one.spread * max(one.residual.variance(np.zeros(1))[0] ** 0.5, _NEGLIGIBLE_ERROR)

    pairs = zip(before.calibrations, after.calibrations, strict=True)
    return any(size(new) > _FAR_WIDER * size(old) for old, new in pairs)
