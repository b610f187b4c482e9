"""Putting models in service, and taking them out."""

from engine.errors import InputError
from engine.language import _
from engine.model import Model
from engine.model_file import load_model
from engine.table import Source
from stoker.workspace import Workspace
from store.runs import load_model_file
from store.sensors import (
    SensorRecord,
    VersionRecord,
    add_version,
    list_sensors,
    load_version_file,
    sensor_named,
)

_LONGEST_NAME = 80


def find_sensor(workspace: Workspace, name: str, retired_too: bool = False) -> SensorRecord | None:
    sensors = list_sensors(workspace.database, retired_too)
    return next((sensor for sensor in sensors if sensor.name.lower() == name.lower()), None)


def model_of(workspace: Workspace, sensor: SensorRecord) -> Model:
    """With the units that the engineer has added."""
    return workspace.library.version(sensor.version.id).with_units(sensor.setup.units)


def promote_run(workspace: Workspace, run_id: int, name: str, who: str, why: str) -> int:
    file = Source(f"#{run_id}", load_model_file(workspace.database, run_id))
    return promote(workspace, file, run_id, name, who, why)


def roll_back(workspace: Workspace, sensor: SensorRecord, version: VersionRecord, who: str) -> None:
    file = Source(sensor.name, load_version_file(workspace.database, version.id))
    why = _("Rolled back to version {number}.").format(number=sensor.versions.index(version) + 1)
    promote(workspace, file, version.run_id, sensor.name, who, why)


def promote(
    workspace: Workspace, file: Source, run_id: int | None, name: str, who: str, why: str
) -> int:
    """The file becomes the newest version of the sensor of that name, whose id is returned."""
    model, name = load_model(file), " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(
            _("Give the sensor a name of up to {most} characters.").format(most=_LONGEST_NAME)
        )
    if sensor := find_sensor(workspace, name, retired_too=True):
        _check_same_quantity(sensor.name, workspace.library.version(sensor.version.id), model)
    with workspace.database.transaction() as cursor:
        sensor_id = sensor_named(cursor, name)
        method = model.provenance.method
        add_version(cursor, sensor_id, run_id, method, who.strip(), why.strip(), file.content)
    return sensor_id


def _check_same_quantity(name: str, old: Model, new: Model) -> None:
    """Its alarm limits and past shifts would be wrong for another."""
    if old.cleaner.targets != new.cleaner.targets or old.cleaner.horizon != new.cleaner.horizon:
        raise InputError(
            _(
                "“{sensor}” predicts {targets}, and this model does not. Give it another name."
            ).format(sensor=name, targets=", ".join(tag.label for tag in old.cleaner.targets))
        )
