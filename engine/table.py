"""A file's content as tags, and the choices that decide how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from engine.schema import Frozen


@dataclass(frozen=True)
class Source:
    """An uploaded or named file."""

    name: str
    content: bytes


class ReadOptions(Frozen):
    """The user's corrections to how files are read. None leaves a decision to the reader."""

    sheets: tuple[str, ...] = ()
    time_column: str | None = None


@dataclass(frozen=True)
class Table:
    """Data rows in the file's order, one column per tag: float64 or text, NaN where missing."""

    values: pd.DataFrame
    time: pd.Series | None = None
    """Naive datetime64[ms], named after its column; NaT where a row has no readable time."""
    units: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """How the file was understood, in plain sentences."""
    missing: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """Missing cells per tag and reason."""
    counters: tuple[str, ...] = ()
    """Tags that only number or label the rows, and so are no inputs."""
    sheets: tuple[str, ...] = ()
    """The sheets that the user could choose from."""
    decided: ReadOptions = field(default_factory=ReadOptions)
    """The options as the reader settled them."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def tags(self) -> list[str]:
        return list(self.values.columns)

    def is_number(self, tag: str) -> bool:
        return self.values[tag].dtype.kind == "f"
