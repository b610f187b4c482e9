"""Candidates fitted on some rows and tried on others, for one target."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import in_runs
from engine.base.schema import Floats, Integers
from engine.features.discovery import Discovery, excerpt
from engine.features.training_set import TrainingSet
from engine.model.estimator import Ensemble, Member
from engine.training.auto.candidates import Candidate
from engine.training.fitting import Report, portion

Fold = tuple[Integers, Integers]
_LOSING_RATIO = 2.0
_MOST_ROWS = 50_000


@dataclass
class Backtest:
    data: TrainingSet
    target: int
    field: dict[str, Candidate]
    rng: np.random.Generator
    report: Report
    ensembles_to_fit: int
    ensembles_fitted: int = 0

    def run(self, heats: list[Fold]) -> dict[str, Floats]:
        """Each candidate's prediction for the rows of the heats that it ran; NaN elsewhere."""
        data, running = self.data, list(self.field)
        entries = {name: np.full(len(data.y), np.nan) for name in running}
        for number, (before, ahead) in enumerate(heats, start=1):
            ensemble, (part, rows) = (
                self.ensemble(dict.fromkeys(running, 1), before),
                excerpt(data, ahead),
            )
            predictions = ensemble.predictions(part.x, part.timeline, rows)
            for name, prediction in zip(running, predictions, strict=True):
                entries[name][ahead] = prediction[:, 0]
            if number == 2:
                running = self._keep_contenders(entries, (ahead for _before, ahead in heats[:2]))
        return entries

    def ensemble(self, weights: dict[str, float], rows: Integers) -> Ensemble:
        """These candidates and their features, all learned afresh from these rows."""
        data, rows = excerpt(self.data, in_runs(rows, _MOST_ROWS))
        report = portion(self.report, self.ensembles_fitted, self.ensembles_to_fit)
        self.ensembles_fitted += 1
        depth = max({"products": 2, "refined": 3}.get(self.field[name].view, 1) for name in weights)
        features = Discovery(data, rows).staged_features(self.target, depth)
        views = features.views(data.x, data.timeline, rows)
        members = []
        for number, (name, weight) in enumerate(weights.items(), start=1):
            report(number / (len(weights) + 1), None)
            candidate = self.field[name]
            predictor = candidate.fit(views[candidate.view], data.y[rows, self.target], self.rng)
            members.append(Member(predictor=predictor, view=candidate.view, weight=weight))
        return Ensemble(members=tuple(members), targets=(self.target,), features=features)

    def error(self, predicted: Floats, rows: Integers) -> float:
        return float(np.sqrt(np.mean((predicted[rows] - self.data.y[rows, self.target]) ** 2)))

    def _keep_contenders(self, entries: dict[str, Floats], heats: Iterable[Integers]) -> list[str]:
        """A candidate is dropped only if it lost badly in every heat so far."""
        errors = np.array([[self.error(made, rows) for made in entries.values()] for rows in heats])
        close = (errors <= _LOSING_RATIO * np.nanmin(errors, axis=1, keepdims=True)).any(axis=0)
        return [name for name, stays in zip(entries, close, strict=True) if stays]
