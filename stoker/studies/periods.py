"""Excluded periods, as people type or drag them."""

import re
from contextlib import suppress
from unicodedata import normalize

import pandas as pd

from engine.base.errors import InputError
from engine.base.language import _
from engine.study.recipe import Period

# The year comes first, since 01/02/2024 could be either of two days.
_TIME = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T]*(?<!\d)(\d\d?):(\d\d)(?::(\d\d))?)?"
)
_LENGTHS = {3: "1D", 5: "1min", 6: "1s"}


def read_period(start: str, end: str, timed: bool) -> Period:
    """Both ends count in full: a period that ends on a day takes in all of that day."""
    read = _read_time if timed else _read_row
    first, last = (read(normalize("NFKC", text).strip()) for text in (start, end))
    if first.start > last.end:
        raise InputError(_("The period ends before it starts."))
    return Period(start=first.start, end=last.end)


def _read_time(text: str) -> Period:
    with suppress(ValueError):
        if match := _TIME.fullmatch(text):
            parts = [part.zfill(2) for part in match.groups() if part]
            start = pd.Timestamp("".join(parts[:3]) + "T" + ":".join(parts[3:] or ["00"]))
            length = pd.Timedelta(_LENGTHS[len(parts)])
            first, after = (1000 * time.timestamp() for time in (start, start + length))
            return Period(start=first, end=after - 1)
    raise InputError(
        _("Drag across the chart, or type both ends with the year first, as in 2025-01-31 08:00.")
    )


def _read_row(text: str) -> Period:
    if not re.fullmatch(r"\d{1,12}", digits := text.replace(",", "")):
        raise InputError(_("Drag across the chart, or type the numbers of the first and last row."))
    return Period(start=int(digits), end=int(digits))
