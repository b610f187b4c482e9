"""All that prediction needs, from raw tags to engineering units."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from engine.cleaning.cleaner import Cleaner, Signals
from engine.evaluation.metrics import Metrics, Score
from engine.methods.predictors import Predictor
from engine.reading import Remembered
from engine.schema import Array, Floats, Frozen
from engine.split import Part, Split

Setting = bool | int | float | str | None


class Provenance(Frozen):
    """Where a model came from, for whoever has to defend it."""

    method: str
    settings: dict[str, Setting]
    seed: int
    files: tuple[str, ...]
    period: tuple[datetime, datetime] | None
    split: Split
    scores: tuple[Score, ...]
    trained_on: date

    def metrics(self, target: str, part: Part) -> Metrics:
        return {(score.target, score.part): score.metrics for score in self.scores}[target, part]


def estimate(members: Sequence[Predictor], signals: Signals) -> Floats:
    """The members' mean for each row; NaN where an input is unknown."""
    predicted = np.full(signals.y.shape, np.nan)
    complete = signals.complete
    x = signals.x[complete]
    predicted[complete] = np.mean([member.predict(x) for member in members], axis=0)
    return predicted


class Model(Frozen):
    reading: Remembered
    cleaner: Cleaner
    members: tuple[Predictor, ...] = Field(min_length=1)
    """One predictor, or one for each fold."""
    seen: Array
    """The lowest and the highest training value of each input column."""
    half_width: Array
    """Of each target's 90% interval."""
    provenance: Provenance

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        targets = len(self.cleaner.targets)
        columns = len(self.cleaner.columns) - targets
        if self.seen.shape != (2, columns) or self.half_width.shape != (targets,):
            raise ValueError("the arrays do not fit the tags")
        if any(member.predict(self.seen).shape != (2, targets) for member in self.members):
            raise ValueError("a member does not fit the targets")
        return self
