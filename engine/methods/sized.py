"""BP networks that find their own number of hidden units: IGWO-BP and GDGA-BP."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.fitting import Point
from engine.methods.network_method import EXTRA_UNITS, Learned, NetworkMethod, Task
from engine.methods.refined import refine
from engine.methods.searching import Searching
from engine.networks.bp import BackPropagation
from engine.networks.layers import Layers, flatten
from engine.refiners.refinement import Refined, Refinement
from engine.schema import Floats
from engine.searches.arena import Arena
from engine.searches.gdga import DecisionGeneGA
from engine.searches.igwo import IntegerGreyWolf

_TIE_BREAK = 1e-12  # per unit, so that of two equal sizes the smaller wins


class Trial(NamedTuple):
    network: BackPropagation
    refined: Refined
    curve: list[Point]
    error: float
    validation_error: float


class IntegerSized(NetworkMethod):
    """Searches the constant of the hidden-size rule, training one network for each size met."""

    search: IntegerGreyWolf = IntegerGreyWolf()
    refinement: Refinement = Refinement()

    def learn(self, task: Task) -> Learned:
        seed = int(task.rng.integers(2**63))

        @cache
        def trial(extra: int) -> Trial:
            # With the published settings nearly every size is met, so the others are still to do.
            untried = EXTRA_UNITS[-1] - trial.cache_info().currsize
            task.progress.begin(1, untried - 1)
            return self.trial(task, extra, seed)

        def score(points: Floats) -> Floats:
            errors = np.array([trial(int(extra)).validation_error for extra in points[:, 0]])
            return errors * (1 + _TIE_BREAK * points[:, 0])

        lower, upper = (np.array([float(EXTRA_UNITS[end])]) for end in (0, -1))
        arena = Arena(score, lower, upper, task.rng)
        for _ in self.search.steps(arena):
            best = trial(int(arena.best[0]))
            task.progress.advance(0, Point("search", best.error**0.5, best.validation_error**0.5))
        for point in best.curve:
            task.progress.advance(0, point)
        layers = best.network.layers(best.refined.weights[None])
        return Learned(layers, arena.evaluations, best.refined.stop)

    def trial(self, task: Task, extra: int, seed: int) -> Trial:
        """Train at one size. Its first weights do not depend on which sizes came before."""
        network = BackPropagation(task.train.inputs, task.usual_hidden(extra), task.train.targets)
        start, curve = network.start(1, np.random.default_rng([seed, extra]))[0], []

        def advance(share: float, point: Point) -> None:
            curve.append(point)
            task.progress.advance(share)

        refined = self.refinement.run(network, start, task.train, task.validation, advance)
        task.progress.advance(1)
        errors = (network.error(refined.weights, rows) for rows in (task.train, task.validation))
        return Trial(network, refined, curve, *errors)


class GeneSearching(Searching):
    search: DecisionGeneGA = DecisionGeneGA()


class GeneSized(NetworkMethod):
    """Searches chromosomes of a size in bits, followed by the weights of the largest network."""

    searching: GeneSearching = GeneSearching()
    refinement: Refinement = Refinement(epochs=500)

    def learn(self, task: Task) -> Learned:
        searching, bits = self.searching, self.searching.search.size_bits
        largest = BackPropagation(task.train.inputs, 2**bits - 1, task.train.targets)
        task.progress.begin(searching.cost(len(task.train)), self.refinement.cost(largest) / 2)
        seen = task.thinned(searching.search_rows)

        def cost(points: Floats) -> Floats:
            """The inverse of the fitness, exp(-size / largest size) / error."""
            sizes = searching.search.sizes(points)
            errors = np.empty(len(points))
            for size in np.unique(sizes):
                chosen = sizes == size
                errors[chosen] = _cut(largest.layers(points[chosen, bits:]), size).errors(
                    seen.train
                )
            return errors * np.exp(sizes / largest.hidden)

        def decode(point: Floats) -> Layers:
            return _cut(largest.layers(point[None, bits:]), int(searching.search.sizes(point)))

        def both_errors(point: Floats) -> tuple[float, float]:
            return decode(point).errors(seen.train)[0], decode(point).errors(seen.validation)[0]

        lower, upper = largest.box(searching.weight_limit, searching.bias_limit)
        lower, upper = np.pad(lower, (bits, 0)), np.pad(upper, (bits, 0), constant_values=1)
        arena = Arena(cost, lower, upper, task.rng, searching.evaluations)
        searching.run(arena, task, both_errors)

        winner = decode(arena.best)
        network = BackPropagation(largest.inputs, winner.first.shape[1], largest.targets)
        weights = flatten(winner.first, winner.second, winner.direct)[0]
        return refine(self.refinement, network, weights, task, arena.evaluations)


def _cut(layers: Layers, size: int) -> Layers:
    """The decision operator: units past the size play no part, and keep their genes."""
    return Layers(
        layers.activation, layers.first[:, :size], layers.second[..., :size], layers.direct
    )
