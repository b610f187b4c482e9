"""Tags that make poor inputs whatever the target. Each finding is a tag and a sentence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.base.arrays import quantiles
from engine.base.language import _, ngettext
from engine.base.schema import Floats, Mask
from engine.data.tags import MOST_STATES, state_names

ROWS_PER_STATE = 10
FEWEST_LABELS = 5
TWIN_CORRELATION = 0.9995
SAMPLE_ROWS = 2000
FEW_RESETS = 3
ROWS_PER_RESET = 1000
"""A count that restarts more often, as the hours since soot blowing do, may well be a cause."""


def find_counters(numbers: pd.DataFrame, timed: bool) -> dict[str, str]:
    """Row numbers, clocks and totalisers. `numbers` is indexed by the file's row.

    Without times, a tag that merely rises may be one that the file was sorted by, and stays.
    """
    found = {}
    for tag in numbers:
        values = numbers[tag].to_numpy()
        known = ~np.isnan(values)
        values = values[known]
        steps = np.diff(values)
        if len(steps) < ROWS_PER_STATE:
            continue
        resets = _resets(values) if steps.min() < 0 < steps.max() else 0
        if resets is None:
            continue
        per_row = steps / np.diff(numbers.index[known])
        usual = np.median(per_row)
        even = usual != 0 and np.isclose(per_row, usual, rtol=0.01, atol=0).mean() > 0.9
        if even or (timed and np.count_nonzero(steps) > max(50, len(steps) / (4 if resets else 2))):
            found[str(tag)] = _why_counter(values, resets)
    return found


def _resets(values: Floats) -> int | None:
    """How often a rising count starts again; None if it falls in any other way, or often."""
    falls = np.flatnonzero(values[1:] < values[:-1])
    if len(falls) > max(FEW_RESETS, len(values) / ROWS_PER_RESET):
        return None
    # A reset within an averaged row shows as two falls.
    tops, bottoms = falls[~np.isin(falls - 1, falls)], falls[~np.isin(falls + 1, falls)] + 1
    return len(tops) if (np.abs(values[bottoms]) < values[tops] / 2).all() else None


def _why_counter(values: Floats, resets: int) -> str:
    if resets:
        sentence = ngettext(
            "It is a totaliser: it only counts up, apart from {resets} reset. It tells the time "
            "since then, not the state of the plant.",
            "It is a totaliser: it only counts up, apart from {resets} resets. It tells the time "
            "since then, not the state of the plant.",
            resets,
        )
    elif (values[-max(ROWS_PER_STATE, len(values) // 10) :] == values[-1]).all():
        sentence = _(
            "It only moves one way, from {first:.6g} to {last:.6g}, and then stands still. It "
            "tells the date, not the state of the plant."
        )
    else:
        sentence = _(
            "It only counts, from {first:.6g} to {last:.6g}. Later rows would always lie "
            "outside what the model has seen."
        )
    return sentence.format(first=values[0], last=values[-1], resets=resets)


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


def jitter(values: Floats) -> Floats:
    """Each value's distance from the mean of its neighbours."""
    return values[1:-1] - (values[:-2] + values[2:]) / 2


def noise_of(values: Floats) -> float:
    """The standard deviation of a reading's noise, or more. Jitter has 1.5 times its variance."""
    distances = np.abs(jitter(values))
    return float(np.sqrt(np.mean(distances.clip(max=np.quantile(distances, 0.95)) ** 2) / 1.5))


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
