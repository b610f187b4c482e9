"""Networks whose output weights are solved by least squares, leaving only the hidden layer."""

from abc import abstractmethod

import numpy as np

from engine.base.arrays import tile_slices
from engine.base.schema import Floats
from engine.features.regression import solve_ridge, tuned_ridge
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers import Layers, all_units
from engine.networks.network import Network
from engine.networks.sample import Sample

# Far above the rounding of single-precision sums, so every candidate's system can be solved.
_LEAST_PENALTY = 1e-5
_TILE_ROWS, _GROUP = 512, 12  # the units of so many candidates at a time stay in cache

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
        """Every candidate with its best output weights, and its mean squared error.

        The direct links are the same for all candidates, so they are eliminated once. That leaves
        each candidate a system no larger than its hidden layer, however many inputs there are.
        """
        first, links = population.reshape(len(population), self.hidden, -1), self.links
        # Without a penalty, a search on few rows finds large weights that fit the noise.
        penalty = max(1 / len(sample), _LEAST_PENALTY)
        shared = sample.mean_products(lambda x: x[:links], links)
        among, across = self._unit_products(first, sample)
        with_links, with_y = across[..., :links], across[..., links:]

        # With hundreds of right-hand sides, a product with the inverse is faster than solving.
        inverse = np.linalg.inv(shared[:links, :links] + penalty * np.eye(links))
        y_by_links = inverse @ shared[:links, links:]
        units_by_links = (all_units(with_links) @ inverse).reshape(with_links.shape).mT
        second = solve_ridge(
            among - with_links @ units_by_links, with_y - with_links @ y_by_links, penalty
        )
        direct = y_by_links - units_by_links @ second

        explained = sum(
            (weights * (products + penalty * weights)).sum(axis=(1, 2))
            for weights, products in ((second, with_y), (direct, shared[:links, links:]))
        )
        errors = np.maximum(shared.diagonal()[links:].sum() - explained, 0) / self.targets
        return Layers("tanh", first, *(w.mT.astype(first.dtype) for w in (second, direct))), errors

    def solve_final(self, weights: Floats, train: Sample, validation: Sample) -> Layers:
        """The chosen candidate, in double precision and with a penalty tuned to the data."""
        first = weights.reshape(self.hidden, -1).astype(np.float64)

        def features(x: Floats) -> Floats:
            return np.vstack([x[: self.links], _activate(first @ x)])

        fitted, held_out = (
            sample.mean_products(features, self.links + self.hidden)
            for sample in (train, validation)
        )
        outer = tuned_ridge(fitted, held_out, len(train), self.targets)[None]
        return Layers("tanh", first[None], outer[..., self.links :], outer[..., : self.links])

    def _unit_products(self, first: Floats, sample: Sample) -> tuple[Floats, Floats]:
        """Mean products of each candidate's units: with each other, and with links and targets."""
        count, hidden, _ = first.shape
        among = np.zeros((count, hidden, hidden))
        across = np.zeros((count, hidden, self.links + self.targets))
        for x, y in sample.tiles(count * hidden, _TILE_ROWS):
            others = np.vstack([x[: self.links], y]).T
            for group in tile_slices(count, hidden * x.shape[1], fewest=_GROUP):
                units = _activate(all_units(first[group]) @ x)
                across[group] += (units @ others).reshape(across[group].shape)
                units = units.reshape(-1, hidden, x.shape[1])
                among[group] += units @ units.mT
                del units  # freed before the next is made, so that the allocator reuses its pages
        return among / len(sample), across / len(sample)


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
