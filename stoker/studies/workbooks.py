"""A study's cleaned table, with every removal and every filled value."""

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.base.schema import Integers
from engine.data.split import Part
from engine.data.table import Table
from engine.data.tags import Tag, state_names
from engine.study.fills import Fill, find_fills
from engine.study.prepared import Prepared
from engine.study.recipe import Rule
from stoker.reports.cleaning import excluded_periods, fill_counts, fill_meanings
from stoker.reports.summaries import removal_counts
from stoker.workbooks.sheets import Book, fitted_formats

_TINTS = {
    Fill.HELD: "FFF2A8",
    Fill.INTERPOLATED: "BFE8CF",
    Fill.ESTIMATED: "9CC7E3",
    Fill.CODE: "DCC6EE",
    Fill.LIMITS: "F4A582",
}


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
            cleaned[tag.name] = _filled_states(prepared, tag, raw[tag.name], fills[tag.name])
    labels = {tag.name: tag.label for tag in tags}
    tints = {
        at: _tints(prepared, fills[tag.name])
        for at, tag in enumerate(tags, start=place.shape[1])
        if tag.name in fills
    }
    kept = pd.concat([place, cleaned.rename(columns=labels)], axis=1)[prepared.kept]
    book.long_table(_("Cleaned"), kept, tints=tints)

    removed = ~prepared.kept & (prepared.verdict != Rule.AVERAGED)
    why = place[removed].assign(
        **{
            _("Rule"): np.array([rule.label for rule in Rule])[prepared.verdict[removed]],
            _("Tag at fault"): prepared.culprits(removed),
        }
    )
    book.long_table(_("Removed"), pd.concat([why, raw[removed].rename(columns=labels)], axis=1))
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


def _filled_states(prepared: Prepared, tag: Tag, raw: pd.Series, fills: Integers) -> pd.Series:
    """A text tag with its gaps as a model meets them, spelled as in the file."""
    first = prepared.cleaner.column_of(tag.name)
    flags = [prepared.cleaned(first + at) for at in range(tag.width)]
    spellings = raw.groupby(state_names(raw)).first().reindex(tag.states).to_numpy()
    return raw.mask(fills > 0, pd.Series(spellings[np.argmax(flags, axis=0)]))


def _tints(prepared: Prepared, fills: Integers) -> pd.Categorical:
    """For each kept row. One that carries a mean answers for the rows since the last."""
    ends = np.flatnonzero(prepared.kept) + 1
    fills = np.maximum.reduceat(fills[: ends[-1]], np.append(0, ends[:-1]))
    colours: pd.Index = pd.Index([_TINTS[fill] for fill in Fill if fill])
    return pd.Categorical.from_codes(fills - 1, colours)
