"""A model's view of a tag, and the numbers that stand for it."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd

from engine.base.errors import InputError
from engine.base.formatting import titled
from engine.base.frames import columns_of
from engine.base.language import _
from engine.base.schema import Floats, Frozen, Integers
from engine.data.table import Table

MOST_STATES = 30
Column = pd.Series | Floats


def state_names(column: Column) -> pd.Series:
    """Text states as they are compared: "On" and "ON " are one state."""
    return pd.Series(column).astype("str").str.strip().str.casefold()


def numbers(column: Column) -> Floats:
    if column.dtype.kind != "f":
        column = pd.to_numeric(pd.Series(column), errors="coerce")
    values = np.asarray(column, np.float64)
    return np.where(np.isfinite(values), values, np.nan)


class Tag(Frozen):
    """A number is one column of a model's inputs; text is one column of 0 or 1 per state."""

    name: str
    unit: str = ""
    states: tuple[str, ...] = ()

    @classmethod
    def learn(cls, table: Table, name: str, training_rows: Integers) -> Self:
        states: list[str] = []
        if not table.is_number(name):
            states = sorted(state_names(table.values[name].iloc[training_rows]).dropna().unique())
        if len(states) > MOST_STATES:
            raise InputError(
                _(
                    "“{tag}” is text with {count} different values. A text input can have at "
                    "most {most} states: take it out of the inputs."
                ).format(tag=name, count=len(states), most=MOST_STATES)
            )
        return cls(name=name, unit=table.units.get(name, ""), states=tuple(states))

    @property
    def label(self) -> str:
        return titled(self.name, self.unit)

    @property
    def width(self) -> int:
        return len(self.states) or 1

    def encode(self, column: Column) -> Floats:
        if not self.states:
            return numbers(column)[:, None]
        codes = pd.Index(self.states).get_indexer(pd.Index(state_names(column)))
        flags = codes[:, None] == np.arange(len(self.states))
        return np.where(np.asarray(pd.isna(column))[:, None], np.nan, flags)


def encode(tags: Sequence[Tag], values: pd.DataFrame, order: Integers) -> Floats:
    """The tags as one matrix with its rows in `order`, stored by column."""
    columns = columns_of(values)
    matrix = np.empty((len(order), sum(tag.width for tag in tags)), order="F")
    start = 0
    for tag in tags:
        matrix[:, start : start + tag.width] = tag.encode(columns[tag.name])[order]
        start += tag.width
    return matrix


def tag_numbers(tags: Sequence[Tag]) -> Integers:
    """For each column of the matrix, the place of its tag."""
    return np.repeat(np.arange(len(tags)), [tag.width for tag in tags])


def owners(tags: Sequence[Tag]) -> list[Tag]:
    """The tag behind each column of the matrix."""
    return [tag for tag in tags for _column in range(tag.width)]
