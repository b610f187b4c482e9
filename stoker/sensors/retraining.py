"""Training a challenger on a model's history and its sensor's stored shifts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analysis.health import lasting
from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.data.rows import identities, merge, stack
from engine.data.split import Part
from engine.data.table import Source, Table
from engine.data.tags import owners
from engine.data.timeline import positions
from engine.model.input_checks import Fault
from engine.model.model import Model
from engine.model.result import Prediction
from engine.reading.context import quoted
from engine.study.bounds import propose_bounds
from engine.study.definition import Study
from engine.study.measurements.history import Measurements, only_measurements
from engine.study.preparation import prepare
from engine.study.prepared import check_trainable
from engine.study.recipe import Period
from engine.training.plan import AUTO, Plan
from stoker.access.people import Person, Role
from stoker.reports.targets import level_note
from stoker.sensors.health import health_of
from stoker.sensors.lost_shifts import lost_note, read_each
from stoker.sensors.new_levels import new_levels
from stoker.server.workspace import Workspace
from store.audit import record
from store.blobs import DamagedError
from store.datasets import add_dataset
from store.runs import study_of
from store.sensors import SensorRecord, add_challenge, latest_challenge
from store.shifts import ShiftRecord, list_shifts
from store.studies import ensure_study

_VALIDATION_SHARE, _TEST_SHARE = 0.2, 0.3
_FEWEST_MEASURED = 20
_FAULTY = "\0faulty "
"""Before a tag's name, for a column of flags that no file can have."""


def retrain(workspace: Workspace, person: Person, sensor: SensorRecord) -> int:
    """Queue the challenger in a new study, whose test rows are the newest of the stored ones."""
    person.require(Role.ENGINEER)
    model = workspace.library.version(sensor.version.id)
    history, study, lost_history = _origin(workspace, sensor, model)
    fresh, lost_shifts = _fresh_rows(workspace, sensor, history, study)
    lost = list(filter(None, (lost_history, lost_shifts)))
    study = _with_newer_rules(study, real_measurements=True, stand_ins=True)
    study = study.model_copy(update={"lab_delay": max(model.cleaner.lab_delays, default=None)})
    blocks = 0 if not fresh else _count_measured(history, fresh, study) // study.recipe.mean_rows
    if fresh is None or blocks < _FEWEST_MEASURED:
        too_few = _(
            "Retraining needs {least} measured values of the target that are newer than the "
            "model's history, and the stored shifts hold {count}. Predict shifts that include "
            "measured values first."
        )
        raise InputError(" ".join([too_few.format(least=_FEWEST_MEASURED, count=blocks), *lost]))
    newest = (round(_VALIDATION_SHARE * blocks), round(_TEST_SHARE * blocks))
    study = study.model_copy(update={"split": study.split.model_copy(update={"newest": newest})})
    table = fresh if history is None else stack([history, fresh])
    notes = (_("The model's history, followed by the stored shifts."), *lost, *fresh.notes)
    table = replace(table, notes=notes, missing={})
    check_trainable(prepared := prepare(table, study))
    learned = pd.DataFrame(
        prepared.for_training.y[prepared.rows(Part.TRAINING)], columns=list(study.targets)
    )
    study = _with_newer_rules(study, bounds=propose_bounds(learned, table.units))
    levels = tuple(new_levels(model, health_of(workspace, sensor), fresh, prepared))
    study = _with_rules(study, new_levels=study.recipe.new_levels + levels)
    table = replace(table, notes=(*notes, *(level_note(one, prepared) for one in levels)))
    content = pd.concat([table.time, table.values], axis=1).to_csv(index=False).encode("utf-8-sig")
    source = Source(_("{sensor} with shifts.csv").format(sensor=sensor.name), content)
    with workspace.database.transaction() as transaction:
        study_id = ensure_study(transaction, add_dataset(transaction, [source], table), study)
        if latest_challenge(workspace.database, sensor.version.id) != study_id:
            record(transaction, person.name, N_("Started retraining a sensor"), sensor.name)
        add_challenge(transaction, study_id, sensor.version.id)
    workspace.jobs.submit(person, study_id, [plan_of(workspace, sensor)])
    return study_id


def _with_newer_rules(study: Study, **rules: object) -> Study:
    """Only those that the study is too old to have: any other is as the engineer chose it."""
    new = {name: rule for name, rule in rules.items() if name not in study.recipe.model_fields_set}
    return _with_rules(study, **new)


def _with_rules(study: Study, **rules: object) -> Study:
    return study.model_copy(update={"recipe": study.recipe.model_copy(update=rules)})


def _count_measured(history: Table | None, fresh: Table, study: Study) -> int:
    """The fresh rows that the study will take as measured."""
    table = fresh if history is None else stack([history, fresh])
    if study.recipe.real_measurements and study.split.order == "time":
        table = only_measurements(table, [Measurements.find(table, tag) for tag in study.targets])
    return int(table.values[list(study.targets)][-len(fresh) :].notna().all(axis=1).sum())


def _origin(
    workspace: Workspace, sensor: SensorRecord, model: Model
) -> tuple[Table | None, Study, str]:
    """The history, the study, and a note if the history is damaged.

    An imported model brings no history either, so its challenger learns from the shifts alone.
    """
    cleaner, run_id = model.cleaner, sensor.version.run_id
    if run_id and (found := study_of(workspace.database, run_id)):
        origin = workspace.library.study(found[0])
        try:
            table = workspace.library.table(origin.dataset_id)
        except DamagedError:
            note = _("The model's history is damaged, so only the stored shifts are learned.")
            return None, _without_history(origin.study), note
        tags = dict.fromkeys(tag.name for tag in (*cleaner.needed, *cleaner.targets))
        return replace(table, values=table.values[list(tags)]), _within(table, origin.study), ""
    study = Study(
        targets=tuple(tag.name for tag in cleaner.targets),
        inputs=tuple(tag.name for tag in cleaner.inputs if tag not in cleaner.targets),
        recipe=cleaner.recipe,
        split=model.provenance.split,
        horizon=cleaner.horizon,
    )
    return None, _without_history(study), ""


def _within(history: Table, study: Study) -> Study:
    """A period that was dragged past the end of the history was not meant for later shifts."""
    last = np.nanmax(positions(history))
    excluded = tuple(
        Period(start=period.start, end=min(period.end, last))
        for period in study.recipe.excluded
        if period.start <= last
    )
    return _with_rules(study, excluded=excluded)


def _without_history(study: Study) -> Study:
    return _with_rules(study, excluded=(), new_levels=())


def plan_of(workspace: Workspace, sensor: SensorRecord) -> Plan:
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


def _fault_flags(prediction: Prediction, tags: Sequence[str]) -> pd.DataFrame:
    """1 where a reading was overruled. Blank beside a blank, so that flags merge as readings do."""
    readings, faults = prediction.shift.values[list(tags)], prediction.results.faults
    flags = pd.DataFrame(0.0, readings.index, readings.columns)
    for tag, column in zip(owners(prediction.model.cleaner.inputs), faults.T, strict=False):
        if tag.name in flags:
            flags.loc[np.isin(column, (Fault.STILL, Fault.WRONG)), tag.name] = 1
    return flags.where(readings.notna()).add_prefix(_FAULTY)


def _without_faults(table: Table, tags: Sequence[str]) -> Table:
    """The flagged readings blanked, with a note that names their tags, and the flags dropped."""
    flags = {tag: table.values[_FAULTY + tag] == 1 for tag in tags}
    values = table.values.drop(columns=[_FAULTY + tag for tag in tags])
    blanked = {tag: values[tag].mask(rows) for tag, rows in flags.items() if rows.any()}
    note = _(
        "Readings of {tags} that were found stuck or wrong are blanked, and not learned. If they "
        "were right, train a new study on an export."
    )
    notes = (note.format(tags=quoted(list(blanked))),) if blanked else ()
    return replace(table, values=values.assign(**blanked), notes=notes)


def _fresh_rows(
    workspace: Workspace, sensor: SensorRecord, history: Table | None, study: Study
) -> tuple[Table | None, str]:
    """The stored rows that the model in service has not learned from, each once.

    With them comes a note on any shifts that could not be read.
    """
    period = workspace.library.version(sensor.version.id).provenance.period
    running = (rule.tag for rule in study.recipe.running)
    tags = list(dict.fromkeys([*study.inputs, *running, *study.targets]))

    def read(shift: ShiftRecord) -> Table | None:
        table = _without_slips(prediction := workspace.library.prediction(shift))
        if not set(tags) <= set(table.tags) or (period and not shift.start):
            return None
        # Rows without times are known by their readings, so those are blanked last.
        values = table.values[tags].join(_fault_flags(prediction, study.inputs))
        return replace(table, values=values, time=table.time if period else None)

    shifts = sorted(list_shifts(workspace.database, sensor.id), key=lambda one: one.id)
    found, lost = read_each(shifts, read)
    if not (tables := [table for table in found if table is not None]):
        return None, lost_note(lost)
    rows = merge(tables, study.inputs)
    if period and rows.time is not None:
        rows = rows.take((rows.time > period[1]).to_numpy())
    elif history is not None:
        rows = rows.take(~identities(rows, study.inputs).isin(identities(history, study.inputs)))
    return _without_faults(rows, study.inputs), lost_note(lost)
