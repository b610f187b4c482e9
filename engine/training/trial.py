"""One method on one study, with one seed."""

import time
from dataclasses import dataclass, replace

import numpy as np

from engine.base.schema import Array, Floats
from engine.data.split import Part
from engine.features.training_set import TrainingSet
from engine.model.metrics import Metrics, Score, block_losses
from engine.study.bounds import bounded
from engine.study.prepared import Prepared
from engine.training.catalogue import configure
from engine.training.fitting import Fit, Report, portion
from engine.training.methods import Method
from engine.training.plan import Plan

_REHEARSAL_SHARE = 0.75


@dataclass(frozen=True)
class Trial:
    """What one seed gave."""

    seed: int
    fit: Fit
    predicted: Array
    """For every row in time order; for a validation row, by members that did not train on it."""
    scores: tuple[Score, ...]
    losses: Array
    """Squared validation errors over the targets' training variance, in blocks."""
    error: float
    """The root of their mean: what every choice between models goes by."""
    seconds: float


def run_trial(prepared: Prepared, plan: Plan, seed: int, report: Report) -> Trial:
    started = time.perf_counter()
    method = configure(plan.method, plan.settings)
    fit = _learn(method, TrainingSet.of(prepared), np.random.default_rng(seed), report)
    seconds = time.perf_counter() - started

    served = fit.estimator.estimate(prepared.for_scoring.x, prepared.for_scoring.timeline).mean
    served, held_out = (bounded(prepared.cleaner, one) for one in (served, fit.held_out.mean))
    validation = prepared.rows(Part.VALIDATION)
    predicted = np.where(validation[:, None], held_out, served)
    scores = tuple(
        _score(prepared, seed, target, part, predicted if part == Part.VALIDATION else served)
        for target in range(served.shape[1])
        for part in Part
        if prepared.rows(part).any()
    )
    losses = prepared.losses(predicted, validation)
    error = float(np.sqrt(losses.mean()))
    return Trial(seed, fit, predicted, scores, block_losses(losses), error, seconds)


def _learn(method: Method, data: TrainingSet, rng: np.random.Generator, report: Report) -> Fit:
    """Folds of a history learn from both sides of the rows that they validate on, which a model
    in service never can. So their intervals come from one more fit, on earlier rows only.
    """
    if len(data.folds) == 1 or not data.timeline.linked:
        return method.train(data, rng, report)
    fit = method.train(data, rng, portion(report, 0, 2))
    rows = np.union1d(*data.folds[0])
    earlier, later = np.split(rows, [round(_REHEARSAL_SHARE * len(rows))])
    rehearsal = method.train(replace(data, folds=[(earlier, later)]), rng, portion(report, 1, 2))
    return replace(fit, out_of_time=rehearsal.held_out.mean)


def _score(prepared: Prepared, seed: int, target: int, part: Part, predicted: Floats) -> Score:
    rows = prepared.rows(part)
    return Score(
        seed=seed,
        target=prepared.cleaner.targets[target].name,
        part=part,
        metrics=Metrics.of(prepared.for_scoring.y[rows, target], predicted[rows, target]),
    )
