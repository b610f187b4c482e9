"""Backups of a running server, on demand and on a schedule, which also clears spare files."""

import logging
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import Field

from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.base.schema import Frozen
from stoker.access.people import Person, Role
from stoker.server.damage import remedies, what_is_lost
from store.audit import record
from store.backups import Backup, Occasion, is_whole, list_backups
from store.damage import losses
from store.database import ChangedError, Database, GoneError, StorageError
from store.datasets import list_datasets
from store.preferences import BACKUP_SCHEDULE, preference, save_preference
from store.sensors import list_sensors

logger = logging.getLogger(__name__)
_LOOK_SECONDS = 60
_INCOMPLETE = N_("This backup is incomplete, so keep the older ones.")


class Schedule(Frozen):
    hours: int = Field(
        24, ge=0, le=744, title=N_("Hours between backups"), description=N_("0 turns them off.")
    )
    kept: int = Field(
        7,
        ge=1,
        le=1000,
        title=N_("Scheduled backups to keep"),
        description=N_("Other backups stay until you delete them."),
    )


@dataclass(frozen=True)
class NewBackup:
    path: Path
    warning: str
    """What it lacks, and what to do; empty if it is whole. It holds names that users chose."""


class Backups:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.failing = False
        """Whether the last scheduled backup could not be made."""
        self._closing, self._wake = threading.Event(), threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="backups", daemon=True)
        self._watcher.start()

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._watcher.join()

    @property
    def schedule(self) -> Schedule:
        return Schedule.model_validate(preference(self._database, BACKUP_SCHEDULE, {}))

    def reschedule(self, person: Person, seen: Schedule, schedule: Schedule) -> None:
        """Refused if the schedule is no longer as this person saw it."""
        person.require(Role.ADMINISTRATOR)
        with self._database.transaction() as transaction:
            if self.schedule != seen:
                raise ChangedError
            save_preference(transaction, BACKUP_SCHEDULE, schedule.model_dump())
            subject = f"{schedule.hours} h × {schedule.kept}"
            record(transaction, person.name, N_("Changed the backup schedule"), subject)
        self._wake.set()

    def listed(self) -> list[Backup]:
        return list_backups(self._database.backups)

    def make(self, person: Person) -> NewBackup:
        person.require(Role.ADMINISTRATOR)
        path = self._database.back_up(Occasion.ASKED)
        self._record(person, N_("Made a backup"), path)
        if is_whole(path):
            return NewBackup(path, "")
        lost = what_is_lost(losses(self._database))
        return NewBackup(path, f"{_(_INCOMPLETE)} {lost} {remedies()}")

    def hand_out(self, person: Person, name: str) -> Path:
        path = self._find(person, name)
        self._record(person, N_("Downloaded a backup"), path)
        return path

    def delete(self, person: Person, name: str) -> None:
        path = self._find(person, name)
        try:
            path.unlink(missing_ok=True)
        except PermissionError as error:
            raise InputError(_("That backup is in use, or may not be deleted.")) from error
        self._record(person, N_("Deleted a backup"), path)
        self._wake.set()

    def _find(self, person: Person, name: str) -> Path:
        person.require(Role.ADMINISTRATOR)
        for backup in self.listed():
            if backup.path.name == name:
                return backup.path
        raise GoneError

    def _record(self, person: Person, action: str, path: Path) -> None:
        """A full disk must not keep anyone from moving backups off it, so the log may stand in."""
        try:
            with self._database.transaction() as transaction:
                record(transaction, person.name, action, path.name)
        except StorageError:
            logger.warning("%s: %s, %s", person.name, action, path.name)

    def _watch(self) -> None:
        files = self._database.files
        while not self._closing.is_set():
            try:
                self._database.sweep()
                files.check(files.damaged)  # Someone may have put a sound copy back.
                self._keep_schedule()
                self.failing = False
            except Exception as error:  # Whatever it is, the next try may succeed.
                if not self.failing:
                    logger.error("The scheduled backup failed: %s", error)
                self.failing = True
            self._wake.wait(_LOOK_SECONDS)
            self._wake.clear()

    def _keep_schedule(self) -> None:
        schedule, database = self.schedule, self._database
        earlier = [one for one in self.listed() if one.occasion == Occasion.SCHEDULED]
        gap, now = timedelta(hours=schedule.hours), datetime.now()
        # A backup from the future, made while the clock was wrong, must not stop all others.
        due = schedule.hours and not any(abs(now - one.made) < gap for one in earlier)
        if not (due and (list_datasets(database) or list_sensors(database, retired_too=True))):
            return
        # An incomplete backup pushes out no other, which may hold a damaged file's last good copy.
        if is_whole(database.back_up(Occasion.SCHEDULED)):
            whole, others = [one for one in earlier if is_whole(one.path)], schedule.kept - 1
            for old in earlier[others:]:
                if old not in whole[:others]:
                    old.path.unlink(missing_ok=True)
