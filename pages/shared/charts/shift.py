"""A shift's prediction, with its interval and its doubts."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from engine.analysis.health import ALARM
from engine.base.formatting import titled
from engine.base.language import _
from engine.base.thinning import MOST_POINTS, thin
from engine.model.trust import Status
from engine.study.recipe import Range
from pages.shared.charts.style import (
    add_dots,
    add_line,
    add_ticks,
    figure,
    rival_lines,
    thinned,
    time_figure,
)
from stoker.reports import palette

_FEWEST_TO_RANK = 100


def shift_chart(rows: pd.DataFrame, label: str, alarm: Range, independent: bool) -> go.Figure:
    """Separate samples that jump about would make a solid block, so they are ranked instead."""
    separate = independent or not isinstance(rows.index, pd.DatetimeIndex)
    if ranked := separate and _jumps_about(rows["predicted"]):
        rows = rows.sort_values("predicted").set_axis(pd.RangeIndex(1, len(rows) + 1))
        chart = figure(_("Rows, from the lowest prediction to the highest"), label, 360)
    else:
        chart = time_figure(rows.index, label, 360)
    _add_band(chart, rows)
    for column, name in (("measured", _("Measured")), ("raw", _("Model alone"))):
        if column in rows and ranked:
            add_dots(chart, rows[column], name, palette.LINES[column], 3)
        elif column in rows:
            add_line(chart, rows[column], name, palette.LINES[column], 0.9)
    add_line(chart, rows["predicted"], _("Predicted"), palette.PREDICTED, 2)
    if (doubtful := rows["status"] == Status.CAUTION.value).any():
        add_dots(chart, rows["predicted"][doubtful], _("Caution"), palette.CAUTION, 6)
    if (blank := rows["status"] == Status.NO_PREDICTION.value).any():
        add_ticks(chart, rows.index[blank], rows["low"].min(), _("No prediction"))
    return _with_alarm(chart, alarm).update_layout(showlegend=True)


def _jumps_about(values: pd.Series) -> bool:
    """Whether neighbours differ about as much as any two rows."""
    known = values.dropna().to_numpy()
    return len(known) >= _FEWEST_TO_RANK and bool(np.diff(known).std() > known.std())


def _add_band(chart: go.Figure, rows: pd.DataFrame) -> None:
    """Plotly's fill runs across blanks, so each unbroken stretch is a closed outline of its own."""
    band = rows.iloc[thin(rows["predicted"].to_numpy(), MOST_POINTS * 3 // 4)]
    x: list[object] = []
    y: list[float | None] = []
    points = zip(band.index, band["low"], band["high"], strict=True)
    for blank, stretch in groupby(points, key=lambda point: np.isnan(point[1])):
        if not blank:
            places, lows, highs = zip(*stretch, strict=True)
            x += [*places, *places[::-1], None]
            y += [*highs, *lows[::-1], None]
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


def glance_chart(rows: pd.DataFrame, alarm: Range) -> go.Figure:
    chart = time_figure(rows.index, "", 150).update_layout(margin={"l": 0, "t": 6, "b": 0})
    add_line(chart, thinned(rows["predicted"], 400), "", palette.PREDICTED, 2)
    return _with_alarm(chart, alarm)


def comparison_chart(courses: Mapping[str, pd.DataFrame], label: str) -> go.Figure:
    timed = all(isinstance(rows.index, pd.DatetimeIndex) for rows in courses.values())
    chart = figure(_("Hours from the start") if timed else _("Row"), label)
    for (name, rows), (colour, dash) in zip(courses.items(), rival_lines(), strict=False):
        along = (
            (rows.index - rows.index[0]) / pd.Timedelta(hours=1) if timed else np.arange(len(rows))
        )
        add_line(chart, rows["predicted"].set_axis(along), name, colour, dash=dash)
    return chart.update_layout(showlegend=True)


def drift_chart(periods: pd.DataFrame, unit: str, usual_error: float) -> go.Figure:
    """The mean error of each period; with none measured, the share of unfamiliar rows."""
    periods = periods.set_index("end")
    if periods["bias"].isna().all():
        chart = time_figure(periods.index, _("Unfamiliar rows (%)"), 260)
        add_dots(chart, 100 * periods["unfamiliar"], "", palette.CAUTION, 9)
        return chart.update_yaxes(range=[-5, 105])
    chart = time_figure(periods.index, titled(_("Measured − predicted"), unit), 260)
    if len(periods) == 1:  # A lone time would get an axis of milliseconds.
        chart.update_xaxes(tickvals=periods.index)
    chart.add_hrect(
        -usual_error,
        usual_error,
        fillcolor=palette.BAND,
        opacity=0.3,
        line_width=0,
        layer="below",
        name=_("Usual error"),
        showlegend=True,
    )
    lasting = periods["cusum"] > ALARM
    add_dots(chart, periods["bias"][~lasting], _("Mean of a shift"), palette.MEASURED, 9)
    add_dots(chart, periods["bias"][lasting], _("Lasting bias"), palette.ALARM, 11, "diamond")
    return chart.update_layout(showlegend=True)


def _with_alarm(chart: go.Figure, alarm: Range) -> go.Figure:
    for end in (alarm.low, alarm.high):
        if end is not None:
            line = {"color": palette.ALARM, "dash": "dash", "width": 1.5}
            chart.add_shape(type="line", xref="paper", x0=0, x1=1, y0=end, y1=end, line=line)
    return chart
