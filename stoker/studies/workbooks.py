"""A study's leaderboard, and its cleaned table with every removal."""

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.base.schema import Integers
from engine.data.split import Part
from engine.data.table import Table
from engine.data.tags import Tag
from engine.study.fills import Fill, find_fills
from engine.study.prepared import Prepared
from engine.study.recipe import Rule
from stoker.reports.cleaning import excluded_periods, fill_counts, fill_meanings
from stoker.reports.summaries import removal_counts
from stoker.server.workspace import Workspace
from stoker.studies.leaderboard import column_titles, ranking, standings
from stoker.workbooks.sheets import EXCEL_ROWS, Book, fitted_formats
from store.studies import StudyRecord

_TINTS = {
    Fill.HELD: "FFF2A8",
    Fill.INTERPOLATED: "BFE8CF",
    Fill.ESTIMATED: "9CC7E3",
    Fill.CODE: "DCC6EE",
    Fill.LIMITS: "F4A582",
}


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
    book, cleaner, fills = Book(), prepared.cleaner, find_fills(prepared)
    _write_summary(book, prepared, fills, table.time is not None)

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
        elif tag.name in fills:
            cleaned[tag.name] = raw[tag.name].mask(fills[tag.name] > 0, _states(prepared, tag))
    labels = {tag.name: tag.label for tag in tags}
    tints = {
        at: _tints(prepared, fills[tag.name])
        for at, tag in enumerate(tags, start=place.shape[1])
        if tag.name in fills
    }
    kept = pd.concat([place, cleaned.rename(columns=labels)], axis=1)[prepared.kept]
    _table(book, _("Cleaned"), kept, tints)

    removed = ~prepared.kept & (prepared.verdict != Rule.AVERAGED)
    why = place[removed].assign(
        **{
            _("Rule"): np.array([rule.label for rule in Rule])[prepared.verdict[removed]],
            _("Tag at fault"): prepared.culprits(removed),
        }
    )
    _table(book, _("Removed"), pd.concat([why, raw[removed].rename(columns=labels)], axis=1), {})
    return book.save()


def _write_summary(book: Book, prepared: Prepared, fills: dict[str, Integers], timed: bool) -> None:
    sheet, cleaner = book.page(_("Summary"), (36, 18, 13, 13, 13, 13, 13)), prepared.cleaner
    sheet.heading(_("Cleaning"), size=18)
    sheet.fact(_("Recipe"), " ".join(cleaner.recipe.sentences(cleaner.independent)))
    sheet.skip(1)
    sheet.table(counts := removal_counts(prepared), fitted_formats(counts))
    if cleaner.recipe.excluded:
        sheet.heading(_("Excluded periods"))
        sheet.table(periods := excluded_periods(prepared, timed), fitted_formats(periods))
    if not fills:
        return
    counts = fill_counts(prepared)
    sheet.heading(_("Filled and replaced values"))
    note = _("On the sheet “{sheet}”, these colours mark them, or the means that they went into.")
    sheet.fact(_("Colours"), note.format(sheet=_("Cleaned")))
    for fill, meaning in fill_meanings().items():
        if fill.label in counts:
            sheet.fact(fill.label, meaning, _TINTS[fill])
    sheet.skip(1)
    sheet.table(counts, fitted_formats(counts))


def _states(prepared: Prepared, tag: Tag) -> pd.Series:
    """A text tag as a model meets it."""
    first = prepared.cleaner.column_of(tag.name)
    flags = [prepared.cleaned(first + at) for at in range(tag.width)]
    return pd.Series(np.array(tag.states, object)[np.argmax(flags, axis=0)])


def _tints(prepared: Prepared, fills: Integers) -> pd.Categorical:
    """For each kept row. One that carries a mean answers for the rows since the last."""
    ends = np.flatnonzero(prepared.kept) + 1
    fills = np.maximum.reduceat(fills[: ends[-1]], np.append(0, ends[:-1]))
    colours: pd.Index = pd.Index([_TINTS[fill] for fill in Fill if fill])
    return pd.Categorical.from_codes(fills - 1, colours)


def _table(book: Book, title: str, frame: pd.DataFrame, tints: dict[int, pd.Categorical]) -> None:
    """There is no CSV to ask for instead, so rows that do not fit go on to a further sheet."""
    most = EXCEL_ROWS - 1
    for number, start in enumerate(range(0, max(len(frame), 1), most), start=1):
        name, rows = f"{title} {number}" if start else title, slice(start, start + most)
        book.table(name, frame.iloc[rows], tints={at: one[rows] for at, one in tints.items()})
