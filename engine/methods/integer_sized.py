"""IGWO-BP: an integer search finds the number of hidden units."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.learning.fitting import Point
from engine.methods.network_method import EXTRA_UNITS, NetworkMethod, Task, Trained
from engine.methods.refined import finish
from engine.methods.searching import Judgement
from engine.networks.bp import BackPropagation
from engine.refiners.refinement import Refined, Refinement
from engine.schema import Floats
from engine.searches.arena import Arena
from engine.searches.igwo import IntegerGreyWolf

_TIE_BREAK = 1e-12  # per unit, so that of two equal sizes the smaller wins


class Trial(NamedTuple):
    network: BackPropagation
    refined: Refined
    curve: list[Point]
    judgement: Judgement


class IntegerSized(NetworkMethod):
    """Searches the constant of the hidden-size rule, training one network for each size met."""

    search: IntegerGreyWolf = IntegerGreyWolf()
    refinement: Refinement = Refinement()

    def learn(self, task: Task) -> Trained:
        seed = int(task.rng.integers(2**63))

        @cache
        def trial(extra: int) -> Trial:
            # With the published settings nearly every size is met, so the others are still to do.
            untried = EXTRA_UNITS[-1] - trial.cache_info().currsize
            task.progress.begin(1, untried - (task.drawn.train is task.train))
            return self.trial(task, extra, seed)

        def score(points: Floats) -> Floats:
            return np.array([trial(int(extra)).judgement.score for extra in points[:, 0]])

        lower, upper = (np.array([float(EXTRA_UNITS[end])]) for end in (0, -1))
        arena = Arena(score, lower, upper, task.rng)
        for _ in self.search.steps(arena):
            best = trial(int(arena.best[0]))
            task.progress.advance(0, best.judgement.point)
        for point in best.curve:
            task.progress.advance(0, point)
        weights = finish(self.refinement, best.network, best.refined, task)
        return Trained(best.network.layers(weights[None]), arena.evaluations, best.refined.stop)

    def trial(self, task: Task, extra: int, seed: int) -> Trial:
        """Train at one size. Its first weights do not depend on which sizes came before."""
        network = BackPropagation(task.train.inputs, task.usual_hidden(extra), task.train.targets)
        start, curve = network.start(1, np.random.default_rng([seed, extra]))[0], []

        def advance(share: float, point: Point) -> None:
            curve.append(point)
            task.progress.advance(share)

        drawn = task.drawn
        refined = self.refinement.run(network, start, drawn.train, drawn.validation, advance)
        task.progress.advance(1)
        error, validation_error = drawn.errors(network.layers(refined.weights[None]))
        score = validation_error * (1 + _TIE_BREAK * extra)
        return Trial(network, refined, curve, Judgement(score, error, validation_error))
