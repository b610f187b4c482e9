"""What a method may learn from."""

from dataclasses import dataclass
from typing import Self

from engine.base.schema import Floats, Integers
from engine.data.timeline import Timeline
from engine.features.filters import Response, Term
from engine.study.prepared import Prepared


@dataclass(frozen=True)
class TrainingSet:
    """Rows in time order, blank wherever they are test rows."""

    x: Floats
    y: Floats
    timeline: Timeline
    folds: list[tuple[Integers, Integers]]
    """The training and the validation rows of each fit. Those rows have no blank."""
    delays: tuple[Term, ...] = ()
    """As the engineer has set them."""

    @classmethod
    def of(cls, prepared: Prepared) -> Self:
        cleaner, rows = prepared.cleaner, prepared.for_training
        numeric = {tag.name for tag in cleaner.inputs if not tag.states}
        delays = tuple(
            Term(cleaner.column_of(delay.tag), Response(delay.dead_time, delay.response_time))
            for delay in prepared.study.delays
            if delay.tag in numeric
        )
        folds = prepared.study.split.folds(prepared.part, prepared.kept)
        return cls(rows.x, rows.y, rows.timeline, folds, delays)
