"""Runs beside one another."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from engine.base.language import _
from engine.data.split import Part
from engine.optimisers.curve import Point
from pages.shared.charts.style import (
    add_line,
    escape,
    figure,
    rival_lines,
    shade_parts,
    thinned,
    time_figure,
)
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
    if not first["part"].is_monotonic_increasing:  # Shuffled rows make a curve once sorted.
        order = first["measured"].dropna().argsort().to_numpy()
        unseen = {
            name: rows.dropna().iloc[order].reset_index(drop=True) for name, rows in unseen.items()
        }
        first = next(iter(unseen.values()))
    chart = time_figure(first.index, label, 380)
    add_line(chart, first["measured"], _("Measured"), palette.MEASURED, 1)
    for (name, rows), (colour, dash) in zip(unseen.items(), rival_lines(), strict=False):
        add_line(chart, rows["predicted"], name, colour, dash=dash)
    shade_parts(chart, first["part"])
    return chart


def convergence_chart(curves: Mapping[str, Sequence[Point]], height: int = 380) -> go.Figure:
    """The search on the left and the refinement on the right, on one scale."""
    chart = figure(y_title=_("Training error / target's spread"), height=height)
    titles = {"search": _("Search iteration"), "refine": _("Refinement epoch")}
    stages = [s for s in titles if any(p.phase == s for curve in curves.values() for p in curve)]
    for number, stage in enumerate(stages):
        axis, share = str(number + 1) if number else "", 1 / len(stages)
        domain = [number * share + 0.05 * number, (number + 1) * share]
        chart.update_layout(
            {f"xaxis{axis}": {"domain": domain, "title": titles[stage], "anchor": "y"}}
        )
        for (name, curve), (colour, dash) in zip(curves.items(), rival_lines(), strict=False):
            errors = [point.error for point in curve if point.phase == stage]
            if errors:
                points = thinned(pd.Series(errors, range(1, len(errors) + 1)), 400)
                chart.add_scatter(
                    x=points.index,
                    y=points,
                    xaxis=f"x{axis}",
                    name=escape(name),
                    legendgroup=name,
                    showlegend=stage == curve[0].phase,
                    mode="lines" if len(errors) > 1 else "markers",
                    line={"color": colour, "width": 2, "dash": dash},
                )
    return chart.update_yaxes(type="log", minorloglabels="complete").update_layout(showlegend=True)
