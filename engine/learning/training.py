"""One method on one study, with one seed."""

import time
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from engine.evaluation.comparison import block_losses
from engine.evaluation.metrics import Metrics, Score
from engine.language import _
from engine.learning.fitting import Report, portion
from engine.learning.lesson import Learned, Lesson
from engine.methods import Method
from engine.methods.catalogue import configure, lookup
from engine.models.model import Setting
from engine.schema import Array, Floats, Frozen
from engine.tables.preparation import Prepared
from engine.tables.split import Part

MOST_REPEATS = 100
_REHEARSAL_SHARE = 0.75


class Plan(Frozen):
    method: str
    settings: dict[str, Setting] = Field(default_factory=dict)
    """Only those that differ from the method's defaults."""
    repeats: int = Field(1, ge=1, le=MOST_REPEATS)
    seed: int = Field(0, ge=0, le=1_000_000_000)
    refit: bool = False
    """Score as usual, but keep a model that has also learned from the test rows."""

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats)

    @property
    def fits(self) -> int:
        return self.repeats * (1 + self.refit)

    @property
    def title(self) -> str:
        title = _(lookup(self.method).title)
        return _("{method}, refitted").format(method=title) if self.refit else title


@dataclass(frozen=True)
class Attempt:
    """What one seed gave."""

    seed: int
    learned: Learned
    predicted: Array
    """For every row in time order; for a validation row, by members that did not train on it."""
    scores: tuple[Score, ...]
    losses: Array
    """Squared validation errors over the targets' training variance, in blocks."""
    error: float
    """The root of their mean: what every choice between models goes by."""
    seconds: float


def attempt(prepared: Prepared, plan: Plan, seed: int, report: Report) -> Attempt:
    started = time.perf_counter()
    method = configure(plan.method, plan.settings)
    learned = _learn(method, prepared.lesson(), np.random.default_rng(seed), report)
    seconds = time.perf_counter() - started

    served = learned.estimator.estimate(prepared.served.x, prepared.served.timeline).mean
    validation = prepared.rows(Part.VALIDATION)
    predicted = np.where(validation[:, None], learned.held_out.mean, served)
    scores = tuple(
        _score(prepared, seed, target, part, predicted if part == Part.VALIDATION else served)
        for target in range(served.shape[1])
        for part in Part
        if prepared.rows(part).any()
    )
    losses = prepared.losses(predicted, validation)
    error = float(np.sqrt(losses.mean()))
    return Attempt(seed, learned, predicted, scores, block_losses(losses), error, seconds)


def _learn(method: Method, lesson: Lesson, rng: np.random.Generator, report: Report) -> Learned:
    """Folds of a history learn from both sides of the rows that they validate on, which a model
    in service never can. So their intervals come from one more fit, on earlier rows only.
    """
    if len(lesson.folds) == 1 or not lesson.timeline.linked:
        return method.train(lesson, rng, report)
    learned = method.train(lesson, rng, portion(report, 0, 2))
    rows = np.union1d(*lesson.folds[0])
    earlier, later = np.split(rows, [round(_REHEARSAL_SHARE * len(rows))])
    rehearsal = method.train(replace(lesson, folds=[(earlier, later)]), rng, portion(report, 1, 2))
    return replace(learned, out_of_time=rehearsal.held_out.mean)


def _score(prepared: Prepared, seed: int, target: int, part: Part, predicted: Floats) -> Score:
    rows = prepared.rows(part)
    return Score(
        seed=seed,
        target=prepared.cleaner.targets[target].name,
        part=part,
        metrics=Metrics.of(prepared.served.y[rows, target], predicted[rows, target]),
    )
