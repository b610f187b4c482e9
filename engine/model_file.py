"""The .stoker file: a model in an archive, with the number of its format."""

import zipfile
import zlib
from typing import Any

from engine.archive import pack, unpack
from engine.errors import InputError
from engine.language import _
from engine.model import Model
from engine.table import Source

FORMAT = 1
_MOST_BYTES = 200_000_000


def dump_model(model: Model) -> bytes:
    arrays: dict[str, Any] = {}
    description = {"format": FORMAT, "model": model.model_dump(mode="json", context=arrays)}
    return pack(description, arrays)


def load_model(source: Source) -> Model:
    try:
        description, arrays = unpack(source.content, _MOST_BYTES)
        if description["format"] > FORMAT:
            raise InputError(
                _("“{file}” comes from a newer Stoker. Upgrade Stoker to open it.").format(
                    file=source.name
                )
            )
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
