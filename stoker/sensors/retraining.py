"""A challenger trained with the stored shifts, against the model in service."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analysis.comparison import too_close_to_call
from engine.analysis.health import lasting
from engine.base.errors import InputError
from engine.base.language import _
from engine.data.rows import identities, merge, stack
from engine.data.split import Part
from engine.data.table import Source, Table
from engine.model.metrics import Metrics, block_losses
from engine.model.model import Model
from engine.model.prediction import predict
from engine.model.result import Prediction
from engine.study.definition import Study
from engine.study.measurements.history import Measurements, only_measurements
from engine.study.preparation import check_trainable, prepare
from engine.training.plan import AUTO, Plan
from stoker.access.people import Person, Role
from stoker.server.workspace import Workspace
from stoker.studies.review import Review
from store.datasets import add_dataset
from store.runs import RunRecord, ranked_runs, study_of
from store.sensors import SensorRecord, add_challenge
from store.shifts import list_shifts
from store.studies import ensure_study

_VALIDATION_SHARE, _TEST_SHARE = 0.2, 0.3
_FEWEST_MEASURED = 20
_NEGLIGIBLE = 0.02


def retrain(workspace: Workspace, person: Person, sensor: SensorRecord) -> int:
    """Queue the challenger in a new study, whose test rows are the newest of the stored ones."""
    person.require(Role.ENGINEER)
    model = workspace.library.version(sensor.version.id)
    history, study = _origin(workspace, sensor, model)
    fresh = _fresh_rows(workspace, sensor, history, study)
    if (
        "real_measurements" not in study.recipe.model_fields_set
    ):  # The study is older than the rule.
        recipe = study.recipe.model_copy(update={"real_measurements": True})
        study = study.model_copy(update={"recipe": recipe})
    blocks = 0 if not fresh else _count_measured(history, fresh, study) // study.recipe.mean_rows
    if fresh is None or blocks < _FEWEST_MEASURED:
        raise InputError(
            _(
                "Retraining needs {least} measured values of the target that are newer than the "
                "model's history, and the stored shifts hold {count}. Predict shifts that include "
                "measured values first."
            ).format(least=_FEWEST_MEASURED, count=blocks)
        )
    newest = (round(_VALIDATION_SHARE * blocks), round(_TEST_SHARE * blocks))
    study = study.model_copy(update={"split": study.split.model_copy(update={"newest": newest})})
    table = fresh if history is None else stack([history, fresh])
    table = replace(
        table, notes=(_("The model's history, followed by the stored shifts."),), missing={}
    )
    check_trainable(prepare(table, study))
    content = pd.concat([table.time, table.values], axis=1).to_csv(index=False).encode("utf-8-sig")
    source = Source(_("{sensor} with shifts.csv").format(sensor=sensor.name), content)
    with workspace.database.transaction() as transaction:
        study_id = ensure_study(transaction, add_dataset(transaction, [source], table), study)
        add_challenge(transaction, study_id, sensor.version.id)
    workspace.jobs.submit(person, study_id, [_plan(workspace, sensor)])
    return study_id


def _count_measured(history: Table | None, fresh: Table, study: Study) -> int:
    """The fresh rows that the study will take as measured."""
    table = fresh if history is None else stack([history, fresh])
    if study.recipe.real_measurements and study.split.order == "time":
        table = only_measurements(table, [Measurements.find(table, tag) for tag in study.targets])
    return int(table.values[list(study.targets)][-len(fresh) :].notna().all(axis=1).sum())


@dataclass(frozen=True)
class Comparison:
    """On the challenger's test rows, which neither model had seen, and without lab correction."""

    run: RunRecord
    scores: list[tuple[Metrics, Metrics]]
    """For each target: the model in service, and the challenger."""
    won: bool
    sentence: str


def compare_challenger(
    workspace: Workspace, sensor: SensorRecord, study_id: int
) -> Comparison | None:
    """None until the challenger has been trained."""
    plan = _plan(workspace, sensor)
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
    return Comparison(
        run, scores, not tied and ratio < 1, sentence.format(rows=rows.sum(), change=abs(1 - ratio))
    )


def _origin(workspace: Workspace, sensor: SensorRecord, model: Model) -> tuple[Table | None, Study]:
    """An imported model brings no history, so its challenger learns from the shifts alone."""
    cleaner, run_id = model.cleaner, sensor.version.run_id
    if run_id and (found := study_of(workspace.database, run_id)):
        record = workspace.library.study(found[0])
        table = workspace.library.table(record.dataset_id)
        tags = dict.fromkeys(tag.name for tag in (*cleaner.needed, *cleaner.targets))
        return replace(table, values=table.values[list(tags)]), record.study
    study = Study(
        targets=tuple(tag.name for tag in cleaner.targets),
        inputs=tuple(tag.name for tag in cleaner.inputs if tag not in cleaner.targets),
        recipe=cleaner.recipe.model_copy(update={"excluded": ()}),
        split=model.provenance.split,
        horizon=cleaner.horizon,
    )
    return None, study


def _plan(workspace: Workspace, sensor: SensorRecord) -> Plan:
    """That of the model in service, always with a refit; Auto for an imported model."""
    found = study_of(workspace.database, sensor.version.run_id) if sensor.version.run_id else None
    return found[1].model_copy(update={"refit": True}) if found else Plan(method=AUTO)


def _without_slips(prediction: Prediction) -> Table:
    """The shift, less the measurements that were ignored. A lasting offset is to be learned."""
    shift, results = prediction.shift, prediction.results
    values = shift.values.copy(deep=False)
    for at, tag in enumerate(prediction.model.cleaner.targets):
        measured = results.measured[:, at]
        ignored = pd.Series(results.rejected[:, at])[~np.isnan(measured)]
        slips = ignored.index[ignored & ~lasting(ignored, pd.Series(0, ignored.index))]
        # A sample on a drawn line is known in the row after it, whose own value is another.
        values[tag.name] = values[tag.name].mask(
            np.isin(np.arange(len(shift)), slips) & (values[tag.name] == measured)
        )
    return replace(shift, values=values)


def _fresh_rows(
    workspace: Workspace, sensor: SensorRecord, history: Table | None, study: Study
) -> Table | None:
    """The stored rows that the model in service has not learned from, each once."""
    model = workspace.library.version(sensor.version.id)
    records = sorted(list_shifts(workspace.database, sensor.id), key=lambda record: record.id)
    tags = [*study.inputs, *(rule.tag for rule in study.recipe.running), *study.targets]
    tables = [
        replace(
            table,
            values=table.values[list(dict.fromkeys(tags))],
            time=table.time if model.provenance.period else None,
        )
        for record in records
        if set(tags) <= set((table := _without_slips(workspace.library.prediction(record))).tags)
        and (record.start or not model.provenance.period)
    ]
    if not tables:
        return None
    stored = merge(tables, study.inputs)
    if model.provenance.period and stored.time is not None:
        return stored.take((stored.time > model.provenance.period[1]).to_numpy())
    if history is None:
        return stored
    return stored.take(~identities(stored, study.inputs).isin(identities(history, study.inputs)))
