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
from engine.training.methods.searching import Judgement

_TIE_BREAK = 1e-12  # per unit, so that of two equal sizes the smaller wins


class SizedNetwork(NamedTuple):
    network: BackPropagation
    refined: Refined
    curve: list[Point]
    judgement: Judgement


class IntegerSized(NetworkMethod):
    """Searches the constant of the hidden-size rule, training one network for each size met."""

    search: IntegerGreyWolf = IntegerGreyWolf()
    refinement: Refinement = Refinement()

    def learn(self, problem: Problem) -> Layers:
        seed = int(problem.rng.integers(2**63))

        @cache
        def trial(extra: int) -> SizedNetwork:
            # With the published settings nearly every size is met, so the others are still to do.
            untried = EXTRA_UNITS[-1] - trial.cache_info().currsize
            problem.monitor.begin(1, untried - (problem.drawn.train is problem.train))
            return self.trial(problem, extra, seed)

        def score(points: Floats) -> Floats:
            return np.array([trial(int(extra)).judgement.score for extra in points[:, 0]])

        lower, upper = (np.array([float(EXTRA_UNITS[end])]) for end in (0, -1))
        arena = Arena(score, lower, upper, problem.rng)
        for _ in self.search.steps(arena):
            best = trial(int(arena.best[0]))
            problem.monitor.advance(0, best.judgement.point)
        for point in best.curve:
            problem.monitor.advance(0, point)
        problem.monitor.evaluations = arena.evaluations
        return finish(self.refinement, best.network, best.refined, problem)

    def trial(self, problem: Problem, extra: int, seed: int) -> SizedNetwork:
        """Train at one size. Its first weights do not depend on which sizes came before."""
        network = BackPropagation(
            problem.train.inputs, problem.usual_hidden(extra), problem.train.targets
        )
        start, curve = network.start(1, np.random.default_rng([seed, extra]))[0], []

        def advance(share: float, point: Point) -> None:
            curve.append(point)
            problem.monitor.advance(share)

        drawn = problem.drawn
        refined = self.refinement.run(network, start, drawn.train, drawn.validation, advance)
        problem.monitor.advance(1)
        error, validation_error = drawn.errors(network.layers(refined.weights[None]))
        score = validation_error * (1 + _TIE_BREAK * extra)
        return SizedNetwork(network, refined, curve, Judgement(score, error, validation_error))
