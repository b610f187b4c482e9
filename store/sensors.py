"""Sensors and their versions. A version keeps its model, whatever becomes of the run."""

from dataclasses import dataclass
from datetime import datetime

from engine.analysis.setup import Setup
from store.database import ChangedError, Database, Transaction, one_row


@dataclass(frozen=True)
class VersionRecord:
    id: int
    run_id: int | None
    """None for an imported model."""
    method: str
    who: str
    why: str
    created: datetime
    digest: str


@dataclass(frozen=True)
class SensorRecord:
    id: int
    name: str
    setup: Setup
    retired: bool
    versions: tuple[VersionRecord, ...]
    """Oldest first."""

    @property
    def version(self) -> VersionRecord:
        return self.versions[-1]

    @property
    def standing(self) -> tuple[int, bool]:
        """It changes whenever a model is put in service or taken out."""
        return self.version.id, self.retired

    @property
    def same_model(self) -> set[int]:
        """The versions that hold the model now in service: more than one after a rollback."""
        return {version.id for version in self.versions if version.digest == self.version.digest}


def sensor_named(transaction: Transaction, name: str) -> int:
    """Its id. A new name makes a sensor, and a retired one's brings it back."""
    query = "UPDATE sensors SET retired = false WHERE lower(name) = lower(?) RETURNING id"
    found = transaction.execute(query, [name]).fetchall()
    query = "INSERT INTO sensors (name, setup) VALUES (?, ?) RETURNING id"
    return int(
        (found or transaction.execute(query, [name, Setup().model_dump_json()]).fetchall())[0][0]
    )


def add_version(
    transaction: Transaction,
    sensor_id: int,
    run_id: int | None,
    method: str,
    who: str,
    why: str,
    model: bytes,
) -> bool:
    """False if this model is the newest version already, as after a double click."""
    return transaction.execute(
        """
        INSERT INTO versions (sensor_id, run_id, method, who, why, created, model, bytes)
        SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE $7 IS DISTINCT FROM (
            SELECT model FROM versions WHERE sensor_id = $1 ORDER BY id DESC LIMIT 1
        )
        """,
        [sensor_id, run_id, method, who, why, datetime.now(), transaction.keep(model), len(model)],
    ).fetchone() == (1,)


def update_setup(transaction: Transaction, sensor: SensorRecord, setup: Setup) -> None:
    (stored,) = one_row(transaction, "SELECT setup FROM sensors WHERE id = ?", sensor.id)
    if Setup.model_validate_json(stored) != sensor.setup:
        raise ChangedError
    transaction.execute(
        "UPDATE sensors SET setup = ? WHERE id = ?", [setup.model_dump_json(), sensor.id]
    )


def mark_retired(transaction: Transaction, sensor_id: int) -> None:
    one_row(transaction, "UPDATE sensors SET retired = true WHERE id = ? RETURNING id", sensor_id)


def list_sensors(database: Database, retired_too: bool = False) -> list[SensorRecord]:
    rows = database.rows(
        """
        SELECT sensors.id, name, setup, retired,
            list((versions.id, run_id, method, who, why, created, model) ORDER BY versions.id)
        FROM sensors JOIN versions ON sensor_id = sensors.id
        WHERE ? OR NOT retired GROUP BY ALL ORDER BY retired, name
        """,
        retired_too,
    )
    return [
        SensorRecord(
            number,
            name,
            Setup.model_validate_json(setup),
            retired,
            tuple(VersionRecord(*version) for version in versions),
        )
        for number, name, setup, retired, versions in rows
    ]


def load_version_file(database: Database, version_id: int) -> bytes:
    return database.file("SELECT model FROM versions WHERE id = ?", version_id)


def add_challenge(transaction: Transaction, study_id: int, version_id: int) -> None:
    transaction.execute("INSERT OR REPLACE INTO challenges VALUES (?, ?)", [study_id, version_id])


def latest_challenge(database: Database, version_id: int) -> int | None:
    return database.value("SELECT max(study_id) FROM challenges WHERE version_id = ?", version_id)
