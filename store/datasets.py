"""Uploaded files and the table that was read from them. Neither ever changes."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime

import pandas as pd
from pydantic import Field

from engine.schema import Frozen
from engine.table import ReadOptions, Source, Table
from store.database import Cursor, Database


@dataclass(frozen=True)
class DatasetRecord:
    id: int
    files: list[str]
    rows: int
    created: datetime


class _Description(Frozen):
    """A table, apart from its cells."""

    tags: list[str]
    time_name: str | None
    units: dict[str, str]
    notes: tuple[str, ...]
    missing: dict[str, dict[str, int]]
    counters: tuple[str, ...]
    sheets: tuple[str, ...]
    decided: ReadOptions = Field(default_factory=ReadOptions)


_DESCRIBED = [field.name for field in fields(Table) if field.name not in ("values", "time")]


def add_dataset(cursor: Cursor, sources: Sequence[Source], table: Table) -> int:
    """The same files, read the same way, are stored once."""
    description = _Description(
        tags=table.tags,
        time_name=None if table.time is None else str(table.time.name),
        **{name: getattr(table, name) for name in _DESCRIBED},
    ).model_dump_json()
    digest = hashlib.sha256(description.encode())
    for source in sources:
        digest.update(source.name.encode() + hashlib.sha256(source.content).digest())
    fingerprint = digest.hexdigest()
    if known := cursor.execute(
        "SELECT id FROM datasets WHERE fingerprint = ?", [fingerprint]
    ).fetchone():
        return int(known[0])

    cells = table.values.set_axis([str(index) for index in range(len(table.tags))], axis=1)
    if table.time is not None:
        cells = cells.assign(time=table.time)
    [(dataset_id,)] = cursor.execute(
        "INSERT INTO datasets (fingerprint, files, row_count, description, parquet, created) "
        "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        [
            fingerprint,
            [source.name for source in sources],
            len(table),
            description,
            cells.to_parquet(),
            datetime.now(),
        ],
    ).fetchall()
    cursor.executemany(
        "INSERT INTO originals VALUES (?, ?, ?)",
        [(dataset_id, position, source.content) for position, source in enumerate(sources)],
    )
    return int(dataset_id)


def list_datasets(database: Database) -> list[DatasetRecord]:
    query = "SELECT id, files, row_count, created FROM datasets ORDER BY id DESC"
    return [DatasetRecord(*row) for row in database.rows(query)]


def load_table(database: Database, dataset_id: int) -> Table:
    [(text, parquet)] = database.rows(
        "SELECT description, parquet FROM datasets WHERE id = ?", dataset_id
    )
    description = _Description.model_validate_json(text)
    cells = pd.read_parquet(io.BytesIO(parquet))
    time = cells.pop("time").rename(description.time_name) if "time" in cells else None
    described = {name: getattr(description, name) for name in _DESCRIBED}
    return Table(cells.set_axis(description.tags, axis=1), time, **described)


def load_original(database: Database, dataset_id: int, position: int) -> bytes:
    query = "SELECT content FROM originals WHERE dataset_id = ? AND position = ?"
    return bytes(database.rows(query, dataset_id, position)[0][0])
