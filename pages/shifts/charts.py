"""Shifts laid over one another."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from engine.base.language import _
from pages.shared.charts import add_line, figure, rival_lines
from stoker.reports.lines import cut_at_holes


def comparison_chart(courses: Mapping[str, pd.DataFrame], label: str) -> go.Figure:
    timed = all(isinstance(rows.index, pd.DatetimeIndex) for rows in courses.values())
    chart = figure(_("Hours from the start") if timed else _("Row"), label)
    for (name, rows), (colour, dash) in zip(courses.items(), rival_lines(), strict=False):
        line = cut_at_holes(rows["predicted"], rows.index)
        along = (
            (line.index - line.index[0]) / pd.Timedelta(hours=1) if timed else np.arange(len(line))
        )
        add_line(chart, line.set_axis(along), name, colour, dash=dash)
    return chart.update_layout(showlegend=True)
