"""What every network method does before and after its own training."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.model.predictors.layered import NetworkPredictor
from engine.networks.layers import Layers
from engine.networks.sample import Rows, Sample, Scaling
from engine.optimisers.refiners.refinement import TOO_WIDE
from engine.training.methods import StaticMethod
from engine.training.methods.monitor import Monitor
from engine.training.methods.narrowing import find_mixtures, mixed, too_wide, unmixed

EXTRA_UNITS = range(1, 11)  # the textbook range of the constant in `usual_hidden`
_SUBSAMPLE_ROWS = 50_000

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
class Problem:
    """One fit's scaled rows, random numbers and progress monitor."""

    train: Sample
    validation: Sample
    rng: np.random.Generator
    monitor: Monitor

    def usual_hidden(self, extra: int | None = None) -> int:
        """sqrt(inputs + targets) + extra. By default, each doubling of the rows adds one."""
        columns = self.train.inputs + self.train.targets
        if extra is None:
            doublings = math.log2(len(self.train) / (1 + columns))
            extra = int(np.clip(doublings, EXTRA_UNITS[0], EXTRA_UNITS[-1]))
        return round(math.sqrt(columns)) + extra

    def errors(self, layers: Layers) -> tuple[float, float]:
        """One network's mean squared error on the training and the validation rows."""
        return float(layers.errors(self.train)[0]), float(layers.errors(self.validation)[0])

    def thinned(self, most: int | None) -> "Problem":
        train, validation = (rows.thinned(most, self.rng) for rows in (self.train, self.validation))
        return replace(self, train=train, validation=validation)

    @cached_property
    def subsample(self) -> "Problem":
        """The rows for all but the last stage: more would cost time and add little."""
        return self.thinned(_SUBSAMPLE_ROWS)


class NetworkMethod(StaticMethod):
    def fit(
        self, train: Rows, validation: Rows, rng: np.random.Generator, monitor: Monitor
    ) -> NetworkPredictor:
        mixtures = None
        if too_wide(*train.x.shape):
            mixtures = find_mixtures(train, validation, rng, monitor.pulse)
            train, validation = mixed(train, mixtures), mixed(validation, mixtures)
        scaling = Scaling(train)
        fitted, held_out = (scaling.sample(rows, monitor.pulse) for rows in (train, validation))
        # A wild candidate may overflow; its score is then not finite, and it loses.
        with np.errstate(over="ignore", invalid="ignore"):
            layers = self.learn(Problem(fitted, held_out, rng, monitor))
        monitor.hidden = layers.first.shape[1]
        network = NetworkPredictor.unscaled(layers, scaling)
        if mixtures is None:
            return network
        monitor.stop = NARROWED_AND_HANDED_OVER if monitor.stop == TOO_WIDE else NARROWED
        return unmixed(network, mixtures)

    @abstractmethod
    def learn(self, problem: Problem) -> Layers:
        """Train one network, and tell the monitor why the training stopped."""
