"""A zip of one JSON description and NumPy arrays. Nothing in it is ever executed."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DESCRIPTION = "model.json"
# JSON takes many times its size once it is parsed.
_JSON_GROWTH = 10
_UNIX = 3


def pack(description: object, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(_entry(_DESCRIPTION), json.dumps(description, indent=1))
        for name, array in arrays.items():
            with archive.open(_entry(f"{name}.npy"), "w") as entry:
                np.save(entry, array, allow_pickle=False)
    return content.getvalue()


def _entry(name: str) -> zipfile.ZipInfo:
    """With a fixed date and system, so that equal contents are equal files on any machine."""
    entry = zipfile.ZipInfo(name)
    entry.create_system = _UNIX
    return entry


def unpack(content: bytes, most_bytes: int | None = None) -> tuple[Any, dict[str, NDArray[Any]]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:

        def read(entry: zipfile.ZipInfo) -> bytes:
            """Only a read with a size stops unpacking at the size that the entry declares."""
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("an unknown compression")
            with archive.open(entry) as file:
                return file.read(entry.file_size + 1)

        entries = {entry.filename: entry for entry in archive.infolist()}
        text = entries.pop(_DESCRIPTION)
        size = _JSON_GROWTH * text.file_size + sum(entry.file_size for entry in entries.values())
        if most_bytes is not None and size > most_bytes:
            raise ValueError("too large")
        return json.loads(read(text)), {
            name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(read(entry)))
            for name, entry in entries.items()
        }
