"""A sensor's health, from the shifts that its present model has predicted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analysis.health import Health, HealthState, assess
from engine.base.language import _
from engine.base.schema import Mask
from engine.data.rows import identities
from engine.data.tags import encode
from engine.model.doubts import is_guessing, lacks_skill
from engine.model.input_checks import Fault
from engine.model.model import Model
from engine.model.result import Prediction
from engine.model.trust import Status
from stoker.sensors.lost_shifts import known_lost, lost_note, read_each
from stoker.sensors.versions import model_of
from stoker.server.workspace import Workspace
from store.sensors import SensorRecord
from store.shifts import ShiftRecord, list_shifts

_MOST_SHIFTS = 60
_HARMLESS = 0.5
"""In usual errors: a fault that costs less cannot raise an alarm, even as a steady bias."""
_MOSTLY = 0.5


def health_of(workspace: Workspace, sensor: SensorRecord) -> list[Health]:
    """One for each target; none until a row has been predicted. It names the shifts it lacks."""
    records = list_shifts(workspace.database, sensor.id)
    records = [one for one in records if one.version_id in sensor.same_model][:_MOST_SHIFTS]
    if not records:
        return []
    model = model_of(workspace, sensor)
    frames, lost = read_each(
        sorted(records, key=lambda one: one.id),
        lambda one: _rows(one, workspace.library.prediction(one)),
    )
    timed = all(record.start for record in records if record not in lost)
    healths = _judge(model, pd.concat(frames), timed) if frames else []
    return [_lacking(health, lost) for health in healths] if lost else healths


def lacks_recent_shift(workspace: Workspace, sensor: SensorRecord) -> bool:
    lost = known_lost(workspace, sensor)
    recent = list_shifts(workspace.database, sensor.id)[:_MOST_SHIFTS] if lost else []
    return any(shift in lost for shift in recent)


def _lacking(health: Health, lost: list[ShiftRecord]) -> Health:
    if not (health.state.alarming or health.doubtful):
        health = replace(health, doubtful=True, incomplete=True)
    return replace(health, evidence=f"{health.evidence} {lost_note(lost)}")


def _judge(model: Model, rows: pd.DataFrame, timed: bool) -> list[Health]:
    # A row that came twice counts once, in its first shift and with its newest measurement.
    merged = rows.groupby(level=0, sort=False)
    rows = merged.last().assign(shift=merged["shift"].first())
    if rows.empty:
        return []
    if timed:
        rows = rows.sort_values("moment", kind="stable")
    else:
        rows["moment"] = np.arange(1, len(rows) + 1)
    newest = rows[rows["shift"] == rows["shift"].iloc[-1]]
    healths = []
    for target, tag in enumerate(model.cleaner.targets):
        own = rows.assign(residual=rows[target], ignored=rows[f"ignored {target}"] > 0)
        health = _unless_guessing(assess(own, tag, model.usual_error(target)), model, target)
        healths.append(_unless_blind(health, newest[f"faulty {target}"].mean()))
    return healths


def _unless_guessing(health: Health, model: Model, target: int) -> Health:
    """A model that never had skill is not cleared by being as poor as usual."""
    poor = lacks_skill(model, target) and is_guessing(model, target, health.recent_rmse or 0)
    if health.state.alarming or not poor:
        return health
    evidence = _("It follows the target little better than an average.")
    return replace(health, evidence=f"{evidence} {health.evidence}", doubtful=True)


def _unless_blind(health: Health, share: float) -> Health:
    """Rows that were left out show no fault in the sensor, but neither do they clear it."""
    if share <= _MOSTLY or health.state.alarming or health.doubtful:
        return health
    evidence = _("{share:.0%} of its newest shift cannot be judged, because an input had a fault.")
    return replace(health, evidence=evidence.format(share=share), doubtful=True, blind=True)


def severity(health: Health | None) -> tuple[int, ...]:
    """A sensor that has not been judged counts as unverified."""
    state = health.state if health else HealthState.UNVERIFIED
    doubt = (health.doubtful and not health.incomplete, health.doubtful) if health else (0, 0)
    return state.alarming, *doubt, list(HealthState).index(state)


def worst(healths: list[Health]) -> Health | None:
    return max(healths, key=severity, default=None)


def what_to_do(health: Health | None) -> str:
    if health is None:
        return _("Predict a shift to see how it is doing.")
    if health.incomplete:
        return _("Upload those shifts again, or ask an engineer to delete them.")
    if health.blind:
        return _("Have the instruments checked that the shift lists.")
    if health.doubtful:
        return _("Check the next shifts, and retrain if it lasts.")
    return {
        HealthState.HEALTHY: _("Nothing to do."),
        HealthState.UNVERIFIED: _("Upload a shift that has lab or analyser values."),
        HealthState.BIASED: _("Have the instruments checked, and retrain if the change is real."),
        HealthState.RETRAIN: _("Do not rely on it. Ask the engineer to retrain it."),
    }[health.state]


def warning_of(workspace: Workspace, sensor: SensorRecord) -> str:
    """What to say beside its predictions; nothing unless it is alarming or lacks a shift."""
    health = worst(health_of(workspace, sensor))
    if health is None or not health.state.alarming:
        return lost_note(known_lost(workspace, sensor))
    return f"{health.state.label}: {health.evidence} {what_to_do(health)}"


def _rows(record: ShiftRecord, prediction: Prediction) -> pd.DataFrame:
    results, tags = prediction.results, list(prediction.inputs.columns)
    residuals = prediction.with_hindsight(results.measured) - results.raw
    faulty = _costly_faults(prediction)
    residuals[faulty | results.unfamiliar[:, None]] = np.nan
    unfamiliar = results.unfamiliar & ~faulty.any(axis=1)
    ignored = np.isnan(
        prediction.with_hindsight(np.where(results.rejected, np.nan, results.measured))
    )
    # Blank where nothing was measured, so that such a row erases nothing when it comes again.
    ignored = np.where(np.isnan(residuals), np.nan, ignored)
    # Each target's residuals are the column of its number.
    rows = (
        pd.DataFrame(residuals)
        .join(pd.DataFrame(ignored).add_prefix("ignored "))
        .join(pd.DataFrame(faulty).add_prefix("faulty "))
        .assign(shift=record.id, moment=prediction.time, unfamiliar=unfamiliar)
    )
    rows.index = identities(prediction.shift, tags)
    return rows[~prediction.rows(Status.NO_PREDICTION)]


def _costly_faults(prediction: Prediction) -> Mask:
    """Rows by targets: where an error may be that of an instrument, and not of the model."""
    model, results = prediction.model, prediction.results
    costly, rows = np.zeros(results.raw.shape, bool), np.flatnonzero(results.faults.any(axis=1))
    if not (model.checks and len(rows)):
        return costly
    readings = encode(model.cleaner.inputs, prediction.shift.values, rows)
    unstored = ((0, 0), (0, readings.shape[1] - results.faults.shape[1]))
    faults, estimates = (
        np.pad(cells[rows], unstored) for cells in (results.faults, results.input_estimates)
    )
    doubtful = faults == Fault.DOUBTFUL
    # A doubtful reading is used, though its estimate might be the one that is right.
    apart = np.where(doubtful, np.nan_to_num(np.abs(readings - estimates)), 0)
    cost = np.hypot(
        model.checks.cost_without((faults != Fault.NONE) & ~doubtful),
        (apart * model.checks.redundancy.regressors.gain) @ np.abs(model.checks.stand_ins.gains),
    )
    costly[rows] = cost > [_HARMLESS * model.usual_error(at) for at in range(cost.shape[1])]
    return costly
