"""Predicted shifts: the tags that a sensor was given, and what it answered then."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from engine.base.formatting import period
from engine.data.table import Table
from engine.model.result import Results
from store.database import Database, Transaction, one_row
from store.holdings import delete_shift
from store.packing import pack_results, pack_table, unpack_results, unpack_table
from store.sensors import SensorRecord
from store.states import drop_states

_COLUMNS = "id, sensor_id, version_id, upload, files, first_time, last_time, row_count, created"


@dataclass(frozen=True)
class ShiftRecord:
    id: int
    sensor_id: int
    version_id: int
    upload: str
    files: list[str]
    start: datetime | None
    end: datetime | None
    rows: int
    created: datetime

    @property
    def name(self) -> str:
        when = [period(self.start, self.end)] if self.start and self.end else []
        return " · ".join([*when, f"{self.files[0]} #{self.id}"])


def add_shift(
    transaction: Transaction,
    sensor: SensorRecord,
    upload: str,
    files: Sequence[str],
    tags: Table,
    results: Results,
) -> bool:
    """The same upload to the same version replaces its earlier result. True if it did.

    What another version made of that upload is dropped if it is damaged.
    """
    one_row(transaction, "SELECT id FROM sensors WHERE id = ?", sensor.id)
    times = pd.Series() if tags.time is None else tags.time.dropna()
    ends = [times.min(), times.max()] if len(times) else [None, None]
    key, blobs = [sensor.id, sensor.version.id, upload], [pack_table(tags), pack_results(results)]
    query = (
        "DELETE FROM shifts WHERE sensor_id = ? AND version_id = ? AND upload = ? "
        "RETURNING id, first_time"
    )
    [(earlier, its_start)] = transaction.execute(query, key).fetchall() or [(None, None)]
    drop_states(transaction, sensor.id, min(filter(None, (its_start, ends[0])), default=None))
    size = sum(map(len, blobs))
    transaction.execute(
        f"INSERT INTO shifts ({_COLUMNS}, tags, results, bytes) "
        "VALUES (coalesce(?, nextval('shift_ids')), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            earlier,
            *key,
            list(files),
            *ends,
            len(tags),
            datetime.now(),
            *map(transaction.keep, blobs),
            size,
        ],
    )
    query = (
        "SELECT id, tags, results FROM shifts "
        "WHERE sensor_id = ? AND version_id != ? AND upload = ?"
    )
    for other, *names in transaction.execute(query, key).fetchall():
        if not all(map(transaction.is_sound, names)):
            delete_shift(transaction, other)
    return earlier is not None


def amend_results(
    transaction: Transaction, sensor: SensorRecord, upload: str, results: Results
) -> None:
    """For new statuses and reasons alone: the sensor's states stay as they are."""
    key = [sensor.id, sensor.version.id, upload]
    transaction.execute(
        "UPDATE shifts SET results = ?, created = ? "
        "WHERE sensor_id = ? AND version_id = ? AND upload = ?",
        [transaction.keep(pack_results(results)), datetime.now(), *key],
    )


def list_shifts(database: Database, sensor_id: int) -> list[ShiftRecord]:
    """The latest period first; without times, the latest upload."""
    query = f"SELECT {_COLUMNS} FROM shifts WHERE sensor_id = ? ORDER BY last_time DESC, id DESC"
    return [ShiftRecord(*row) for row in database.rows(query, sensor_id)]


def shifts_between(
    database: Database, sensor_id: int, start: datetime, end: datetime
) -> list[ShiftRecord]:
    """Those that reach into the time from `start` to `end`, in the order of upload."""
    query = (
        f"SELECT {_COLUMNS} FROM shifts "
        "WHERE sensor_id = ? AND last_time >= ? AND first_time <= ? ORDER BY created"
    )
    return [ShiftRecord(*row) for row in database.rows(query, sensor_id, start, end)]


def damaged_shifts(database: Database, sensor_id: int) -> list[ShiftRecord]:
    """Those that have been found so, in the order of upload."""
    query = (
        f"SELECT {_COLUMNS} FROM shifts "
        "WHERE sensor_id = ? AND list_has_any([tags, results], ?) ORDER BY id"
    )
    names = list(database.files.damaged)
    return [ShiftRecord(*row) for row in database.rows(query, sensor_id, names)] if names else []


def load_shift(database: Database, shift_id: int) -> tuple[Table, Results]:
    tags, results = database.row("SELECT tags, results FROM shifts WHERE id = ?", shift_id)
    return unpack_table(database.files.get(tags)), unpack_results(database.files.get(results))
