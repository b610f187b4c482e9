"""A shift's result, as a workbook to hand to a manager or as CSV for a program."""

import codecs
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from openpyxl.chart import ScatterChart
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter
from pyarrow import csv

from engine.analysis.figures import USUAL_HOURS, Answer
from engine.base.formatting import period
from engine.base.language import N_, _
from engine.data.split import Part
from engine.model.result import Prediction
from engine.model.trust import Status
from engine.reading.context import listed
from stoker.reports import shift_summaries as words
from stoker.reports.figures import figures_statement, shifts_table, worst_table
from stoker.reports.instruments import MOST_DRAWN, instruments_table, instruments_to_check
from stoker.reports.summaries import provenance_facts, score_table
from stoker.workbooks.chart import course_chart, instrument_chart
from stoker.workbooks.sheets import Book, Sheet, check_rows, fitted_formats, number_format

_WIDTHS = (26, 11, 12, 12, 11, 11, 11, 9)
_CHART_ROWS = 16
_MOST_REASONS = 4
_MOST_SHIFTS = 4
_ENDINGS = (N_("_predicted"), N_("_low"), N_("_high"), N_("_raw"), N_("_residual"), N_("_outcome"))
_STATUS_FILLS = {Status.CAUTION: "FFE9B3", Status.NO_PREDICTION: "F6CBC4"}


def result_csv(prediction: Prediction) -> bytes:
    frame = prediction.frame()
    columns = [_csv_column(column) for _name, column in frame.items()]
    # The byte-order mark tells Excel that this is UTF-8.
    (content := io.BytesIO()).write(codecs.BOM_UTF8)
    csv.write_csv(pa.table(columns, _inert(frame.columns.to_series()).tolist()), content)
    return content.getvalue()


def _csv_column(column: pd.Series) -> Any:
    if column.dtype.kind == "M":
        is_whole = not column.dt.microsecond.any()
        return pa.array(column.dt.as_unit("s" if is_whole else "ms"))
    return pa.array(column if column.dtype.kind in "fiu" else _inert(column).replace("", None))


def _inert(texts: pd.Series) -> pd.Series:
    """A spreadsheet would run text that starts like a formula."""
    return texts.astype("str").str.replace(r"^(\s*[-=+@]|[\t\r])", r"'\1", regex=True)


def result_workbook(
    answers: Sequence[Answer], files: Sequence[str], hours: Sequence[int] = USUAL_HOURS
) -> bytes:
    """The summary has one printed page for each target of each sensor."""
    check_rows(max(len(answer.prediction.shift) for answer in answers))
    book = Book()
    summary = book.page(_("Summary"), _WIDTHS)
    for number, answer in enumerate(answers, start=1):
        ending = f" {number}" if number > 1 else ""
        _write_rows(book, _("Predictions") + ending, answer.prediction)
        _write_model(book.page(_("Model") + ending, _WIDTHS), answer.prediction)
    pages = [(one, target) for one in answers for target in range(len(one.prediction.estimates))]
    for number, (answer, target) in enumerate(pages, start=1):
        prediction, estimate = answer.prediction, answer.prediction.estimates[target]
        if number > 1:
            summary.new_page()
        _write_heading(summary, answer, files)
        summary.heading(estimate.tag.label)
        if not np.isnan(estimate.predicted).all():
            alarm = answer.setup.alarm(estimate.tag.name)
            chart = course_chart(book, _("Chart {}").format(number), prediction, estimate, alarm)
            shifts = shifts_table(answer, target, hours)
            if len(shifts) > _MOST_SHIFTS:  # Too many for the page, so they get a sheet.
                book.table(_("Shifts {}").format(number), shifts, fitted_formats(shifts))
                shifts = shifts_table(answer, target, None)
            _write_figures(summary, answer, target, shifts, chart)
    for number, answer in enumerate(answers, start=1):
        _write_instruments(book, number, answer.prediction)
    return book.save()


def _write_heading(sheet: Sheet, answer: Answer, files: Sequence[str]) -> None:
    prediction = answer.prediction
    sheet.heading(_("Shift result: {name}").format(name=answer.name), size=18)
    sheet.fact(_("File"), ", ".join(files))
    if prediction.time is not None and prediction.time.notna().any():
        sheet.fact(_("Period"), period(prediction.time.min(), prediction.time.max()))
    sheet.fact(_("How far to trust it"), words.trust_statement(prediction, answer.warning)[1])
    if names := [one.tag.name for one in instruments_to_check(prediction)]:
        sheet.fact(_("Instruments to check"), listed(names))
    reasons = words.reason_counts(prediction).to_numpy()
    for status, reason, rows in reasons[:_MOST_REASONS]:
        sheet.fact(f"{status} ({rows:,})", reason)
    if others := reasons[_MOST_REASONS:, 2].sum():
        sheet.fact(_("Other reasons ({:,})").format(others), _("See the rows themselves."))


def _write_figures(
    sheet: Sheet, answer: Answer, target: int, shifts: pd.DataFrame, chart: ScatterChart
) -> None:
    prediction, estimate = answer.prediction, answer.prediction.estimates[target]
    sheet.fact(_("Predicted"), figures_statement(answer, target))
    sheet.fact(_("Accuracy"), words.accuracy_statement(estimate))
    sheet.worksheet.add_chart(chart, f"A{sheet.rows + 2}")
    sheet.skip(_CHART_ROWS)
    for table in (
        shifts,
        worst_table(answer, target),
        words.errors_table(prediction, estimate),
    ):
        if len(table):
            sheet.skip(1)
            sheet.table(table, fitted_formats(table))


def _write_instruments(book: Book, sensor: int, prediction: Prediction) -> None:
    if not (instruments := instruments_to_check(prediction)):
        return
    sheet = book.page(_("Instruments") + f" {sensor}" * (sensor > 1), (24, 30, 18, 18, 10))
    sheet.heading(_("Instruments to check"), size=18)
    sheet.table(instruments_table(instruments))
    drawn = [one for one in instruments if not one.tag.states][:MOST_DRAWN]
    for number, instrument in enumerate(drawn, start=1):
        title = _("Readings") + f" {sensor}.{number}"
        sheet.worksheet.add_chart(instrument_chart(book, title, instrument), f"A{sheet.rows + 2}")
        sheet.skip(_CHART_ROWS)


def _write_rows(book: Book, title: str, prediction: Prediction) -> None:
    """The columns are those of the CSV, in the reader's language."""
    frame = prediction.frame()
    labels = dict(zip(Status, (_("ok"), _("caution"), _("no prediction")), strict=True))
    frame["status"] = frame["status"].map(labels)
    names = {"status": _("status"), "reason": _("reason"), "forecast_for": _("forecast_for")}
    formats: dict[str, str] = {}
    for estimate in prediction.estimates:
        tested = prediction.model.provenance.metrics(estimate.tag.name, Part.TEST)
        for ending in _ENDINGS:
            names[estimate.tag.name + ending] = estimate.tag.name + _(ending)
        for name, _values in estimate.columns():
            formats[names.get(name, name)] = number_format(tested.rmse)
    sheet = book.table(title, frame.rename(columns=names), formats)
    column = get_column_letter(list(frame.columns).index("status") + 1)
    for status, colour in _STATUS_FILLS.items():
        fill = PatternFill("solid", bgColor=colour)
        sheet.worksheet.conditional_formatting.add(
            f"{column}2:{column}{sheet.rows}",
            CellIsRule(operator="equal", formula=[f'"{labels[status]}"'], fill=fill),  # type: ignore[no-untyped-call]
        )


def _write_model(sheet: Sheet, prediction: Prediction) -> None:
    sheet.heading(_("Where the model came from"), size=18)
    for name, fact in provenance_facts(prediction.model).items():
        sheet.fact(name, fact)
    for index, estimate in enumerate(prediction.estimates):
        sheet.heading(_("Scores for {tag}").format(tag=estimate.tag.label))
        scores = score_table(prediction.model, index)
        sheet.table(scores, fitted_formats(scores))
