"""Backtest the candidates on rows that they have not seen, blend the finishers, and refit them."""

from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from engine.base.language import N_
from engine.features.training_set import TrainingSet
from engine.model.estimator import Estimate, Estimator
from engine.training.auto.backtest import Backtest, Fold
from engine.training.auto.blending import blend_weights
from engine.training.auto.candidates import candidates
from engine.training.fitting import CandidateScore, Fit, Report, Trace, portion
from engine.training.methods import Method
from engine.training.methods.narrowing import too_wide

_WORK = {"quick": 0.25, "standard": 1.0, "thorough": 6.0}
_ORIGINS = {"quick": (0.7,), "standard": (0.5, 0.75), "thorough": (0.4, 0.55, 0.7, 0.85)}
"""Shares of the training rows after which a heat begins, before the one on validation rows."""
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
        heats, count = self._heats(data, rng), data.y.shape[1]
        everything = np.union1d(*data.folds[0])
        wide = too_wide(len(everything), data.x.shape[1])
        field = candidates(data.timeline.linked, _WORK[self.effort], wide)
        held_out, ensembles, entrants = Estimate.blank(data.y.shape), [], list[CandidateScore]()
        for target in range(count):
            race = Backtest(
                data, target, field, rng, portion(report, target, count), len(heats) + 1
            )
            entries = race.run(heats)
            rows = np.unique(np.concatenate([ahead for _before, ahead in heats]))
            finishers = [name for name, made in entries.items() if not np.isnan(made[rows]).any()]
            made = np.column_stack([entries[name][rows] for name in finishers])
            weights = blend_weights(made - data.y[rows, target, None])
            held_out.mean[rows, target] = mean = made @ weights
            held_out.disagreement[rows, target] = (made - mean[:, None]) ** 2 @ weights
            shares = dict(zip(finishers, weights, strict=True))
            ensembles.append(
                race.ensemble({name: w for name, w in shares.items() if w}, everything)
            )
            validation = np.concatenate([ahead for _before, ahead in data.folds])
            entrants += [
                CandidateScore(
                    target,
                    name,
                    shares.get(name, 0),
                    race.error(made, validation) if name in shares else None,
                )
                for name, made in entries.items()
            ]
        trace = Trace(candidates=tuple(entrants), stop=SHORTLISTED if wide else "")
        return Fit(
            Estimator(ensembles=tuple(ensembles)), held_out, trace, refits_on_validation=True
        )

    def _heats(self, data: TrainingSet, rng: np.random.Generator) -> list[Fold]:
        """The study's folds; before a lone one, rolling origins within its training rows."""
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
