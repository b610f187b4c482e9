"""IGWO-BP: an integer search finds the number of hidden units."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.base.schema import Floats
from engine.networks.bp import BackPropagation
from engine.networks.layers import Layers
from engine.optimisers.curve import Point
from engine.optimisers.refiners.refinement import Refined, Refinement
from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.igwo import IntegerGreyWolf
from engine.training.methods.network_method import EXTRA_UNITS, NetworkMethod, Problem
from engine.training.methods.refined import finish
from engine.training.methods.searching import Evaluation

_TIE_BREAK = 1e-12  # per unit, so that of two equal sizes the smaller wins


class SizedNetwork(NamedTuple):
    network: BackPropagation
    refined: Refined
    curve: list[Point]
    evaluation: Evaluation


class IntegerSized(NetworkMethod):
    """Searches the constant of the hidden-size rule, training one network for each size tried."""

    search: IntegerGreyWolf = IntegerGreyWolf()
    refinement: Refinement = Refinement()

    def learn(self, problem: Problem) -> Layers:
        seed = int(problem.rng.integers(2**63))

        @cache
        def sized(extra: int) -> SizedNetwork:
            # The published settings visit nearly every size, so progress counts on all of them.
            untried = EXTRA_UNITS[-1] - sized.cache_info().currsize
            problem.monitor.begin(1, untried - (problem.subsample.train is problem.train))
            return self.train_size(problem, extra, seed)

        def score(points: Floats) -> Floats:
            return np.array([sized(int(extra)).evaluation.score for extra in points[:, 0]])

        lower, upper = (np.array([float(EXTRA_UNITS[end])]) for end in (0, -1))
        arena = Arena(score, lower, upper, problem.rng)
        for _ in self.search.steps(arena):
            best = sized(int(arena.best[0]))
            problem.monitor.advance(0, best.evaluation.curve_point)
        for point in best.curve:
            problem.monitor.advance(0, point)
        problem.monitor.evaluations = arena.evaluations
        return finish(self.refinement, best.network, best.refined, problem)

    def train_size(self, problem: Problem, extra: int, seed: int) -> SizedNetwork:
        """Train at one size. Its first weights do not depend on which sizes came before."""
        network = BackPropagation(
            problem.train.inputs, problem.usual_hidden(extra), problem.train.targets
        )
        start, curve = network.start(1, np.random.default_rng([seed, extra]))[0], []

        def advance(share: float, point: Point) -> None:
            curve.append(point)
            problem.monitor.advance(share)

        rows = problem.subsample
        refined = self.refinement.run(network, start, rows.train, rows.validation, advance)
        problem.monitor.advance(1)
        error, validation_error = rows.errors(network.layers(refined.weights[None]))
        score = validation_error * (1 + _TIE_BREAK * extra)
        return SizedNetwork(network, refined, curve, Evaluation(score, error, validation_error))
