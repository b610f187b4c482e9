"""Columns that say whether a reading can be trusted. Bad readings are blanked in place."""

import re
from typing import Any

import numpy as np
import pandas as pd

from engine.base.language import _
from engine.base.schema import Mask
from engine.reading.context import quoted
from engine.reading.grid import FLAGGED
from engine.reading.layout.block import Section
from engine.reading.matching import key
from engine.reading.words import (
    GOOD,
    NOT_GOOD,
    QUALITY_NAME,
    VALUE_NAME,
    any_of,
    are,
    entries,
    is_a,
)

# The usual codes for good quality in WinCC and OPC. Every code from 128 to 255 is good.
GOOD_CODES = (128, 192)
# The flags of WinCC and PI, with the mark of a good reading.
_GOOD_MARKS = {"validity": "1", "good": "1", "questionable": "0"}
_MARKED = re.compile(rf"(.*?)[ ._:(-]*(?:{QUALITY_NAME}|(?<=[._])q)\)?(?:_\d+)?", re.IGNORECASE)


def without_qualities(section: Section) -> list[int]:
    """Apply the quality columns of a wide table, and give the columns that remain tags."""
    applied = []
    for column, tags in _quality_columns(section).items():
        if (bad := _bad_rows(section, column)) is not None:
            _blank(section, bad, column, tags)
            applied.append(column)
    _report(section, applied)
    return [column for column in section.columns if column not in applied]


def apply_row_quality(section: Section, value: int) -> None:
    """In a long table a quality column cannot be a state, so unknown marks are applied too."""
    names = section.header.names
    columns = [column for column in section.columns if is_a(QUALITY_NAME, names[column])]
    for column in columns:
        if (bad := _bad_rows(section, column)) is None:
            labels = section.body.labels(column)
            good = _GOOD_MARKS.get(key(names[column])) or _likely_good(labels)
            bad = ~are(f"|{GOOD}|{any_of([good])}", labels)
        _blank(section, bad, column, [value])
    _report(section, columns)


def _likely_good(labels: Any) -> str:
    counts = pd.Series(labels, dtype="str").value_counts().drop("", errors="ignore")
    return "" if counts.empty or any(is_a(GOOD, mark) for mark in counts.index) else counts.index[0]


def _quality_columns(section: Section) -> dict[int, list[int]]:
    """For each column named like a quality, the tags that it would apply to."""
    names = section.header.names
    owners = {
        at: key(found[1]) for at in section.columns if (found := _MARKED.fullmatch(names[at]))
    }
    plain = [at for at in section.columns if at not in owners]
    by_name = {key(re.sub(rf"(?i)[ ._]+({VALUE_NAME})$", "", names[at])): at for at in plain}
    tags = {}
    for at, owner in owners.items():
        if owner in by_name:
            tags[at] = [by_name[owner]]
        elif not owner and len(owners) == 1 and plain and not plain[0] < at < plain[-1]:
            tags[at] = plain
        elif not owner and at - 1 in plain:
            tags[at] = [at - 1]
    return tags


def _bad_rows(section: Section, column: int) -> Mask | None:
    """None unless the column holds only quality words or codes. 0 and 1 are states."""
    body = section.body
    numbers, is_word = body.numbers[:, column], body.is_word[:, column]
    codes = numbers[body.is_number[:, column]]
    if len(codes):
        fits = np.isin(codes, GOOD_CODES).any() and not (codes % 4).any()
        return (numbers < GOOD_CODES[0]) | (numbers > 255) if fits else None
    words = body.words.take(body.codes[:, column])
    bad = are(NOT_GOOD, words)
    return bad if is_word.any() and (are(GOOD, words) | bad)[is_word].all() else None


def _blank(section: Section, bad: Mask, quality: int, columns: list[int]) -> None:
    body, real = section.body, entries(section.context.options.real_values)
    rows = bad & ~are(any_of(real), body.labels(quality))
    for column in columns:
        body.numbers[rows, column], body.codes[rows, column] = np.nan, FLAGGED


def _report(section: Section, columns: list[int]) -> None:
    if columns:
        message = _("Readings that are marked bad in {columns} count as missing.")
        names = quoted(section.header.names[column] for column in columns)
        section.context.notes.append(message.format(columns=names))
