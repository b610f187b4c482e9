"""Tables and arrays as bytes, to be stored."""

import io
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from engine.base.schema import Floats, Frozen
from engine.data.table import ReadOptions, Table
from engine.model.result import Results

_DESCRIBED = [field.name for field in fields(Table) if field.name not in ("values", "time")]


class _Description(Frozen):
    """A table, apart from its cells."""

    tags: list[str]
    time_name: str | None
    units: dict[str, str]
    notes: tuple[str, ...]
    missing: dict[str, dict[str, int]]
    counters: tuple[str, ...]
    sheets: tuple[str, ...]
    decided: ReadOptions


def pack_table(table: Table) -> bytes:
    """Parquet with numbered columns, so that no tag's name can clash."""
    cells = table.values.set_axis([str(index) for index in range(len(table.tags))], axis=1)
    if table.time is not None:
        cells = cells.assign(time=table.time)
    description = _Description(
        tags=table.tags,
        time_name=None if table.time is None else str(table.time.name),
        **{name: getattr(table, name) for name in _DESCRIBED},
    )
    cells.attrs = {"table": description.model_dump_json()}
    return cells.to_parquet()


def unpack_table(content: bytes) -> Table:
    cells = pd.read_parquet(io.BytesIO(content))
    description = _Description.model_validate_json(cells.attrs.pop("table"))
    time = cells.pop("time").rename(description.time_name) if "time" in cells else None
    described = {name: getattr(description, name) for name in _DESCRIBED}
    return Table(cells.set_axis(description.tags, axis=1), time, **described)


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
