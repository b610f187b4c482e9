"""BP and wavelet networks: a search, if any, finds the weights that a refiner starts from."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from engine.methods.network_method import Hidden, NetworkMethod, Task, Trained
from engine.methods.searching import SEARCHED, UNIT_WORK, Judgement, Landscape, Searching
from engine.networks.bp import BackPropagation
from engine.networks.network import Differentiable
from engine.networks.race import Race
from engine.networks.wavelet import Wavelet
from engine.refiners.momentum import polish
from engine.refiners.refinement import Refined, Refinement
from engine.schema import Floats
from engine.searches.arena import Contest, Polish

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

    def scores(self, task: Task, points: Floats) -> Floats:
        return self.network.errors(points, task.train)

    def judge(self, task: Task, point: Floats) -> Judgement:
        error, validation_error = task.errors(self.network.layers(point[None]))
        return Judgement(error, error, validation_error)

    def polish(self, task: Task) -> Polish:
        return partial(polish, self.network, task.train)

    def contest(self, task: Task) -> Contest:
        return Race(self.network, task.train)


class RefinedNetwork(NetworkMethod):
    network: Literal["bp", "wnn"]
    hidden: Hidden = None
    searching: Searching | None = None
    refinement: Refinement = Refinement()

    def learn(self, task: Task) -> Trained:
        hidden = self.hidden or task.usual_hidden()
        network = _NETWORKS[self.network](task.train.inputs, hidden, task.train.targets)
        if not self.searching:
            return refine(self.refinement, network, network.start(1, task.rng)[0], task, 0)
        weights, evaluations = self.searching.run(
            Weights(network), task, self.refinement.cost(network)
        )
        return refine(self.refinement, network, weights, task, evaluations)


def refine(
    refinement: Refinement, network: Differentiable, weights: Floats, task: Task, evaluations: int
) -> Trained:
    """The last stage of a fit, after a search that took so many evaluations."""
    stop = SEARCHED
    if refinement.epochs or not evaluations:
        drawn = task.drawn
        task.progress.begin(1, _FINISH_WORK * (drawn.train is not task.train))
        refined = refinement.run(
            network, weights, drawn.train, drawn.validation, task.progress.advance
        )
        weights, stop = finish(refinement, network, refined, task), refined.stop
    return Trained(network.layers(weights[None]), evaluations, stop)


def finish(refinement: Refinement, network: Differentiable, refined: Refined, task: Task) -> Floats:
    """Weights that were refined on the drawn rows, settled on all of them.

    More rows make ever smaller gains visible, so the work is limited by that already done.
    """
    share = len(task.drawn.train) / len(task.train)
    if share == 1:
        return refined.weights
    epochs = max(_FINISH_EPOCHS, round(_FINISH_WORK * share * refined.epochs))
    brief = refinement.model_copy(update={"epochs": min(epochs, refinement.epochs)})
    task.progress.begin(1)
    return brief.run(
        network, refined.weights, task.train, task.validation, task.progress.advance
    ).weights
