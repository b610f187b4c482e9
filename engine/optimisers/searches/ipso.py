"""The immune particle swarm, and the first two stages of the GDM-IPSO-GDM chain."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Floats, Integers
from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.population import Population
from engine.optimisers.searches.pso import ParticleSwarm, Swarm
from engine.optimisers.searches.weighing import fitness, shares, standings

CHECK_EVERY = 8
NEWCOMER_SHARE = 0.2
NEWCOMER_EPOCHS = 20
FITNESS_WEIGHT = 0.7
START_EPOCHS = 50
HAND_OVER_PATIENCE = 100
HAND_OVER_SHARE = 0.8


class ImmuneSwarm(ParticleSwarm):
    summary = N_("The immune particle swarm brings in fresh candidates whenever progress stalls.")

    stall_gain: float = Field(
        default=0.01,
        ge=0,
        le=1,
        title=N_("Least gain"),
        description=N_("The search has stalled when its error falls by no more than this share."),
    )
    polish_start: bool = Field(
        default=False,
        title=N_("Train the first candidates"),
        description=N_("Give every candidate a short gradient descent before the search."),
    )
    hand_over: bool = Field(
        default=False,
        title=N_("Hand over early"),
        description=N_(
            "End the search after a long stall, or at four fifths of the iterations, "
            "and leave the rest to the final training."
        ),
    )

    def steps(self, arena: Arena) -> Iterator[None]:
        start = arena.scatter(self.population)
        if self.polish_start:
            start = arena.descend(start, START_EPOCHS)
        swarm = Swarm(Population.at(arena, start))
        history = [arena.best_score]
        for done, share in enumerate(arena.clock(self.iterations), start=1):
            if self.hand_over and (
                share >= HAND_OVER_SHARE or self._stalled(history, HAND_OVER_PATIENCE)
            ):
                return
            swarm.fly(self.inertia, self.own_pull, self.swarm_pull)
            history.append(arena.best_score)
            if done % CHECK_EVERY == 0 and self._stalled(history, CHECK_EVERY):
                newcomers = arena.scatter(round(NEWCOMER_SHARE * self.population))
                swarm.admit(Population.at(arena, arena.descend(newcomers, NEWCOMER_EPOCHS)))
                swarm.keep(_survivors(swarm.bests.scores, self.population))
                history[-1] = arena.best_score
            yield

    def _stalled(self, history: list[float], span: int) -> bool:
        """The gain is relative, so that it means the same at an error of 1e-2 as at 1e-5."""
        if len(history) <= span:
            return False
        before, now = history[-1 - span], history[-1]
        return before == now or before - now <= self.stall_gain * abs(now)


def _survivors(scores: Floats, count: int) -> Integers:
    """Those that are good or unlike the rest, and always the best."""
    levels = standings(scores)
    rarity = np.abs(levels[:, None] - levels).sum(axis=1)
    merit = FITNESS_WEIGHT * shares(fitness(scores)) + (1 - FITNESS_WEIGHT) * shares(rarity)
    merit[scores.argmin()] = np.inf
    return np.sort(np.argsort(-merit, kind="stable")[:count])
