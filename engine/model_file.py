"""The .stoker file: a zip of model.json and NumPy arrays. Nothing in it is ever executed."""

import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.language import _
from engine.model import Model
from engine.table import Source

FORMAT = 1
_MOST_BYTES = 200_000_000
_DESCRIPTION = "model.json"


def dump_model(model: Model) -> bytes:
    arrays: dict[str, Any] = {}
    description = {"format": FORMAT, "model": model.model_dump(mode="json", context=arrays)}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal models are equal files.
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), json.dumps(description, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, array, allow_pickle=False)
    return content.getvalue()


def load_model(source: Source) -> Model:
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            description = json.loads(archive.read(_DESCRIPTION))
            if description["format"] > FORMAT:
                raise InputError(
                    _("“{file}” comes from a newer Stoker. Upgrade Stoker to open it.").format(
                        file=source.name
                    )
                )
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name != _DESCRIPTION
            }
        return Model.model_validate(description["model"], context=arrays)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            _("“{file}” is damaged or is not a Stoker model. Download or train it again.").format(
                file=source.name
            )
        ) from error
