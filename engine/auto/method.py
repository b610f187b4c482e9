"""Race the candidates on rows that they have not seen, blend the finishers, and refit them."""

from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from engine.auto.blending import blend_weights
from engine.auto.candidates import candidates
from engine.auto.race import Fold, Race
from engine.language import N_
from engine.learning.fitting import Entrant, Report, Trace, portion
from engine.learning.lesson import Learned, Lesson
from engine.methods import Method
from engine.methods.narrowing import too_wide
from engine.models.estimator import Estimate, Estimator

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

    def train(self, lesson: Lesson, rng: np.random.Generator, report: Report) -> Learned:
        heats, count = self._heats(lesson, rng), lesson.y.shape[1]
        everything = np.union1d(*lesson.folds[0])
        wide = too_wide(len(everything), lesson.x.shape[1])
        field = candidates(lesson.timeline.linked, _WORK[self.effort], wide)
        held_out, teams, entrants = Estimate.blank(lesson.y.shape), [], list[Entrant]()
        for target in range(count):
            race = Race(lesson, target, field, rng, portion(report, target, count), len(heats) + 1)
            entries = race.run(heats)
            rows = np.unique(np.concatenate([ahead for _before, ahead in heats]))
            finishers = [name for name, made in entries.items() if not np.isnan(made[rows]).any()]
            made = np.column_stack([entries[name][rows] for name in finishers])
            weights = blend_weights(made - lesson.y[rows, target, None])
            held_out.mean[rows, target] = mean = made @ weights
            held_out.disagreement[rows, target] = (made - mean[:, None]) ** 2 @ weights
            shares = dict(zip(finishers, weights, strict=True))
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
        trace = Trace(entrants=tuple(entrants), stop=SHORTLISTED if wide else "")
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
