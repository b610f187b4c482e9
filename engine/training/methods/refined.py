"""BP and wavelet networks: a search, if any, finds the weights that a refiner starts from."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from engine.base.schema import Floats
from engine.networks.abandoning import EarlyAbandoning
from engine.networks.bp import BackPropagation
from engine.networks.network import Differentiable
from engine.networks.wavelet import Wavelet
from engine.optimisers.refiners.momentum import polish
from engine.optimisers.refiners.refinement import Refined, Refinement
from engine.optimisers.searches.arena import BoundedObjective, Polish
from engine.training.methods.network_method import Hidden, NetworkMethod, Problem, Trained
from engine.training.methods.searching import SEARCHED, UNIT_WORK, Judgement, Landscape, Searching

_NETWORKS: dict[str, type[Differentiable]] = {"bp": BackPropagation, "wnn": Wavelet}
_FINISH_WORK, _FINISH_EPOCHS = 2, 25


@dataclass(frozen=True)
class Weights(Landscape):
    """A point is all of a network's weights, scored by the training error of one forward pass."""

    network: Differentiable

    @property
    def bulk(self) -> int:
        return self.network.size + self.network.hidden * UNIT_WORK

    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        return self.network.box(weight_limit, bias_limit)

    def scores(self, problem: Problem, points: Floats) -> Floats:
        return self.network.errors(points, problem.train)

    def judge(self, problem: Problem, point: Floats) -> Judgement:
        error, validation_error = problem.errors(self.network.layers(point[None]))
        return Judgement(error, error, validation_error)

    def polish(self, problem: Problem) -> Polish:
        return partial(polish, self.network, problem.train)

    def bounded(self, problem: Problem) -> BoundedObjective:
        return EarlyAbandoning(self.network, problem.train)


class RefinedNetwork(NetworkMethod):
    network: Literal["bp", "wnn"]
    hidden: Hidden = None
    searching: Searching | None = None
    refinement: Refinement = Refinement()

    def learn(self, problem: Problem) -> Trained:
        hidden = self.hidden or problem.usual_hidden()
        network = _NETWORKS[self.network](problem.train.inputs, hidden, problem.train.targets)
        if not self.searching:
            return refine(self.refinement, network, network.start(1, problem.rng)[0], problem, 0)
        weights, evaluations = self.searching.run(
            Weights(network), problem, self.refinement.cost(network)
        )
        return refine(self.refinement, network, weights, problem, evaluations)


def refine(
    refinement: Refinement,
    network: Differentiable,
    weights: Floats,
    problem: Problem,
    evaluations: int,
) -> Trained:
    """The last stage of a fit, after a search that took so many evaluations."""
    stop = SEARCHED
    if refinement.epochs or not evaluations:
        drawn = problem.drawn
        problem.monitor.begin(1, _FINISH_WORK * (drawn.train is not problem.train))
        refined = refinement.run(
            network, weights, drawn.train, drawn.validation, problem.monitor.advance
        )
        weights, stop = finish(refinement, network, refined, problem), refined.stop
    return Trained(network.layers(weights[None]), evaluations, stop)


def finish(
    refinement: Refinement, network: Differentiable, refined: Refined, problem: Problem
) -> Floats:
    """Weights that were refined on the drawn rows, settled on all of them.

    More rows make ever smaller gains visible, so the work is limited by that already done.
    """
    share = len(problem.drawn.train) / len(problem.train)
    if share == 1:
        return refined.weights
    epochs = max(_FINISH_EPOCHS, round(_FINISH_WORK * share * refined.epochs))
    brief = refinement.model_copy(update={"epochs": min(epochs, refinement.epochs)})
    problem.monitor.begin(1)
    return brief.run(
        network, refined.weights, problem.train, problem.validation, problem.monitor.advance
    ).weights
