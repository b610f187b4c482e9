"""A shift's result, as a workbook to hand to a manager or as CSV for a program."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter

from engine.formatting import period
from engine.language import _
from engine.prediction import Estimate, Prediction
from engine.split import Part
from engine.thinning import thin
from engine.trust import Status
from stoker import palette
from stoker.summaries import (
    accuracy_statement,
    level_statement,
    metrics_table,
    provenance_facts,
    reason_counts,
    score_table,
    trust_statement,
)
from stoker.workbooks.sheets import Book, Sheet, fitted_formats, number_format

_WIDTHS = (24, 12, 16, 16, 14, 14)
_CHART_ROWS = 17
_MOST_REASONS = 5
_STATUS_FILLS = {Status.CAUTION: "FFE9B3", Status.NO_PREDICTION: "F6CBC4"}


def result_csv(prediction: Prediction) -> bytes:
    def as_text(cell: object) -> object:
        """A spreadsheet would run text that starts like a formula."""
        risky = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{cell}" if risky else cell

    frame = prediction.frame()
    for name in frame.select_dtypes(exclude=["number", "datetime"]):
        frame[name] = frame[name].map(as_text)
    # The byte-order mark tells Excel that this is UTF-8.
    return frame.rename(columns=as_text).to_csv(index=False).encode("utf-8-sig")


def result_workbook(prediction: Prediction, files: Sequence[str]) -> bytes:
    book = Book()
    summary = book.page(_("Summary"), _WIDTHS)
    _write_rows(book, prediction)
    _write_model(book.page(_("Model"), _WIDTHS), prediction)

    summary.heading(_("Shift result"), size=18)
    summary.fact(_("File"), ", ".join(files))
    if prediction.time is not None and prediction.time.notna().any():
        summary.fact(_("Period"), period(prediction.time.min(), prediction.time.max()))
    summary.fact(_("How far to trust it"), trust_statement(prediction)[1])
    for status, reason, rows in reason_counts(prediction).to_numpy()[:_MOST_REASONS]:
        summary.fact(f"{status.capitalize()} ({rows:,})", reason)
    for number, estimate in enumerate(prediction.estimates, start=1):
        summary.heading(estimate.tag.label)
        if not np.isnan(estimate.predicted).all():
            _write_target(summary, prediction, estimate)
            points = book.table(_("Chart {}").format(number), _chart_points(prediction, estimate))
            chart = _chart(points, estimate, prediction.time is not None)
            summary.worksheet.add_chart(chart, f"A{summary.rows + 2}")
            summary.skip(_CHART_ROWS)
    return book.save()


def _write_rows(book: Book, prediction: Prediction) -> None:
    frame = prediction.frame()
    formats: dict[str, str] = {}
    for estimate in prediction.estimates:
        tested = prediction.model.provenance.metrics(estimate.tag.name, Part.TEST)
        formats |= {name: number_format(tested.rmse) for name, _values in estimate.columns()}
    sheet = book.table(_("Predictions"), frame, formats)
    column = get_column_letter(list(frame.columns).index("status") + 1)
    for status, colour in _STATUS_FILLS.items():
        fill = PatternFill("solid", bgColor=colour)
        sheet.worksheet.conditional_formatting.add(
            f"{column}2:{column}{sheet.rows}",
            CellIsRule(operator="equal", formula=[f'"{status}"'], fill=fill),  # type: ignore[no-untyped-call]
        )


def _write_model(sheet: Sheet, prediction: Prediction) -> None:
    sheet.heading(_("Where the model came from"), size=18)
    for name, fact in provenance_facts(prediction.model).items():
        sheet.fact(name, fact)
    for index, estimate in enumerate(prediction.estimates):
        sheet.heading(_("Scores for {tag}").format(tag=estimate.tag.label))
        scores = score_table(prediction.model, index)
        sheet.table(scores, fitted_formats(scores))


def _write_target(sheet: Sheet, prediction: Prediction, estimate: Estimate) -> None:
    tag = estimate.tag
    sheet.fact(_("Predicted"), level_statement(estimate))
    sheet.fact(_("Accuracy"), accuracy_statement(estimate))
    if estimate.metrics():
        compared = {
            _("This shift"): estimate.metrics(),
            _("Its ok rows"): estimate.metrics(prediction.rows(Status.OK)),
            _("The model's test"): prediction.model.provenance.metrics(tag.name, Part.TEST),
        }
        rows = [(name, metrics) for name, metrics in compared.items() if metrics]
        table = metrics_table(_("Against measurements"), rows, tag.unit)
        sheet.skip(1)
        sheet.table(table, fitted_formats(table))


def _chart_points(prediction: Prediction, estimate: Estimate) -> pd.DataFrame:
    """In time order and thinned, since Excel joins points as they are listed and draws them all."""
    titles = {
        "low": _("Low (90%)"),
        "high": _("High (90%)"),
        "measured": _("Measured"),
        "predicted": _("Predicted"),
    }
    points = prediction.course(estimate).drop(columns="status")
    rows = np.unique(np.concatenate([thin(points[name].to_numpy()) for name in points.columns[2:]]))
    along = _("Row") if prediction.time is None else _("Time")
    return points.iloc[rows].rename(columns=titles).reset_index(names=along)


def _chart(points: Sheet, estimate: Estimate, timed: bool) -> ScatterChart:
    chart = ScatterChart(scatterStyle="lineMarker")
    chart.width, chart.height, chart.display_blanks = 19, 8, "gap"
    chart.roundedCorners = False
    colours = [palette.BAND, palette.BAND, palette.MEASURED, palette.PREDICTED]
    if estimate.measured is None:
        colours.remove(palette.MEASURED)
    along = Reference(points.worksheet, min_col=1, min_row=2, max_row=points.rows)
    for column, colour in enumerate(colours, start=2):
        values = Reference(points.worksheet, min_col=column, min_row=1, max_row=points.rows)
        series = Series(values, along, title_from_data=True)
        series.smooth, series.marker.symbol = False, "none"
        line = series.graphicalProperties.line
        if colour == palette.MEASURED:  # As dots, so that lone lab values show.
            series.marker.symbol, series.marker.size, line.noFill = "circle", 2, True
            series.marker.graphicalProperties = GraphicalProperties(solidFill=colour[1:])
        else:
            line.solidFill, line.width = colour[1:], 19050 if colour == palette.PREDICTED else 6350
        chart.series.append(series)
    chart.legend.position = "b"  # type: ignore[union-attr]
    chart.y_axis.title = estimate.tag.unit or None
    chart.y_axis.number_format = "General"
    faint = GraphicalProperties(ln=LineProperties(solidFill="E3E7EB"))
    chart.y_axis.majorGridlines = ChartLines(faint)
    chart.x_axis.number_format = "mm-dd hh:mm" if timed else "0"
    chart.x_axis.majorGridlines, chart.x_axis.tickLblPos = None, "low"
    chart.x_axis.delete = chart.y_axis.delete = False  # openpyxl leaves axes hidden in Excel.
    return chart
