"""A row of a stored shift as every sensor saw it, for trying moves on."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analysis.advice import Advice, Goal, Limit, OperatingPoint, advise
from engine.analysis.health import Health, HealthState
from engine.analysis.setup import Control
from engine.base.language import _
from engine.model.trust import Status
from engine.reading.context import quoted
from engine.reading.matching import key
from stoker.sensors.health import health_of, worst
from stoker.sensors.versions import model_of, sound_and_damaged
from stoker.server.workspace import Workspace
from store.blobs import DamagedError
from store.sensors import SensorRecord
from store.shifts import ShiftRecord, list_shifts


@dataclass(frozen=True)
class AffectedSensor:
    """A sensor that the controls bear on."""

    sensor: SensorRecord
    health: Health | None
    point: OperatingPoint | None
    """None if it has no prediction for this row."""


@dataclass(frozen=True)
class WhatIf:
    point: OperatingPoint
    """The chosen sensor's."""
    controls: list[Control]
    affected: list[AffectedSensor]
    """The chosen sensor, and then every other that has one of its controls as an input."""

    @classmethod
    def at(
        cls, workspace: Workspace, sensor: SensorRecord, shift: ShiftRecord, row: int
    ) -> "WhatIf":
        """The row is one of `usable_rows`."""
        inputs = {tag.name for tag in model_of(workspace, sensor).cleaner.inputs}
        controls = [control for control in sensor.setup.controls if control.tag in inputs]
        affected = [_affected(workspace, sensor, [shift], row, {c.tag: c.tag for c in controls})]
        sound, damaged = sound_and_damaged(workspace)
        for other in sound:
            if other.id != sensor.id and (names := _own_names(workspace, sensor, controls, other)):
                shifts = list_shifts(workspace.database, other.id)
                copies = [
                    one for one in shifts if (one.upload, one.rows) == (shift.upload, shift.rows)
                ]
                affected.append(_affected(workspace, other, copies, row, names))
        # Nobody can tell whether a move would break the limits of one whose model is damaged.
        affected += [AffectedSensor(one, None, None) for one in damaged if one.setup.alarms]
        assert affected[0].point
        return cls(affected[0].point, controls, affected)

    def suggest(self, goal: Goal) -> Advice:
        """Nothing, unless every limit that a move could break can be checked."""
        needed = [
            one for one in self.affected if one is self.affected[0] or one.sensor.setup.alarms
        ]
        if blind := [one.sensor.name for one in needed if one.point is None]:
            sentence = _(
                "Nothing is suggested: {sensors} has limits, but no prediction for this row."
            )
            return Advice({}, sentence.format(sensors=quoted(blind)))
        healths = {one.sensor.name: one.health.state for one in needed if one.health}
        if stale := [name for name, state in healths.items() if state == HealthState.RETRAIN]:
            sentence = _("Nothing is suggested until {sensors} has been retrained.")
            return Advice({}, sentence.format(sensors=quoted(stale)))
        limits = [
            Limit(one.point, number, alarm)
            for one in needed
            if one.point
            for number, tag in enumerate(one.point.model.cleaner.targets)
            if (alarm := one.sensor.setup.alarm(tag.name)) in one.sensor.setup.alarms
        ]
        return advise(self.point, goal, self.controls, limits)


def usable_rows(workspace: Workspace, sensor: SensorRecord, shift: ShiftRecord) -> pd.Series:
    """From each predicted row with sound values of all the inputs to its moment, in time order."""
    prediction = workspace.library.prediction(shift)
    tags = [tag.name for tag in model_of(workspace, sensor).cleaner.inputs]
    whole = prediction.shift.values.reindex(columns=tags).notna().all(axis=1)
    usable = whole & ~(
        prediction.rows(Status.NO_PREDICTION) | prediction.results.faults.any(axis=1)
    )
    return prediction.moments()[usable].dropna().sort_values()


def _own_names(
    workspace: Workspace, sensor: SensorRecord, controls: list[Control], other: SensorRecord
) -> dict[str, str]:
    """From the controls to the other sensor's names for them."""

    def spellings(owner: SensorRecord, tag: str) -> set[str]:
        return {key(tag), key(owner.setup.aliases.get(tag, tag))}

    return {
        control.tag: tag.name
        for control in controls
        for tag in model_of(workspace, other).cleaner.inputs
        if spellings(sensor, control.tag) & spellings(other, tag.name)
    }


def _can_start(workspace: Workspace, sensor: SensorRecord, shift: ShiftRecord, row: int) -> bool:
    with suppress(DamagedError):
        return row in usable_rows(workspace, sensor, shift).index
    return False


def _affected(
    workspace: Workspace,
    sensor: SensorRecord,
    shifts: list[ShiftRecord],
    row: int,
    names: dict[str, str],
) -> AffectedSensor:
    model, healths = model_of(workspace, sensor), health_of(workspace, sensor)
    shift = next((one for one in shifts if _can_start(workspace, sensor, one, row)), None)
    if shift is None:
        return AffectedSensor(sensor, worst(healths), None)
    prediction = workspace.library.prediction(shift)
    # What measurements say of the model's bias: those before this row, or else a lasting one.
    bias = np.zeros(len(model.cleaner.targets))
    for target, health in enumerate(healths):
        estimate = prediction.estimates[target]
        if estimate.raw is not None and shift.version_id in sensor.same_model:
            bias[target] = estimate.predicted[row] - estimate.raw[row]
        if not bias[target] and health.state.alarming:
            bias[target] = health.recent_bias
    inputs = prediction.shift.values[[tag.name for tag in model.cleaner.inputs]].iloc[[row]]
    return AffectedSensor(sensor, worst(healths), OperatingPoint(model, inputs, names, bias))
