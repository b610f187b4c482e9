"""Putting models in service, setting them up, and taking them out."""

from contextlib import suppress

from engine.analysis.setup import Setup
from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.data.table import Source
from engine.model.model import Model
from engine.model.model_file import load_model
from stoker.access.names import checked_name
from stoker.access.people import Person, Role
from stoker.server.library import DamagedModelError
from stoker.server.workspace import Workspace
from stoker.studies.leaderboard import run_file
from store.audit import record
from store.database import ChangedError
from store.sensors import SensorRecord as SensorRecord
from store.sensors import (
    VersionRecord,
    add_version,
    latest_challenge,
    list_sensors,
    load_version_file,
    mark_retired,
    sensor_named,
    update_setup,
)


def all_sensors(workspace: Workspace, retired_too: bool = False) -> list[SensorRecord]:
    return list_sensors(workspace.database, retired_too)


def find_sensor(workspace: Workspace, name: str, retired_too: bool = False) -> SensorRecord | None:
    sensors = all_sensors(workspace, retired_too)
    return next((sensor for sensor in sensors if sensor.name.lower() == name.lower()), None)


def model_of(workspace: Workspace, sensor: SensorRecord) -> Model:
    """With the units that the engineer has added."""
    return workspace.library.version(sensor.version.id).with_units(sensor.setup.units)


def sound_and_damaged(
    workspace: Workspace, retired_too: bool = False
) -> tuple[list[SensorRecord], list[SensorRecord]]:
    """The sensors whose model loads, and the rest: one bad model must not stop all the others."""
    sound, damaged = [], []
    for sensor in all_sensors(workspace, retired_too):
        try:
            workspace.library.version(sensor.version.id)
            sound.append(sensor)
        except DamagedModelError:
            damaged.append(sensor)
    return sound, damaged


def version_file(workspace: Workspace, version: VersionRecord) -> bytes:
    return load_version_file(workspace.database, version.id)


def challenger_study(workspace: Workspace, sensor: SensorRecord) -> int | None:
    """The study of the latest attempt to retrain the version in service."""
    return latest_challenge(workspace.database, sensor.version.id)


def promote_run(
    workspace: Workspace,
    run_id: int,
    person: Person,
    name: str,
    why: str,
    seen: SensorRecord | None = None,
) -> int:
    file = Source(f"#{run_id}", run_file(workspace, run_id))
    return promote(workspace, file, run_id, person, name, why, seen)


def roll_back(
    workspace: Workspace, person: Person, sensor: SensorRecord, version: VersionRecord
) -> None:
    file = Source(sensor.name, version_file(workspace, version))
    why = _("Rolled back to version {number}.").format(number=sensor.versions.index(version) + 1)
    promote(workspace, file, version.run_id, person, sensor.name, why, sensor)


def promote(
    workspace: Workspace,
    file: Source,
    run_id: int | None,
    person: Person,
    name: str,
    why: str,
    seen: SensorRecord | None = None,
) -> int:
    """The file becomes the newest version of the sensor of that name, whose id is returned.

    If the person was looking at the sensor, it must still be as `seen`.
    """
    person.require(Role.ENGINEER)
    model, name, why = load_model(file), checked_name(name), why.strip()
    with workspace.database.transaction() as transaction:
        if seen:
            _check_unchanged(workspace, seen)
        if sensor := find_sensor(workspace, name, retired_too=True):
            with suppress(DamagedModelError):
                _check_same_quantity(
                    sensor.name, workspace.library.version(sensor.version.id), model
                )
        sensor_id, method = sensor_named(transaction, name), model.provenance.method
        added = add_version(transaction, sensor_id, run_id, method, person.name, why, file.content)
        if added or (sensor and sensor.retired):
            subject = " · ".join(filter(None, (name, method, why or file.name)))
            record(transaction, person.name, N_("Put a model in service"), subject)
    return sensor_id


def retire(workspace: Workspace, person: Person, sensor: SensorRecord) -> None:
    person.require(Role.ENGINEER)
    with workspace.database.transaction() as transaction:
        _check_unchanged(workspace, sensor)
        mark_retired(transaction, sensor.id)
        record(transaction, person.name, N_("Took a sensor out of service"), sensor.name)


def save_setup(workspace: Workspace, person: Person, seen: SensorRecord, setup: Setup) -> None:
    """Refused if the sensor's set-up is no longer as this person saw it."""
    person.require(Role.ENGINEER)
    with workspace.database.transaction() as transaction:
        update_setup(transaction, seen, setup.checked())
        record(transaction, person.name, N_("Changed a sensor's set-up"), seen.name)


def _check_unchanged(workspace: Workspace, seen: SensorRecord) -> None:
    """Inside a transaction, which keeps all other writers out."""
    now = find_sensor(workspace, seen.name, retired_too=True)
    if not now or now.standing != seen.standing:
        raise ChangedError


def _check_same_quantity(name: str, old: Model, new: Model) -> None:
    """A sensor's alarm limits and past shifts would be wrong for other targets or horizons."""
    if old.cleaner.targets != new.cleaner.targets or old.cleaner.horizon != new.cleaner.horizon:
        raise InputError(
            _(
                "“{sensor}” predicts {targets}, and this model does not. Give it another name."
            ).format(sensor=name, targets=", ".join(tag.label for tag in old.cleaner.targets))
        )
