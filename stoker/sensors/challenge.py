"""A trained challenger against the model in service."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.comparison import too_close_to_call
from engine.base.formatting import quantity
from engine.base.language import _
from engine.data.split import Part
from engine.model.metrics import Metrics, block_losses
from engine.model.model import Model
from engine.model.prediction import predict
from stoker.sensors.retraining import plan_of
from stoker.server.workspace import Workspace
from stoker.studies.review import Review
from store.runs import RunRecord, ranked_runs
from store.sensors import SensorRecord

_NEGLIGIBLE = 0.02
_LOOSER = 1.2


@dataclass(frozen=True)
class Comparison:
    """On the challenger's test rows, which neither model had seen, and without lab correction."""

    run: RunRecord
    scores: list[tuple[Metrics, Metrics]]
    """For each target: the model in service, and the challenger."""
    won: bool
    sentence: str
    warning: str = ""


def compare_challenger(
    workspace: Workspace, sensor: SensorRecord, study_id: int
) -> Comparison | None:
    """None until the challenger has been trained."""
    plan = plan_of(workspace, sensor)
    run = next((run for run in ranked_runs(workspace.database, study_id) if run.plan == plan), None)
    if run is None:
        return None
    review = Review.load(workspace, workspace.library.study(study_id), run.id, 0)
    prepared, serving = review.prepared, workspace.library.version(sensor.version.id)
    unmeasured = dict.fromkeys(() if serving.cleaner.horizon else prepared.study.targets, np.nan)
    blind = replace(review.table, values=review.table.values.assign(**unmeasured))
    old = np.column_stack([one.predicted for one in predict(serving, blind).estimates])[
        prepared.order
    ]
    rows = prepared.rows(Part.TEST) & ~np.isnan(old).any(axis=1)
    if rows.sum() < 2:
        return Comparison(run, [], True, _("The model in service cannot predict the newest rows."))
    new = review.predicted
    before, after = (block_losses(prepared.losses(one, rows))[None] for one in (old, new))
    ratio = np.sqrt(after.mean() / before.mean())
    if tied := abs(1 - ratio) < _NEGLIGIBLE or too_close_to_call(before, after):
        sentence = _("On the newest {rows:,} rows, the two are too close to call.")
    elif after.mean() < before.mean():
        sentence = _("On the newest {rows:,} rows, the challenger has {change:.0%} less error.")
    else:
        sentence = _("On the newest {rows:,} rows, the challenger has {change:.0%} more error.")
    scores = [
        (Metrics.of(truth, first), Metrics.of(truth, second))
        for truth, first, second in zip(
            prepared.for_scoring.y[rows].T, old[rows].T, new[rows].T, strict=True
        )
    ]
    sentence = sentence.format(rows=rows.sum(), change=abs(1 - ratio))
    looser = " ".join(_looser_yardsticks(serving, review.model))
    return Comparison(run, scores, not tied and ratio < 1, sentence, looser)


def _looser_yardsticks(serving: Model, challenger: Model) -> Iterator[str]:
    sentence = _(
        "The usual error of “{tag}” would rise from {old} to {new}, so larger errors would then "
        "pass as healthy."
    )
    for target, tag in enumerate(serving.cleaner.targets):
        old, new = (model.usual_error(target) for model in (serving, challenger))
        if new > _LOOSER * old:
            yield sentence.format(
                tag=tag.name, old=quantity(old, tag.unit), new=quantity(new, tag.unit)
            )


def challenger_notes(workspace: Workspace, study_id: int) -> tuple[str, ...]:
    """What was done to the stored rows. The first note only says where they came from."""
    return workspace.library.table(workspace.library.study(study_id).dataset_id).notes[1:]
