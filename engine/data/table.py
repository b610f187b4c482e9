"""A file's content as tags, and the choices that decide how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal, Self

import pandas as pd
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Frozen, Mask


@dataclass(frozen=True)
class Source:
    """An uploaded or named file."""

    name: str
    content: bytes


class ReadOptions(Frozen):
    """The user's corrections to how files are read. None leaves a decision to the reader."""

    sheets: tuple[str, ...] = ()
    percent_tags: tuple[str, ...] = ()
    """Tags whose cells were found to carry a per cent sign. A workbook holds their fractions."""
    encoding: Literal["utf-8", "utf-16", "gbk", "windows-1252"] | None = Field(
        default=None,
        title=N_("Text encoding"),
        description=N_("Choose another if the tag names of a text file look garbled."),
    )
    separator: Literal["comma", "semicolon", "tab", "bar", "spaces"] | None = Field(
        default=None,
        title=N_("Column separator"),
        description=N_("What stands between the columns of a text file."),
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None,
        title=N_("Decimal mark"),
        description=N_("Whether one and a half is written 1.5 or 1,5."),
    )
    first_data_row: int | None = Field(
        default=None,
        ge=1,
        le=10_000_000,
        title=N_("First data row"),
        description=N_("The number of the row in which the values start."),
    )
    header_rows: int | None = Field(
        default=None,
        ge=0,
        le=100,
        title=N_("Header rows"),
        description=N_("How many filled rows above the values name the tags; 0 if none does."),
    )
    layout: Literal["wide", "long", "transposed"] | None = Field(
        default=None,
        title=N_("Layout"),
        description=N_(
            "Wide: a column per tag. Long: a row per tag and time. Transposed: a row per tag."
        ),
    )
    timed: bool | None = Field(
        default=None,
        title=N_("Rows have times"),
        description=N_("Turn this off to read every column as a tag."),
    )
    time_column: str | None = Field(
        default=None,
        title=N_("Time column"),
        description=N_("The column that says when each row was sampled."),
    )
    day_first: bool | None = Field(
        default=None,
        title=N_("Day before month"),
        description=N_("Whether 01/02/2024 is 1 February (yes) or 2 January (no)."),
    )
    year_first: bool | None = Field(
        default=None,
        title=N_("Two-digit year first"),
        description=N_("Whether 24/03/01 is 1 March 2024 (yes) or 24 March 2001 (no)."),
    )
    year: int | None = Field(
        default=None,
        ge=1900,
        le=2200,
        title=N_("Year"),
        description=N_("The year of the earliest row, for dates that are written without one."),
    )
    combine: Literal["stack", "join"] | None = Field(
        default=None,
        title=N_("Several files or sheets"),
        description=N_("Stack puts their rows one after another. Join matches rows by time."),
    )
    missing_values: str | None = Field(
        default=None,
        title=N_("Also count as missing"),
        description=N_("Numbers or words that mean no reading, separated by semicolons."),
    )
    real_values: str | None = Field(
        default=None,
        title=N_("Never count as missing"),
        description=N_("Numbers or words that are real readings, separated by semicolons."),
    )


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
        return self.values.columns.tolist()

    def take(self, rows: Mask) -> Self:
        time = None if self.time is None else self.time[rows].reset_index(drop=True)
        return replace(self, values=self.values[rows].reset_index(drop=True), time=time)

    def is_number(self, tag: str) -> bool:
        return self.values[tag].dtype.kind == "f"


class Description(Frozen):
    """A table, apart from its cells."""

    tags: list[str] = Field(default_factory=list)
    time_name: str | None = None
    units: dict[str, str] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()
    missing: dict[str, dict[str, int]] = Field(default_factory=dict)
    counters: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    decided: ReadOptions = Field(default_factory=ReadOptions)

    @classmethod
    def of(cls, table: Table) -> Self:
        time_name = None if table.time is None else str(table.time.name)
        described = {name: getattr(table, name) for name in _DESCRIBED}
        return cls(tags=table.tags, time_name=time_name, **described)

    def table(self, values: pd.DataFrame, time: pd.Series | None) -> Table:
        return Table(values, time, **{name: getattr(self, name) for name in _DESCRIBED})


_DESCRIBED = [one.name for one in fields(Table) if one.name not in ("values", "time")]
