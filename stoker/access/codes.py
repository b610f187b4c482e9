"""The one-time code that makes an administrator. Only someone at the server can get one.

It is kept in a file, not in the database, so that it can be made while the server runs.
"""

import hashlib
import secrets
import time
from pathlib import Path

_FILE = "one-time-code"
_VALID_SECONDS = 24 * 3600
_SIGNS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"


def issue_code(folder: Path) -> str:
    """It replaces any earlier one."""
    code = "-".join("".join(secrets.choice(_SIGNS) for _sign in range(4)) for _group in range(4))
    (folder / _FILE).write_bytes(_digest(code))
    return code


def is_code(folder: Path, code: str) -> bool:
    path = folder / _FILE
    return (
        path.is_file()
        and time.time() - path.stat().st_mtime < _VALID_SECONDS
        and secrets.compare_digest(path.read_bytes(), _digest(code))
    )


def withdraw_code(folder: Path) -> None:
    (folder / _FILE).unlink(missing_ok=True)


def _digest(code: str) -> bytes:
    return hashlib.sha256("".join(filter(str.isalnum, code.upper())).encode()).digest()
