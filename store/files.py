"""The database as a file: its name, its lock, its format version and copies of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from engine.errors import InputError
from engine.language import _

NAME = "stoker.duckdb"
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
"""The format version is the number of these that a database has been through."""

Cursor = duckdb.DuckDBPyConnection

_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def connect(path: Path, read_only: bool = False) -> Cursor:
    return duckdb.connect(path, read_only, _OFFLINE)


def log_of(path: Path) -> Path:
    """DuckDB's write-ahead log, which holds the newest commits."""
    return path.with_name(f"{path.name}.wal")


def remove(path: Path) -> None:
    for part in (path, log_of(path)):
        part.unlink(missing_ok=True)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """DuckDB has a lock of its own, but it is not held on a damaged file or while one reopens."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / "stoker.lock", thread_local=False).acquire(timeout=0)
    except Timeout as error:
        raise InputError(
            _(
                "Another Stoker is using “{folder}”. Stop that one, or choose another data folder."
            ).format(folder=folder)
        ) from error
    except OSError as error:
        raise InputError(
            _("“{folder}” cannot be used as the data folder: {reason}.").format(
                folder=folder, reason=error.strerror
            )
        ) from error
    with lock:
        yield


def version_of(cursor: Cursor, path: Path) -> int:
    """0 for a database that Stoker has not written to."""
    if not cursor.execute("FROM duckdb_tables() WHERE table_name = 'format'").fetchall():
        return 0
    [(version,)] = cursor.execute("SELECT max(version) FROM format").fetchall()
    if version > len(MIGRATIONS):
        raise InputError(
            _("“{path}” comes from a newer Stoker. Upgrade Stoker to open it.").format(path=path)
        )
    return int(version)


def copy_database(cursor: Cursor, target: Path) -> None:
    """As of one moment, while others go on writing. The target appears whole or not at all.

    DuckDB does the copying: on Linux, opening its file from Python would drop its lock.
    """
    unfinished = target.with_name("unfinished.part")
    remove(unfinished)
    [(source,)] = cursor.execute("SELECT current_database()").fetchall()
    literal, identifier = str(unfinished).replace("'", "''"), source.replace('"', '""')
    try:
        with cursor.cursor() as copier:
            copier.execute(f"ATTACH '{literal}' AS \"the copy\" (TYPE duckdb, READ_WRITE)")
            copier.begin()
            copier.execute(f'COPY FROM DATABASE "{identifier}" TO "the copy"')
            copier.commit()
            copier.execute('CHECKPOINT "the copy"')
        cursor.execute('DETACH "the copy"')
        unfinished.replace(target)
    finally:
        cursor.execute('DETACH DATABASE IF EXISTS "the copy"')
        remove(unfinished)
