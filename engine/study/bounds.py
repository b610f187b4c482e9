"""The physical bounds of a target, which no prediction or interval passes.

Unlike engineering limits, they strike no measurement: an analyser may read a little under zero.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.base.schema import Floats
from engine.study.cleaner import Cleaner
from engine.study.recipe import Range

# Quantities whose zero is a convention, so that they pass it even if the history never did.
_SIGNED_NAME = re.compile(
    r"(?<![a-z])(temp|ambient|dew|dra(f|ugh)t|press|dev|diff|delta|error|bias|offset|net\b)"
    r"|温|露点|[水液]位|压|差|净",
    re.IGNORECASE,
)
_LEVEL = re.compile(r"(?<![a-z])level", re.IGNORECASE)
_SIGNED_UNIT = re.compile(r"°|º|℃|℉|deg|^[cf]$|(pa|bar|psi)g?$|var|度", re.IGNORECASE)
_CONTENT_NAME = re.compile(
    r"(?<![a-z])(co2?|no[x2]|so[x23]|h2s|nh3|o2|dust|opacity)(?![a-z])|浓度|含量", re.IGNORECASE
)
_CONTENT_UNIT = re.compile(r"pp[mb]|[mµμu]g ?/|ntu", re.IGNORECASE)
_SHARE = re.compile(r"%|percent|pct|purity|纯度", re.IGNORECASE)
_NEAR, _CROWD = 0.1, 0.2
"""The tenth of the range next to a bound must hold twice its even share of the values."""
_MOST_NOISE = 0.25
"""Of the range: how far under zero the readings of a concentration may scatter."""


def bounded(cleaner: Cleaner, values: Floats) -> Floats:
    """Rows by targets, each within its bounds."""
    if not cleaner.recipe.bounds:
        return values
    pairs = zip(cleaner.targets, values.T, strict=True)
    return np.column_stack([cleaner.recipe.bound(tag.name).clip(one) for tag, one in pairs])


def propose_bounds(targets: pd.DataFrame, units: Mapping[str, str]) -> tuple[Range, ...]:
    """Only 0 and 100% are ever proposed. The least and the most seen so far are no bounds."""
    found = (
        _bound(str(name), units.get(str(name), ""), column.dropna().to_numpy(float))
        for name, column in targets.items()
    )
    return tuple(one for one in found if one.low is not None or one.high is not None)


def bound_reasons(bounds: Iterable[Range]) -> Iterator[str]:
    for bound in bounds:
        yield _(
            "Predictions keep to {bound}: its name, its unit or the way its values gather there "
            "shows a physical bound."
        ).format(bound=bound)


def _bound(name: str, unit: str, values: Floats) -> Range:
    content = bool(_CONTENT_NAME.search(name) or _CONTENT_UNIT.search(unit))
    # A drum's level is signed, but a "NOx level" in ppm is a concentration.
    height = _LEVEL.search(name) and not _CONTENT_UNIT.search(unit)
    if len(values) < 2 or height or _SIGNED_NAME.search(name) or _SIGNED_UNIT.search(unit):
        return Range(tag=name)
    lowest, highest = np.quantile(values, [0.01, 0.99])
    floor = lowest > -_MOST_NOISE * highest if content else _gathers_above_zero(values)
    ceiling = _SHARE.search(f"{name} {unit}") and lowest > 0 and _gathers_above_zero(100 - values)
    return Range(tag=name, low=0 if floor else None, high=100 if ceiling else None)


def _gathers_above_zero(values: Floats) -> bool:
    """Whether the values pile up against zero, and pass it by no more than their noise."""
    lowest, highest = np.quantile(values, [0.01, 0.99])
    near = values[values < _NEAR * highest]
    if highest <= 0 or len(near) < max(2, _CROWD * len(values)):
        return False
    # For normal noise, the median change from one reading to the next is about one deviation.
    return bool(lowest >= -min(3 * np.median(np.abs(np.diff(near))), _NEAR * highest))
