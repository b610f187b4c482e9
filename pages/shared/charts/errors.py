"""One model's predictions against the measurements."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from engine.formatting import titled
from engine.language import _
from engine.split import Part
from pages.shared.charts.style import add_dots, add_line, figure, shade_parts, time_figure
from stoker import palette

_MOST_DOTS = 1200
_RULE = {"color": palette.MEASURED, "width": 1, "dash": "dash"}


def history_chart(rows: pd.DataFrame, label: str) -> go.Figure:
    chart = time_figure(rows.index, label, 380)
    add_line(chart, rows["measured"], _("Measured"), palette.MEASURED, 0.8)
    add_line(chart, rows["predicted"], _("Predicted"), palette.PREDICTED, 1.2)
    shade_parts(chart, rows["part"])
    return chart


def parity_chart(rows: pd.DataFrame, unit: str) -> go.Figure:
    chart = figure(titled(_("Measured"), unit), titled(_("Predicted"), unit), 380)
    _add_cloud(chart, rows, "measured", "predicted")
    low, high = rows["measured"].min(), rows["measured"].max()
    return chart.add_shape(type="line", x0=low, y0=low, x1=high, y1=high, line=_RULE)


def residual_trend(rows: pd.DataFrame, unit: str) -> go.Figure:
    chart = time_figure(rows.index, titled(_("Measured − predicted"), unit), 300)
    for part in map(Part, np.sort(rows["part"].unique())):
        residual = rows["residual"][rows["part"] == part]
        if rows["part"].is_monotonic_increasing:
            add_line(chart, residual, part.label, palette.PARTS[part], 1)
        else:
            add_dots(chart, residual, part.label, palette.PARTS[part], 3)
    return chart.add_hline(0, line=_RULE)


def residual_cloud(rows: pd.DataFrame, against: str, label: str, unit: str) -> go.Figure:
    chart = figure(label, titled(_("Measured − predicted"), unit))
    _add_cloud(chart, rows, against, "residual")
    return chart.add_hline(0, line=_RULE)


def residual_histogram(rows: pd.DataFrame, unit: str) -> go.Figure:
    chart = figure(titled(_("Measured − predicted"), unit), _("Share of rows (%)"), 380)
    rows = rows.dropna()
    # The outer bars take in the few residuals that would squeeze all the others into one.
    residual = rows["residual"].clip(*rows["residual"].quantile([0.002, 0.998]))
    edges = np.histogram_bin_edges(residual, min(50, int(np.sqrt(len(rows)))))
    for part in Part:
        counts = np.histogram(residual[rows["part"] == part], edges)[0]
        if counts.any():
            chart.add_bar(
                x=(edges[1:] + edges[:-1]) / 2,
                y=100 * counts / counts.sum(),
                name=part.label,
                marker={"color": palette.PARTS[part], "opacity": 0.55},
            )
    return chart.update_layout(barmode="overlay", bargap=0.03)


def _add_cloud(chart: go.Figure, rows: pd.DataFrame, x: str, y: str) -> None:
    """An even sample of each part, with its largest errors."""
    for part in Part:
        points = rows[rows["part"] == part].dropna()
        worst = points["residual"].abs().reset_index(drop=True).nlargest(20).index
        sample = np.arange(0, len(points), 1 + len(points) // _MOST_DOTS)
        points = points.iloc[np.union1d(sample, worst)]
        if len(points):
            marker = {"color": palette.PARTS[part], "size": 4, "opacity": 0.6}
            chart.add_scatter(
                x=points[x], y=points[y], name=part.label, mode="markers", marker=marker
            )
