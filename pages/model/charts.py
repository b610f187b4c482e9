"""One model's predictions against the measurements."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from engine.base.formatting import titled
from engine.base.language import _
from engine.data.split import Part
from pages.shared.charts import MOST_DOTS, add_dots, add_line, figure, shade_parts, time_figure
from stoker.reports import palette

_DOTS_PER_PART = MOST_DOTS // 2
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
            shares = 100 * counts / counts.sum()
            chart.add_scatter(
                x=edges.repeat(2),
                y=np.pad(shares.repeat(2), 1),
                name=part.label,
                mode="lines",
                line={"color": palette.PARTS[part], "width": 1.8},
                fill="tozeroy" if part == Part.TRAINING else "none",
            )
    return chart


def band_chart(bands: pd.DataFrame, label: str, unit: str) -> go.Figure:
    chart = figure(label, titled(_("Error"), unit), 320)
    for column, name, colour in (
        ("rmse", _("RMSE"), palette.BAND),
        ("bias", _("Bias"), palette.PREDICTED),
    ):
        chart.add_bar(x=bands["band"], y=bands[column], name=name, marker_color=colour)
    return chart.update_traces(hovertemplate="%{y:.3~r}").update_xaxes(type="category")


def _add_cloud(chart: go.Figure, rows: pd.DataFrame, x: str, y: str) -> None:
    """An even sample of each part, with its largest errors."""
    for part in Part:
        points = rows[rows["part"] == part].dropna()
        worst = points["residual"].abs().reset_index(drop=True).nlargest(20).index
        sample = np.arange(0, len(points), 1 + len(points) // _DOTS_PER_PART)
        points = points.iloc[np.union1d(sample, worst)]
        if len(points):
            marker = {"color": palette.PARTS[part], "size": 4, "opacity": 0.6}
            chart.add_scatter(
                x=points[x], y=points[y], name=part.label, mode="markers", marker=marker
            )


def curve_chart(curve: pd.Series, x_title: str, y_title: str) -> go.Figure:
    chart = figure(x_title, y_title, 250).update_layout(margin_t=10)
    add_line(chart, curve, "", palette.PREDICTED, 2)
    return chart
