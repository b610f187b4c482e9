"""A shift's result, as a workbook to hand to a manager or as CSV for a program."""

from collections.abc import Sequence

import numpy as np
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter

from engine.formatting import period
from engine.language import _
from engine.prediction import Prediction, TargetResult
from engine.split import Part
from engine.trust import Status
from stoker.summaries import (
    accuracy_statement,
    level_statement,
    metrics_table,
    provenance_facts,
    reason_counts,
    score_table,
    trust_statement,
)
from stoker.workbooks.chart import course_chart
from stoker.workbooks.sheets import Book, Sheet, fitted_formats, number_format

_WIDTHS = (28, 12, 16, 16, 14, 14)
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
        if number > 1:
            summary.new_page()
        summary.heading(estimate.tag.label)
        if not np.isnan(estimate.predicted).all():
            _write_target(summary, prediction, estimate)
            chart = course_chart(book, _("Chart {}").format(number), prediction, estimate)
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


def _write_target(sheet: Sheet, prediction: Prediction, estimate: TargetResult) -> None:
    tag = estimate.tag
    sheet.fact(_("Predicted"), level_statement(estimate))
    sheet.fact(_("Accuracy"), accuracy_statement(estimate))
    if estimate.metrics():
        compared = {
            _("This shift"): estimate.metrics(),
            _("Its ok rows"): estimate.metrics(prediction.rows(Status.OK)),
            **estimate.rivals(),
            _("The model's test"): prediction.model.provenance.metrics(tag.name, Part.TEST),
        }
        rows = [(name, metrics) for name, metrics in compared.items() if metrics]
        table = metrics_table(_("Against measurements"), rows, tag.unit)
        sheet.skip(1)
        sheet.table(table, fitted_formats(table))
