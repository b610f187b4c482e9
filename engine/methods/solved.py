"""FLN and ELM: the hidden layer is random or searched for, and the output weights are solved."""

from typing import Literal

from pydantic import Field

from engine.language import N_
from engine.methods.network_method import Hidden, Learned, NetworkMethod, Task
from engine.methods.searching import SEARCHED, Searching
from engine.networks.solved import ExtremeLearning, FastLearning, Solved
from engine.schema import Floats
from engine.searches.arena import Arena

_NETWORKS: dict[str, type[Solved]] = {"fln": FastLearning, "elm": ExtremeLearning}
_SOLVED = N_("The output weights were solved in one step.")


class Tuning(Searching):
    fitness: Literal["training", "validation"] = Field(
        "training",
        title=N_("Rows that score the search"),
        description=N_(
            "Candidates are fitted to the training rows and scored on these. "
            "Choosing validation rows makes the validation error look better than it is."
        ),
    )

    def tune(self, network: Solved, task: Task) -> Arena:
        def score(population: Floats) -> Floats:
            layers, errors = network.solve(population, task.train)
            return errors if self.fitness == "training" else layers.errors(task.validation)

        def both_errors(weights: Floats) -> tuple[float, float]:
            layers, errors = network.solve(weights[None], task.train)
            return errors[0], layers.errors(task.validation)[0]

        box = network.box(self.weight_limit, self.bias_limit)
        arena = Arena(score, *box, task.rng, self.evaluations)
        self.run(arena, task, both_errors)
        return arena


class SolvedNetwork(NetworkMethod):
    network: Literal["fln", "elm"]
    hidden: Hidden = 20
    tuning: Tuning | None = None

    def learn(self, task: Task) -> Learned:
        hidden = self.hidden or task.usual_hidden()
        network = _NETWORKS[self.network](task.train.inputs, hidden, task.train.targets)
        if self.tuning:
            arena = self.tuning.tune(network, task.thinned(self.tuning.search_rows))
            weights, evaluations, stop = arena.best, arena.evaluations, SEARCHED
        else:
            weights, evaluations, stop = network.start(1, task.rng)[0], 0, _SOLVED
        layers = network.solve_with_care(weights, task.train, task.validation)
        return Learned(layers, evaluations, stop)
