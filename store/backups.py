"""The folder of backups. Each is a whole database, named for when and why it was made."""

import re
import shutil
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

import duckdb

from engine.errors import InputError
from engine.language import _
from store.files import NAME, claimed, connect, copy_database, log_of, version_of

_TIME = "%Y%m%d-%H%M%S"


class Occasion(StrEnum):
    SCHEDULED = "scheduled"
    ASKED = "asked"
    UPGRADE = "upgrade"
    REPLACED = "replaced"


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    occasion: Occasion
    bytes: int


def new_backup_path(folder: Path, occasion: Occasion) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    when = datetime.now()
    while (path := folder / f"stoker-{when:{_TIME}}-{occasion}.duckdb").exists():
        when += timedelta(seconds=1)
    return path


def list_backups(folder: Path) -> list[Backup]:
    """Newest first."""
    backups = []
    for path in sorted(folder.glob("stoker-*.duckdb"), reverse=True):
        # One may be deleted as we look, and any other file is none of our business.
        with suppress(FileNotFoundError, ValueError):
            if match := re.fullmatch(r"stoker-(.+)-(\w+)", path.stem):
                made, occasion = datetime.strptime(match[1], _TIME), Occasion(match[2])
                backups.append(Backup(path, made, occasion, path.stat().st_size))
    return backups


def restore(backup: Path, folder: Path, backups: Path) -> Path | None:
    """Gives the place where the database that was there, sound or not, is now kept."""
    live, restored = folder / NAME, folder / "restored.part"
    with claimed(folder):
        try:
            # Read through and written anew, so that damage shows before anything is replaced.
            with closing(connect(backup, read_only=True)) as source:
                if not version_of(source, backup):
                    raise InputError(_("“{file}” is not a Stoker backup.").format(file=backup))
                copy_database(source, restored)
            kept = new_backup_path(backups, Occasion.REPLACED)
            for old, new in ((live, kept), (log_of(live), log_of(kept))):
                if old.exists():
                    shutil.move(old, new)
            restored.replace(live)
        except (OSError, duckdb.Error) as error:
            raise InputError(
                _(
                    "“{file}” could not be restored: it is damaged or not a backup, or the disk "
                    "is full. ({error})"
                ).format(file=backup, error=error)
            ) from error
    return kept if kept.exists() else None
