"""Ambiguous dates, settled from their whole column: the order of their parts, and the year."""

from collections.abc import Mapping

import numpy as np

from engine.base.language import _
from engine.base.schema import Floats, Mask
from engine.reading.context import Context, Question
from engine.reading.times.stamps import DAY, DOTTED, Stamps, midnights

# Stand-ins for a year that is not given; the second has a 29 February.
COMMON_YEAR, LEAP_YEAR = 2001, 2000


def settle_dates(
    stamps: Stamps, clock: Floats, reference: Floats | None, context: Context
) -> Floats:
    """Each cell's midnight. `reference` holds the same times from another column, if any."""
    year_first = _is_year_first(stamps, context)

    def read(day_first: bool) -> Floats:
        year, month, day = stamps.calendar(day_first=day_first, year_first=year_first)
        return midnights(np.where(np.isnan(year), LEAP_YEAR, year), month, day)

    day_first = context.options.day_first
    unsure = stamps.is_open & ~(year_first & stamps.has_short_year)
    if unsure.any():
        readings = {first: read(first) + clock for first in (True, False)}
        if day_first is None:
            day_first = _evident_order(readings, reference)
        if day_first is None:
            # No country writes the month first with dots.
            day_first = True if (stamps.order == DOTTED).any() else context.habits.day_first
        differ = np.flatnonzero(unsure & (stamps.fields[:, 0] != stamps.fields[:, 1]))
        _check_order(stamps.fields[differ], day_first, context)
    context.decided["day_first"] = day_first
    year, month, day = stamps.calendar(day_first=bool(day_first), year_first=year_first)
    if unsure.any():
        month, day = _unswapped(year, month, day, unsure, context)
    yearless = stamps.has_date & np.isnan(year)
    if yearless.sum() > stamps.has_date.sum() / 2:
        year[yearless] = _years(month[yearless], day[yearless], context)
    return midnights(year, month, day)


def _is_year_first(stamps: Stamps, context: Context) -> bool:
    """In 24/03/01 the year is the end that changes less."""
    if not stamps.has_short_year.any():
        return False
    first, middle, last = (len(np.unique(f)) for f in stamps.fields[stamps.has_short_year].T)
    year_first = context.options.year_first
    if year_first is None:
        could_be = stamps.fields[stamps.has_short_year].max(axis=0) <= (99, 12, 31)
        recent = stamps.fields[stamps.has_short_year, 0].min() > 12
        shown = first < last >= middle if first != last else bool(context.habits.year_first)
        year_first = bool(shown and recent and could_be.all())
    if year_first:
        context.notes.append(_("Dates are read as year, month, day."))
    context.decided["year_first"] = year_first
    return year_first


def _evident_order(readings: Mapping[bool, Floats], reference: Floats | None) -> bool | None:
    def real_days(times: Floats) -> int:
        return int(np.isfinite(times).sum())

    def near_reference(times: Floats) -> int:
        return 0 if reference is None else int((abs(times - reference) < DAY).sum())

    def unbroken_nights(times: Floats) -> int:
        # Only the right order runs on through midnight without a jump of a month.
        times = np.unique(times[np.isfinite(times)])
        steps, nights = np.diff(times), np.diff(times // DAY) > 0
        return 0 if nights.all() else int((steps[nights] <= DAY).sum())

    for evidence in (real_days, near_reference, unbroken_nights):
        day_first, month_first = evidence(readings[True]), evidence(readings[False])
        if day_first != month_first:
            return day_first > month_first
    return None


def _check_order(fields: Floats, day_first: bool | None, context: Context) -> None:
    if not len(fields):
        return

    def example(at: int) -> str:
        return "/".join(f"{part:02.0f}" for part in fields[at] if not np.isnan(part))

    if day_first is None:
        message = _("The date “{date}” can be read with the day or the month first. Choose which.")
        raise Question(message.format(date=example(0)), "day_first")
    months, days = fields[:, int(day_first)], fields[:, int(not day_first)]
    if len(contrary := np.flatnonzero((months > 12) & (days <= 12))):
        message = _(
            "The date “{date}” does not fit the order of day and month used for the others. "
            "Choose the other order, or write all dates the same way."
        )
        raise Question(message.format(date=example(contrary[0])), "day_first")
    context.notes.append(
        _("Dates are read with the day before the month.")
        if day_first
        else _("Dates are read with the month before the day.")
    )


def _unswapped(
    year: Floats, month: Floats, day: Floats, is_text: Mask, context: Context
) -> tuple[Floats, Floats]:
    """Given dates in a foreign order, Excel swaps days up to 12 and leaves the rest as text."""
    if not np.array_equal(is_text, day > 12):
        return month, day
    swapped = np.where(is_text, month, day), np.where(is_text, day, month)

    def total_jumps(month: Floats, day: Floats) -> float:
        return float(np.nansum(abs(np.diff(midnights(year, month, day)))))

    if total_jumps(*swapped) >= total_jumps(month, day) / 2:
        return month, day
    context.notes.append(_("Excel had swapped day and month in some dates. They are swapped back."))
    return swapped


def _years(month: Floats, day: Floats, context: Context) -> Floats:
    """The year turns where the month jumps by more than half a year."""
    passed = (np.unwrap(month, period=12, discont=9) - 1) // 12
    passed -= passed.min()
    leap_days = passed[(month == 2) & (day == 29)]
    given = context.options.year or context.habits.year
    first = given or (int(LEAP_YEAR - leap_days[0]) if len(leap_days) else COMMON_YEAR)
    message = _("The dates have no year, so they are taken to start in {year}.")
    context.notes.append(message.format(year=first))
    context.decided["year"] = given
    return first + passed
