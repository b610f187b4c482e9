"""Predicted shifts, as the operator reads them."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.analysis.figures import Answer
from engine.base.language import _
from engine.base.thinning import MOST_POINTS, thin
from engine.model.trust import Status
from engine.study.recipe import Range
from pages.shared.charts import (
    add_dots,
    add_line,
    add_ticks,
    figure,
    show,
    time_figure,
    with_alarm,
)
from pages.shared.downloads import named_after, offer
from pages.shared.instruments import show_instruments
from pages.shared.text import plain, show_table
from stoker.reports import palette
from stoker.reports import shift_summaries as words
from stoker.reports.figures import figures_statement
from stoker.reports.lines import cut_at_holes
from stoker.sensors.shift_log import start_hours
from stoker.web.lifespan import workspace
from stoker.workbooks.result import result_csv, result_workbook

_FEWEST_TO_RANK = 100


def show_answers(answers: Sequence[Answer], files: Sequence[str]) -> None:
    workbook = partial(result_workbook, answers, files, start_hours(workspace()))
    for number, answer in enumerate(answers):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(answer.name), anchor=False, width="stretch")
            name = named_after(files[0], f"_{answer.name}.csv")
            csv = partial(result_csv, answer.prediction)
            offer(_("CSV"), csv, name, key=f"csv-{number}", icon=None)
            if not number:
                name = named_after(files[0], "_result.xlsx")
                offer(_("Download workbook"), workbook, name, type="primary")
        _show_answer(answer, number)


def _show_answer(answer: Answer, number: int) -> None:
    prediction = answer.prediction
    reliable, statement = words.trust_statement(prediction, answer.warning)
    if reliable:
        st.success(plain(statement), icon=":material/verified:")
    else:
        st.warning(plain(statement), icon=":material/warning:")
    for target, estimate in enumerate(prediction.estimates):
        if np.isnan(estimate.predicted).all():
            continue
        course, alarm = prediction.course(estimate), answer.setup.alarm(estimate.tag.name)
        sentences = f"{figures_statement(answer, target)} {words.accuracy_statement(estimate)}"
        st.write(f"**{plain(estimate.tag.name)}**: {plain(sentences)}")
        chart = shift_chart(course, estimate.tag.label, alarm, prediction.model.cleaner.independent)
        show(chart, key=f"shift-{number}-{target}")
    show_instruments(prediction, f"instrument-{number}")
    if len(reasons := words.reason_counts(prediction)):
        show_table(reasons, most_pixels=250)
    for estimate in prediction.estimates:
        if len(errors := words.errors_table(prediction, estimate)):
            title = _("Errors against the measured {tag}").format(tag=estimate.tag.name)
            with st.expander(plain(title)):
                show_table(errors)


def shift_chart(rows: pd.DataFrame, label: str, alarm: Range, independent: bool) -> go.Figure:
    """Independent samples are sorted by prediction if their line would fill the chart."""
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
    return with_alarm(chart, alarm).update_layout(showlegend=True)


def _jumps_about(values: pd.Series) -> bool:
    """Whether neighbours differ about as much as any two rows."""
    known = values.dropna().to_numpy()
    return len(known) >= _FEWEST_TO_RANK and bool(np.diff(known).std() > known.std())


def _add_band(chart: go.Figure, rows: pd.DataFrame) -> None:
    """Plotly's fill runs across blanks, so each unbroken stretch is a closed outline of its own."""
    band = rows.iloc[thin(rows["predicted"].to_numpy(), MOST_POINTS * 3 // 4)]
    lows, highs = (cut_at_holes(band[end], rows.index) for end in ("low", "high"))
    x: list[object] = []
    y: list[float | None] = []
    points = zip(lows.index, lows, highs, strict=True)
    for blank, stretch in groupby(points, key=lambda point: np.isnan(point[1])):
        if not blank:
            places, low, high = zip(*stretch, strict=True)
            x += [*places, *places[::-1], None]
            y += [*high, *low[::-1], None]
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
