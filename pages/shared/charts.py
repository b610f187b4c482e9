"""What Plotly charts share. Long series are thinned, and users' text is escaped."""

import html
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.base.language import _
from engine.base.thinning import MOST_POINTS, thin
from engine.data.split import Part
from engine.optimisers.curve import Point
from engine.study.recipe import Range
from pages.shared.stretches import shading, shortened_outages
from stoker.reports import palette
from stoker.reports.lines import cut_at_holes

_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["lasso2d", "autoScale2d"]}
_TOOLBAR_HEIGHT = 250
"""A chart that is lower than its toolbar has none."""
MOST_DOTS = 1000
"""Per series. A browser draws each dot as a shape of its own, which is slow."""
MOST_BARS = 20
_MOST_TICKS = 300
_MINUTE, _DAY = 60_000, 86_400_000
_TIME_TICKS = [
    {"dtickrange": [None, _MINUTE - 1], "value": "%H:%M:%S\n%Y-%m-%d"},
    {"dtickrange": [_MINUTE, _DAY - 1], "value": "%H:%M\n%Y-%m-%d"},
    {"dtickrange": [_DAY, None], "value": "%m-%d\n%Y"},
]


def escape(text: str) -> str:
    """Plotly reads tags in any label, and MathJax what lies between dollar signs."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def figure(x_title: str = "", y_title: str = "", height: int = 340) -> go.Figure:
    return go.Figure(
        layout={
            "height": height,
            # Plotly draws a chart all over again if its labels need wider margins.
            "margin": {"l": 72, "r": 40, "t": 48, "b": 64},
            "modebar": {"orientation": "v"},  # In the right margin, where it covers nothing.
            "xaxis": {"title": escape(x_title)} if x_title else {},
            "yaxis": {"title": escape(y_title), "exponentformat": "none"},
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.01,
                "yanchor": "bottom",
                "itemsizing": "constant",
            },
        }
    )


def time_figure(index: pd.Index, y_title: str, height: int = 340) -> go.Figure:
    if not isinstance(index, pd.DatetimeIndex):
        return figure(_("Row"), y_title, height).update_xaxes(tickformat=",")
    chart = figure("", y_title, height).update_xaxes(hoverformat="%Y-%m-%d %H:%M:%S")
    return chart.update_layout(shortened_outages(index) or {"xaxis_tickformatstops": _TIME_TICKS})


def show(chart: go.Figure, **options: Any) -> Any:
    low = {"displayModeBar": False} if chart.layout.height < _TOOLBAR_HEIGHT else {}
    return st.plotly_chart(chart, config=_CONFIG | low, **options)


def thinned(series: pd.Series, most: int = MOST_POINTS) -> pd.Series:
    return series.iloc[thin(series.to_numpy(np.float64), most)]


def add_line(
    chart: go.Figure,
    series: pd.Series,
    name: str,
    colour: str,
    width: float = 1.4,
    dash: str = "solid",
) -> None:
    """Values with blanks all round them, such as lab results, are drawn as dots."""
    known = series.notna()
    if (known & known.shift(fill_value=False)).sum() < known.sum() / 2:
        add_dots(chart, series, name, colour, 5)
        return
    points = cut_at_holes(thinned(series), series.index)
    line = {"color": colour, "width": width, "dash": dash}
    _add_points(chart, points, name, mode="lines", line=line)


def add_dots(
    chart: go.Figure,
    series: pd.Series,
    name: str,
    colour: str,
    size: float = 4,
    symbol: str = "circle",
    most: int = MOST_DOTS,
) -> None:
    points = series.dropna()
    if len(points) > most:
        # Nine tenths are an even sample, so that the extremes still look as rare as they are.
        evenly = np.linspace(0, len(points) - 1, most * 9 // 10, dtype=int)
        points = points.iloc[np.union1d(evenly, thin(points.to_numpy(np.float64), most // 10))]
    marker = {"color": colour, "size": size, "symbol": symbol}
    _add_points(chart, points, name, mode="markers", marker=marker)


def _add_points(chart: go.Figure, points: pd.Series, name: str, **look: Any) -> None:
    listed = None if name else False
    chart.add_scatter(x=points.index, y=points, name=escape(name), showlegend=listed, **look)


def add_ticks(chart: go.Figure, at: pd.Index, level: float, name: str) -> None:
    """Marks along the foot of a chart, for rows that have no value to draw."""
    at = at[:: 1 + len(at) // _MOST_TICKS].append(at[-1:])
    marker = {"color": palette.REMOVED, "symbol": "line-ns-open", "size": 10}
    levels = np.full(len(at), level)
    chart.add_scatter(x=at, y=levels, name=name, mode="markers", marker=marker, hoverinfo="x")


def rival_lines() -> Iterator[tuple[str, str]]:
    """A colour and a dash for each of several predictions."""
    return cycle((colour, dash) for dash in ("solid", "dot") for colour in palette.RIVALS)


def shade_parts(chart: go.Figure, part: pd.Series) -> None:
    """Name the stretches of a split in time order. Shuffled parts have none."""
    if part.index.hasnans:
        part = part[part.index.notna()]
    if not part.is_monotonic_increasing:
        return
    for which in map(Part, part.unique()):
        rows = np.flatnonzero(part == which.value)
        text = "<br>" * (which == Part.TEST) + which.label  # A line lower, clear of validation.
        chart.add_shape(
            shading(
                part.index[int(rows[0])], part.index[int(rows[-1])], palette.PARTS[which], 0.08
            ),
            label={"text": text, "textposition": "top center", "font": {"size": 12}},
        )


def with_alarm(chart: go.Figure, alarm: Range) -> go.Figure:
    for end in (alarm.low, alarm.high):
        if end is not None:
            line = {"color": palette.ALARM, "dash": "dash", "width": 1.5}
            chart.add_shape(type="line", xref="paper", x0=0, x1=1, y0=end, y1=end, line=line)
    return chart


def bar_chart(values: pd.Series, title: str, colour: str) -> go.Figure:
    chart = figure(title, height=70 + 22 * len(values))
    names = [escape(str(name)) for name in values.index]
    chart.add_bar(x=values, y=names, orientation="h", marker_color=colour, width=0.6)
    chart.update_yaxes(type="category", autorange="reversed", dtick=1)
    return chart.update_layout(margin_t=10)


def convergence_chart(curves: Mapping[str, Sequence[Point]], height: int = 380) -> go.Figure:
    """The search on the left and the refinement on the right, on one scale."""
    chart = figure(y_title=_("Training error / target's spread"), height=height)
    titles = {"search": _("Search iteration"), "refine": _("Refinement epoch")}
    reached = {point.phase for curve in curves.values() for point in curve}
    phases = [phase for phase in titles if phase in reached]
    for number, phase in enumerate(phases):
        axis, share = str(number + 1) if number else "", 1 / len(phases)
        domain = [number * share + 0.05 * number, (number + 1) * share]
        chart.update_layout(
            {f"xaxis{axis}": {"domain": domain, "title": titles[phase], "anchor": "y"}}
        )
        for (name, curve), (colour, dash) in zip(curves.items(), rival_lines(), strict=False):
            errors = [point.error for point in curve if point.phase == phase]
            if errors:
                points = thinned(pd.Series(errors, range(1, len(errors) + 1)), 400)
                chart.add_scatter(
                    x=points.index,
                    y=points,
                    xaxis=f"x{axis}",
                    name=escape(name),
                    legendgroup=name,
                    showlegend=phase == curve[0].phase,
                    mode="lines" if len(errors) > 1 else "markers",
                    line={"color": colour, "width": 2, "dash": dash},
                )
    return chart.update_yaxes(type="log", minorloglabels="complete").update_layout(showlegend=True)
