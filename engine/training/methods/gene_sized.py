"""GDGA-BP: a genetic search finds the number of hidden units along with the starting weights."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats
from engine.networks.bp import BackPropagation
from engine.networks.layers import Layers, flatten
from engine.networks.solved import ExtremeLearning
from engine.optimisers.refiners.refinement import Refinement
from engine.optimisers.searches.gdga import DecisionGeneGA
from engine.training.methods.network_method import NetworkMethod, Problem
from engine.training.methods.refined import refine
from engine.training.methods.searching import Evaluation, Searching, SearchSpace


@dataclass(frozen=True)
class Chromosomes(SearchSpace):
    """A point is a size in bits, then the weights of `network`, the largest allowed.

    Its score is the inverse of the fitness exp(-size_penalty * size / largest size) / error.
    """

    network: BackPropagation
    search: DecisionGeneGA
    size_penalty: float
    solve_outputs: bool

    @property
    def footprint(self) -> int:
        return super().footprint + self.network.hidden**2

    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        lower, upper = self.network.box(weight_limit, bias_limit)
        bits = (self.search.size_bits, 0)
        return np.pad(lower, bits), np.pad(upper, bits, constant_values=1)

    def scores(self, problem: Problem, points: Floats) -> Floats:
        sizes, scores = self.search.sizes(points), np.empty(len(points))
        for size in np.unique(sizes):
            _layers, errors = self.decode(problem, points[sizes == size])
            scores[sizes == size] = errors * self._penalty(size)
        return scores

    def evaluate(self, problem: Problem, point: Floats) -> Evaluation:
        error, validation_error = problem.errors(self.decode(problem, point[None])[0])
        return Evaluation(error * self._penalty(self._size(point)), error, validation_error)

    def decode(self, problem: Problem, points: Floats) -> tuple[Layers, Floats]:
        """Points of one size as networks, and their errors. Units past the size are unused."""
        size, whole = self._size(points[0]), self.network.layers(points[:, self.search.size_bits :])
        layers = replace(whole, first=whole.first[:, :size], second=whole.second[..., :size])
        if not self.solve_outputs:
            return layers, layers.errors(problem.train)
        solved = ExtremeLearning(self.network.inputs, size, self.network.targets)
        return solved.solve(flatten(layers.first), problem.train)

    def _size(self, point: Floats) -> int:
        return int(self.search.sizes(point))

    def _penalty(self, size: int) -> float:
        return np.exp(self.size_penalty * size / self.network.hidden)


class GeneSearching(Searching):
    search: DecisionGeneGA = DecisionGeneGA()


class GeneSized(NetworkMethod):
    searching: GeneSearching = GeneSearching()
    size_penalty: float = Field(
        0.1,
        ge=0,
        le=10,
        title=N_("Size penalty"),
        description=N_(
            "How strongly the search prefers small networks. The published 1 often leaves too few."
        ),
    )
    solve_outputs: bool = Field(
        True,
        title=N_("Solve the output weights"),
        description=N_(
            "Judge each candidate with its best output weights. Without this, as published, "
            "untrained units look like noise and the search keeps too few."
        ),
    )
    refinement: Refinement = Refinement(epochs=500)

    def learn(self, problem: Problem) -> Layers:
        search = self.searching.search
        largest = BackPropagation(
            problem.train.inputs, 2**search.size_bits - 1, problem.train.targets
        )
        chromosomes = Chromosomes(largest, search, self.size_penalty, self.solve_outputs)
        point = self.searching.run(chromosomes, problem, self.refinement.cost(largest) / 2)
        best, _errors = chromosomes.decode(problem.subsample, point[None])
        network = replace(largest, hidden=best.first.shape[1])
        weights = flatten(best.first, best.second, best.direct)[0]
        return refine(self.refinement, network, weights, problem)
