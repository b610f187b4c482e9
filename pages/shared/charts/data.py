"""Tags before and after cleaning."""

import pandas as pd
import plotly.graph_objects as go

from engine.cleaning.recipe import Rule
from engine.language import _
from pages.shared.charts.style import (
    add_dots,
    add_line,
    escape,
    figure,
    shade_parts,
    thinned,
    time_figure,
)
from stoker import palette

_MOST_BARS = 20


def trend_chart(values: pd.Series, label: str) -> go.Figure:
    if values.dtype.kind != "f":
        counts = values.value_counts().head(_MOST_BARS)
        return bar_chart(counts, _("Rows"), [palette.MEASURED] * len(counts))
    chart = time_figure(values.index, label, 300)
    add_line(chart, values, _("Value"), palette.MEASURED, 1)
    if 0 < values.isna().sum() < len(values):
        gaps = thinned(pd.Series(values.min(), values.index[values.isna()]), 600)
        marker = {"color": palette.CAUTION, "symbol": "line-ns-open", "size": 10}
        chart.add_scatter(
            x=gaps.index, y=gaps, name=_("Missing"), mode="markers", marker=marker, hoverinfo="x"
        )
    return chart


def cleaning_chart(rows: pd.DataFrame, label: str) -> go.Figure:
    chart = time_figure(rows.index, label, 380)
    add_line(chart, rows["raw"], _("Raw"), "#D5DBE1", 1)
    add_dots(chart, rows["cleaned"][rows["rule"] == Rule.KEPT], _("Kept"), palette.MEASURED, 3)
    for rule in map(Rule, sorted(rows["rule"].unique())):
        removed = rows["raw"][rows["rule"] == rule]
        if rule not in (Rule.KEPT, Rule.AVERAGED) and removed.notna().any():
            add_dots(chart, removed, rule.label, palette.RULES[rule], 6)
    shade_parts(chart, rows["part"])
    return chart.update_layout(selectdirection="h")


def correlation_chart(correlations: pd.Series, target: str) -> go.Figure:
    shown = correlations.head(_MOST_BARS)
    colours = [palette.PREDICTED if value > 0 else palette.BAND for value in shown]
    title = _("Correlation with {target}, on training rows").format(target=target)
    return bar_chart(shown.round(3), title, colours).update_xaxes(range=[-1, 1])


def bar_chart(values: pd.Series, title: str, colours: list[str]) -> go.Figure:
    chart = figure(title, height=70 + 22 * len(values))
    names = [escape(str(name)) for name in values.index]
    chart.add_bar(x=values, y=names, orientation="h", marker_color=colours)
    chart.update_yaxes(type="category", autorange="reversed", dtick=1)
    return chart.update_layout(margin_t=10)
