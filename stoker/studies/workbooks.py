"""A study's leaderboard, and its cleaned table with every removal."""

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.data.split import Part
from engine.data.table import Table
from engine.study.prepared import Prepared
from engine.study.recipe import Rule
from stoker.reports.summaries import removal_counts
from stoker.server.workspace import Workspace
from stoker.studies.leaderboard import column_titles, ranking, standings
from stoker.workbooks.sheets import EXCEL_ROWS, Book, fitted_formats
from store.studies import StudyRecord


def leaderboard_workbook(workspace: Workspace, record: StudyRecord, table: Table) -> bytes:
    book, runs, targets = Book(), ranking(workspace, record.id), record.study.targets
    for number, target in enumerate(targets, start=1):
        titles = column_titles(table.units.get(target, ""))
        board = standings(workspace, record.id, runs, target)[list(titles)].rename(columns=titles)
        board.insert(1, _("Target"), target)
        title = _("Leaderboard") + (f" {number}" if len(targets) > 1 else "")
        book.table(title, board, fitted_formats(board))
    return book.save()


def cleaning_workbook(table: Table, prepared: Prepared) -> bytes:
    book, cleaner = Book(), prepared.cleaner
    summary = book.page(_("Summary"), (30, 14, 14, 14, 14))
    summary.heading(_("Cleaning"), size=18)
    summary.fact(_("Recipe"), " ".join(cleaner.recipe.sentences(cleaner.independent)))
    summary.skip(1)
    counts = removal_counts(prepared)
    summary.table(counts, fitted_formats(counts))

    place = pd.DataFrame({_("Data row"): prepared.order + 1})
    if table.time is not None:
        place.insert(0, _("Time"), table.time.to_numpy()[prepared.order])
    place[_("Part")] = np.array([part.label for part in Part])[prepared.part]
    tags = dict.fromkeys(cleaner.inputs + cleaner.targets)
    raw = table.values[[tag.name for tag in tags]].iloc[prepared.order].reset_index(drop=True)

    cleaned = raw.copy()
    for tag in tags:
        if not tag.states:
            cleaned[tag.name] = prepared.cleaned(cleaner.column_of(tag.name))
    labels = {tag.name: tag.label for tag in tags}
    _table(
        book,
        _("Cleaned"),
        pd.concat([place, cleaned.rename(columns=labels)], axis=1)[prepared.kept],
    )

    removed = ~prepared.kept & (prepared.verdict != Rule.AVERAGED)
    why = place[removed].assign(
        **{
            _("Rule"): np.array([rule.label for rule in Rule])[prepared.verdict[removed]],
            _("Tag at fault"): prepared.culprits(removed),
        }
    )
    _table(book, _("Removed"), pd.concat([why, raw[removed].rename(columns=labels)], axis=1))
    return book.save()


def _table(book: Book, title: str, frame: pd.DataFrame) -> None:
    """There is no CSV to ask for instead, so rows that do not fit go on to a further sheet."""
    most = EXCEL_ROWS - 1
    for number, start in enumerate(range(0, max(len(frame), 1), most), start=1):
        book.table(f"{title} {number}" if start else title, frame.iloc[start : start + most])
