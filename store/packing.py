"""Tables and arrays as bytes, to be stored."""

import io
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from engine.base.schema import Floats
from engine.data.table import Description, Table
from engine.model.result import Results


def pack_table(table: Table) -> bytes:
    """Parquet with numbered columns, so that no tag's name can clash."""
    cells = table.values.set_axis([str(index) for index in range(len(table.tags))], axis=1)
    if table.time is not None:
        cells = cells.assign(time=table.time)
    cells.attrs = {"table": Description.of(table).model_dump_json()}
    return cells.to_parquet()


def unpack_table(content: bytes) -> Table:
    cells = pd.read_parquet(io.BytesIO(content))
    description = Description.model_validate_json(cells.attrs.pop("table"))
    time = cells.pop("time").rename(description.time_name) if "time" in cells else None
    return description.table(cells.set_axis(description.tags, axis=1), time)


def pack_array(array: Floats) -> bytes:
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def unpack_array(content: bytes) -> Floats:
    return np.load(io.BytesIO(content))


def pack_results(results: Results) -> bytes:
    """Parquet, with each target's columns under its number, as in `0 raw`."""
    columns = {}
    for name, array in vars(results).items():
        if array.ndim == 1:
            columns[name] = array
        else:
            columns |= {f"{target} {name}": column for target, column in enumerate(array.T)}
    return pd.DataFrame(columns).to_parquet()


def unpack_results(content: bytes) -> Results:
    stored = pd.read_parquet(io.BytesIO(content))

    def array(name: str) -> Any:
        return (
            stored[name] if name in stored else stored.filter(regex=rf"^\d+ {name}$")
        ).to_numpy()

    return Results(*(array(field.name) for field in fields(Results)))
