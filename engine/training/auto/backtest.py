"""Candidates fitted and validated fold by fold, for one target."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from engine.base.arrays import in_runs
from engine.base.schema import Floats, Integers
from engine.features.discovery import Discovery, excerpt
from engine.features.training_set import TrainingSet
from engine.model.estimator import Ensemble, Member
from engine.training.auto.candidates import Candidate
from engine.training.fitting import Report, portion

Fold = tuple[Integers, Integers]
_DEPTHS = {"products": 2, "refined": 3}  # the stages of features that these views need
_PRUNING_RATIO = 2.0
_MOST_ROWS = 50_000


@dataclass
class Backtest:
    data: TrainingSet
    target: int
    candidates: dict[str, Candidate]
    rng: np.random.Generator
    report: Report
    ensembles_to_fit: int
    ensembles_fitted: int = 0

    def run(self, folds: list[Fold]) -> dict[str, Floats]:
        """Each candidate's out-of-fold predictions; NaN for rows that it did not predict."""
        remaining = list(self.candidates)
        predicted = {name: np.full(len(self.data.y), np.nan) for name in remaining}
        for number, (training, validation) in enumerate(folds, start=1):
            ensemble = self.ensemble(dict.fromkeys(remaining, 1), training)
            data, rows = excerpt(self.data, validation)
            predictions = ensemble.predictions(data.x, data.timeline, rows)
            for name, prediction in zip(remaining, predictions, strict=True):
                predicted[name][validation] = prediction[:, 0]
            if number == 2:
                remaining = self._prune(predicted, folds[:2])
        return predicted

    def ensemble(self, weights: dict[str, float], rows: Integers) -> Ensemble:
        """These candidates and their features, all learned afresh from these rows."""
        data, rows = excerpt(self.data, in_runs(rows, _MOST_ROWS))
        report = portion(self.report, self.ensembles_fitted, self.ensembles_to_fit)
        self.ensembles_fitted += 1
        depth = max(_DEPTHS.get(self.candidates[name].view, 1) for name in weights)
        features = Discovery(data, rows).staged_features(self.target, depth)
        views = features.views(data.x, data.timeline, rows)
        members = []
        for number, (name, weight) in enumerate(weights.items(), start=1):
            report(number / (len(weights) + 1), None)
            candidate = self.candidates[name]
            predictor = candidate.fit(views[candidate.view], data.y[rows, self.target], self.rng)
            members.append(Member(predictor=predictor, view=candidate.view, weight=weight))
        return Ensemble(members=tuple(members), targets=(self.target,), features=features)

    def rmse(self, predicted: Floats, rows: Integers) -> float:
        return float(np.sqrt(np.mean((predicted[rows] - self.data.y[rows, self.target]) ** 2)))

    def _prune(self, predicted: dict[str, Floats], folds: list[Fold]) -> list[str]:
        """The candidates that came near the least error in at least one of these folds."""
        errors = np.array([[self.rmse(y, rows) for y in predicted.values()] for _, rows in folds])
        close = (errors <= _PRUNING_RATIO * np.nanmin(errors, axis=1, keepdims=True)).any(axis=0)
        return list(compress(predicted, close))
