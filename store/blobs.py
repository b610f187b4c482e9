"""Everything large, as files named by their SHA-256. The database holds only those names.

DuckDB rewrites a table's newest 122,880 rows at each checkpoint, which for BLOBs is all of them.
"""

import hashlib
import os
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from engine.base.errors import InputError
from engine.base.language import _

FOLDER = "files"


class DamagedError(InputError):
    def __str__(self) -> str:
        return _("A stored file is missing or damaged. An administrator can restore a backup.")


class Blobs:
    def __init__(self, data_folder: Path) -> None:
        self.folder = data_folder / FOLDER
        self.folder.mkdir(exist_ok=True)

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
        return path.name

    def get(self, name: str) -> bytes:
        with suppress(OSError):
            content = (self.folder / name).read_bytes()
            if hashlib.sha256(content).hexdigest() == name:
                return content
        raise DamagedError

    def keep_only(self, names: Set[str]) -> None:
        for path in self.folder.iterdir():
            if path.name not in names:
                with suppress(OSError):  # A stray folder, or on Windows a file that is being read.
                    path.unlink()
