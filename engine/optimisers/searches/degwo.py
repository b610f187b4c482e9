"""Differential evolution and the grey wolf optimiser, combined in three ways."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from engine.base.language import N_
from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.de import DifferentialEvolution, Evolution
from engine.optimisers.searches.gwo import Leaders
from engine.optimisers.searches.population import Population


class DifferentialGreyWolf(DifferentialEvolution):
    summary = N_("Differential evolution explores while grey wolves close in on the best finds.")

    mode: Literal["fusion", "serial", "parallel"] = Field(
        default="fusion",
        title=N_("Way of combining"),
        description=N_(
            "Fusion runs both searches in every iteration, serial runs one after the other, "
            "and parallel gives each half of the candidates."
        ),
    )

    def steps(self, arena: Arena) -> Iterator[None]:
        run = {"fusion": self._fusion, "serial": self._serial, "parallel": self._parallel}
        pack = Population.scattered(arena, self.population)
        yield from run[self.mode](pack, arena.clock(self.iterations))

    def _fusion(self, pack: Population, clock: Iterator[float]) -> Iterator[None]:
        evolution, leaders = Evolution(self, pack), Leaders(pack)
        for share in clock:
            evolution.sweep()
            leaders.update(pack)
            pack.move(leaders.encircle(pack.points, share))
            leaders.update(pack)
            yield

    def _serial(self, pack: Population, clock: Iterator[float]) -> Iterator[None]:
        evolution, leaders, wolves = Evolution(self, pack), Leaders(pack), pack.points
        for share in clock:
            if share < 0.5:
                evolution.sweep()
                leaders.update(pack)
            else:
                wolves = leaders.encircle(wolves, 2 * share - 1)
                leaders.try_points(wolves)
            yield

    def _parallel(self, pack: Population, clock: Iterator[float]) -> Iterator[None]:
        half = self.population // 2
        evolving, wolves = pack[:half], pack.points[half:]
        evolution, leaders = Evolution(self, evolving), Leaders(pack)
        for share in clock:
            evolution.sweep()
            leaders.update(evolving)
            best_score = pack.arena.best_score
            wolves = leaders.encircle(wolves, share)
            leaders.try_points(wolves)
            if pack.arena.best_score < best_score:
                evolving.insert_best(evolving.scores.argmax())
            yield
