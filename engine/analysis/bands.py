"""A model's errors by bands of a tag, which show the loads at which it can be trusted."""

import math
import re
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.base.schema import Floats
from engine.data.table import Table
from engine.study.definition import Study

_MOST_STEPS = 8
_LOAD_NAME = re.compile(r"(?<![a-z])load(?![a-z])|负荷", re.IGNORECASE)
_LOAD_UNIT = re.compile(r"(?<![a-z])mwe?(?![a-z])", re.IGNORECASE)


def find_load(table: Table, study: Study) -> str | None:
    """The tag with most signs of being the unit's load, and of those the largest: a mill or a fan
    has a load too. Never a target, since errors lean by nature along the measured value.
    """
    running = {condition.tag for condition in study.recipe.running}
    signs = {
        tag: sum(
            (
                bool(_LOAD_NAME.search(tag)),
                bool(_LOAD_UNIT.search(f"{tag} {table.units.get(tag, '')}")),
                tag in running,
            )
        )
        for tag in table.tags
        if table.is_number(tag) and tag not in study.targets
    }
    likely = [tag for tag in signs if signs[tag] and table.values[tag].notna().any()]
    return max(likely, key=lambda tag: (signs[tag], table.values[tag].median()), default=None)


def errors_by_band(by: Floats, residual: Floats) -> pd.DataFrame:
    """Rows, bias and RMSE in each band that has rows. Those without a value of `by` come last."""
    by, residual = by[~np.isnan(residual)], residual[~np.isnan(residual)]
    edges = _round_edges(by[~np.isnan(by)])
    names = [
        *(
            _("{start} to {end}").format(start=f"{low:,.12g}", end=f"{high:,.12g}")
            for low, high in pairwise(edges)
        ),
        _("No value"),
    ]
    band = np.searchsorted(edges, by, side="right") - 1  # NaN sorts after every edge.
    groups = pd.DataFrame({"error": residual, "square": residual**2}).groupby(band)
    means = groups.mean()
    return pd.DataFrame(
        {
            "band": [names[number] for number in means.index],
            "rows": groups.size(),
            "bias": means["error"],
            "rmse": np.sqrt(means["square"]),
        }
    ).reset_index(drop=True)


def _round_edges(values: Floats) -> list[float]:
    """Steps of 1, 2 or 5 times a power of ten, with a spare band at each end against rounding."""
    if not len(values):
        return [0.0]
    low, high = float(values.min()), float(values.max())
    least = max(high - low, 1e-6 * abs(high)) / _MOST_STEPS or 1.0
    power = math.floor(math.log10(least))
    digit = next((digit for digit in (1, 2, 5) if digit * 10.0**power >= least), 10)
    step = digit * 10.0**power
    counts = range(math.floor(low / step) - 1, math.floor(high / step) + 3)
    return [float(f"{count * digit}e{power}") for count in counts]  # 0.3, where 3 * 0.1 is not.
