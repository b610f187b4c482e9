"""Candidates fitted on some rows and tried on others, for one target."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.auto.candidates import Candidate
from engine.dynamics.discovery import Discovery, excerpt
from engine.dynamics.regression import in_runs
from engine.learning.fitting import Report, portion
from engine.learning.lesson import Lesson
from engine.models.estimator import Member, Team
from engine.schema import Floats, Integers

Fold = tuple[Integers, Integers]
_LOSING_RATIO = 2.0
_MOST_ROWS = 50_000


@dataclass
class Race:
    lesson: Lesson
    target: int
    field: dict[str, Candidate]
    rng: np.random.Generator
    report: Report
    teams_to_fit: int
    teams_fitted: int = 0

    def run(self, heats: list[Fold]) -> dict[str, Floats]:
        """Each candidate's prediction for the rows of the heats that it ran; NaN elsewhere."""
        lesson, running = self.lesson, list(self.field)
        entries = {name: np.full(len(lesson.y), np.nan) for name in running}
        for number, (before, ahead) in enumerate(heats, start=1):
            team, (part, rows) = (
                self.team(dict.fromkeys(running, 1), before),
                excerpt(lesson, ahead),
            )
            opinions = team.opinions(part.x, part.timeline, rows)
            for name, opinion in zip(running, opinions, strict=True):
                entries[name][ahead] = opinion[:, 0]
            if number == 2:
                running = self._keep_contenders(entries, (ahead for _before, ahead in heats[:2]))
        return entries

    def team(self, weights: dict[str, float], rows: Integers) -> Team:
        """These candidates and their features, all learned afresh from these rows."""
        lesson, rows = excerpt(self.lesson, in_runs(rows, _MOST_ROWS))
        report = portion(self.report, self.teams_fitted, self.teams_to_fit)
        self.teams_fitted += 1
        depth = max({"products": 2, "refined": 3}.get(self.field[name].view, 1) for name in weights)
        features = Discovery(lesson, rows).staged_features(self.target, depth)
        views = features.views(lesson.x, lesson.timeline, rows)
        members = []
        for number, (name, weight) in enumerate(weights.items(), start=1):
            report(number / (len(weights) + 1), None)
            candidate = self.field[name]
            predictor = candidate.fit(views[candidate.view], lesson.y[rows, self.target], self.rng)
            members.append(Member(predictor=predictor, view=candidate.view, weight=weight))
        return Team(members=tuple(members), targets=(self.target,), features=features)

    def error(self, predicted: Floats, rows: Integers) -> float:
        return float(np.sqrt(np.mean((predicted[rows] - self.lesson.y[rows, self.target]) ** 2)))

    def _keep_contenders(self, entries: dict[str, Floats], heats: Iterable[Integers]) -> list[str]:
        """A candidate is dropped only if it lost badly in every heat so far."""
        errors = np.array([[self.error(made, rows) for made in entries.values()] for rows in heats])
        close = (errors <= _LOSING_RATIO * np.nanmin(errors, axis=1, keepdims=True)).any(axis=0)
        return [name for name, stays in zip(entries, close, strict=True) if stays]
