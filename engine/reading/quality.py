"""Columns that say whether a reading can be trusted."""

import re

import numpy as np

from engine.reading.grid import Grid
from engine.reading.matching import key
from engine.reading.words import GOOD, NOT_GOOD, QUALITY_NAME, VALUE_NAME, are, is_a
from engine.schema import Mask

# OPC and WinCC call a reading good from this code up to 255.
GOOD_CODE = 128


def bad_rows(body: Grid, column: int, name: str, *, trusted: bool) -> Mask | None:
    """None if the column holds no quality. Unless trusted, 0 and 1 are taken for a state."""
    is_word, numbers = body.is_word[:, column], body.numbers[:, column]
    codes = numbers[body.is_number[:, column]]
    if is_word.any() and not len(codes):
        words = body.words.take(body.codes[:, column])
        good, bad = are(GOOD, words), are(NOT_GOOD, words)
        return is_word & ~good if (trusted and good.any()) or (good | bad)[is_word].all() else None
    if not len(codes) or (codes % 1).any():
        return None
    is_good_code = (numbers >= GOOD_CODE) & (numbers < 256)
    if np.isin(codes, (GOOD_CODE, 192)).any() and (trusted or not (codes % 4).any()):
        return body.is_number[:, column] & ~is_good_code
    if not trusted:
        return None
    good_code = (
        1 if is_a("validity", name) else np.unique(codes)[np.argmax(np.unique_counts(codes)[1])]
    )
    return body.is_number[:, column] & (numbers != good_code)


def judged_columns(names: list[str], tags: list[int]) -> dict[int, list[int]]:
    """For each column named like a quality, the tags that it would speak for."""
    marked = rf"(.*?)[ ._:(-]*(?:{QUALITY_NAME}|(?<=[._])q)\)?(?:_\d+)?"
    owners = {at: key(m[1]) for at in tags if (m := re.fullmatch(marked, names[at], re.IGNORECASE))}
    plain = [at for at in tags if at not in owners]
    by_name = {key(re.sub(rf"(?i)[ ._]+({VALUE_NAME})$", "", names[at])): at for at in plain}
    judged = {}
    for at, owner in owners.items():
        if owner in by_name:
            judged[at] = [by_name[owner]]
        elif not owner and len(owners) == 1:
            judged[at] = plain
        elif not owner and at - 1 in plain:
            judged[at] = [at - 1]
    return judged
