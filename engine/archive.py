"""A zip of one JSON description and NumPy arrays. Nothing in it is ever executed."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DESCRIPTION = "model.json"


def pack(description: object, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal contents are equal files.
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), json.dumps(description, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, array, allow_pickle=False)
    return content.getvalue()


def unpack(content: bytes, most_bytes: int | None = None) -> tuple[Any, dict[str, NDArray[Any]]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        if most_bytes is not None and size > most_bytes:
            raise ValueError("too large")
        description = json.loads(archive.read(_DESCRIPTION))
        arrays = {
            name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
            for name in archive.namelist()
            if name != _DESCRIPTION
        }
    return description, arrays
