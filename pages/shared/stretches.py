"""Stretches of a chart's axis: shaded ones, and long outages, which are given little room.

Every place on a shortened axis keeps its true time, in hover labels and selections too.
"""

from typing import Any

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.data.timeline import OUTAGE_STEPS

_MOST_STRIPES = 30
_TICKS = 5
_GREY = "#7A8794"
_TICK_FORMATS = {"1D": "%Y-%m-%d", "1h": "%H:%M\n%Y-%m-%d", "1min": "%H:%M\n%Y-%m-%d"}


def shading(start: object, end: object, colour: str, opacity: float) -> dict[str, Any]:
    """A shape behind a stretch of the axis, as high as the plot."""
    place = {"x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    return {"type": "rect", **place, "fillcolor": colour, "opacity": opacity, "line": {"width": 0}}


def shortened_outages(times: pd.DatetimeIndex) -> dict[str, Any]:
    """A layout that makes a stripe of each. Empty unless they would leave a fifth of it blank."""
    outages, covered = _find_outages(times)
    stripe = covered / 100
    outages = outages[outages > 3 * stripe].nlargest(_MOST_STRIPES)
    if outages.empty or outages.sum() < (times.max() - times.min()) / 5:
        return {}
    spans = [(end - outages[end], end) for end in outages.index]
    name = _("Outage, shortened")
    return {
        "xaxis": {
            "rangebreaks": [{"bounds": (start + stripe, end)} for start, end in spans],
            # Plotly would fit its padding and its ticks to the whole time, outages included.
            "range": (times.min() - stripe, times.max() + stripe),
            **_even_ticks(times.dropna().sort_values(), covered),
        },
        "shapes": [
            shading(start, end, _GREY, 0.45) | {"name": name, "showlegend": not number}
            for number, (start, end) in enumerate(spans)
        ],
    }


def _find_outages(times: pd.DatetimeIndex) -> tuple[pd.Series, pd.Timedelta]:
    """The length of each, by its end, and the time that is left without them."""
    steps = times.sort_values().to_series().diff()
    long = steps > OUTAGE_STEPS * steps[steps > pd.Timedelta(0)].median()
    return steps[long], pd.Timedelta(steps[~long].sum())


def _even_ticks(times: pd.DatetimeIndex, covered: pd.Timedelta) -> dict[str, Any]:
    """Each is on the first row of its day, hour or minute, so that none falls in an outage."""
    unit = next((one for one in _TICK_FORMATS if pd.Timedelta(one) < covered / _TICKS / 2), "1s")
    evenly = times[(2 * np.arange(_TICKS) + 1) * len(times) // (2 * _TICKS)]
    return {
        "tickvals": times[times.searchsorted(evenly.floor(unit))].unique(),
        "tickformat": _TICK_FORMATS.get(unit, "%H:%M:%S\n%Y-%m-%d"),
    }
