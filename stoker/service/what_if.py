"""A row of a stored shift as every sensor saw it, for trying moves on."""

from dataclasses import dataclass

import pandas as pd

from engine.service.advice import Advice, Goal, Limit, Situation, advise
from engine.service.setup import Control
from engine.trust import Status
from stoker.service.sensors import model_of
from stoker.workspace import Workspace
from store.sensors import SensorRecord, list_sensors
from store.shifts import ShiftRecord, list_shifts


@dataclass(frozen=True)
class Scene:
    """The chosen sensor comes first; the others are those that the same upload fed."""

    sensors: list[SensorRecord]
    situations: list[Situation]

    @classmethod
    def at(
        cls, workspace: Workspace, sensor: SensorRecord, shift: ShiftRecord, row: int
    ) -> "Scene":
        others = [one for one in list_sensors(workspace.database) if one.id != sensor.id]
        sensors, situations = [], []
        for one in (sensor, *others):
            shifts = list_shifts(workspace.database, one.id)
            if same := next((each for each in shifts if each.upload == shift.upload), None):
                model = model_of(workspace, one)
                values = workspace.library.prediction(same).shift.values
                inputs = values.reindex(columns=[tag.name for tag in model.cleaner.inputs]).iloc[
                    [row]
                ]
                if inputs.notna().all(axis=None):
                    sensors.append(one)
                    situations.append(Situation(model, inputs))
        return cls(sensors, situations)

    @property
    def controls(self) -> list[Control]:
        inputs = self.situations[0].inputs
        return [control for control in self.sensors[0].setup.controls if control.tag in inputs]

    @property
    def limits(self) -> list[Limit]:
        return [
            Limit(situation, number, alarm)
            for sensor, situation in zip(self.sensors, self.situations, strict=True)
            for number, tag in enumerate(situation.model.cleaner.targets)
            if (alarm := sensor.setup.alarm(tag.name)) in sensor.setup.alarms
        ]

    def suggest(self, goal: Goal) -> Advice:
        return advise(self.situations[0], goal, self.controls, self.limits)


def usable_rows(workspace: Workspace, sensor: SensorRecord, shift: ShiftRecord) -> pd.Series:
    """From each predicted row that has all the sensor's inputs to its moment, in time order."""
    prediction = workspace.library.prediction(shift)
    tags = [tag.name for tag in model_of(workspace, sensor).cleaner.inputs]
    whole = prediction.shift.values.reindex(columns=tags).notna().all(axis=1)
    return (
        prediction.moments()[whole & ~prediction.rows(Status.NO_PREDICTION)].dropna().sort_values()
    )
