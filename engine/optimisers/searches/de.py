"""Differential evolution, rand/1/bin (Storn and Price), with the adaptive rates of jDE (Brest)."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.optimisers.searches.arena import Arena, Search
from engine.optimisers.searches.population import Population

FIRST_ADAPTIVE_RATES = 0.5, 0.9
REDRAW_CHANCE = 0.1


class DifferentialEvolution(Search):
    summary = N_("Differential evolution tries the differences between candidates as steps.")

    difference_scale: float = Field(
        default=0.6,
        gt=0,
        le=2,
        title=N_("Difference scale (F)"),
        description=N_("Length of a step, as a share of the gap between two candidates."),
    )
    crossover_rate: float = Field(
        default=0.8,
        ge=0,
        le=1,
        title=N_("Crossover rate (CR)"),
        description=N_("Share of a candidate's values that a trial changes."),
    )
    adaptive_rates: bool = Field(
        default=False,
        title=N_("Adaptive F and CR"),
        description=N_("Each candidate learns its own difference scale and crossover rate."),
    )

    def steps(self, arena: Arena) -> Iterator[None]:
        evolution = Evolution(self, Population.scattered(arena, self.population))
        for _share in arena.clock(self.iterations):
            evolution.sweep()
            yield


class Evolution:
    """Evolves a population in place. Each member has a row of rates: F and CR."""

    def __init__(self, settings: DifferentialEvolution, members: Population) -> None:
        self._members, self._adaptive = members, settings.adaptive_rates
        fixed = settings.difference_scale, settings.crossover_rate
        first = FIRST_ADAPTIVE_RATES if self._adaptive else fixed
        self._rates = np.full((len(members.points), 2), first, dtype=members.points.dtype)

    def sweep(self) -> None:
        points, draws = self._members.points, self._members.arena.draws
        count, size = points.shape
        rates = self._rates
        if self._adaptive:
            fresh = draws.uniform(count, 2)
            fresh[:, 0] = 0.1 + 0.9 * fresh[:, 0]
            rates = np.where(draws.uniform(count, 2) < REDRAW_CHANCE, fresh, rates)
        base, plus, minus = points[draws.partners(count, 3)]
        mutants = base + rates[:, :1] * (plus - minus)
        won = self._members.try_points(np.where(draws.subsets(rates[:, 1:], size), mutants, points))
        if self._adaptive:
            self._rates[won] = rates[won]
