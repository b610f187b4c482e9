"""The steps that a biased sensor's own errors show, for its challenger to start from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.analysis.health import Health
from engine.data.split import Part
from engine.data.table import Table
from engine.model.model import Model
from engine.model.prediction import predict
from engine.study.prepared import Prepared
from engine.study.recipe import NewLevel
from engine.study.steps import onset

_FEWEST_MEASURED = 10
_LEAST_SIZE = 0.5
"""In usual errors."""


def new_levels(
    model: Model, healths: Sequence[Health], fresh: Table, prepared: Prepared
) -> Iterator[NewLevel]:
    """`fresh` are the last rows of the prepared table. Its test rows have no say in a step's size.

    Nor have unfamiliar rows, whose error says nothing of the conditions in the history.
    """
    study = prepared.study
    if study.horizon or not study.recipe.newest_level:
        return
    blind = replace(fresh, values=fresh.values.assign(**dict.fromkeys(study.targets, np.nan)))
    results, own = predict(model, blind).results, prepared.order - len(prepared.order) + len(fresh)
    rows = np.flatnonzero((own >= 0) & prepared.kept & (prepared.part != Part.TEST))
    rows = rows[~(results.unfamiliar[own[rows]] | np.isnan(results.raw[own[rows]]).any(axis=1))]
    residuals = prepared.for_scoring.y[rows] - results.raw[own[rows]]
    for target, health in enumerate(healths):
        if health.state.alarming and len(rows) >= _FEWEST_MEASURED:
            at, size = onset(residuals[:, target])
            if size * np.sign(health.recent_bias) > _LEAST_SIZE * model.usual_error(target):
                position = prepared.position[rows[at]]
                yield NewLevel(tag=study.targets[target], position=position, size=size)
