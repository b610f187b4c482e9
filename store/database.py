"""The one connection to the database, and its migrations."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from engine.errors import InputError
from engine.language import _

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
"""The format version is the number of these that a database has been through."""

Cursor = duckdb.DuckDBPyConnection


class Database:
    """Only the server process opens it. Any thread may call: each call has a cursor of its own,
    and writes take turns, since DuckDB fails one of two transactions that touch the same row.
    """

    def __init__(self, folder: Path) -> None:
        path = folder / "stoker.duckdb"
        offline: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._connection = duckdb.connect(path, config=offline)
        except (OSError, duckdb.Error) as error:
            raise InputError(
                _(
                    "The database “{path}” cannot be opened. If another Stoker is using it, stop "
                    "that one or choose another data folder. ({error})"
                ).format(path=path, error=error)
            ) from error
        self._writing = threading.Lock()
        try:
            self._migrate(path)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            return cursor.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        if found := self.rows(query, *parameters):
            return found[0][0]
        raise InputError(_("That has just been deleted. Reload the page."))

    def frame(self, query: str, *parameters: object) -> pd.DataFrame:
        with self._connection.cursor() as cursor:
            return cursor.execute(query, parameters).df()

    @contextmanager
    def transaction(self) -> Iterator[Cursor]:
        """All or nothing: a cursor that closes before its commit rolls back."""
        with self._writing, self._connection.cursor() as cursor:
            cursor.begin()
            yield cursor
            cursor.commit()

    def _migrate(self, path: Path) -> None:
        with self.transaction() as cursor:
            cursor.execute("CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL)")
            [(version,)] = cursor.execute("SELECT coalesce(max(version), 0) FROM format").fetchall()
            if version > len(MIGRATIONS):
                raise InputError(
                    _("“{path}” comes from a newer Stoker. Upgrade Stoker to open it.").format(
                        path=path
                    )
                )
            for number, migration in enumerate(MIGRATIONS[version:], start=version + 1):
                cursor.execute(migration.read_text(encoding="utf-8"))
                cursor.execute("INSERT INTO format VALUES (?)", [number])
