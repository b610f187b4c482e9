"""What every network method does before and after its own training."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.fitting import Report, Rows, Trace
from engine.language import N_
from engine.methods import Fit, StaticMethod
from engine.methods.progress import Progress
from engine.networks.layers import Layers
from engine.networks.sample import Sample, Scaling
from engine.predictors.layered import NetworkPredictor

EXTRA_UNITS = range(1, 11)

Hidden = Annotated[
    int | None,
    Field(
        ge=1,
        le=200,
        title=N_("Hidden units"),
        description=N_(
            "More units follow more bends, and overfit sooner. "
            "Leave empty to go by the numbers of inputs and rows."
        ),
    ),
]


@dataclass(frozen=True)
class Task:
    """One fit's scaled rows, random numbers and progress."""

    train: Sample
    validation: Sample
    rng: np.random.Generator
    progress: Progress

    def usual_hidden(self, extra: int | None = None) -> int:
        """The textbook rule. Unless given, its constant gains one for each doubling of the rows."""
        columns = self.train.inputs + self.train.targets
        if extra is None:
            doublings = math.log2(len(self.train) / (1 + columns))
            extra = int(np.clip(doublings, EXTRA_UNITS[0], EXTRA_UNITS[-1]))
        return round(math.sqrt(columns)) + extra

    def errors(self, layers: Layers) -> tuple[float, float]:
        """A lone candidate's mean squared error on the training and the validation rows."""
        return float(layers.errors(self.train)[0]), float(layers.errors(self.validation)[0])

    def thinned(self, most: int | None) -> "Task":
        train, validation = (rows.thinned(most, self.rng) for rows in (self.train, self.validation))
        return replace(self, train=train, validation=validation)


class Trained(NamedTuple):
    layers: Layers
    evaluations: int
    stop: str


class NetworkMethod(StaticMethod):
    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        progress, scaling = Progress(report), Scaling(train)
        fitted, held_out = (scaling.sample(rows, progress.pulse) for rows in (train, validation))
        # A wild candidate may overflow; its score is then not finite, and it loses.
        with np.errstate(over="ignore", invalid="ignore"):
            layers, evaluations, stop = self.learn(Task(fitted, held_out, rng, progress))
        hidden = layers.first.shape[1]
        trace = Trace(curve=progress.finish(), hidden=hidden, evaluations=evaluations, stop=stop)
        return Fit(NetworkPredictor.unscaled(layers, scaling), trace)

    @abstractmethod
    def learn(self, task: Task) -> Trained: ...
