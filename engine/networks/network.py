"""What searches and refiners need of a network."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.base.schema import Floats
from engine.networks.layers import Layers
from engine.networks.sample import Sample


@dataclass(frozen=True)
class Network(ABC):
    """A network's shape. Its weights are the rows of a population, laid out as it chooses."""

    inputs: int
    hidden: int
    targets: int

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        """A search's bounds. Single precision makes its points, and so their scoring, fast."""

    def start(self, count: int, rng: np.random.Generator) -> Floats:
        """Random weights to begin from when there is no search."""
        return rng.uniform(-1, 1, (count, self.size)).astype(np.float32)

    def _first_limits(self, weight_limit: float, bias_limit: float) -> Floats:
        """For a hidden layer laid out unit by unit, the bias first."""
        return np.tile([bias_limit] + [weight_limit] * self.inputs, self.hidden)


class Differentiable(Network):
    """A network whose weights a refiner can move downhill."""

    momentum: ClassVar[float]

    @property
    @abstractmethod
    def rates(self) -> Floats:
        """Gradient descent's first step size for each weight."""

    @property
    @abstractmethod
    def decays(self) -> Floats:
        """How hard each weight is pulled towards zero, as a share of the weight decay.

        Large output weights that cancel on the training rows extrapolate badly. Large input
        weights only sharpen a bend, so they get little decay.
        """

    @abstractmethod
    def layers(self, population: Floats) -> Layers: ...

    def feasible(self, weights: Floats) -> Floats:
        """The nearest weights that the network allows."""
        return weights

    def errors(self, population: Floats, sample: Sample) -> Floats:
        return self.layers(population).errors(sample)

    def error(self, weights: Floats, sample: Sample) -> float:
        return float(self.errors(weights[None], sample)[0])

    def gradients(self, population: Floats, sample: Sample) -> tuple[Floats, Floats]:
        """Each candidate's mean squared error, and its gradient."""
        errors, gradients = self.layers(population).gradients(sample)
        return errors, self.chain(population, gradients)

    def normal_equations(self, weights: Floats, sample: Sample) -> tuple[Floats, Floats]:
        """J'J and J'e, each divided by the number of errors."""
        one = weights[None]
        curvature, slope = self.layers(one).normal_equations(sample)
        return self.chain(one, self.chain(one, curvature).T), self.chain(one, slope[None])[0]

    def chain(self, population: Floats, derivatives: Floats) -> Floats:
        """Turn rows of derivatives over the layers into derivatives over the weights."""
        return derivatives
