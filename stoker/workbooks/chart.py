"""A target's or an input's course over a shift, as a native Excel chart."""

from typing import Any

import numpy as np
import pandas as pd
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.legend import Legend
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import Paragraph, RegularTextRun

from engine.base.language import _
from engine.base.thinning import thin
from engine.model.result import Prediction, TargetResult
from engine.study.recipe import Range
from stoker.reports import palette
from stoker.reports.instruments import Instrument
from stoker.reports.lines import cut_at_holes
from stoker.workbooks.rows import DAY_ZERO, runs
from stoker.workbooks.sheets import Book, fitted_formats

_POINT = 12_700
"""Of line width, in the file's own units."""
_TICK_MINUTES = (1, 5, 15, 30, 60, 120, 240, 480, 1440)
_MOST_TICKS = 6


def course_chart(
    book: Book, title: str, prediction: Prediction, result: TargetResult, alarm: Range
) -> ScatterChart:
    names = {
        "low": _("Low (90%)"),
        "high": _("High (90%)"),
        "measured": _("Measured"),
        "raw": _("Model alone"),
        "predicted": _("Predicted"),
        "floor": _("Low limit"),
        "ceiling": _("High limit"),
    }
    course = prediction.course(result).drop(columns="status")
    course = _thinned(course, course.columns[2:])
    limits = {"floor": alarm.low, "ceiling": alarm.high}
    course = course.assign(**{name: end for name, end in limits.items() if end is not None})
    return _line_chart(book, title, course, names, result.tag.unit)


def instrument_chart(book: Book, title: str, instrument: Instrument) -> ScatterChart:
    course = instrument.course[["estimate", "reading"]].set_axis(["predicted", "measured"], axis=1)
    names = {"predicted": _("From the other tags"), "measured": _("Reading")}
    return _line_chart(book, title, _thinned(course, course.columns), names, instrument.tag.label)


def _thinned(course: pd.DataFrame, by: pd.Index) -> pd.DataFrame:
    kept = np.unique(np.concatenate([thin(course[name].to_numpy()) for name in by]))
    return cut_at_holes(course.iloc[kept], course.index)


def _line_chart(
    book: Book, title: str, course: pd.DataFrame, names: dict[str, str], y_title: str
) -> ScatterChart:
    """Its points go on a sheet of their own. They must be in time order and thinned, since Excel
    joins points as they are listed and draws them all.
    """
    along = _("Time") if isinstance(course.index, pd.DatetimeIndex) else _("Row")
    points = course.rename(columns=names).reset_index(names=along)
    sheet = book.table(title, points, fitted_formats(points))

    chart = ScatterChart(scatterStyle="lineMarker")
    x = Reference(sheet.worksheet, min_col=1, min_row=2, max_row=sheet.rows)
    for column, name in enumerate(course.columns, start=2):
        y = Reference(sheet.worksheet, min_col=column, min_row=1, max_row=sheet.rows)
        series, colour = Series(y, x, title_from_data=True), palette.LINES[name].lstrip("#")
        series.smooth, series.marker.symbol = False, "none"
        line = series.graphicalProperties.line
        if name == "measured" and course[name].count() < len(course) / 2:  # Lone lab values.
            series.marker.symbol, series.marker.size, line.noFill = "circle", 5, True
            series.marker.graphicalProperties = GraphicalProperties(solidFill=colour)
        else:
            line.solidFill, line.width = colour, _POINT * (4 if name == "predicted" else 1) // 2
        chart.series.append(series)

    chart.width, chart.height, chart.display_blanks, chart.roundedCorners = 19, 7.5, "gap", False
    chart.legend = Legend(legendPos="b", overlay=False)
    chart.y_axis.title, chart.y_axis.number_format = _title(y_title) if y_title else None, "General"
    faint = GraphicalProperties(ln=LineProperties(solidFill="E3E7EB"))
    chart.y_axis.majorGridlines, chart.x_axis.majorGridlines = ChartLines(faint), None
    if (extent := course.max().max() - course.min().min()) > 0:  # Or the axis may start at zero.
        tick = 10 ** np.floor(np.log10(extent))
        chart.y_axis.scaling.min = np.floor(course.min().min() / tick) * tick
    chart.x_axis.tickLblPos = "low"
    chart.x_axis.delete = chart.y_axis.delete = False  # openpyxl leaves axes hidden in Excel.
    if isinstance(course.index, pd.DatetimeIndex) and len(course):
        _fit_time_axis(chart.x_axis, course.index[0], course.index[-1])
    return chart


def _title(text: str) -> Title:
    """Unless told otherwise, Excel may draw it over the plot."""
    line = Paragraph(r=[RegularTextRun(t=run) for run in runs(text)])
    return Title(Text(rich=RichText(p=[line])), overlay=False)


def _fit_time_axis(axis: Any, start: pd.Timestamp, end: pd.Timestamp) -> None:
    """Left alone, Excel ticks at tenths of a day."""
    least = (end - start) / pd.Timedelta(minutes=_MOST_TICKS)
    minutes = next((tick for tick in _TICK_MINUTES if tick >= least), 1440 * np.ceil(least / 1440))
    tick = f"{min(minutes, 1440):.0f}min"
    ends = start.floor(tick), (end + pd.Timedelta(seconds=1)).ceil(tick)
    axis.scaling.min, axis.scaling.max = ((end - DAY_ZERO) / pd.Timedelta(days=1) for end in ends)
    axis.majorUnit = minutes / 1440
    axis.number_format = "mm-dd hh:mm" if minutes < 1440 else "yyyy-mm-dd"
