"""BP and wavelet networks: a search, if any, finds the weights that a refiner starts from."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from engine.base.schema import Floats
from engine.networks.abandoning import EarlyAbandoning
from engine.networks.bp import BackPropagation
from engine.networks.layers import Layers
from engine.networks.network import Differentiable
from engine.networks.wavelet import Wavelet
from engine.optimisers.refiners.momentum import polish
from engine.optimisers.refiners.refinement import Refined, Refinement
from engine.optimisers.searches.arena import BoundedObjective, Polish
from engine.training.methods.network_method import Hidden, NetworkMethod, Problem
from engine.training.methods.searching import Evaluation, Searching, SearchSpace

_NETWORKS: dict[str, type[Differentiable]] = {"bp": BackPropagation, "wnn": Wavelet}
_FINISH_WORK, _FINISH_EPOCHS = 2, 25  # times the work on the subsample; the fewest epochs


@dataclass(frozen=True)
class Weights(SearchSpace):
    """A point is all of a network's weights, scored by the training error of one forward pass."""

    network: Differentiable

    def scores(self, problem: Problem, points: Floats) -> Floats:
        return self.network.errors(points, problem.train)

    def evaluate(self, problem: Problem, point: Floats) -> Evaluation:
        error, validation_error = problem.errors(self.network.layers(point[None]))
        return Evaluation(error, error, validation_error)

    def polish(self, problem: Problem) -> Polish:
        return partial(polish, self.network, problem.train)

    def bounded(self, problem: Problem) -> BoundedObjective:
        return EarlyAbandoning(self.network, problem.train)


class RefinedNetwork(NetworkMethod):
    network: Literal["bp", "wnn"]
    hidden: Hidden = None
    searching: Searching | None = None
    refinement: Refinement = Refinement()

    def learn(self, problem: Problem) -> Layers:
        hidden = self.hidden or problem.usual_hidden()
        network = _NETWORKS[self.network](problem.train.inputs, hidden, problem.train.targets)
        if not self.searching:
            return refine(self.refinement, network, network.start(1, problem.rng)[0], problem)
        weights = self.searching.run(Weights(network), problem, self.refinement.cost(network))
        return refine(self.refinement, network, weights, problem)


def refine(
    refinement: Refinement, network: Differentiable, weights: Floats, problem: Problem
) -> Layers:
    """The last stage of a fit. With no epochs, the weights that a search found are kept."""
    monitor = problem.monitor
    if monitor.evaluations and not refinement.epochs:
        return network.layers(weights[None])
    train, validation = problem.subsample.train, problem.subsample.validation
    monitor.begin(1, _FINISH_WORK * (train is not problem.train))
    refined = refinement.run(network, weights, train, validation, monitor.advance)
    return finish(refinement, network, refined, problem)


def finish(
    refinement: Refinement, network: Differentiable, refined: Refined, problem: Problem
) -> Layers:
    """If the weights were refined on a subsample, continue briefly on all the rows.

    With more rows ever smaller gains count, so the work is capped by that already done.
    """
    monitor, share = problem.monitor, len(problem.subsample.train) / len(problem.train)
    monitor.stop = refined.stop
    if share < 1:
        epochs = max(_FINISH_EPOCHS, round(_FINISH_WORK * share * refined.epochs))
        brief = refinement.model_copy(update={"epochs": min(epochs, refinement.epochs)})
        monitor.begin(1)
        refined = brief.run(
            network, refined.weights, problem.train, problem.validation, monitor.advance
        )
    return network.layers(refined.weights[None])
