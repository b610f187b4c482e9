"""Race the candidates on rows that they have not seen, blend the finishers, and refit them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from engine.auto.blending import blend_weights
from engine.auto.candidates import Candidate, candidates
from engine.dynamics.discovery import Discovery
from engine.dynamics.regression import in_runs
from engine.estimator import Estimate, Estimator, Member, Team
from engine.fitting import Entrant, Report, Trace, portion
from engine.language import N_
from engine.lesson import Learned, Lesson
from engine.methods import Method
from engine.schema import Floats, Integers

Fold = tuple[Integers, Integers]
_WORK = {"quick": 0.25, "standard": 1.0, "thorough": 6.0}
_ORIGINS = {"quick": (0.7,), "standard": (0.5, 0.75), "thorough": (0.4, 0.55, 0.7, 0.85)}
"""Shares of the training rows after which a heat begins, before the one on validation rows."""
_LOSING_RATIO = 2.0
_MOST_ROWS = 50_000


class Auto(Method):
    effort: Literal["quick", "standard", "thorough"] = Field(
        "standard",
        title=N_("Effort"),
        description=N_("Quick takes about half the time of standard, and thorough five times."),
    )

    def train(self, lesson: Lesson, rng: np.random.Generator, report: Report) -> Learned:
        heats, count = self._heats(lesson, rng), lesson.y.shape[1]
        field = candidates(lesson.timeline.linked, _WORK[self.effort])
        held_out, teams, entrants = Estimate.blank(lesson.y.shape), [], list[Entrant]()
        for target in range(count):
            race = _Race(lesson, target, field, rng, portion(report, target, count), len(heats) + 1)
            entries = race.run(heats)
            rows = np.unique(np.concatenate([ahead for _before, ahead in heats]))
            finishers = [name for name, made in entries.items() if not np.isnan(made[rows]).any()]
            made = np.column_stack([entries[name][rows] for name in finishers])
            weights = blend_weights(made - lesson.y[rows, target, None])
            held_out.mean[rows, target] = mean = made @ weights
            held_out.disagreement[rows, target] = (made - mean[:, None]) ** 2 @ weights
            shares = dict(zip(finishers, weights, strict=True))
            everything = np.union1d(*lesson.folds[0])
            teams.append(race.team({name: w for name, w in shares.items() if w}, everything))
            validation = np.concatenate([ahead for _before, ahead in lesson.folds])
            entrants += [
                Entrant(
                    target,
                    name,
                    shares.get(name, 0),
                    race.error(made, validation) if name in shares else None,
                )
                for name, made in entries.items()
            ]
        trace = Trace(entrants=tuple(entrants))
        return Learned(Estimator(teams=tuple(teams)), held_out, trace, refits_on_validation=True)

    def _heats(self, lesson: Lesson, rng: np.random.Generator) -> list[Fold]:
        """The study's folds; before a lone one, rolling origins within its training rows."""
        if len(lesson.folds) > 1:
            return lesson.folds
        training = lesson.folds[0][0]
        if not lesson.timeline.linked:
            training = rng.permutation(training)
        edges = [round(share * len(training)) for share in (*_ORIGINS[self.effort], 1)]
        rolling = [
            (np.sort(training[:start]), np.sort(training[start:stop]))
            for start, stop in pairwise(edges)
            if start < stop
        ]
        return [*rolling, *lesson.folds]


@dataclass
class _Race:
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
            team, end = self.team(dict.fromkeys(running, 1), before), ahead[-1] + 1
            opinions = team.opinions(lesson.x[:end], lesson.timeline[:end], ahead)
            for name, opinion in zip(running, opinions, strict=True):
                entries[name][ahead] = opinion[:, 0]
            if number == 2:
                running = self._keep_contenders(entries, (ahead for _before, ahead in heats[:2]))
        return entries

    def team(self, weights: dict[str, float], rows: Integers) -> Team:
        """These candidates and their features, all learned afresh from these rows."""
        lesson, end = self.lesson, rows[-1] + 1
        report = portion(self.report, self.teams_fitted, self.teams_to_fit)
        self.teams_fitted += 1
        depth = max({"products": 2, "refined": 3}.get(self.field[name].view, 1) for name in weights)
        features = Discovery(lesson, rows).staged_features(self.target, depth)
        rows = in_runs(rows, _MOST_ROWS)
        views = features.views(lesson.x[:end], lesson.timeline[:end], rows)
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
