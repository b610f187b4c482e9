"""A sensor's past shifts, and the hours at which the plant's shifts start."""

from engine.base.errors import InputError
from engine.base.language import N_, _
from stoker.access.people import Person, Role
from stoker.server.workspace import Workspace
from store.audit import record
from store.database import ChangedError
from store.preferences import SHIFT_HOURS, save_preference, shift_hours
from store.sensors import SensorRecord
from store.shifts import ShiftRecord as ShiftRecord
from store.shifts import list_shifts


def past_shifts(workspace: Workspace, sensor: SensorRecord) -> list[ShiftRecord]:
    """The latest first."""
    return list_shifts(workspace.database, sensor.id)


def start_hours(workspace: Workspace) -> list[int]:
    return shift_hours(workspace.database)


def save_shift_hours(
    workspace: Workspace, person: Person, seen: list[int], hours: list[int]
) -> None:
    """Refused if they are no longer as this person saw them."""
    person.require(Role.ENGINEER)
    if not hours:
        raise InputError(_("Choose at least one hour at which a shift starts."))
    with workspace.database.transaction() as transaction:
        if shift_hours(workspace.database) != seen:
            raise ChangedError
        save_preference(transaction, SHIFT_HOURS, sorted(hours))
        subject = ", ".join(f"{hour:02}:00" for hour in sorted(hours))
        record(transaction, person.name, N_("Changed the shift hours"), subject)
