"""The data folder: its lock, and its database file with the version of its format."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from engine.base.errors import InputError
from engine.base.language import _

NAME = "stoker.duckdb"
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
"""The format version is the number of these that a database has been through."""

Connection = duckdb.DuckDBPyConnection

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    # For new files, backups among them: what the oldest DuckDB in requirements.txt can open.
    "storage_compatibility_version": "v2.0.0",
}


def connect(path: Path) -> Connection:
    return duckdb.connect(path, config=_CONFIG)


def log_of(path: Path) -> Path:
    """DuckDB's write-ahead log, which holds the newest commits."""
    return path.with_name(f"{path.name}.wal")


def make_private(folder: Path) -> None:
    """On Windows, 0o700 would drop the inherited rights, and might lock the service out."""
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700, parents=True, exist_ok=True)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """DuckDB has a lock of its own, but it is not held on a damaged file or while one reopens."""
    if "?" in str(folder):  # DuckDB takes it for the start of a URL's query.
        raise InputError(_("The data folder's path cannot hold a question mark."))
    try:
        make_private(folder)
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


def version_of(cursor: Connection, path: Path) -> int:
    """0 for a database that Stoker has not written to."""
    if not cursor.execute("FROM duckdb_tables() WHERE table_name = 'format'").fetchall():
        return 0
    [(version,)] = cursor.execute("SELECT max(version) FROM format").fetchall()
    if version > len(MIGRATIONS):
        raise InputError(
            _("“{path}” comes from a newer Stoker. Upgrade Stoker to open it.").format(path=path)
        )
    return int(version)


def copy_database(cursor: Connection, target: Path) -> None:
    """DuckDB does the copying: on Linux, opening its file from Python would drop its lock."""
    literal = str(target).replace("'", "''")
    try:
        with cursor.cursor() as copier:
            copier.execute(f"ATTACH '{literal}' AS duplicate")
            copier.begin()
            copier.execute(f"COPY FROM DATABASE {Path(NAME).stem} TO duplicate")
            copier.commit()
            copier.execute("CHECKPOINT duplicate")
    finally:
        cursor.execute("DETACH DATABASE IF EXISTS duplicate")


def backups_of(folder: Path, chosen: Path | None) -> Path:
    return chosen or folder / "backups"
