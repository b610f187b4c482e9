"""Tables to and from the DataFrames of a Python program. There is no layout to work out."""

import re
from dataclasses import replace
from datetime import UTC
from functools import lru_cache

import numpy as np
import pandas as pd

from engine.base.errors import InputError
from engine.base.frames import labels
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.table import Description, Table
from engine.data.turnaround import TURNAROUND
from engine.reading.context import Remembered, quoted
from engine.reading.layout.turnarounds import hours_between, is_result_time, turnaround_pairs
from engine.reading.limits import check_size
from engine.reading.matching import likely_pairs
from engine.reading.records import iso_times
from engine.reading.units import split_unit
from engine.reading.values.sentinels import is_suspect
from engine.reading.values.tags import blank_sentinels, is_counter
from engine.reading.words import NO_READING, STATUS, TIME_NAME, is_a

_KEY = "stoker"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?")


def as_frame(table: Table) -> pd.DataFrame:
    """Its `attrs` carry the units and how the file was read, as text, which is quick to copy."""
    frame = pd.concat([table.time, table.values], axis=1)
    frame.attrs[_KEY] = Description.of(table).model_dump_json()
    return frame


def read_history_frame(frame: pd.DataFrame) -> Table:
    frame = _with_turnaround(frame)
    description, (time, names) = _description(frame), _time_and_tags(frame)
    numeric = [name for name in names if not _is_text(frame.iloc[:, names[name]])]
    values = _values(frame, names, numeric, Remembered(options=description.decided))
    # Of a column that was read from a file, the whole file has said whether it only counts.
    counters = tuple(
        tag
        for at, tag in enumerate(names)
        if (
            tag in description.counters
            if tag in description.tags
            else is_counter(values[tag], tag, at)
        )
    )
    return replace(description.table(values, time), counters=counters)


def read_shift_frame(frame: pd.DataFrame, remembered: Remembered) -> Table:
    """Only the tags that the history had are read, under its names for them."""
    frame = _with_turnaround(frame, remembered.options.time_column)
    described, (time, names) = (
        _description(frame).units,
        _time_and_tags(frame, remembered.options.time_column),
    )
    units = {name: described.get(name) or _unit_in(name) for name in names}
    pairs = likely_pairs(remembered.units, units)
    numeric = [tag for tag in pairs if not remembered.tags[tag].is_text]
    numeric += (waits := turnaround_pairs(pairs, names))
    pairs |= waits
    values = _values(frame, {tag: names[name] for tag, name in pairs.items()}, numeric, remembered)
    return Table(values, time, units={tag: units[name] for tag, name in pairs.items()})


def _with_turnaround(frame: pd.DataFrame, usual: str | None = None) -> pd.DataFrame:
    """In place of any result times, unless those are the only times."""
    results = [name for name in frame.columns.tolist() if is_result_time(str(name))]
    if not results or not frame.columns.is_unique:
        return frame
    results = [
        name for name in results if frame[name].dtype.kind in "MO" or not frame[name].count()
    ]
    rest = frame.drop(columns=results)
    if not results or (time := _time_and_tags(rest, usual)[0]) is None:
        return frame
    known = [_naive(frame[name]).to_numpy() for name in results]
    return rest.assign(**{TURNAROUND: hours_between(time.to_numpy(), known)})


def _values(
    frame: pd.DataFrame, places: dict[str, int], numeric: list[str], remembered: Remembered
) -> pd.DataFrame:
    check_size(len(frame), len(places))
    cells, options = _numbers(frame, [places[tag] for tag in numeric]), remembered.options
    doubtful = np.flatnonzero(is_suspect(cells).any(axis=0) | bool(options.missing_values))
    if columns := {numeric[at]: cells[:, at] for at in doubtful}:
        blank_sentinels(columns, remembered.tags, options)
    values = pd.DataFrame(cells, columns=labels(tuple(numeric)).view(), copy=False)
    for at, (tag, place) in enumerate(places.items()):
        if tag not in numeric:
            values.insert(at, tag, _words(frame.iloc[:, place], NO_READING))
    return values


def _numbers(frame: pd.DataFrame, places: list[int]) -> Floats:
    """A copy. Whatever is no finite number is blank."""
    chosen = frame.take(places, axis=1)
    try:
        cells = np.array(chosen.to_numpy(), float, order="F")
    except (TypeError, ValueError):  # Some cells hold words.
        cells = np.array(chosen.apply(pd.to_numeric, errors="coerce").astype(float), order="F")
    cells[np.isinf(cells)] = np.nan
    return cells


def _words(column: pd.Series, blank: str) -> pd.Series:
    """As text, without the words that match the pattern `blank`."""
    # A column of codes turns to floats as soon as it has a blank.
    words = (
        column.astype("str").str.replace(r"^(-?\d+)\.0$", r"\1", regex=True).reset_index(drop=True)
    )
    absent = [word for word in words.dropna().unique() if is_a(f"|{blank}", word.strip())]
    return words.mask(words.isin(absent))


def _is_text(column: pd.Series) -> bool:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if column.dtype.kind in "fiub":
        return False
    is_number = pd.to_numeric(column.astype(object), errors="coerce").notna()
    return bool(_words(column[~is_number], STATUS).count() > is_number.sum())


def _time_and_tags(
    frame: pd.DataFrame, usual: str | None = None
) -> tuple[pd.Series | None, dict[str, int]]:
    """The time, in UTC if it has a zone, and the place of each other column."""
    places = {str(name): at for at, name in enumerate(frame.columns.tolist())}
    if len(places) < frame.shape[1]:
        twice = frame.columns.astype(str)[frame.columns.astype(str).duplicated()]
        raise InputError(
            _("Several columns are named {names}. Rename them.").format(names=quoted(twice))
        )
    known = _description(frame).time_name or usual
    index = [] if isinstance(frame.index, pd.RangeIndex) else _levels(frame.index)
    times = {str(level.name or "Time"): pd.Series(level) for level in index if _holds_times(level)}
    if known in places:
        times = {known: frame.iloc[:, places.pop(known)]}
    else:
        for (name, at), kind in zip(list(places.items()), frame.dtypes.tolist(), strict=True):
            if kind.kind in "MO" and _holds_times(frame.iloc[:, at]):
                times[name] = frame.iloc[:, places.pop(name)]
    if len(times) > 1:
        message = _("The columns {names} all look like times. Keep one, with date and time of day.")
        raise InputError(message.format(names=quoted(times)))
    return next((_naive(column).rename(name) for name, column in times.items()), None), places


def _levels(index: pd.Index) -> list[pd.Index]:
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _holds_times(column: pd.Series | pd.Index) -> bool:
    """Datetimes do, and so does text that is named like a time or starts with a date."""
    if column.dtype.kind != "O":
        return column.dtype.kind == "M"
    first = column.dropna()[:1].astype(str)
    return is_a(TIME_NAME, str(column.name)) or any(map(_ISO_DATE.fullmatch, first))


def _naive(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind != "M":
        return iso_times([None if pd.isna(cell) else cell for cell in column], UTC)
    return pd.Series(column.to_numpy("datetime64[ms]"))


def _description(frame: pd.DataFrame) -> Description:
    return _parsed(frame.attrs.get(_KEY, "{}"))


# A stream asks the same of every row, and these take longer than predicting it.
_parsed = lru_cache(16)(lambda text: Description.model_validate_json(text))
_unit_in = lru_cache(4096)(lambda name: split_unit(name)[1])
