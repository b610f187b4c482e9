"""Plant exports, read untouched into tables of tags."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from engine.errors import InputError
from engine.schema import Frozen
from engine.table import ReadOptions, Source, Table

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".txt", ".dat")
AUTOMATIC = ReadOptions()


class Question(InputError):
    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class Remembered(Frozen):
    options: ReadOptions = AUTOMATIC


def read_table(sources: Sequence[Source], options: ReadOptions = AUTOMATIC) -> Table:
    frame = pd.concat(
        [
            pd.read_excel(io.BytesIO(s.content), engine="calamine")
            if ".xls" in s.name
            else pd.read_csv(io.BytesIO(s.content))
            for s in sources
        ],
        ignore_index=True,
    )
    time = None
    if frame.iloc[:, 0].dtype.kind not in "fi":
        time = pd.to_datetime(frame.pop(frame.columns[0])).astype("datetime64[ms]")
    return Table(frame.apply(pd.to_numeric, errors="coerce").astype(float), time)


def remember(table: Table) -> Remembered:
    return Remembered(options=table.decided)


def read_shift(
    sources: Sequence[Source], remembered: Remembered, options: ReadOptions = AUTOMATIC
) -> Table:
    return read_table(sources, options)


def find_tag(table: Table, name: str) -> str | None:
    return name if name in table.tags else None


def match_tags(table: Table, wanted: Mapping[str, str]) -> dict[str, str]:
    return {tag: tag for tag in wanted if tag in table.tags}


def describe(table: Table) -> dict[str, Any]:
    return {"rows": len(table), "time": None, "columns": [], "notes": list(table.notes)}
