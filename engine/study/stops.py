"""Whether a plant's history holds real stops, and the condition that tells them from running."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from engine.base.arrays import quantiles
from engine.base.frames import columns_of
from engine.base.schema import Floats, Integers, Mask
from engine.data import tags
from engine.data.state import NO_STATE, State
from engine.data.timeline import Timeline
from engine.study.recipe import Range

# Shares of a tag's full value.
NEAR_ZERO = 0.03
LOWEST_STABLE = 0.3

MARGIN = 0.8  # the threshold lies this far under the lowest normal operation
FEWEST_STOPPED_ROWS = 5
FEWEST_LEVELS = 20  # with fewer, a tag is a switch and not a load
MOST_TRIED = 20
SAMPLE_ROWS = 500
LOAD_WORDS = re.compile(r"\b[km]w\b|load|负荷", re.IGNORECASE)


def find_stops(
    running: Sequence[Range],
    values: pd.DataFrame,
    order: Integers,
    timeline: Timeline,
    state: State = NO_STATE,
) -> tuple[Mask, Timeline]:
    """The rows in `order` that fail a running condition, and the timeline cut at each stop and
    start. A tag without a reading, as when the load reads "Shutdown", counts as last seen.
    """
    if not running:
        return np.zeros(len(order), bool), timeline
    columns = columns_of(values)
    fails = np.column_stack([_fails(one, columns[one.tag])[order] for one in running])
    stopped = np.asarray((state.latest("fails", fails, timeline) == 1).any(axis=1))
    changes = np.abs(state.changes("stopped", stopped.astype(float))) == 1
    return stopped, timeline.cut_before(changes)


def _fails(running: Range, column: tags.Column) -> Floats:
    """1 or 0; NaN without a reading."""
    if running.states:
        fails = ~tags.state_names(column).isin(running.states).to_numpy()
        return np.where(pd.isna(column), np.nan, fails)
    values = tags.numbers(column)
    return np.where(np.isnan(values), np.nan, running.excludes(values))


def find_running_condition(
    numbers: pd.DataFrame, candidates: list[str], targets: tuple[str, ...], units: Mapping[str, str]
) -> Range | None:
    """A lower limit on a load-like tag that falls to zero when the rest of the plant goes dead.

    A mill or a spray also rests at zero. So one of the tags named as a load must be at zero too,
    or, where no tag is so named, a target must leave its running range.
    """
    loads = [tag for tag in numbers.columns if LOAD_WORDS.search(f"{tag} {units.get(tag, '')}")]
    options = []
    for tag in numbers.columns.intersection(candidates, sort=False):
        load = numbers[tag].to_numpy()
        full = _full_value(load)
        stopped = np.abs(load) < NEAR_ZERO * full
        if (stopped[1:] & stopped[:-1]).sum() < FEWEST_STOPPED_ROWS:
            continue
        threshold = _threshold(load, stopped, full)
        if threshold > NEAR_ZERO * full and len(pd.unique(load[load > threshold])) >= FEWEST_LEVELS:
            rank = (tag not in loads, -round(threshold / full, 1), round(stopped.mean(), 2))
            options.append((rank, tag, threshold, stopped))
    for _rank, tag, threshold, stopped in sorted(options, key=lambda each: each[0])[:MOST_TRIED]:
        running = _sample(numbers, numbers[tag] > threshold)
        apart, dead = _compare(_sample(numbers, stopped), running)
        moving = (running.max() > running.min()).sum()
        witnesses = dead[loads] if loads else apart[list(targets)]
        if witnesses.any() and apart.sum() >= max(2, moving / 3) and dead.sum() >= moving / 10:
            return Range(tag=tag, low=float(f"{threshold:.2g}"))
    return None


def _full_value(load: Floats) -> float:
    """Zero for a tag that is no load, because it is never near zero or often negative."""
    if not (np.abs(load) < NEAR_ZERO * np.fmax.reduce(load, initial=0)).any():
        return 0
    low, high = quantiles(load, 0.01, 0.99)
    return float(high) if low > -NEAR_ZERO * high else 0


def _threshold(load: Floats, stopped: Mask, full: float) -> float:
    """The lowest stable load, or less if the plant runs lower other than to stop or start."""
    high = load >= LOWEST_STABLE / MARGIN * full
    dip = np.cumsum(high)
    ends_in_stop = np.bincount(dip, weights=stopped)[dip] > 0
    normal = load[high | ~(ends_in_stop | np.isnan(load))]
    return min(LOWEST_STABLE * full, MARGIN * float(quantiles(normal, 0.002)[0]))


def _sample(numbers: pd.DataFrame, rows: Mask | pd.Series) -> pd.DataFrame:
    chosen = np.flatnonzero(rows)
    return numbers.iloc[chosen[:: 1 + len(chosen) // SAMPLE_ROWS]]


def _compare(stopped: pd.DataFrame, running: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The tags that lie well apart from their running range in the stopped rows, and those of them
    that are then at zero or without a value.
    """
    low, high = quantiles(running.to_numpy(), 0.05, 0.95)
    stopped_low, middle, stopped_high = quantiles(stopped.to_numpy(), 0.05, 0.5, 0.95)
    silent = (stopped.isna().mean() > 0.8) & (running.isna().mean() < 0.2)
    gap = np.maximum(low - stopped_high, stopped_low - high)
    apart = gap > 0.15 * (np.maximum(high, stopped_high) - np.minimum(low, stopped_low))
    at_zero = np.abs(middle) < NEAR_ZERO * high
    return silent | apart, silent | (at_zero & apart)
