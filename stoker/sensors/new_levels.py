"""The steps that a biased sensor's own errors show, for its challenger to start from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analysis.health import Health
from engine.base.schema import Floats, Integers
from engine.data.split import Part
from engine.data.table import Table
from engine.model.model import Model
from engine.model.prediction import predict
from engine.study.prepared import Prepared
from engine.study.recipe import NewLevel
from engine.study.steps import levels, onset

_FEWEST_MEASURED = 10
_LEAST_SIZE, _LEAST_CHANGE = 0.5, 2
"""In usual errors: of the first step, and of a later one."""
_RELATED, _LEAST_COVERED = 0.3, 0.5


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
    rows = np.flatnonzero((own >= 0) & prepared.kept)
    rows = rows[~(results.unfamiliar[own[rows]] | np.isnan(results.raw[own[rows]]).any(axis=1))]
    residuals = prepared.for_scoring.y[rows] - results.raw[own[rows]]
    if (before_test := (prepared.part[rows] != Part.TEST).sum()) < _FEWEST_MEASURED:
        return
    for target, health in enumerate(healths):
        usual = model.usual_error(target)
        seen, tested = np.split(residuals[:, target], [before_test])
        found = levels(seen, _LEAST_CHANGE * usual)
        if (
            health.state.alarming
            and abs(found[min(found)]) > _LEAST_SIZE * usual
            and not _has_passed(found[max(found)], tested, usual)
            and _covers(prepared, rows[min(found) :], target)
        ):
            for at, size in zip(found, np.diff([0, *found.values()]), strict=True):
                position = prepared.position[rows[at]]
                yield NewLevel(tag=study.targets[target], position=position, size=size)


def _has_passed(level: float, later: Floats, usual_error: float) -> bool:
    """Whether the newest errors have clearly gone over half of the way back from this level."""
    back = -onset(later - level)[1] * np.sign(level) if len(later) else 0
    return bool(back > max(abs(level) / 2, usual_error))


def _covers(prepared: Prepared, rows: Integers, target: int) -> bool:
    """Whether these rows span the usual values of each input that moves with the target.

    A bias that has been seen only at low load says nothing of full load.
    """
    x, y = prepared.for_scoring.x, prepared.for_scoring.y[:, target]
    earlier = np.flatnonzero(prepared.kept[: rows[0]])
    usual = pd.DataFrame(x[earlier]).loc[:, lambda inputs: inputs.nunique() > 1]
    related = usual.columns[usual.corrwith(pd.Series(y[earlier])).abs() > _RELATED]
    low, high = x[rows][:, related].min(axis=0), x[rows][:, related].max(axis=0)
    inside = (low <= usual[related]) & (usual[related] <= high)
    return bool((inside.mean() >= _LEAST_COVERED).all())
