"""Runs beside one another."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from engine.base.language import _
from engine.data.split import Part
from pages.shared.charts import add_line, figure, rival_lines, shade_parts, time_figure
from stoker.reports import palette


def standings_chart(shown: pd.DataFrame, title: str) -> go.Figure:
    # A last bar that dwarfs the rest, as the mean's often does, would hide their differences.
    errors = shown["validation_rmse"]
    if len(shown) > 2 and errors.iloc[-1] > 3 * errors.iloc[:-1].max():
        shown = shown[:-1]
    chart = figure(title, height=90 + 34 * len(shown))
    for part in (Part.VALIDATION, Part.TEST):
        chart.add_bar(
            x=shown[f"{part.key}_rmse"],
            y=shown["run"],
            error_x={"array": shown[f"{part.key}_spread"], "thickness": 1, "width": 3},
            name=part.label,
            orientation="h",
            marker_color=palette.PARTS[part],
            hovertemplate="%{x:.4~r}",
        )
    return chart.update_yaxes(autorange="reversed", dtick=1)


def overlay_chart(runs: Mapping[str, pd.DataFrame], label: str) -> go.Figure:
    """The rows that no run trained on."""
    unseen = {name: rows[rows["part"] != Part.TRAINING] for name, rows in runs.items()}
    first = next(iter(unseen.values()))
    if not first["part"].is_monotonic_increasing:  # Shuffled: sort by measurement, for a curve.
        order = first["measured"].dropna().argsort().to_numpy()
        for name, rows in unseen.items():
            unseen[name] = rows.dropna().iloc[order].reset_index(drop=True)
        first = next(iter(unseen.values()))
    chart = time_figure(first.index, label, 380)
    add_line(chart, first["measured"], _("Measured"), palette.MEASURED, 1)
    for (name, rows), (colour, dash) in zip(unseen.items(), rival_lines(), strict=False):
        add_line(chart, rows["predicted"], name, colour, dash=dash)
    shade_parts(chart, first["part"])
    return chart
