"""Numbers that a logger writes in place of a reading.

A number is a sentinel only if it is one of the customary ones and also lies far from all that the
tag really reads: 999 is one among values of 0 to 1, and a reading among values of 900 to 1100.
"""

from collections.abc import Collection, Mapping

import numpy as np

from engine.base.schema import Floats, Mask
from engine.reading.context import KnownTag

HUGE = 1e20
_NINES = [
    float("9" * digits + tail) for digits in range(3, 11) for tail in ("", ".9", ".99", ".999")
]
_INTEGER_LIMITS = [32767, -32767, -32768, 65535, 2**31 - 1, -(2**31), 2**32 - 1]
_OTHERS = [-99, -99.9, -99.99, -200, -999.25, -8888, *(10.0**power for power in range(9, 20))]
CUSTOMARY = np.sort([*_NINES, *(-n for n in _NINES), *_INTEGER_LIMITS, *_OTHERS])
# The gap to the readings, as a share of the number; less will do once it is another tag's sentinel.
FAR, FAR_IF_KNOWN = 1 / 3, 1 / 10
SPIKE_SHARE = 0.001
# With this many distinct readings, their range says how far the tag moves.
MANY_LEVELS = 20


def find_sentinels(
    columns: Mapping[str, Floats], known_tags: Mapping[str, KnownTag]
) -> dict[str, list[float]]:
    """A known tag is judged by its history alone, so that no row's fate depends on other rows."""
    suspects = {
        tag: np.unique(values[is_suspect(values)]).tolist() for tag, values in columns.items()
    }
    found: dict[str, list[float]] = {}
    known = {value for history in known_tags.values() for value in history.sentinels}
    for tag, history in known_tags.items():
        found[tag] = [
            value
            for value in suspects.pop(tag, [])
            if value in history.sentinels or _is_far(value, history.span, known)
        ]
    for _round in range(2):
        for tag, values in suspects.items():
            found[tag] = _among_readings(columns[tag], values, known) if values else []
        if known == (known := known.union(*found.values())):
            break
    return {tag: values for tag, values in found.items() if values}


def is_suspect(values: Floats) -> Mask:
    """Whether each is a number that loggers write for no reading."""
    suspect = (values <= -99) | (values >= 999)
    large = values[suspect]
    nearest = CUSTOMARY[CUSTOMARY.searchsorted(large).clip(max=len(CUSTOMARY) - 1)]
    suspect[suspect] = (large == nearest) | (abs(large) >= HUGE)
    return suspect


def _is_plausible(value: float) -> bool:
    """Set-points and speeds do take such values."""
    return -999 < value < 9999


def _is_far(value: float, span: tuple[float, float] | None, known: Collection[float]) -> bool:
    if abs(value) >= HUGE:
        return True
    if span is None:
        return value in known or not _is_plausible(value)
    low, high = span
    if value in known:
        return max(low - value, value - high) > FAR_IF_KNOWN * abs(value)
    # On its way from zero to its working range, a tag passes every value between.
    return max(min(low, 0) - value, value - max(high, 0)) > FAR * abs(value)


def _among_readings(values: Floats, suspects: list[float], known: Collection[float]) -> list[float]:
    readings = np.sort(values[~np.isnan(values) & ~np.isin(values, suspects)])
    if not len(readings):
        return [value for value in suspects if _is_far(value, None, known)]
    spikes = int(len(readings) * SPIKE_SHARE)
    low, high = readings[spikes], readings[-1 - spikes]
    levels = 1 + np.count_nonzero(np.diff(readings))

    def stands_apart(value: float) -> bool:
        gap = abs(readings - value).min()
        if value in known or not _is_plausible(value):
            return bool(gap > FAR_IF_KNOWN * abs(value))
        # Among a few widely spaced levels, one more is nothing strange.
        return bool(levels > 2 and gap > max(FAR * abs(value), 5 * (high - low) / levels))

    def is_out_of_reach(value: float) -> bool:
        reach = max(3 * (high - low), FAR_IF_KNOWN * abs(value))
        beyond = not min(low, 0) < value < max(high, 0)
        return bool(beyond and levels >= MANY_LEVELS and abs(readings - value).min() > reach)

    return [
        value
        for value in suspects
        if is_out_of_reach(value) or (_is_far(value, (low, high), known) and stands_apart(value))
    ]
