"""Tags before and after cleaning."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from engine.base.formatting import quantity
from engine.base.language import _
from engine.study.recipe import Period, Rule
from pages.shared.charts import (
    MOST_BARS,
    MOST_DOTS,
    add_dots,
    add_line,
    bar_chart,
    shade_parts,
    time_figure,
)
from pages.shared.stretches import shading
from stoker.reports import palette
from stoker.studies.review import along

_FEWEST_DOTS, _FEW_KEPT = 100, 300
# Every removed row has one colour, so the shape tells the rule.
_SYMBOLS = {
    Rule.EXCLUDED: "square-open",
    Rule.STOPPED: "triangle-down-open",
    Rule.LIMITS: "triangle-up",
    Rule.FROZEN: "square",
    Rule.SPIKE: "x",
    Rule.SIGMA: "diamond-open",
    Rule.MISSING: "circle-open",
    Rule.UNSTEADY: "cross-thin-open",
    Rule.TEST_GAS: "star",
}


def cleaning_chart(
    rows: pd.DataFrame,
    label: str,
    steps: Sequence[tuple[object, float]],
    excluded: Sequence[Period] = (),
) -> go.Figure:
    chart = time_figure(rows.index, label, 380)
    add_line(chart, rows["raw"], _("Raw"), palette.RAW, 1)
    for rule in map(Rule, np.flatnonzero(np.bincount(rows["rule"])).tolist()):
        values = rows["cleaned" if rule == Rule.KEPT else "raw"][rows["rule"] == rule.value]
        # Each rule gets its share of the dots, or a few removed rows would hide all the kept ones.
        most = max(_FEWEST_DOTS, MOST_DOTS * len(values) // len(rows))
        if rule == Rule.KEPT:
            add_dots(
                chart, values, rule.label, palette.MEASURED, 3 if len(values) > _FEW_KEPT else 6
            )
        elif rule not in (Rule.AVERAGED, Rule.BETWEEN_SAMPLES) and values.notna().any():
            symbol = _SYMBOLS.get(rule, "circle")
            add_dots(chart, values, rule.label, palette.REMOVED, 6, symbol, most)
    for place, size in steps:
        chart.add_vline(place, line={"color": palette.REMOVED, "dash": "dash", "width": 1.5})
        text = _("Step of {size}").format(size=quantity(size))
        chart.add_annotation(
            x=place, y=0, yref="paper", text=text, xanchor="right", showarrow=False
        )
    shade_parts(chart, rows["part"])
    for period in excluded:
        _shade_period(chart, period, rows.index)
    return chart.update_layout(selectdirection="h")


def _shade_period(chart: go.Figure, period: Period, index: pd.Index) -> None:
    """No further than the rows go, or the axis would grow with it."""
    start, end = along(np.array([period.start, period.end]), isinstance(index, pd.DatetimeIndex))
    start, end = max(start, index.min()), min(end, index.max())
    if start <= end:
        chart.add_shape(shading(start, end, palette.REMOVED, 0.15))


def correlation_chart(correlations: pd.Series, target: str) -> go.Figure:
    shown = correlations.head(MOST_BARS)
    title = _("Correlation with {target}, on training rows").format(target=target)
    return bar_chart(shown.round(3), title, palette.MEASURED).update_xaxes(range=[-1, 1])
