"""Sensors and their versions. Each version keeps its own copy of its model."""

from dataclasses import dataclass
from datetime import datetime

from engine.errors import InputError
from engine.language import _
from engine.service.setup import Setup
from store.database import Cursor, Database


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
    def same_model(self) -> set[int]:
        """The versions that hold the model now in service: more than one after a rollback."""
        return {version.id for version in self.versions if version.digest == self.version.digest}


def sensor_named(cursor: Cursor, name: str) -> int:
    """Its id. A new name makes a sensor, and a retired one's brings it back."""
    query = "UPDATE sensors SET retired = false WHERE lower(name) = lower(?) RETURNING id"
    found = cursor.execute(query, [name]).fetchall()
    query = "INSERT INTO sensors (name, setup) VALUES (?, ?) RETURNING id"
    return int((found or cursor.execute(query, [name, Setup().model_dump_json()]).fetchall())[0][0])


def add_version(
    cursor: Cursor,
    sensor_id: int,
    run_id: int | None,
    method: str,
    who: str,
    why: str,
    model: bytes,
) -> None:
    """Nothing is added if this model is in service already, as after a double click."""
    cursor.execute(
        """
        INSERT INTO versions (sensor_id, run_id, method, who, why, created, digest, model)
        SELECT $1, $2, $3, $4, $5, $6, sha256($7), $7 WHERE sha256($7) IS DISTINCT FROM (
            SELECT digest FROM versions WHERE sensor_id = $1 ORDER BY id DESC LIMIT 1
        )
        """,
        [sensor_id, run_id, method, who, why, datetime.now(), model],
    )


def save_setup(database: Database, sensor_id: int, setup: Setup) -> None:
    with database.transaction() as cursor:
        query = "UPDATE sensors SET setup = ? WHERE id = ?"
        cursor.execute(query, [setup.checked().model_dump_json(), sensor_id])


def set_retired(database: Database, sensor_id: int, retired: bool) -> None:
    with database.transaction() as cursor:
        cursor.execute("UPDATE sensors SET retired = ? WHERE id = ?", [retired, sensor_id])


def list_sensors(database: Database, retired_too: bool = False) -> list[SensorRecord]:
    rows = database.rows(
        """
        SELECT sensors.id, name, setup, retired,
            list((versions.id, run_id, method, who, why, created, digest) ORDER BY versions.id)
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
    return database.value("SELECT model FROM versions WHERE id = ?", version_id)


def refuse_if_in_service(cursor: Cursor, run_id: int) -> None:
    serving = cursor.execute(
        """
        SELECT name FROM sensors JOIN versions ON sensor_id = sensors.id WHERE NOT retired
        GROUP BY name HAVING arg_max_null(run_id, versions.id) = ?
        """,
        [run_id],
    ).fetchone()
    if serving:
        raise InputError(
            _("This model is in service as “{sensor}”, so it cannot be deleted.").format(
                sensor=serving[0]
            )
        )


def add_challenge(cursor: Cursor, study_id: int, version_id: int) -> None:
    cursor.execute("INSERT INTO challenges VALUES (?, ?)", [study_id, version_id])


def latest_challenge(database: Database, version_id: int) -> int | None:
    return database.value("SELECT max(study_id) FROM challenges WHERE version_id = ?", version_id)
