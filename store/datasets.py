"""Uploaded files and the table that was read from them. Neither ever changes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.base.formatting import moment
from engine.data.table import ReadOptions, Source, Table
from store.database import Database, Transaction
from store.packing import pack_table, unpack_table


@dataclass(frozen=True)
class DatasetRecord:
    id: int
    files: list[str]
    rows: int
    created: datetime

    @property
    def name(self) -> str:
        return f"{self.id} · {', '.join(self.files)} · {moment(self.created)}"


def fingerprint(sources: Sequence[Source], options: ReadOptions) -> str:
    """Equal for the same bytes and options."""
    digest = hashlib.sha256(options.model_dump_json().encode())
    for source in sources:
        digest.update(hashlib.sha256(source.content).digest())
    return digest.hexdigest()


def add_dataset(transaction: Transaction, sources: Sequence[Source], table: Table) -> int:
    """The same files are stored once. Storing them again mends what is damaged."""
    mark, names = fingerprint(sources, table.decided), [source.name for source in sources]
    originals = [transaction.keep(source.content) for source in sources]
    query = "SELECT id, tags FROM datasets WHERE fingerprint = ? AND files = ? AND row_count = ?"
    if known := transaction.execute(query, [mark, names, len(table)]).fetchone():
        if not transaction.is_sound(known[1]):
            # Its bytes may differ, as its notes are in the language of whoever uploads.
            query = "UPDATE datasets SET tags = ? WHERE tags = ?"
            transaction.execute(query, [transaction.keep(pack_table(table)), known[1]])
        return int(known[0])
    tags = pack_table(table)
    size = len(tags) + sum(len(source.content) for source in sources)
    [(dataset_id,)] = transaction.execute(
        "INSERT INTO datasets (fingerprint, files, row_count, tags, created, bytes) "
        "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        [mark, names, len(table), transaction.keep(tags), datetime.now(), size],
    ).fetchall()
    transaction.executemany(
        "INSERT INTO originals VALUES (?, ?, ?)",
        [(dataset_id, *original) for original in enumerate(originals)],
    )
    return int(dataset_id)


def list_datasets(database: Database) -> list[DatasetRecord]:
    query = "SELECT id, files, row_count, created FROM datasets ORDER BY id DESC"
    return [DatasetRecord(*row) for row in database.rows(query)]


def load_table(database: Database, dataset_id: int) -> Table:
    return unpack_table(database.file("SELECT tags FROM datasets WHERE id = ?", dataset_id))


def load_original(database: Database, dataset_id: int, position: int) -> bytes:
    query = "SELECT content FROM originals WHERE dataset_id = ? AND position = ?"
    return database.file(query, dataset_id, position)
