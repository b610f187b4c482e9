"""Tags that make poor inputs whatever the target. Each finding is a tag and a sentence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.base.arrays import quantiles
from engine.base.language import _
from engine.base.schema import Floats, Mask
from engine.data.tags import MOST_STATES, state_names

ROWS_PER_STATE = 10
FEWEST_LABELS = 5
TWIN_CORRELATION = 0.9995
SAMPLE_ROWS = 2000


def find_counters(numbers: pd.DataFrame, timed: bool) -> dict[str, str]:
    """Row numbers, clocks and totalisers. `numbers` is indexed by the file's row.

    Without times, a tag that merely rises may be one that the file was sorted by, and stays.
    """
    found = {}
    for tag in numbers:
        values = numbers[tag].to_numpy()
        known = ~np.isnan(values)
        steps = np.diff(values[known])
        if len(steps) < ROWS_PER_STATE or steps.min() < 0 < steps.max():
            continue
        per_row = steps / np.diff(numbers.index[known])
        usual = np.median(per_row)
        even = usual != 0 and np.isclose(per_row, usual, rtol=0.01, atol=0).mean() > 0.9
        if even or (timed and np.count_nonzero(steps) > max(50, len(steps) / 2)):
            found[str(tag)] = _(
                "It only counts, from {first:.6g} to {last:.6g}. Later rows would always lie "
                "outside what the model has seen."
            ).format(first=values[known][0], last=values[known][-1])
    return found


def find_uninformative(values: pd.DataFrame) -> dict[str, str]:
    """Empty and constant tags, and text that labels the rows instead of naming a state."""
    found = {
        str(tag): _why_uninformative(column.dropna())
        for tag, column in values.items()
        if not _is_varying_number(column)
    }
    return {tag: reason for tag, reason in found.items() if reason}


def find_gappy(present: Mapping[str, Mask]) -> dict[str, str]:
    """Tags whose gaps cost too many complete rows. The fullest tags are admitted first."""
    counts = {tag: np.count_nonzero(rows) for tag, rows in present.items()}
    if not counts:
        return {}
    needed = max(0.75 * np.median(list(counts.values())), 0.2 * max(counts.values()))
    tags = sorted(counts, key=lambda tag: -counts[tag])
    complete, found = np.ones_like(present[tags[0]]), {}
    latest = slice(-max(30, len(complete) // 20), None)
    alive = {tag for tag in tags if present[tag][latest].any()}
    for tag in tags:
        left = complete & present[tag]
        if left.sum() < needed:
            found[tag] = _(
                "It is missing in {missing:.0%} of the training rows. With it, {left:,} complete "
                "rows would be left instead of {complete:,}."
            ).format(missing=1 - present[tag].mean(), left=left.sum(), complete=complete.sum())
        elif tag not in alive and len(alive) > len(tags) / 2:
            found[tag] = _(
                "Its readings stop {count:,} rows before the end of the training rows, and no row "
                "could be predicted without them."
            ).format(count=present[tag][::-1].argmax())
        else:
            complete = left
    return found


def find_twins(numbers: pd.DataFrame) -> tuple[dict[str, str], dict[str, str]]:
    """Exact duplicates of an earlier tag, which can go, and near twins, which do no harm."""
    scores = unit_scores(numbers.iloc[:: 1 + len(numbers) // SAMPLE_ROWS].to_numpy(float))
    likeness = np.tril(np.abs(scores.T @ scores), -1)
    duplicates, twins = {}, {}
    for index in np.flatnonzero((likeness > TWIN_CORRELATION).any(axis=1)):
        closest = likeness[index].round(9).argmax()
        tag, twin = str(numbers.columns[int(index)]), str(numbers.columns[closest])
        if numbers[tag].equals(numbers[twin]):
            duplicates[tag] = _("It repeats “{twin}” in every training row.").format(twin=twin)
        else:
            twins[tag] = _(
                "It says nearly the same as “{twin}” (correlation {correlation:.4f}). Both stay, "
                "since two readings average out noise."
            ).format(twin=twin, correlation=likeness[index, closest])
    return duplicates, twins


def unit_scores(values: Floats) -> Floats:
    """Columns whose dot products are correlations. Spikes are clipped and gaps count as nothing."""
    if not values.size:
        return values
    columns = values.reshape(len(values), -1)
    scores = np.clip(columns, *quantiles(columns, 0.01, 0.99))
    blank = np.isnan(scores)
    np.copyto(scores, 0, where=blank)
    scores -= scores.sum(axis=0) / (len(scores) - blank.sum(axis=0)).clip(1)
    np.copyto(scores, 0, where=blank)
    length = np.sqrt(np.einsum("ij,ij->j", scores, scores))
    scores /= np.where(length > 0, length, 1)
    return scores.reshape(values.shape)


def _is_varying_number(column: pd.Series) -> bool:
    if column.empty or column.dtype.kind != "f":
        return False
    values = column.to_numpy()
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def _why_uninformative(known: pd.Series) -> str | None:
    if known.empty:
        return _("It has no value in the training rows.")
    if known.dtype.kind == "f":
        return _("It stays at {value:g} in every training row.").format(value=known.iloc[0])
    codes, states = pd.factorize(state_names(known))
    if len(states) == 1:
        return _("It reads “{state}” in every training row.").format(state=known.iloc[0])
    never_recurs = len(states) >= FEWEST_LABELS and (np.diff(codes) >= 0).all()
    if never_recurs or len(states) > min(MOST_STATES, max(2, len(known) / ROWS_PER_STATE)):
        return _(
            "It is text with {count:,} different values, which label the rows rather than "
            "name states that recur."
        ).format(count=len(states))
    return None
