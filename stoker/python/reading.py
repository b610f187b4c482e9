"""Files, DataFrames and arrays as the engine's tables."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.options import build, check_known, options_of
from engine.base.schema import Floats
from engine.data.table import ReadOptions, Source, Table
from engine.data.turnaround import TURNAROUND, is_turnaround
from engine.model.model import Model
from engine.reading import Question, read_table
from engine.reading.frames import as_frame, read_history_frame, read_shift_frame
from stoker.files import load_all

File = str | PathLike[str]
Rows = pd.DataFrame | ArrayLike


def read(*files: File, sheet: str | Sequence[str] = (), **corrections: Any) -> pd.DataFrame:
    """The table that `stoker inspect` shows, with the time as its first column.

    The corrections are the command's options, such as `day_first=True`.
    """
    return read_with(read_table, files, sheet, corrections)


def read_with(
    reader: Callable[[Sequence[Source], ReadOptions], Table],
    files: Sequence[File],
    sheet: str | Sequence[str],
    corrections: dict[str, Any],
) -> pd.DataFrame:
    check_known(corrections, options_of(ReadOptions.model_fields))
    sheets = [sheet] if isinstance(sheet, str) else sheet
    options = build(ReadOptions, corrections | {"sheets": sheets})
    try:
        return as_frame(reader(load_all([Path(file) for file in files]), options))
    except Question as question:
        question.add_note(_("Use {option}.").format(option=f"{question.option}="))
        raise


def history_of(inputs: Rows, targets: Rows, forecast: bool) -> tuple[Table, list[str]]:
    """One table of both, row by row, and the targets' names."""
    x, y = _named(inputs, "column"), _named(targets, "y")
    check_paired(inputs, targets)
    if (both := y.columns.intersection(x.columns)).size and not forecast:
        raise InputError(_("“{tag}” cannot be both a target and an input.").format(tag=both[0]))
    own = [name for name in x.columns if is_turnaround(name) and name != TURNAROUND]
    if own and not isinstance(targets, pd.DataFrame | pd.Series):
        message = _("Give the target with its name, so that “{column}” can be matched to it.")
        raise InputError(message.format(column=own[0]))
    whole = x.assign(**{name: y[name].array for name in y.columns})
    return read_history_frame(whole), y.columns.tolist()


def check_paired(inputs: Rows, targets: Rows) -> None:
    """They are paired by position, as in scikit-learn, which is wrong if only one was sorted."""
    x, y = _named(inputs, "column").index, _named(targets, "y").index
    if len(x) != len(y):
        message = _("There are {rows:,} rows of inputs, but {values:,} of the target.")
        raise InputError(message.format(rows=len(x), values=len(y)))
    labelled = all(isinstance(one, pd.DataFrame | pd.Series) for one in (inputs, targets))
    if labelled and not x.equals(y) and x.isin(y).all():
        raise InputError(
            _("The inputs and the target have the same index in another order. Sort both alike.")
        )


def shift_of(rows: Rows, model: Model) -> Table:
    """An array's columns are the history's inputs. For a forecast, the targets are among those."""
    if not isinstance(rows, pd.DataFrame):
        targets = {tag.name for tag in model.cleaner.targets if not model.cleaner.horizon}
        rows, tags = (
            _named(rows, "column"),
            [tag for tag in model.reading.tags if tag not in targets],
        )
        if rows.shape[1] != len(tags):
            message = _("The rows have {found} columns, but the model learned from {count}.")
            raise InputError(message.format(found=rows.shape[1], count=len(tags)))
        rows = rows.set_axis(tags, axis=1)
    return read_shift_frame(rows, model.reading)


def targets_of(values: Rows, model: Model) -> Floats:
    """Rows by targets, read as they were in training."""
    names = [tag.name for tag in model.cleaner.targets]
    frame = _named(values, "y").reset_index(drop=True)
    if set(frame.columns) != set(names):
        frame = frame.set_axis(names, axis=1)
    return read_shift_frame(frame, model.reading).values[names].to_numpy()


def _named(rows: Rows, stem: str) -> pd.DataFrame:
    """Columns without names are numbered from 1, as they are in a file."""
    if isinstance(rows, pd.Series):
        rows = rows.to_frame(stem if rows.name is None else rows.name)
    if isinstance(rows, pd.DataFrame):
        return rows.rename(columns=str)
    if isinstance(rows, np.ma.MaskedArray):
        rows = np.ma.filled(rows.astype(float), np.nan)
    if (array := np.asarray(rows)).ndim == 1 and stem == "y":
        return pd.DataFrame({stem: array})
    if array.ndim != 2:
        raise InputError(_("Give the rows as a DataFrame, or as an array of rows by columns."))
    names = [f"{stem}_{number + 1}" for number in range(array.shape[1])]
    return pd.DataFrame(array, columns=names).infer_objects()
