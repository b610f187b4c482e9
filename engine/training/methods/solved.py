"""FLN and ELM: the hidden layer is random or searched for, and the output weights are solved."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats
from engine.networks.layers import Layers
from engine.networks.solved import ExtremeLearning, FastLearning, Solved
from engine.training.methods.network_method import Hidden, NetworkMethod, Problem
from engine.training.methods.searching import Evaluation, Searching, SearchSpace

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


@dataclass(frozen=True)
class HiddenWeights(SearchSpace):
    """A point is a hidden layer, scored with the output weights that suit the training rows."""

    network: Solved
    by_validation: bool

    @property
    def footprint(self) -> int:
        """Solving for the output weights also pairs each hidden unit with every other."""
        return super().footprint + self.network.hidden**2

    def scores(self, problem: Problem, points: Floats) -> Floats:
        layers, errors = self.network.solve(points, problem.train)
        return layers.errors(problem.validation) if self.by_validation else errors

    def evaluate(self, problem: Problem, point: Floats) -> Evaluation:
        error, validation_error = problem.errors(self.network.solve(point[None], problem.train)[0])
        score = validation_error if self.by_validation else error
        return Evaluation(score, error, validation_error)


class SolvedNetwork(NetworkMethod):
    network: Literal["fln", "elm"]
    hidden: Hidden = 20
    tuning: Tuning | None = None

    def learn(self, problem: Problem) -> Layers:
        hidden = self.hidden or problem.usual_hidden()
        network = _NETWORKS[self.network](problem.train.inputs, hidden, problem.train.targets)
        if self.tuning:
            space = HiddenWeights(network, self.tuning.fitness == "validation")
            weights = self.tuning.run(space, problem)
        else:
            weights, problem.monitor.stop = network.start(1, problem.rng)[0], _SOLVED
        return network.solve_final(weights, problem.train, problem.validation)
