"""Everything large, as files named by their SHA-256. The database holds only those names.

DuckDB rewrites a table's newest 122,880 rows at each checkpoint, which for BLOBs is all of them.
"""

import hashlib
import logging
import os
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

from engine.base.errors import InputError
from engine.base.language import _

logger = logging.getLogger(__name__)
FOLDER = "files"


class DamagedError(InputError):
    def __str__(self) -> str:
        return super().__str__() or _(
            "A stored file is missing or damaged. An administrator can restore a backup."
        )


class Blobs:
    """A file that is found damaged or missing is noted, until it is found sound or is not needed.

    Each note is an empty file, since a file may be read inside a transaction that then fails.
    """

    def __init__(self, data_folder: Path) -> None:
        self.folder, self._notes = data_folder / FOLDER, data_folder / "damaged"
        self.folder.mkdir(exist_ok=True)
        self._damaged = {path.name for path in self._notes.glob("*")}

    @property
    def damaged(self) -> set[str]:
        return self._damaged.copy()

    def put(self, content: bytes) -> str:
        """It is on the disk before any row names it, so a crash leaves at worst a spare file."""
        path = self.folder / hashlib.sha256(content).hexdigest()
        if not (path.is_file() and path.read_bytes() == content):
            try:
                with path.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError:
                path.unlink(missing_ok=True)
                raise
        self._forget(path.name)
        return path.name

    def get(self, name: str) -> bytes:
        with suppress(OSError):
            content = (self.folder / name).read_bytes()
            if hashlib.sha256(content).hexdigest() == name:
                self._forget(name)
                return content
        self._note(name)
        raise DamagedError

    def is_sound(self, name: str) -> bool:
        try:
            self.get(name)
        except DamagedError:
            return False
        return True

    def check(self, names: Iterable[str]) -> None:
        """Bring the notes on these up to date."""
        for name in names:
            self.is_sound(name)

    def keep_only(self, names: Set[str]) -> None:
        for path in self.folder.iterdir():
            if path.name not in names:
                with suppress(OSError):  # A stray folder, or on Windows a file that is being read.
                    path.unlink()
        for name in self.damaged - names:
            self._forget(name)

    def _note(self, name: str) -> None:
        if name not in self._damaged:
            logger.error("%s is missing or damaged.", self.folder / name)
            self._damaged.add(name)
            with suppress(OSError):  # On a full disk it is known until the server stops.
                self._notes.mkdir(exist_ok=True)
                (self._notes / name).touch()

    def _forget(self, name: str) -> None:
        if name in self._damaged:
            self._damaged.discard(name)
            with suppress(OSError):  # A stale note is dropped when its file is next checked.
                (self._notes / name).unlink()
