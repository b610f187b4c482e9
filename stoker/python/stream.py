"""A model that is fed DataFrames as they come."""

import hashlib
from pathlib import Path

import pandas as pd

from engine.model.model import Model
from engine.model.model_file import dump_model
from engine.model.stream import TableStream
from stoker import files
from stoker.python.reading import File, Rows, shift_of


class Stream:
    """Rows give the same results whole, in pieces or one at a time. See `SoftSensor.stream`."""

    def __init__(self, model: Model, state: File | None = None) -> None:
        self._stream = TableStream(model)
        if state is not None:
            self._stream.load(files.load(Path(state)), self._digest())

    def feed(self, rows: Rows) -> pd.DataFrame:
        """The result for these rows, under their index. It remembers the earlier ones."""
        shift = shift_of(rows, self._stream.model)
        result = self._stream.feed(shift).frame(measured=shift.tags)
        return _like(rows, result) if isinstance(rows, pd.DataFrame) else result

    def save(self, file: File) -> None:
        """The state, from which `SoftSensor.stream(file)` goes on."""
        files.save(Path(file), self._stream.dump(self._digest()))

    def _digest(self) -> str:
        return hashlib.sha256(dump_model(self._stream.model)).hexdigest()


def _like(rows: pd.DataFrame, result: pd.DataFrame) -> pd.DataFrame:
    """With the rows' index, and with the times back in their zone."""
    result.index = rows.index
    kinds = {*rows.dtypes.tolist(), rows.index.dtype}
    for zone in {getattr(getattr(kind, "pyarrow_dtype", kind), "tz", None) for kind in kinds} - {
        None
    }:
        for name in result.select_dtypes("datetime").columns:
            result[name] = result[name].dt.tz_localize("UTC").dt.tz_convert(zone)
    return result
