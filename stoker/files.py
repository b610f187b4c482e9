"""Reading and writing the files named on the command line."""

from collections.abc import Sequence
from pathlib import Path

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.table import Source
from engine.reading.context import blaming
from engine.reading.limits import check_bytes, check_total_bytes


def load(path: Path) -> Source:
    return load_all([path])[0]


def load_all(paths: Sequence[Path]) -> list[Source]:
    try:
        for path in paths:
            with blaming(f"“{path}”"):
                check_bytes(path.stat().st_size)
        check_total_bytes(sum(path.stat().st_size for path in paths))
        return [Source(path.name, path.read_bytes()) for path in paths]
    except OSError as error:
        message = _("“{file}” cannot be read: {reason}.")
        raise InputError(message.format(file=error.filename, reason=error.strerror)) from error


def check_destination(path: Path, endings: Sequence[str], inputs: Sequence[Path]) -> None:
    """Before the work, so that a slip costs neither time nor a file."""
    if path.suffix.lower() not in endings:
        raise InputError(
            _("The name after --out must end in {endings}.").format(endings=" / ".join(endings))
        )
    if not path.parent.is_dir():
        raise InputError(_("The folder “{folder}” does not exist.").format(folder=path.parent))
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(
            _("“{file}” is one of the input files. Give --out another name.").format(file=path)
        )


def save(path: Path, content: bytes) -> None:
    """An older file of that name is replaced only by a whole new one."""
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(
            _("“{file}” cannot be written: {reason}. Close it if it is open in Excel.").format(
                file=path, reason=error.strerror
            )
        ) from error
