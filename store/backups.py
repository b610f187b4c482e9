"""Backups. Each is a zip of a data folder's database and files, named for when and why."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from pathlib import Path

import duckdb

from engine.base.errors import InputError
from engine.base.language import _
from store import blobs
from store.folder import NAME, backups_of, claimed, connect, log_of, make_private, version_of

_TIME = "%Y%m%d-%H%M%S"
_INCOMPLETE = "-incomplete"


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


def is_whole(backup: Path) -> bool:
    """Whether it was so when it was made."""
    return not backup.stem.endswith(_INCOMPLETE)


def write_backup(folder: Path, occasion: Occasion, fill: Callable[[zipfile.ZipFile], bool]) -> Path:
    """It appears finished or not at all. If `fill` gives False, its name says it is incomplete."""
    make_private(folder)
    when, unfinished = datetime.now(), folder / "unfinished.part"
    while any(folder.glob((stem := f"stoker-{when:{_TIME}}-{occasion}") + "*")):
        when += timedelta(seconds=1)
    try:
        with unfinished.open("wb") as file:
            with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                whole = fill(archive)
            file.flush()
            os.fsync(file.fileno())
        return unfinished.replace(folder / f"{stem}{'' if whole else _INCOMPLETE}.zip")
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Always the same place, so that what a crash leaves there is cleared the next time."""
    scratch = folder / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def list_backups(folder: Path) -> list[Backup]:
    """Newest first."""
    backups = []
    for path in sorted(folder.glob("stoker-*.zip"), reverse=True):
        # One may be deleted as we look, and any other file is none of our business.
        with suppress(FileNotFoundError, ValueError):
            if match := re.fullmatch(r"stoker-(.+)-(\w+)", path.stem.removesuffix(_INCOMPLETE)):
                made, occasion = datetime.strptime(match[1], _TIME), Occasion(match[2])
                backups.append(Backup(path, made, occasion, path.stat().st_size))
    return backups


def restore(backup: Path, folder: Path, backups: Path | None = None) -> Path | None:
    """Gives the backup in which what was there, sound or not, is now kept."""
    live, files, backups = folder / NAME, folder / blobs.FOLDER, backups_of(folder, backups)
    with claimed(folder), scratch_in(folder) as scratch:
        try:
            _unpack(backup, scratch)
            files.mkdir(exist_ok=True)
            present = list(filter(Path.is_file, (live, log_of(live), *files.iterdir())))
            as_it_is = partial(_copy, folder, present)
            kept = write_backup(backups, Occasion.REPLACED, as_it_is) if present else None
            unpacked = blobs.Blobs(scratch)
            for path in unpacked.folder.glob("*"):
                if unpacked.is_sound(path.name):  # Or it might replace a sound copy.
                    path.replace(files / path.name)
            log_of(live).unlink(missing_ok=True)
            (scratch / NAME).replace(live)
        except OSError as error:
            raise InputError(
                _("“{file}” could not be restored: {reason}.").format(
                    file=backup, reason=error.strerror
                )
            ) from error
    return kept


def _copy(folder: Path, paths: list[Path], archive: zipfile.ZipFile) -> bool:
    for path in paths:
        archive.write(path, path.relative_to(folder))
    return True


def _unpack(backup: Path, scratch: Path) -> None:
    """The zip's checksums show any damage before anything is replaced."""
    refusal = InputError(_("“{file}” is damaged or is not a Stoker backup.").format(file=backup))
    try:
        with zipfile.ZipFile(backup) as archive:
            archive.extractall(scratch)
        with closing(connect(scratch / NAME)) as connection:
            if not version_of(connection, backup):
                raise refusal
            connection.execute("CHECKPOINT")
    except (zipfile.BadZipFile, EOFError, duckdb.Error) as error:
        raise refusal from error
