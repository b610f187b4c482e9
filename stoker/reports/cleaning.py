"""The periods that a study excludes and the values that it fills, for the page and the workbook."""

import math

import numpy as np
import pandas as pd

from engine.base.formatting import moment
from engine.base.language import _
from engine.reading.context import listed
from engine.study.definition import Study
from engine.study.fills import Fill, find_fills
from engine.study.prepared import Prepared
from engine.study.recipe import Period


def period_ends(period: Period, timed: bool) -> tuple[str, str]:
    """Its first and last time, or its first and last row."""
    start, end = math.ceil(period.start), math.floor(period.end)
    if not timed:
        return moment(max(start, 1)), moment(max(end, 1))
    first, last = (pd.Timestamp(at, unit="ms") for at in (start, end))
    if last - first < pd.Timedelta(hours=1) and (first.second or last.second not in (0, 59)):
        return f"{moment(first)}:{first:%S}", f"{moment(last)}:{last:%S}"
    return moment(first), moment(last)


def followed_sentence(typed: Study, saved: Study) -> str:
    """What a new proposal has changed."""
    before, after = (
        {
            *(_("the input “{tag}”").format(tag=tag) for tag in study.inputs),
            *(_("the running condition {}").format(one) for one in study.recipe.running),
            *(_("the bound {}").format(one) for one in study.recipe.bounds),
        }
        for study in (typed, saved)
    )
    sentences = [_("Other rows now train, so Stoker's proposal has changed.")]
    for sentence, changes in (
        (_("Added: {}."), after - before),
        (_("Dropped: {}."), before - after),
    ):
        if changes:
            sentences.append(sentence.format(listed(sorted(changes))))
    return " ".join(sentences)


def excluded_periods(prepared: Prepared, timed: bool) -> pd.DataFrame:
    periods = sorted(prepared.cleaner.recipe.excluded, key=lambda period: period.start)
    return pd.DataFrame(
        [(*period_ends(one, timed), one.holds(prepared.position).sum()) for one in periods],
        columns=[_("From"), _("Until"), _("Rows")],
    )


def fill_counts(prepared: Prepared) -> pd.DataFrame:
    """Values per tag and kind, for the tags and kinds that have any. Empty if none has."""
    fills = find_fills(prepared)
    counts = pd.DataFrame(
        [np.bincount(column, minlength=len(Fill))[1:] for column in fills.values()],
        pd.Index(list(fills), name=_("Tag")),
        [fill.label for fill in Fill if fill],
    )
    return counts.loc[:, counts.any()].assign(**{_("Total"): counts.sum(axis=1)}).reset_index()


def fill_meanings() -> dict[Fill, str]:
    return {
        Fill.HELD: _("A gap, filled with the last good value."),
        Fill.INTERPOLATED: _("A gap, filled from a line between the values on either side."),
        Fill.ESTIMATED: _("A gap, filled with an estimate from the other tags."),
        Fill.CODE: _("A logger's state code, replaced as if it were a gap."),
        Fill.LIMITS: _("A reading outside its limits, replaced as if it were a gap."),
    }
