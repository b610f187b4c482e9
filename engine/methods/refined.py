"""BP and wavelet networks: a search, if any, finds the weights that a refiner starts from."""

from functools import partial
from typing import Literal

from engine.methods.network_method import Hidden, Learned, NetworkMethod, Task
from engine.methods.searching import SEARCHED, Searching
from engine.networks.bp import BackPropagation
from engine.networks.network import Differentiable
from engine.networks.wavelet import Wavelet
from engine.refiners.momentum import polish
from engine.refiners.refinement import Refinement
from engine.schema import Floats
from engine.searches.arena import Arena

_NETWORKS: dict[str, type[Differentiable]] = {"bp": BackPropagation, "wnn": Wavelet}


class RefinedNetwork(NetworkMethod):
    network: Literal["bp", "wnn"]
    hidden: Hidden = None
    searching: Searching | None = None
    refinement: Refinement = Refinement()

    def learn(self, task: Task) -> Learned:
        hidden = self.hidden or task.usual_hidden()
        network = _NETWORKS[self.network](task.train.inputs, hidden, task.train.targets)
        if not self.searching:
            return refine(self.refinement, network, network.start(1, task.rng)[0], task, 0)
        task.progress.begin(self.searching.cost(len(task.train)), self.refinement.cost(network))
        arena = _search(self.searching, network, task.thinned(self.searching.search_rows))
        return refine(self.refinement, network, arena.best, task, arena.evaluations)


def refine(
    refinement: Refinement, network: Differentiable, weights: Floats, task: Task, evaluations: int
) -> Learned:
    """The last stage of a fit, after a search that took so many evaluations."""
    stop = SEARCHED
    if refinement.epochs or not evaluations:
        task.progress.begin(1)
        weights, stop = refinement.run(
            network, weights, task.train, task.validation, task.progress.advance
        )
    return Learned(network.layers(weights[None]), evaluations, stop)


def _search(searching: Searching, network: Differentiable, task: Task) -> Arena:
    arena = Arena(
        partial(network.errors, sample=task.train),
        *network.box(searching.weight_limit, searching.bias_limit),
        task.rng,
        searching.evaluations,
        partial(polish, network, task.train),
    )
    searching.run(
        arena, task, lambda best: (arena.best_score, network.error(best, task.validation))
    )
    return arena
