"""Going on without the stored shifts that cannot be read, and naming them."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from engine.base.language import _
from engine.reading.context import quoted
from stoker.server.workspace import Workspace
from store.blobs import DamagedError
from store.sensors import SensorRecord
from store.shifts import ShiftRecord, damaged_shifts

Content = TypeVar("Content")


def read_each(
    shifts: Iterable[ShiftRecord], read: Callable[[ShiftRecord], Content]
) -> tuple[list[Content], list[ShiftRecord]]:
    """What could be read, and the shifts that are lost."""
    contents, lost = [], []
    for shift in shifts:
        try:
            contents.append(read(shift))
        except DamagedError:
            lost.append(shift)
    return contents, lost


def known_lost(workspace: Workspace, sensor: SensorRecord) -> list[ShiftRecord]:
    """Those that a reading or a backup has found damaged."""
    return damaged_shifts(workspace.database, sensor.id)


def lost_note(shifts: list[ShiftRecord]) -> str:
    note = _("Damaged shifts are left out: {shifts}.")
    return note.format(shifts=quoted(shift.name for shift in shifts)) if shifts else ""
