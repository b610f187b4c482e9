"""Backtest the candidates on rows that they have not seen, blend the best, and refit them."""

from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.features.training_set import TrainingSet
from engine.model.estimator import Estimate, Estimator
from engine.training.auto.backtest import Backtest, Fold
from engine.training.auto.blending import blend_weights, held_out_errors
from engine.training.auto.candidates import candidates_for
from engine.training.fitting import CandidateScore, Fit, Report, Trace, portion
from engine.training.methods import Method
from engine.training.methods.narrowing import too_wide

_WORK = {"quick": 0.25, "standard": 1.0, "thorough": 6.0}
_ORIGINS = {"quick": (0.7,), "standard": (0.5, 0.75), "thorough": (0.4, 0.55, 0.7, 0.85)}
"""Shares of the training rows at which a backtest's folds start to predict."""
SHORTLISTED = N_(
    "There were too many inputs for so few rows, so the networks and trees learned from a "
    "shortlist of those that bear on the target."
)


class Auto(Method):
    effort: Literal["quick", "standard", "thorough"] = Field(
        "standard",
        title=N_("Effort"),
        description=N_("More effort tries the candidates on more periods, and trains them longer."),
    )

    def train(self, data: TrainingSet, rng: np.random.Generator, report: Report) -> Fit:
        folds, targets = self._folds(data, rng), data.y.shape[1]
        everything = np.union1d(*data.folds[0])
        fold_of = np.full(len(data.y), -1)
        for number, (_training, rows) in enumerate(folds):
            fold_of[rows] = number
        backtested = np.flatnonzero(fold_of >= 0)
        validation = np.concatenate([rows for _training, rows in data.folds])
        wide = too_wide(len(everything), data.x.shape[1])
        candidates = candidates_for(data.timeline.linked, _WORK[self.effort], wide)
        held_out, ensembles, scores = Estimate.blank(data.y.shape), [], []
        for target in range(targets):
            progress = portion(report, target, targets)
            backtest = Backtest(data, target, candidates, rng, progress, len(folds) + 1)
            predicted = backtest.run(folds)
            kept = [name for name, y in predicted.items() if not np.isnan(y[backtested]).any()]
            columns = np.column_stack([predicted[name][backtested] for name in kept])
            measured = data.y[backtested, target]
            errors = columns - measured[:, None]
            weights = blend_weights(errors)
            honest = held_out_errors(errors, fold_of[backtested])
            held_out.mean[backtested, target] = measured + honest
            apart = columns - (columns @ weights)[:, None]
            held_out.disagreement[backtested, target] = apart**2 @ weights
            members = {name: weight for name, weight in zip(kept, weights, strict=True) if weight}
            ensembles.append(backtest.ensemble(members, everything))
            for name, y in predicted.items():
                rmse = backtest.rmse(y, validation) if name in kept else None
                scores.append(CandidateScore(target, name, members.get(name, 0), rmse))
        estimator = Estimator(ensembles=tuple(ensembles))
        trace = Trace(candidates=tuple(scores), stop=SHORTLISTED if wide else "")
        return Fit(estimator, held_out, trace, refits_on_validation=True)

    def _folds(self, data: TrainingSet, rng: np.random.Generator) -> list[Fold]:
        """The study's folds. A single one is preceded by rolling origins in its training rows."""
        if len(data.folds) > 1:
            return data.folds
        training = data.folds[0][0]
        if not data.timeline.linked:
            training = rng.permutation(training)
        edges = [round(share * len(training)) for share in (*_ORIGINS[self.effort], 1)]
        rolling = [
            (np.sort(training[:start]), np.sort(training[start:stop]))
            for start, stop in pairwise(edges)
            if start < stop
        ]
        return [*rolling, *data.folds]
