"""Rows that a program sends as JSON objects. They are typed, so no layout has to be worked out."""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo

import numpy as np
import pandas as pd

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.table import Table
from engine.data.turnaround import TURNAROUND
from engine.reading.context import Remembered
from engine.reading.layout.turnarounds import hours_between, is_result_time, turnaround_pairs
from engine.reading.limits import check_size
from engine.reading.matching import key, likely_pairs
from engine.reading.units import split_unit
from engine.reading.values.tags import blank_sentinels
from engine.reading.words import NO_READING, TIME_NAME, is_a

Cell = str | float | bool | None


def read_records(rows: Sequence[Mapping[str, Cell]], remembered: Remembered) -> Table:
    """Only the tags that the history had are read. Sentinels are missing, as they are in a file."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    usual = key(remembered.options.time_column or "time")
    clock = next((name for name in names if key(name) == usual or is_a(TIME_NAME, name)), None)
    units = {name: split_unit(name)[1] for name in names if name != clock}
    pairs = likely_pairs(remembered.units, units)
    check_size(len(rows), len(pairs))
    known = {tag: remembered.tags[tag] for tag in pairs}
    cells = {tag: [row.get(name) for row in rows] for tag, name in pairs.items()}

    numbers = {tag: _numbers(cells[tag]) for tag in pairs if not known[tag].is_text}
    blank_sentinels(numbers, known, remembered.options)
    values = {tag: numbers[tag] if tag in numbers else _states(cells[tag]) for tag in pairs}
    for tag, name in turnaround_pairs(pairs, units).items():
        values[tag] = _numbers([row.get(name) for row in rows])
    time = None
    if clock:
        results = [name for name in units if is_result_time(name) and name not in pairs.values()]
        # Together, so that all are given in one zone.
        times = iso_times([row.get(name) for name in (clock, *results) for row in rows])
        time = times[: len(rows)].rename(clock)
        if results:
            sampled, *reported = times.to_numpy().reshape(-1, len(rows))
            values[TURNAROUND] = hours_between(sampled, reported)
    return Table(
        pd.DataFrame(values, index=range(len(rows))),
        time,
        units={tag: units[name] for tag, name in pairs.items()},
    )


def _numbers(cells: list[Cell]) -> Floats:
    def number(cell: Cell) -> float:
        try:
            return np.nan if cell is None else float(cell)
        except (ValueError, OverflowError):
            return np.nan

    return np.array([number(cell) for cell in cells])


def _text(cell: Cell) -> str:
    """JSON can hold half a character."""
    return str(cell).encode(errors="replace").decode()


def _states(cells: list[Cell]) -> pd.Series:
    absent = {cell for cell in set(cells) if cell is None or is_a(NO_READING, str(cell))}
    return pd.Series([None if cell in absent else _text(cell) for cell in cells], dtype="str")


def iso_times(cells: list[Cell], zone: tzinfo | None = None) -> pd.Series:
    """Times with offsets are all given in `zone`, or else in the first one's, as in a file."""
    times = []
    for cell in cells:
        try:
            time = None if cell is None else datetime.fromisoformat(str(cell))
            if time and time.tzinfo:
                zone = zone or time.tzinfo
                time = time.astimezone(zone).replace(tzinfo=None)
        except (ValueError, OverflowError) as error:
            message = _("The time “{time}” is not in ISO form, such as 2025-01-31T08:00:00.")
            raise InputError(message.format(time=_text(cell))) from error
        times.append(time)
    return pd.Series(np.array(times, "datetime64[ms]"))
