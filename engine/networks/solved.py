"""Networks whose output weights are solved by least squares, leaving only the hidden layer."""

from abc import abstractmethod

import numpy as np

from engine.networks.activations import ACTIVATIONS
from engine.networks.layers import Layers, stack
from engine.networks.network import Network
from engine.networks.ridge import mean_products, ridge
from engine.networks.sample import Sample
from engine.schema import Floats

# Far above the rounding of single-precision sums, so every candidate's system can be solved.
_LEAST_PENALTY = 1e-5
_TILE_ROWS = 512
_GROUP_UNITS = 256  # hidden units handled together, so that a tile stays in the cache

_activate = ACTIVATIONS["tanh"].value


class Solved(Network):
    """Weights: each hidden unit's bias and input weights."""

    @property
    @abstractmethod
    def links(self) -> int:
        """How many rows of x feed the outputs directly."""

    @property
    def size(self) -> int:
        return self.hidden * (1 + self.inputs)

    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        upper = self._first_limits(weight_limit, bias_limit).astype(np.float32)
        return -upper, upper

    def solve(self, population: Floats, sample: Sample) -> tuple[Layers, Floats]:
        """Every candidate with its best output weights, and its mean squared error."""
        first = population.reshape(len(population), self.hidden, -1)
        step = max(_GROUP_UNITS // self.hidden, 1)
        shared = mean_products(sample, lambda x: x[: self.links])
        groups = [
            self._solve_group(first[start : start + step], sample, shared)
            for start in range(0, len(first), step)
        ]
        weights, errors = (np.concatenate(parts) for parts in zip(*groups, strict=True))
        return self._layers(first, weights.astype(first.dtype)), errors

    def solve_with_care(self, weights: Floats, train: Sample, validation: Sample) -> Layers:
        """One candidate, in double precision and with the penalty that suits the data."""
        first = weights.reshape(self.hidden, -1).astype(np.float64)
        fitted, held_out = (
            mean_products(sample, lambda x: np.vstack([x[: self.links], _activate(first @ x)]))
            for sample in (train, validation)
        )
        return self._layers(first[None], ridge(fitted, held_out, len(train), self.targets)[None])

    def _solve_group(self, first: Floats, sample: Sample, shared: Floats) -> tuple[Floats, Floats]:
        count, links, free = len(first), self.links, self.links + self.hidden
        among = np.zeros((count, self.hidden, self.hidden))
        across = np.zeros((count * self.hidden, len(shared)))
        for x, y in sample.tiles(count * self.hidden, _TILE_ROWS):
            units = _activate(stack(first) @ x)
            across += units @ np.vstack([x[:links], y]).T
            units = units.reshape(count, self.hidden, -1)
            among += units @ units.mT
        across = across.reshape(count, self.hidden, -1) / len(sample)

        gram, right = np.empty((count, free, free)), np.empty((count, free, self.targets))
        gram[:, :links, :links], right[:, :links] = shared[:links, :links], shared[:links, links:]
        gram[:, links:, :links], right[:, links:] = across[..., :links], across[..., links:]
        gram[:, :links, links:], gram[:, links:, links:] = (
            across[..., :links].mT,
            among / len(sample),
        )
        # Without a penalty, a search on few rows finds large weights that fit the noise.
        penalty = max(1 / len(sample), _LEAST_PENALTY)
        weights = np.linalg.solve(gram + penalty * np.eye(free), right)
        explained = (weights * (right + penalty * weights)).sum(axis=(1, 2))
        errors = (shared.diagonal()[links:].sum() - explained) / self.targets
        return weights.mT, np.maximum(errors, 0)

    def _layers(self, first: Floats, weights: Floats) -> Layers:
        return Layers("tanh", first, weights[..., self.links :], weights[..., : self.links])


class ExtremeLearning(Solved):
    """ELM: the outputs see the hidden units and a bias."""

    @property
    def links(self) -> int:
        return 1


class FastLearning(Solved):
    """FLN: the outputs also see the inputs."""

    @property
    def links(self) -> int:
        return 1 + self.inputs
