"""A search over a network's weights: its box, its budget and its convergence curve."""

import math
from collections.abc import Callable

from pydantic import Field, SerializeAsAny

from engine.fitting import Point
from engine.language import N_
from engine.methods.network_method import Task
from engine.schema import Floats, Frozen
from engine.searches.arena import Arena, Search

SEARCHED = N_("The search ran to its end, and its best weights were kept.")


class Searching(Frozen):
    search: SerializeAsAny[Search]
    evaluations: int | None = Field(
        None,
        ge=100,
        le=100_000_000,
        title=N_("Evaluation budget"),
        description=N_(
            "End the search after trying this many candidates, whatever the iterations, "
            "so that searches can be compared at equal cost."
        ),
    )
    weight_limit: float = Field(
        1,
        ge=0.1,
        le=100,
        title=N_("Weight limit"),
        description=N_("The search keeps weights between plus and minus this."),
    )
    bias_limit: float = Field(
        1,
        ge=0.1,
        le=100,
        title=N_("Bias limit"),
        description=N_("The search keeps biases between plus and minus this."),
    )
    search_rows: int | None = Field(
        None,
        ge=100,
        le=2_000_000,
        title=N_("Rows for the search"),
        description=N_(
            "The search looks at no more than this many training rows, drawn at random; "
            "the final weights use them all. Leave empty to search on every row."
        ),
    )

    def cost(self, rows: int) -> float:
        """A guess at the work, in passes of one candidate over all the training rows."""
        evaluations = self.evaluations or 1.5 * self.search.population * self.search.iterations
        return evaluations * min((self.search_rows or rows) / rows, 1)

    def run(
        self, arena: Arena, task: Task, errors: Callable[[Floats], tuple[float, float]]
    ) -> None:
        """Search to the end. `errors` gives a point's training and validation error."""
        score, point = None, None
        for _ in self.search.steps(arena):
            if arena.best_score != score:
                score, point = (
                    arena.best_score,
                    Point("search", *map(math.sqrt, errors(arena.best))),
                )
            task.progress.advance(arena.progress, point)
