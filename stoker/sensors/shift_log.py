"""A sensor's past shifts, and the hours at which the plant's shifts start."""

from stoker.access.people import Person, Role
from stoker.server.workspace import Workspace
from store.preferences import SHIFT_HOURS, save_preference, shift_hours
from store.sensors import SensorRecord
from store.shifts import ShiftRecord as ShiftRecord
from store.shifts import list_shifts


def past_shifts(workspace: Workspace, sensor: SensorRecord) -> list[ShiftRecord]:
    """The latest first."""
    return list_shifts(workspace.database, sensor.id)


def start_hours(workspace: Workspace) -> list[int]:
    return shift_hours(workspace.database)


def save_shift_hours(workspace: Workspace, person: Person, hours: list[int]) -> None:
    person.require(Role.ENGINEER)
    with workspace.database.transaction() as transaction:
        save_preference(transaction, SHIFT_HOURS, sorted(hours))
