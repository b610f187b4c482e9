"""BP and wavelet networks: a search, if any, finds the weights that a refiner starts from."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from engine.methods.network_method import Hidden, NetworkMethod, Task, Trained
from engine.methods.searching import SEARCHED, Judgement, Landscape, Searching
from engine.networks.bp import BackPropagation
from engine.networks.network import Differentiable
from engine.networks.wavelet import Wavelet
from engine.refiners.momentum import polish
from engine.refiners.refinement import Refinement
from engine.schema import Floats
from engine.searches.arena import Polish

_NETWORKS: dict[str, type[Differentiable]] = {"bp": BackPropagation, "wnn": Wavelet}


@dataclass(frozen=True)
class Weights(Landscape):
    """A point is all of a network's weights, scored by the training error of one forward pass."""

    network: Differentiable

    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        return self.network.box(weight_limit, bias_limit)

    def scores(self, task: Task, points: Floats) -> Floats:
        return self.network.errors(points, task.train)

    def judge(self, task: Task, point: Floats) -> Judgement:
        error, validation_error = task.errors(self.network.layers(point[None]))
        return Judgement(error, error, validation_error)

    def polish(self, task: Task) -> Polish:
        return partial(polish, self.network, task.train)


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
        task.progress.begin(self.searching.cost(len(task.train)), self.refinement.cost(network))
        weights, evaluations = self.searching.run(Weights(network), task)
        return refine(self.refinement, network, weights, task, evaluations)


def refine(
    refinement: Refinement, network: Differentiable, weights: Floats, task: Task, evaluations: int
) -> Trained:
    """The last stage of a fit, after a search that took so many evaluations."""
    stop = SEARCHED
    if refinement.epochs or not evaluations:
        task.progress.begin(1)
        weights, stop = refinement.run(
            network, weights, task.train, task.validation, task.progress.advance
        )
    return Trained(network.layers(weights[None]), evaluations, stop)
