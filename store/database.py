"""The one connection to the database, and the files that belong to it."""

import errno
import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import duckdb
import pandas as pd

from engine.base.errors import InputError
from engine.base.language import _
from store import blobs
from store.backups import Occasion, scratch_in, write_backup
from store.folder import (
    MIGRATIONS,
    NAME,
    Connection,
    backups_of,
    claimed,
    connect,
    copy_database,
    log_of,
    make_private,
    version_of,
)

logger = logging.getLogger(__name__)
_DISK_TROUBLE = (OSError, duckdb.FatalException, duckdb.IOException, duckdb.TransactionException)


class StorageError(InputError):
    """The disk would not take or give what was asked. What was stored before is unharmed."""


class GoneError(InputError):
    def __str__(self) -> str:
        return _("That has just been deleted. Reload the page.")


class ChangedError(InputError):
    def __str__(self) -> str:
        return _("Someone else has just changed this. Look at it as it is now, and try again.")


class Transaction:
    """One transaction. `keep` stores bytes as a file, and gives the name for a row to hold."""

    def __init__(self, connection: Connection, files: blobs.Blobs) -> None:
        self.execute, self.executemany = connection.execute, connection.executemany
        self.keep, self.is_sound = files.put, files.is_sound


class Database:
    """Only one process opens it. Any thread may call: each call has a cursor of its own, and
    writes take turns, since DuckDB fails one of two transactions that touch the same row.
    """

    def __init__(self, folder: Path, backups: Path | None = None) -> None:
        self.folder, self.backups = folder, backups_of(folder, backups)
        self._path = folder / NAME
        self._writing, self._copying = threading.Lock(), threading.Lock()
        self._in_use, self._cursors = threading.Condition(), 0
        with ExitStack() as held:
            held.enter_context(claimed(folder))
            self.files = blobs.Blobs(folder)
            self._connection, self._spoiled = self._open(), False
            held.callback(lambda: self._connection.close())
            self._migrate()
            self._held = held.pop_all()

    def close(self) -> None:
        with self._copying, self._in_use:
            self._in_use.wait_for(lambda: not self._cursors)
            self._held.close()

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._cursor() as cursor:
            return cursor.execute(query, parameters).fetchall()

    def row(self, query: str, *parameters: object) -> tuple[Any, ...]:
        if found := self.rows(query, *parameters):
            return found[0]
        raise GoneError

    def value(self, query: str, *parameters: object) -> Any:
        return self.row(query, *parameters)[0]

    def file(self, query: str, *parameters: object) -> bytes:
        """The content of the one that the query names."""
        if name := self.value(query, *parameters):
            return self.files.get(name)
        raise InputError(_("That file was damaged, and has been deleted."))

    def frame(self, query: str, *parameters: object) -> pd.DataFrame:
        with self._cursor() as cursor:
            return cursor.execute(query, parameters).df()

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """All or nothing: a cursor that closes before its commit rolls back."""
        with self._writing, self._cursor() as cursor:
            cursor.begin()
            yield Transaction(cursor, self.files)
            cursor.commit()

    @property
    def bytes(self) -> int:
        total = 0
        for path in (self._path, log_of(self._path), *self.files.folder.iterdir()):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def sweep(self) -> None:
        """Delete the files that no row names, unless a backup may be about to copy them."""
        if self._copying.acquire(blocking=False):
            try:
                with self._writing, self._cursor() as cursor:
                    self.files.keep_only(_names_in(cursor, "files_in_use"))
            finally:
                self._copying.release()

    def check_files(self) -> None:
        """Read them all, so that any damage is known."""
        with self._cursor() as cursor:
            names = _names_in(cursor, "files_in_use")
        self.files.check(names)

    def back_up(self, occasion: Occasion) -> Path:
        """Each file is checked as it is copied. One that is damaged is noted, and left out."""
        failure = _("No backup could be made in “{folder}”: {reason}.")
        try:
            make_private(self.backups)
            # With as much again to spare, so that backups are never what fills the disk.
            if shutil.disk_usage(self.backups).free < 2 * self.bytes:
                raise OSError(errno.ENOSPC, _("its disk is too full"))
            with self._copying, scratch_in(self.folder) as scratch:
                with self._writing, self._cursor() as cursor:
                    copy_database(cursor, scratch / NAME)
                    names = _names_in(cursor, "files_in_use")
                    needed = names - _names_in(cursor, "replaceable_files")
                fill = partial(self._fill, scratch / NAME, names, needed)
                return write_backup(self.backups, occasion, fill)
        except OSError as error:
            raise StorageError(
                failure.format(folder=self.backups, reason=error.strerror)
            ) from error

    def _fill(self, copy: Path, names: set[str], needed: set[str], archive: ZipFile) -> bool:
        archive.write(copy, NAME)
        copied = set()
        for name in names:
            with suppress(blobs.DamagedError):
                archive.writestr(f"{blobs.FOLDER}/{name}", self.files.get(name))
                copied.add(name)
        return needed <= copied

    def _open(self) -> Connection:
        try:
            # A new database would have no accounts, and would sweep all the files away.
            if not self._path.exists() and any(self.files.folder.iterdir()):
                raise FileNotFoundError(_("It is missing."))
            return connect(self._path)
        except (OSError, duckdb.Error) as error:
            raise InputError(
                _(
                    "The database “{path}” cannot be opened. If it is damaged, put a backup in "
                    "its place with “stoker restore”. ({error})"
                ).format(path=self._path, error=error)
            ) from error

    @contextmanager
    def _cursor(self) -> Iterator[Connection]:
        """A checkpoint that finds the disk full leaves DuckDB useless until it is opened again."""
        try:
            with self._connected() as connection, connection.cursor() as cursor:
                yield cursor
        except _DISK_TROUBLE as error:
            logger.error("The database failed: %s", error)
            self._spoiled |= isinstance(error, duckdb.FatalException)
            raise StorageError(
                _(
                    "The server could not use its database, most likely because the disk is "
                    "full. Free some space, for instance by deleting old backups, and try again."
                )
            ) from error

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._in_use:
            # Not for ever: this thread may itself hold one of the cursors.
            idle = self._in_use.wait_for(lambda: not (self._spoiled and self._cursors), 5)
            if idle and self._spoiled:
                self._connection.close()
                self._connection, self._spoiled = connect(self._path), False
            self._cursors += 1
        try:
            yield self._connection
        finally:
            with self._in_use:
                self._cursors -= 1
                self._in_use.notify_all()

    def _migrate(self) -> None:
        with self._cursor() as cursor:
            version = version_of(cursor, self._path)
        if version < len(MIGRATIONS):
            self._connection.create_function("keep", self.files.put, side_effects=True)
        for number, migration in enumerate(MIGRATIONS[version:], start=version + 1):
            if version:
                self.back_up(Occasion.UPGRADE)
            with self.transaction() as transaction:
                transaction.execute("CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL)")
                transaction.execute(migration.read_text(encoding="utf-8"))
                transaction.execute("INSERT INTO format VALUES (?)", [number])


def _names_in(cursor: Connection, view: str) -> set[str]:
    if not cursor.execute("FROM duckdb_views() WHERE view_name = ?", [view]).fetchall():
        return set()  # An older format, as it is backed up before its migration.
    return {name for (name,) in cursor.execute(f"FROM {view}").fetchall()}


def one_row(transaction: Transaction, query: str, *parameters: object) -> tuple[Any, ...]:
    """Inside a transaction, for something that another person may have deleted meanwhile."""
    if found := transaction.execute(query, parameters).fetchall():
        return found[0]
    raise GoneError
