"""From cleaned inputs to targets: a weighted mean of members. Every method leaves one of these."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from engine.base.schema import Array, Floats, Frozen, Integers
from engine.data.state import NO_STATE, State
from engine.data.timeline import Timeline
from engine.features.filters import Response
from engine.features.stages import Features, View
from engine.model.predictors import Predictor


class Estimate(NamedTuple):
    """Rows by targets."""

    mean: Array
    disagreement: Array
    """The variance among the members."""

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> Self:
        return cls(np.full(shape, np.nan), np.full(shape, np.nan))


class Member(Frozen):
    predictor: Predictor
    view: View = "inputs"
    weight: float = Field(1, gt=0)


class Ensemble(Frozen):
    """Members that share their features and their targets."""

    members: tuple[Member, ...] = Field(min_length=1)
    targets: tuple[int, ...]
    features: Features | None = None
    """None gives the members each row's inputs as they are."""

    def predictions(
        self, x: Floats, timeline: Timeline, rows: Integers, state: State = NO_STATE
    ) -> Iterator[Floats]:
        """Each member's, at these rows."""
        if self.features:
            views = self.features.views(x, timeline, rows, state)
        else:
            views = {"inputs": x if len(rows) == len(x) else x[rows]}
        return (member.predictor.predict(views[member.view]) for member in self.members)


class Estimator(Frozen):
    ensembles: tuple[Ensemble, ...] = Field(min_length=1, alias="teams")

    @property
    def remembers(self) -> bool:
        """Whether earlier rows bear on a row's estimate."""
        return any(map(any, self._responses()))

    @property
    def dead_time(self) -> float:
        """The longest of any term."""
        return max((response.dead_time for response in self._responses()), default=0)

    def _responses(self) -> Iterator[Response]:
        return (
            term.response
            for ensemble in self.ensembles
            if ensemble.features
            for terms in (
                ensemble.features.scores.given,
                *(s.terms for s in ensemble.features.stages),
            )
            for term in terms
        )

    def estimate(self, x: Floats, timeline: Timeline, state: State = NO_STATE) -> Estimate:
        """NaN in the rows where an input is blank."""
        rows = np.flatnonzero(~np.isnan(x).any(axis=1))
        count = 1 + max(max(ensemble.targets) for ensemble in self.ensembles)
        weights, (means, squares) = [0.0] * count, np.zeros((2, count, len(rows)))
        for number, ensemble in enumerate(self.ensembles):
            predictions = ensemble.predictions(x, timeline, rows, state.part(number))
            for member, prediction in zip(ensemble.members, predictions, strict=True):
                for target, values in zip(ensemble.targets, prediction.T, strict=True):
                    # Welford's update, which keeps its digits where a target lies far from zero.
                    weights[target] += member.weight
                    share, apart = member.weight / weights[target], values - means[target]
                    means[target] += share * apart
                    squares[target] += member.weight * (1 - share) * apart**2
        estimate = Estimate.blank((len(x), count))
        estimate.mean[rows], estimate.disagreement[rows] = means.T, squares.T / weights
        return estimate
