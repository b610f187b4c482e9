"""What every network method does before and after its own training."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.language import N_
from engine.learning.fitting import Report, Rows, Trace
from engine.methods import Fit, StaticMethod
from engine.methods.narrowing import find_mixtures, mixed, too_wide, unmixed
from engine.methods.progress import Progress
from engine.networks.layers import Layers
from engine.networks.sample import Sample, Scaling
from engine.predictors.layered import NetworkPredictor
from engine.refiners.refinement import TOO_WIDE

EXTRA_UNITS = range(1, 11)
_MOST_DRAWN_ROWS = 50_000

NARROWED = N_(
    "There were too many inputs for so few rows, so the network learned from a few inputs and "
    "sums of inputs that bear on the target."
)
NARROWED_AND_HANDED_OVER = N_(
    "There were too many inputs for so few rows, so the network learned from a few inputs and "
    "sums of inputs that bear on the target. It still had too many weights for "
    "Levenberg-Marquardt, so L-BFGS trained it instead."
)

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

    @cached_property
    def drawn(self) -> "Task":
        """The rows for all but the last stage. More would prolong it, and teach it little."""
        return self.thinned(_MOST_DRAWN_ROWS)


class Trained(NamedTuple):
    layers: Layers
    evaluations: int
    stop: str


class NetworkMethod(StaticMethod):
    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        progress = Progress(report)
        if not too_wide(*train.x.shape):
            return Fit(*self._fit(train, validation, rng, progress))
        mixtures = find_mixtures(train, validation, rng, progress.pulse)
        network, trace = self._fit(
            mixed(train, mixtures), mixed(validation, mixtures), rng, progress
        )
        stop = NARROWED_AND_HANDED_OVER if trace.stop == TOO_WIDE else NARROWED
        return Fit(unmixed(network, mixtures), trace.model_copy(update={"stop": stop}))

    def _fit(
        self, train: Rows, validation: Rows, rng: np.random.Generator, progress: Progress
    ) -> tuple[NetworkPredictor, Trace]:
        scaling = Scaling(train)
        fitted, held_out = (scaling.sample(rows, progress.pulse) for rows in (train, validation))
        # A wild candidate may overflow; its score is then not finite, and it loses.
        with np.errstate(over="ignore", invalid="ignore"):
            layers, evaluations, stop = self.learn(Task(fitted, held_out, rng, progress))
        hidden = layers.first.shape[1]
        trace = Trace(curve=progress.finish(), hidden=hidden, evaluations=evaluations, stop=stop)
        return NetworkPredictor.unscaled(layers, scaling), trace

    @abstractmethod
    def learn(self, task: Task) -> Trained: ...
