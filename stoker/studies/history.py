"""A table's tags, before and after cleaning, laid out for drawing."""

import numpy as np
import pandas as pd

from engine.base.thinning import thin
from engine.data.split import Part
from engine.data.table import Table
from engine.data.tags import numbers, owners
from engine.data.timeline import positions
from engine.study.prepared import Prepared
from stoker.studies.review import along


def trend(table: Table, tag: str) -> pd.Series:
    """A tag's values in time order."""
    index = along(positions(table), table.time is not None)
    values = pd.Series(table.values[tag].to_numpy(), index)
    return values[index.notna()].sort_index(kind="stable")


def sparklines(table: Table, points: int = 120) -> pd.Series:
    """Each numeric tag's outline, in time order."""
    order = np.argsort(positions(table), kind="stable")

    def outline(tag: str) -> list[float]:
        values = table.values[tag].to_numpy()[order]
        values = values[~np.isnan(values)]
        return values[thin(values, points)].tolist()

    return pd.Series({tag: outline(tag) for tag in table.tags if table.is_number(tag)})


def cleaning_rows(table: Table, prepared: Prepared, tag: str) -> pd.DataFrame:
    """One numeric tag's raw and cleaned values, with each row's part and the rule that took it."""
    column = prepared.cleaner.column_of(tag)
    rows = pd.DataFrame(
        {
            "raw": numbers(table.values[tag])[prepared.order],
            "cleaned": prepared.cleaned(column),
            "rule": prepared.verdict,
            "part": prepared.part,
        },
        index=along(prepared.position, table.time is not None),
    )
    return rows[rows.index.notna()]


def correlations(prepared: Prepared, target: int) -> pd.Series:
    """Of each numeric input with a target, on training rows; the strongest first."""
    rows = prepared.rows(Part.TRAINING)
    tags = owners(prepared.cleaner.inputs)
    x, y = prepared.for_training.x[rows], prepared.for_training.y[rows, target]
    x, y = x - x.mean(axis=0), y - y.mean()
    with np.errstate(invalid="ignore"):
        values = y @ x / (np.linalg.norm(x, axis=0) * np.linalg.norm(y))
    found = pd.Series(values, [tag.name for tag in tags])[[not tag.states for tag in tags]]
    return found.dropna().sort_values(key=np.abs, ascending=False)
