"""What takes up the disk, what depends on it, and deleting it with all its dependants."""

from dataclasses import dataclass
from operator import attrgetter, gt

from engine.base.errors import InputError
from engine.base.language import _
from store.database import Database, Transaction, one_row
from store.states import drop_states

_SERVING = """
    SELECT name, arg_max_null(run_id, versions.id) AS run_id
    FROM sensors JOIN versions ON sensor_id = sensors.id WHERE NOT retired GROUP BY name
"""


@dataclass(frozen=True)
class Holding:
    """A study with its runs, a dataset with its studies, or a sensor with its history."""

    bytes: int = 0
    studies: int = 0
    runs: int = 0
    unfinished: int = 0
    versions: int = 0
    shifts: int = 0
    serving: tuple[str, ...] = ()
    """The sensors in service that rest on it."""

    def exceeds(self, other: "Holding") -> bool:
        counts = attrgetter("studies", "runs", "unfinished", "versions", "shifts")
        return any(map(gt, counts(self), counts(other)))


def study_holdings(database: Database) -> dict[int, Holding]:
    return _training(database, "studies.id", "0", "0")


def dataset_holdings(database: Database) -> dict[int, Holding]:
    return _training(database, "datasets.id", "max(datasets.bytes)", "count(DISTINCT studies.id)")


def _training(database: Database, key: str, own_bytes: str, count: str) -> dict[int, Holding]:
    rows = database.rows(
        f"""
        SELECT {key}, {own_bytes} + coalesce(sum(runs.bytes), 0), {count}, count(runs.id),
            count(*) FILTER (state IN ('queued', 'running')), list(name) FILTER (name IS NOT NULL)
        FROM datasets LEFT JOIN studies ON dataset_id = datasets.id
            LEFT JOIN jobs ON study_id = studies.id LEFT JOIN runs ON runs.id = jobs.id
            LEFT JOIN (
                SELECT run_id, string_agg(name, ', ') AS name FROM ({_SERVING}) GROUP BY run_id
            ) ON run_id = runs.id
        GROUP BY {key}
        """
    )
    return {
        number: Holding(size, studies, runs, unfinished, serving=tuple(names or ()))
        for number, size, studies, runs, unfinished, names in rows
    }


def sensor_holdings(database: Database) -> dict[int, Holding]:
    rows = database.rows(
        """
        SELECT id, name, retired, sum(bytes),
            count(*) FILTER (version), count(*) FILTER (NOT version)
        FROM sensors JOIN (
            SELECT sensor_id, bytes, true AS version FROM versions
            UNION ALL SELECT sensor_id, bytes, false FROM shifts
        ) ON sensor_id = id GROUP BY ALL
        """
    )
    return {
        number: Holding(size, versions=versions, shifts=shifts, serving=() if retired else (name,))
        for number, name, retired, size, versions, shifts in rows
    }


def version_holdings(database: Database) -> dict[int, Holding]:
    """Of the versions that a newer one has replaced."""
    rows = database.rows(
        """
        SELECT versions.id, max(versions.bytes) + coalesce(sum(shifts.bytes), 0), count(shifts.id)
        FROM versions LEFT JOIN shifts ON version_id = versions.id
        WHERE versions.id NOT IN (SELECT max(id) FROM versions GROUP BY sensor_id) GROUP BY ALL
        """
    )
    return {number: Holding(size, shifts=shifts) for number, size, shifts in rows}


def delete_run(transaction: Transaction, run_id: int) -> list[int]:
    """Like the next two, it gives the jobs that went, so that any under way can be stopped."""
    one_row(transaction, "SELECT id FROM runs WHERE id = ?", run_id)
    return _delete_jobs(transaction, "id = ?", run_id)


def delete_study(transaction: Transaction, study_id: int) -> list[int]:
    one_row(transaction, "DELETE FROM studies WHERE id = ? RETURNING id", study_id)
    transaction.execute("DELETE FROM challenges WHERE study_id = ?", [study_id])
    return _delete_jobs(transaction, "study_id = ?", study_id)


def delete_dataset(transaction: Transaction, dataset_id: int) -> list[int]:
    one_row(transaction, "DELETE FROM datasets WHERE id = ? RETURNING id", dataset_id)
    transaction.execute("DELETE FROM originals WHERE dataset_id = ?", [dataset_id])
    studies = transaction.execute(
        "SELECT id FROM studies WHERE dataset_id = ?", [dataset_id]
    ).fetchall()
    return [job for (study_id,) in studies for job in delete_study(transaction, study_id)]


def delete_sensor(transaction: Transaction, sensor_id: int) -> None:
    query = "DELETE FROM sensors WHERE id = ? RETURNING name, retired"
    name, retired = one_row(transaction, query, sensor_id)
    if not retired:
        raise in_service(name)
    query = (
        "DELETE FROM challenges WHERE version_id IN (SELECT id FROM versions WHERE sensor_id = ?)"
    )
    transaction.execute(query, [sensor_id])
    for table in ("versions", "shifts", "states"):
        transaction.execute(f"DELETE FROM {table} WHERE sensor_id = ?", [sensor_id])


def delete_version(transaction: Transaction, version_id: int) -> None:
    """Its model and its shifts. The row stays, since versions are numbered by their order."""
    query = "UPDATE versions SET model = '', bytes = 0 WHERE id = ? AND model != '' RETURNING id"
    one_row(transaction, query, version_id)
    query = "SELECT id FROM shifts WHERE version_id = ?"
    for (shift_id,) in transaction.execute(query, [version_id]).fetchall():
        delete_shift(transaction, shift_id)


def delete_shift(transaction: Transaction, shift_id: int) -> None:
    query = "DELETE FROM shifts WHERE id = ? RETURNING sensor_id, first_time"
    drop_states(transaction, *one_row(transaction, query, shift_id))


def in_service(sensor: str) -> InputError:
    return InputError(
        _(
            "This cannot be deleted while “{sensor}” is in service with it. Replace it or take it "
            "out of service on the Sensors page."
        ).format(sensor=sensor)
    )


def _delete_jobs(transaction: Transaction, condition: str, number: int) -> list[int]:
    chosen = f"SELECT id FROM jobs WHERE {condition}"
    query = f"SELECT name FROM ({_SERVING}) WHERE run_id IN ({chosen})"
    if serving := transaction.execute(query, [number]).fetchall():
        raise in_service(serving[0][0])
    for table, column in (("scores", "run_id"), ("runs", "id"), ("seeds", "job_id")):
        transaction.execute(f"DELETE FROM {table} WHERE {column} IN ({chosen})", [number])
    gone = transaction.execute(
        f"DELETE FROM jobs WHERE {condition} RETURNING id", [number]
    ).fetchall()
    return [job_id for (job_id,) in gone]
