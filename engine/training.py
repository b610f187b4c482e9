"""One method on one study, with one seed."""

import time
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from engine.evaluation.comparison import block_losses
from engine.evaluation.metrics import Metrics, Score
from engine.fitting import Report
from engine.language import _
from engine.lesson import Learned
from engine.methods.catalogue import configure, lookup
from engine.model import Setting
from engine.preparation import Prepared
from engine.schema import Floats, Frozen
from engine.split import Part

MOST_REPEATS = 100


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
    def title(self) -> str:
        title = _(lookup(self.method).title)
        return _("{method}, refitted").format(method=title) if self.refit else title


@dataclass(frozen=True)
class Attempt:
    """What one seed gave."""

    seed: int
    learned: Learned
    predicted: Floats
    """For every row in time order; for a validation row, by members that did not train on it."""
    scores: tuple[Score, ...]
    losses: Floats
    """Squared validation errors over the targets' training variance, in blocks."""
    error: float
    """The root of their mean: what every choice between models goes by."""
    seconds: float


def attempt(prepared: Prepared, plan: Plan, seed: int, report: Report) -> Attempt:
    started = time.perf_counter()
    method = configure(plan.method, plan.settings)
    learned = method.train(prepared.lesson(), np.random.default_rng(seed), report)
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


def _score(prepared: Prepared, seed: int, target: int, part: Part, predicted: Floats) -> Score:
    rows = prepared.rows(part)
    return Score(
        seed=seed,
        target=prepared.cleaner.targets[target].name,
        part=part,
        metrics=Metrics.of(prepared.served.y[rows, target], predicted[rows, target]),
    )
