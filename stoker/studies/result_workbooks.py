"""What training gave, as workbooks: a study's leaderboard, and one run's rows with their scores."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base.formatting import titled
from engine.base.language import _
from engine.data.split import Part
from engine.data.table import Table
from engine.model.metrics import Metrics
from stoker.reports.delays import span
from stoker.reports.summaries import (
    ABOUT_BANDS,
    band_table,
    describe_settings,
    metrics_table,
    provenance_facts,
)
from stoker.server.workspace import Workspace
from stoker.studies.job_status import job_status, why_no_run
from stoker.studies.leaderboard import column_titles, headline, missing_evidence, ranking, standings
from stoker.studies.review import Review
from stoker.workbooks.sheets import Book, Sheet, fitted_formats, number_format
from store.blobs import DamagedError
from store.database import GoneError
from store.studies import StudyRecord


def leaderboard_workbook(workspace: Workspace, record: StudyRecord, table: Table) -> bytes:
    """Jobs that gave no run have a row too, so that no sheet passes for the whole comparison."""
    book, runs, targets = Book(), ranking(workspace, record.id), record.study.targets
    if not runs:
        raise GoneError
    status = job_status(workspace, record.id)
    jobs = status.unsuccessful + status.active
    absent = pd.DataFrame(
        {
            "run": [job.plan.title for job in jobs],
            "verdict": [why_no_run(job) for job in jobs],
            "seeds": np.array([job.plan.repeats for job in jobs], int),
            "settings": [describe_settings(job.plan.settings) for job in jobs],
        }
    )
    for number, target in enumerate(targets, start=1):
        titles = column_titles(table.units.get(target, ""))
        board = pd.concat([standings(workspace, record.id, runs, target), absent])
        board = board[list(titles)].rename(columns=titles)
        board.insert(1, _("Target"), target)
        title = _("Leaderboard") + (f" {number}" if len(targets) > 1 else "")
        book.table(title, board, fitted_formats(board))

    summary = book.page(_("Summary"), (20, 90))
    summary.heading(_("Leaderboard"), size=18)
    summary.fact(_("Study"), record.name)
    summary.fact(_("Verdict"), headline(workspace, runs))
    for note in (*map(why_no_run, jobs), *missing_evidence(workspace, runs)):
        summary.fact(_("Note"), note)
    return book.save()


def fit_workbook(review: Review, band_tag: str) -> bytes:
    """For every target. The metrics are worked out from the very rows that the workbook holds."""
    reviews = [replace(review, target=at) for at in range(len(review.record.study.targets))]
    # Before a book is begun, which a damaged file would leave half written.
    bands = [one.bands(band_tag) for one in reviews]
    book = Book()
    summary = book.page(_("Summary"), (28, 12, 16, 16, 14, 12))
    summary.heading(_("Measured and predicted values"), size=18)
    for name, note in _notes(review).items():
        summary.fact(name, note)
    for one, banded in zip(reviews, bands, strict=True):
        _write_scores(summary, one, band_table(banded, one.band_label(band_tag), one.tag.unit))
        _write_rows(
            book, _("Values") + (f" {one.target + 1}" if reviews[1:] else ""), one, band_tag
        )

    origin = book.page(_("Model"), (28, 80))
    origin.heading(_("Where the model came from"), size=18)
    try:
        facts = provenance_facts(review.model)
    except DamagedError as error:
        facts = {_("Note"): str(error)}
    for name, fact in facts.items():
        origin.fact(name, fact)
    return book.save()


def _notes(review: Review) -> dict[str, str]:
    """What a reader needs in order to check the figures, or to compare them with the pages'."""
    run, cleaner = review.run, review.prepared.cleaner
    notes = {
        _("Run"): run.name,
        _("Study"): review.record.name,
        _("Rows"): _("Those that cleaning kept. A residual is measured − predicted."),
    }
    if _refitted(review):
        notes[_("Refitted")] = _(
            "These values and metrics are from before the refit. The saved model has since "
            "learned from the test rows too, so its predictions differ."
        )
    if run.plan.repeats > 1:
        notes[_("Seeds")] = _(
            "These are from the seed that validated best. The leaderboard has the mean of all."
        )
    if review.record.study.split.folded:
        notes[_("5-fold")] = _(
            "Each row outside the test is predicted by the fold that did not train on it, so it "
            "is listed under validation, and there is no training part."
        )
    if cleaner.horizon:
        notes[_("Forecast")] = _(
            "Each forecast is made at its row. Its measured value is the one {ahead} later."
        ).format(ahead=span(cleaner.horizon, cleaner.step))
    if cleaner.recipe.mean_rows > 1:
        notes[_("Means")] = _(
            "Each value is a mean of up to {count} rows, ending at its own."
        ).format(count=cleaner.recipe.mean_rows)
    return notes | {_("Errors by band"): _(ABOUT_BANDS)}


def _refitted(review: Review) -> bool:
    """Only the model knows whether the refit that its plan asked for was given up."""
    try:
        return review.model.provenance.refitted
    except DamagedError:
        return review.run.plan.refit


def _write_scores(sheet: Sheet, review: Review, bands: pd.DataFrame) -> None:
    tag, rows = review.tag, review.rows.dropna()
    scores = [
        (part.label, Metrics.of(some["measured"].to_numpy(), some["predicted"].to_numpy()))
        for part in Part
        if len(some := rows[rows["part"] == part])
    ]
    sheet.heading(_("Scores for {tag}").format(tag=tag.label))
    metrics = metrics_table(_("Part"), scores, tag.unit)
    sheet.table(metrics, fitted_formats(metrics))
    sheet.skip(1)
    sheet.table(bands, fitted_formats(bands))


def _write_rows(book: Book, title: str, review: Review, band_tag: str) -> None:
    rows, tag, order = review.rows, review.tag, review.prepared.order
    frame = pd.DataFrame({_("Data row"): order + 1})
    if review.table.time is not None:
        frame.insert(0, _("Time"), review.table.time.to_numpy()[order])
    frame[_("Part")] = np.array([part.label for part in Part])[rows["part"]]
    frame[_("Target")] = tag.name
    names = {"measured": _("Measured"), "predicted": _("Predicted"), "residual": _("Residual")}
    shown, formats = number_format(rows["residual"].std()), {}
    for column, name in names.items():
        frame[titled(name, tag.unit)] = rows[column].to_numpy()
        formats[titled(name, tag.unit)] = shown
    if band_tag:
        label = _("{tag}, for the bands").format(tag=review.band_label(band_tag))
        frame[label] = review.input(band_tag)
        formats[label] = number_format(frame[label].std())
    book.long_table(title, frame[rows["residual"].notna().to_numpy()], formats)
