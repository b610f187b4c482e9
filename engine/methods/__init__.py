"""Ways to make a model. `catalogue` names them."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from engine.dynamics.discovery import Discovery
from engine.language import N_
from engine.learning.fitting import Report, Rows, Trace, portion
from engine.learning.lesson import Learned, Lesson
from engine.models.estimator import Estimate, Estimator, Member, Team
from engine.predictors import Plain
from engine.schema import Frozen


class Method(Frozen):
    """A way to make a model, with its settings."""

    @abstractmethod
    def train(self, lesson: Lesson, rng: np.random.Generator, report: Report) -> Learned: ...


@dataclass(frozen=True)
class Fit:
    predictor: Plain
    trace: Trace


class StaticMethod(Method):
    """One that fits rows to rows. The model is the mean of one fit per fold."""

    dynamics: bool = Field(
        False,
        title=N_("Use delays and slow responses"),
        description=N_(
            "Give the method the inputs that matter, each delayed and smoothed as the training "
            "rows suggest, instead of every input as it stands."
        ),
    )

    @abstractmethod
    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        """Learn from the training rows. Validation rows only choose and stop."""

    def train(self, lesson: Lesson, rng: np.random.Generator, report: Report) -> Learned:
        held_out, teams, traces = Estimate.blank(lesson.y.shape), [], []
        for number, fold in enumerate(lesson.folds):
            features = Discovery(lesson, fold[0]).shared_features() if self.dynamics else None
            training, validation = (
                Rows(
                    features.views(lesson.x, lesson.timeline, rows)["terms"]
                    if features
                    else lesson.x[rows],
                    lesson.y[rows],
                )
                for rows in fold
            )
            fit = self.fit(training, validation, rng, portion(report, number, len(lesson.folds)))
            held_out.mean[fold[1]] = fit.predictor.predict(validation.x)
            member = Member(predictor=fit.predictor, view="terms" if features else "inputs")
            targets = tuple(range(lesson.y.shape[1]))
            teams.append(Team(members=(member,), targets=targets, features=features))
            traces.append(fit.trace)
        estimator = Estimator(teams=tuple(teams))
        held_out.disagreement[:] = (
            estimator.estimate(lesson.x, lesson.timeline).disagreement if teams[1:] else 0
        )
        return Learned(estimator, held_out, traces[0])
