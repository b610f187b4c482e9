"""A shift's prediction, with its interval and its doubts."""

import pandas as pd
import plotly.graph_objects as go

from engine.language import _
from engine.thinning import thin
from engine.trust import Status
from pages.shared.charts.style import add_dots, add_line, thinned, time_figure
from stoker import palette


def shift_chart(rows: pd.DataFrame, label: str) -> go.Figure:
    chart = time_figure(rows.index, label, 360)
    band = rows.iloc[thin(rows["predicted"].to_numpy())]
    # Plotly's fill runs across blanks, so each unbroken stretch is a closed outline of its own.
    x: list[object] = []
    y: list[float | None] = []
    for _number, stretch in band.groupby(band["predicted"].isna().cumsum().to_numpy()):
        stretch = stretch.dropna(subset="predicted")
        x += [*stretch.index, *stretch.index[::-1], None]
        y += [*stretch["high"], *stretch["low"][::-1], None]
    chart.add_scatter(
        x=x,
        y=y,
        name=_("90% interval"),
        mode="none",
        fill="toself",
        fillcolor=palette.BAND,
        opacity=0.45,
        hoverinfo="skip",
    )
    if "measured" in rows:
        add_line(chart, rows["measured"], _("Measured"), palette.MEASURED, 1)
    if "raw" in rows:
        add_line(chart, rows["raw"], _("Model alone"), palette.UNCORRECTED, 1)
    add_line(chart, rows["predicted"], _("Predicted"), palette.PREDICTED, 2)
    if (doubtful := rows["status"] == Status.CAUTION.value).any():
        add_dots(chart, rows["predicted"][doubtful], _("Caution"), palette.CAUTION, 6)
    if (blank := rows["status"] == Status.NO_PREDICTION.value).any():
        ticks = thinned(pd.Series(rows["low"].min(), rows.index[blank]), 600)
        marker = {"color": palette.REMOVED, "symbol": "x", "size": 6}
        chart.add_scatter(
            x=ticks.index, y=ticks, name=_("No prediction"), mode="markers", marker=marker
        )
    return chart.update_layout(showlegend=True)
