"""Tables and arrays as bytes, to be stored."""

import io
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from engine.base.schema import Floats
from engine.data.table import Description, Table
from engine.model.result import Results

_BY_INPUT = ("faults", "input_estimates")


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
    """Parquet, with a column for each target under its number, as in `0 raw`. Inputs are numbered
    likewise, but only those with a fault are stored.
    """
    columns, faulty = {}, np.flatnonzero(results.faults.any(axis=0))
    for name, array in vars(results).items():
        if array.ndim == 1:
            columns[name] = array
        else:
            numbers = faulty if name in _BY_INPUT else range(array.shape[1])
            columns |= {f"{number} {name}": array[:, number] for number in numbers}
    return pd.DataFrame(columns).to_parquet()


def unpack_results(content: bytes) -> Results:
    stored = pd.read_parquet(io.BytesIO(content))

    def array(name: str) -> Any:
        if name in stored:
            return stored[name].to_numpy()
        found = {
            int(key.split()[0]): stored[key] for key in stored.columns if key.endswith(f" {name}")
        }
        kind: Any = next((column.dtype for column in found.values()), np.int8)
        whole = np.zeros((len(stored), 1 + max(found, default=-1)), kind)
        for number, column in found.items():
            whole[:, number] = column
        return whole

    return Results(*(array(field.name) for field in fields(Results)))
