"""Each sensor's state after its stored shifts, from which the next shift goes on."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from engine.base.errors import InputError
from engine.data.ordering import time_reached
from engine.data.state import State
from engine.data.table import Source
from engine.model.stream import dump_state, load_state
from store.database import Database, Transaction
from store.sensors import SensorRecord

_MOST_KEPT = 12


def add_state(transaction: Transaction, sensor: SensorRecord, state: State, period: int) -> None:
    """It replaces the one of the same period. Only the newest few of this model are kept."""
    key, model = [sensor.id, period], sensor.version.digest
    transaction.execute("DELETE FROM states WHERE sensor_id = ? AND period = ?", key)
    row = [*key, time_reached(state), model, transaction.keep(dump_state(state, model))]
    transaction.execute("INSERT INTO states VALUES (?, ?, ?, ?, ?)", row)
    transaction.execute(
        "DELETE FROM states WHERE sensor_id = $1 AND (model != $2 OR period NOT IN ("
        "SELECT period FROM states WHERE sensor_id = $1 AND model = $2 "
        "ORDER BY reached DESC LIMIT $3))",
        [sensor.id, model, _MOST_KEPT],
    )


def drop_states(transaction: Transaction, sensor_id: int, since: datetime | None) -> None:
    """Those that a change to the rows at this time makes untrue."""
    query = "DELETE FROM states WHERE sensor_id = ? AND reached >= epoch_ms(?::TIMESTAMP)"
    transaction.execute(query, [sensor_id, since])


def state_before(database: Database, sensor: SensorRecord, moment: datetime) -> State:
    """The newest of the model in service that can be used; an empty one if there is none."""
    model = sensor.version.digest
    for (name,) in database.rows(
        "SELECT state FROM states WHERE sensor_id = ? AND model = ? AND reached < epoch_ms(?) "
        "ORDER BY reached DESC",
        sensor.id,
        model,
        moment,
    ):
        with suppress(InputError):  # It is damaged, or another release wrote it.
            return load_state(Source(name, database.files.get(name)), model)
    return State()


def revision_of(database: Database, sensor_id: int) -> tuple[Any, ...]:
    """It changes whenever one of the sensor's shifts is stored or deleted."""
    return database.row("SELECT count(*), max(created) FROM shifts WHERE sensor_id = ?", sensor_id)
