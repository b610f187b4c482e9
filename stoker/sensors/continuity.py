"""A shift predicted from where the sensor's stored rows left off."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.clock_change import HOUR, repeatable_hours
from engine.data.ordering import time_reached
from engine.data.rows import identities, merge, stack
from engine.data.state import State
from engine.data.table import Table
from engine.data.timeline import positions, sampling_step
from engine.data.turnaround import is_turnaround
from engine.model.doubts import Doubt
from engine.model.model import Model
from engine.model.prediction import advance
from engine.model.result import Prediction
from engine.model.trust import Status
from stoker.sensors.doubts import damage_doubts
from stoker.sensors.lost_shifts import read_each
from stoker.server.workspace import Workspace
from store.sensors import SensorRecord
from store.shifts import ShiftRecord, shifts_between
from store.states import revision_of, state_before

_MOST_REPLAYED_STEPS = 10_000
"""Five times the memory of the slowest bias, by when under 1% of it is left."""
_STEPS_BETWEEN_STATES = 240
_INSTANT = pd.Timedelta(milliseconds=1)


@dataclass(frozen=True)
class Checkpoint:
    """A state to store with a shift, unless the sensor's other shifts change meanwhile."""

    state: State
    period: int
    """Of `_STEPS_BETWEEN_STATES`, since 1970. A later state replaces an earlier one within it."""
    revision: object
    """Of the sensor's shifts, as the state was worked out."""


def carry_on(
    workspace: Workspace, sensor: SensorRecord, model: Model, shift: Table, doubts: Sequence[Doubt]
) -> tuple[Prediction, Checkpoint | None]:
    if shift.time is None or model.cleaner.independent or pd.isna(start := shift.time.min()):
        return advance(model, State(), shift, doubts)[1], None
    database, step = workspace.database, model.cleaner.step or sampling_step(shift) or 60
    revision, before = revision_of(database, sensor.id), state_before(database, sensor, start)
    # Stored rows are replayed only where no state covers them, as after a change of model.
    since = start - pd.Timedelta(seconds=min(_MOST_REPLAYED_STEPS * step, 1e9))
    if not np.isnan(reached := time_reached(before)):
        since = max(since, pd.Timestamp(reached, unit="ms") + _INSTANT)
    shifts, lost = _stored_shifts(workspace, sensor, since, shift.time.max())
    if rows := _rows_between(shifts, shift.tags, since, start - _INSTANT):
        with suppress(InputError):  # An earlier model took rows that are too coarse for this one.
            before = advance(model, before, rows)[0]
    if lost:
        doubts = list(dict.fromkeys([*doubts, *damage_doubts(model)]))
    if stored := _rows_between(shifts, shift.tags, start, shift.time.max()):
        # The next shift is to go on from all these rows as they are stored, so from before them.
        state, prediction = before, _among(stored, model, before, shift, doubts)
        prediction = _with_repeated_hour_marked(workspace, sensor, prediction)
    else:
        state, prediction = advance(model, before, shift, doubts)
    # A state that lacks a damaged shift would stay wrong after the shift is mended.
    if lost or np.isnan(reached := time_reached(state)):
        return prediction, None
    return prediction, Checkpoint(
        state, int(reached / 1000 / step // _STEPS_BETWEEN_STATES), revision
    )


def _among(
    stored: Table, model: Model, state: State, shift: Table, doubts: Sequence[Doubt]
) -> Prediction:
    """With the stored rows that lie between the shift's own, and the measurements that it lacks."""
    own, others = identities(shift, []), identities(stored, [])
    targets = [tag.name for tag in model.cleaner.targets]
    targets += filter(is_turnaround, stored.tags)
    known = stored.values[targets].groupby(others).last().reindex(own).reset_index(drop=True)
    values = shift.values.reindex(columns=stored.tags)
    filled = replace(shift, values=values.fillna(known) if known.count().any() else values)
    whole = stack([filled, stored.take(~others.isin(own))])
    results = advance(model, state, whole, doubts)[1].results
    return Prediction(model, shift, results[: len(shift)])


def _with_repeated_hour_marked(
    workspace: Workspace, sensor: SensorRecord, prediction: Prediction
) -> Prediction:
    """An upload that begins after the clock was set back looks like a correction of the first pass.

    Its rows in that hour then go on from the wrong earlier rows.
    """
    shift, results, time = prediction.shift, prediction.results, positions(prediction.shift)
    own, rows = identities(shift, []), np.zeros(len(shift), bool)
    inputs = prediction.inputs.select_dtypes("number")
    for hour in repeatable_hours(time) if prediction.model.calibrated.estimator.remembers else ():
        ends = (pd.Timestamp(at, unit="ms") for at in (hour, hour + HOUR))
        for other in _stored_shifts(workspace, sensor, *ends)[0]:
            stored = other.values.select_dtypes("number").groupby(identities(other, [])).last()
            apart = inputs.to_numpy() - stored.reindex(own, columns=inputs.columns).to_numpy()
            rows |= (np.abs(apart) > 0).any(axis=1) & (hour <= time) & (time < hour + HOUR)
    rows &= ~prediction.rows(Status.NO_PREDICTION)
    status, reason = results.status.copy(), results.reason.copy()
    doubt = _("the clock may have been set back, so it may follow the wrong earlier rows")
    status[rows] = Status.CAUTION.value
    reason[rows] = [f"{doubt}; {said}" if said else doubt for said in reason[rows]]
    return replace(prediction, results=replace(results, status=status, reason=reason))


def _rows_between(
    shifts: Sequence[Table], tags: list[str], start: datetime, end: datetime
) -> Table | None:
    tables = [
        table.take(inside)
        for table in shifts
        if table.time is not None and (inside := table.time.between(start, end).to_numpy()).any()
    ]
    if not tables:
        return None
    rows = merge(tables, tags) if tables[1:] else tables[0]
    kept = dict.fromkeys([*tags, *filter(is_turnaround, rows.tags)])
    return replace(rows, values=rows.values.reindex(columns=list(kept)))


def _stored_shifts(
    workspace: Workspace, sensor: SensorRecord, start: datetime, end: datetime
) -> tuple[list[Table], list[ShiftRecord]]:
    shifts = shifts_between(workspace.database, sensor.id, start, end)
    return read_each(shifts, lambda one: workspace.library.shift(one)[0])
