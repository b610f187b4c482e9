"""The choice of refiner, and the rules that stop it."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats, Frozen
from engine.networks.network import Differentiable
from engine.networks.sample import Sample
from engine.optimisers.curve import Point
from engine.optimisers.refiners.levenberg_marquardt import bayesian, levenberg_marquardt
from engine.optimisers.refiners.momentum import momentum
from engine.optimisers.refiners.quasi_newton import quasi_newton

MOST_SECOND_ORDER_WEIGHTS = 1000
_WORTHWHILE_GAIN = 1e-3  # of the validation error; smaller gains do not reset the patience
_CURVATURE_ROWS, _ROWS_PER_WEIGHT = 10_000, 16

ALL_EPOCHS = N_("Training used all its epochs.")
REACHED_GOAL = N_("Training reached its error goal.")
CONVERGED = N_("Training stopped when the error could fall no further.")
VALIDATED = N_("Training stopped when the validation error no longer improved.")
TOO_WIDE = N_(
    "The network has too many weights for Levenberg-Marquardt, so L-BFGS trained it instead."
)


class Refiner(NamedTuple):
    steps: Callable[[Differentiable, Floats, Sample], Iterator[tuple[Floats, float]]]
    patience: int | None
    """Epochs to wait for a better validation error. None: no early stopping."""
    usual_epochs: int
    passes_per_epoch: float
    """With `usual_epochs`, an estimate of the work, for the progress report."""


class Refined(NamedTuple):
    weights: Floats
    stop: str
    epochs: int


class Refinement(Frozen):
    refiner: Literal["lm", "bayesian", "gdm", "lbfgs"] = Field(
        "lm",
        title=N_("Refiner"),
        description=N_(
            "How the weights are fine-tuned: Levenberg-Marquardt (lm), the same with Bayesian "
            "regularisation for few rows (bayesian), gradient descent with momentum (gdm), or "
            "L-BFGS for very many inputs (lbfgs)."
        ),
    )
    epochs: int = Field(
        1000,
        ge=0,
        le=100_000,
        title=N_("Epochs"),
        description=N_("The most passes of fine-tuning over the training rows. 0 skips it."),
    )
    patience: int | None = Field(
        None,
        ge=1,
        le=100_000,
        title=N_("Patience"),
        description=N_(
            "Stop after this many epochs without a better validation error. "
            "Leave empty to suit the refiner."
        ),
    )
    weight_decay: float = Field(
        0.01,
        ge=0,
        le=1,
        title=N_("Weight decay"),
        description=N_(
            "Makes Levenberg-Marquardt prefer small weights, which behave better in conditions "
            "that the training rows did not cover."
        ),
    )
    goal: float = Field(
        0,
        ge=0,
        le=1,
        title=N_("Error goal"),
        description=N_("Stop once the training RMSE is this share of the target's spread."),
    )

    def cost(self, network: Differentiable) -> float:
        """A guess at the work, in passes of one candidate over the training rows."""
        refiner = self._refiner(network)
        return refiner.passes_per_epoch * min(self.epochs, refiner.usual_epochs)

    def run(
        self,
        network: Differentiable,
        weights: Floats,
        train: Sample,
        validation: Sample,
        advance: Callable[[float, Point], None],
    ) -> Refined:
        """The weights with the least validation error, or without early stopping the last."""
        refiner = self._refiner(network)
        patience = self.patience or refiner.patience
        best, best_error, stop = weights, math.inf, CONVERGED
        milestone, milestone_epoch = math.inf, 0
        for epoch, (latest, error) in enumerate(refiner.steps(network, weights, train)):
            held_out = network.error(latest, validation)
            if held_out < best_error or patience is None:
                best, best_error = latest, held_out
            if held_out < milestone:
                milestone, milestone_epoch = held_out * (1 - _WORTHWHILE_GAIN), epoch
            share = max(epoch / max(self.epochs, 1), 1 - math.exp(-epoch / refiner.usual_epochs))
            advance(share, Point("refine", math.sqrt(error), math.sqrt(held_out)))
            if error <= self.goal**2:
                stop = REACHED_GOAL
            elif patience and epoch - milestone_epoch >= patience:
                stop = VALIDATED
            elif epoch >= self.epochs:
                stop = ALL_EPOCHS
            else:
                continue
            break
        return Refined(best, TOO_WIDE if self._too_wide(network) else stop, epoch)

    def _refiner(self, network: Differentiable) -> Refiner:
        if self._too_wide(network) or self.refiner == "lbfgs":
            return Refiner(quasi_newton, 100, 300, 6)
        if self.refiner == "gdm":
            return Refiner(momentum, 300, 1500, 6)
        passes = 8 + network.size / 4
        rows = max(_CURVATURE_ROWS, _ROWS_PER_WEIGHT * network.size)
        if self.refiner == "bayesian":
            return Refiner(partial(bayesian, curvature_rows=rows), None, 200, passes)
        steps = partial(levenberg_marquardt, weight_decay=self.weight_decay, curvature_rows=rows)
        return Refiner(steps, 20, 80, passes)

    def _too_wide(self, network: Differentiable) -> bool:
        return self.refiner in ("lm", "bayesian") and network.size > MOST_SECOND_ORDER_WEIGHTS
