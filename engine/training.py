"""One method on one study: a fit per seed, and the run that they make together."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from pydantic import Field

from engine.evaluation.comparison import block_losses
from engine.evaluation.metrics import Metrics, Score
from engine.fitting import Point, Report, Rows, Trace
from engine.language import _
from engine.methods.catalogue import configure, lookup, settings_of
from engine.methods.predictors import Predictor
from engine.model import Model, Provenance, Setting, estimate
from engine.preparation import Prepared
from engine.reading import remember
from engine.schema import Floats, Frozen
from engine.split import Part
from engine.table import Table

COVERAGE = 0.9
MOST_REPEATS = 100


class Plan(Frozen):
    method: str
    settings: dict[str, Setting] = Field(default_factory=dict)
    """Only those that differ from the method's defaults."""
    repeats: int = Field(1, ge=1, le=MOST_REPEATS)
    seed: int = Field(0, ge=0, le=1_000_000_000)

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats)

    @property
    def title(self) -> str:
        return _(lookup(self.method).title)


@dataclass(frozen=True)
class Attempt:
    """What one seed gave."""

    seed: int
    members: tuple[Predictor, ...]
    trace: Trace
    predicted: Floats
    """For every row in time order; with folds, by the member that did not train on the row."""
    scores: tuple[Score, ...]
    losses: Floats
    """Squared validation errors over the targets' training variance, in blocks."""
    error: float
    """The root of their mean: what every choice between models goes by."""
    seconds: float


@dataclass(frozen=True)
class Run:
    attempts: tuple[Attempt, ...]
    best: Attempt
    model: Model


def attempt(prepared: Prepared, plan: Plan, seed: int, report: Report) -> Attempt:
    started = time.perf_counter()
    method, taught = configure(plan.method, plan.settings), prepared.taught
    folds = prepared.split.folds(prepared.part, prepared.kept)
    rng = np.random.default_rng(seed)
    fits = []
    for number, fold in enumerate(folds):

        def report_fold(share: float, point: Point | None, number: int = number) -> None:
            report((number + share) / len(folds), None if number else point)

        training, validation = (Rows(taught.x[rows], taught.y[rows]) for rows in fold)
        fits.append(method.fit(training, validation, rng, report_fold))
    members = tuple(fit.predictor for fit in fits)
    seconds = time.perf_counter() - started

    served = estimate(members, prepared.served)
    held_out = served.copy()
    for member, (_training, rows) in zip(members, folds, strict=True):
        held_out[rows] = member.predict(prepared.served.x[rows])
    scores = tuple(
        _score(prepared, seed, target, part, held_out if part == Part.VALIDATION else served)
        for target in range(served.shape[1])
        for part in Part
    )
    errors = (held_out - prepared.served.y)[prepared.rows(Part.VALIDATION)]
    losses = np.mean((errors / prepared.target_spread) ** 2, axis=1)
    error = float(np.sqrt(losses.mean()))
    return Attempt(
        seed, members, fits[0].trace, held_out, scores, block_losses(losses), error, seconds
    )


def conclude(
    table: Table, files: Sequence[str], prepared: Prepared, plan: Plan, attempts: Sequence[Attempt]
) -> Run:
    """The run's model is the seed that did best on validation rows."""
    best = min(attempts, key=lambda attempt: attempt.error)
    inputs = prepared.taught.x[prepared.rows(Part.TRAINING)]
    errors = (best.predicted - prepared.served.y)[prepared.rows(Part.VALIDATION)]
    defaults = {name: field.default for name, field in settings_of(plan.method).items()}
    model = Model(
        reading=remember(table),
        cleaner=prepared.cleaner,
        members=best.members,
        seen=np.array([inputs.min(axis=0), inputs.max(axis=0)]),
        half_width=conformal_half_width(errors),
        provenance=Provenance(
            method=plan.title,
            settings=defaults | plan.settings,
            seed=best.seed,
            files=tuple(files),
            period=None if table.time is None else (table.time.min(), table.time.max()),
            split=prepared.split,
            scores=best.scores,
            trained_on=date.today(),
        ),
    )
    return Run(tuple(attempts), best, model)


def conformal_half_width(errors: Floats) -> Floats:
    """The size that 90% of new errors stay within, if they are like these."""
    rank = min(len(errors), int(np.ceil((len(errors) + 1) * COVERAGE)))
    return np.sort(np.abs(errors), axis=0)[rank - 1]


def _score(prepared: Prepared, seed: int, target: int, part: Part, predicted: Floats) -> Score:
    rows = prepared.rows(part)
    return Score(
        seed=seed,
        target=prepared.cleaner.targets[target].name,
        part=part,
        metrics=Metrics.of(prepared.served.y[rows, target], predicted[rows, target]),
    )
