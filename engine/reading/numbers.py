"""Numbers written as text: either decimal mark, grouped thousands, a unit after the digits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.language import _
from engine.base.schema import Floats, Mask
from engine.reading.context import Context, Question
from engine.reading.words import are

SAMPLED_CELLS = 30_000
FEWEST_OF_A_COLUMN, MOST_OF_A_COLUMN = 100, 1000
_EXPONENT = r"(e[+-]?\d+)?"
_PLAIN = rf"[+-]?(\d+\.?\d*|\.\d+){_EXPONENT}"
NUMBER = {
    "point": rf"{_PLAIN}|[+-]?[1-9]\d{{0,2}}([, '’]\d{{3}})+(\.\d*)?",
    "comma": rf"[+-]?\d+(,\d+)?{_EXPONENT}|[+-]?[1-9]\d{{0,2}}([. '’]\d{{3}})+(,\d+)?",
}
_DOUBTFUL = r"[+-]?\d+[.,]\d{3}"
# Any character outside ASCII may be a digit. RE2 takes long to compile \pN.
_MAYBE_NUMBER = r"([^a-z:年][^:年]*)?[^\x00-/:-\x7f年][^:年]*|true|false"
_OTHER = {"point": "comma", "comma": "point"}
# Without the space, "1A" and "2B" would be numbers.
_SUFFIX = (
    r"\s*[%‰]|\s*°[CF]?|\s*(?:[kM]W|[kM]?Pa|t/h|ppm)|\s(?:[kMm]?[gVA]|k?Wh|m?bar|\S+/[a-zN]\S*)"
)
_REWRITES = {
    r"^['=\"]+|\"$": "",
    "[−–]": "-",
    r"^\((\d*[.,]\d[\d.,]*)\)$|^([\d.,]+)-$": r"-\1\2",
    "(?i)^true$": "1",
    "(?i)^false$": "0",
}


def decimal_mark(columns: Sequence[Any], context: Context) -> str:
    """Decide by cells such as 1,5 and 0.125. A cell such as 1,234 can be read either way."""
    each = np.clip(SAMPLED_CELLS // max(len(columns), 1), FEWEST_OF_A_COLUMN, MOST_OF_A_COLUMN)
    spread = [text[:: len(text) // int(each) + 1].combine_chunks() for text in columns]
    sample = _tidied(pa.chunked_array(spread, pa.string()).combine_chunks())[0]
    votes = {mark: int(_only(sample, mark).sum()) for mark in NUMBER}
    mark: str | None = context.options.decimal
    if not mark and any(votes.values()):
        mark = max(votes, key=votes.__getitem__)
    if not mark and len(doubtful := sample.filter(are(_DOUBTFUL, sample))):
        # 987 and 1.023 in one column suggest that the mark groups thousands.
        crosses = any(are(_DOUBTFUL, text).any() and are(r"\d{3}", text).any() for text in spread)
        mark = _usual_mark(doubtful[0].as_py(), crosses, context)
    if mark == "comma":
        context.notes.append(_("Numbers have a decimal comma: 1,5 is one and a half."))
    context.decided["decimal"] = mark
    return mark or "point"


def _usual_mark(example: str, crosses: bool, context: Context) -> str:
    shown = "comma" if "," in example else "point"
    separator, habits = context.decided.get("separator"), context.habits
    if habits.decimal and (habits.decimal == shown or habits.separator == separator):
        return habits.decimal
    if shown == "comma" and separator == "comma" and crosses:
        return "point"
    hints_at_comma = separator == "semicolon" or (habits.decimal and separator != "comma")
    if shown == "point" and not hints_at_comma and not crosses:
        context.notes.append(
            _("The point in “{example}” is read as a decimal point.").format(example=example)
        )
        return shown
    message = _(
        "Nothing shows whether the mark in “{example}” sets off decimals or thousands. "
        "Choose the decimal mark."
    )
    raise Question(message.format(example=example), "decimal")


def read_numbers(text: Any, mark: str, *, forced: bool) -> tuple[Floats, Mask, Any]:
    """Give the numbers, the cells that hold a word, and those words: a unit, or the whole cell."""
    numbers = _plain_numbers(text, mark)
    worded = ~np.isfinite(numbers)
    rest = text.filter(worded).combine_chunks()
    if not are(_MAYBE_NUMBER, rest).any():
        numbers[worded] = np.nan
        return numbers, worded, rest
    digits, units = _tidied(rest)
    foreign = _only(digits, _OTHER[mark])
    if foreign.any() and not forced and not _only(_tidied(text)[0], mark).any():
        return read_numbers(text, _OTHER[mark], forced=True)
    found = _grouped_numbers(digits, mark)
    found[foreign] = _grouped_numbers(digits.filter(foreign), _OTHER[mark])
    found[np.isinf(found)] = np.nan
    numbers[worded] = found
    return numbers, worded, pc.if_else(np.isnan(found), rest, units)


def _plain_numbers(text: Any, mark: str) -> Floats:
    if mark == "comma":
        text = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
    try:
        # Usually only the header is text, so the rows after it can be cast, which is fast.
        return np.concatenate([_where(_PLAIN, text[:100]), text[100:].cast(pa.float64())])
    except pa.ArrowInvalid:
        return _where(_PLAIN, text)


def _where(pattern: str, text: Any) -> Floats:
    numbers = np.full(len(text), np.nan)
    fits = are(pattern, text)
    numbers[fits] = text.filter(fits).cast(pa.float64())
    return numbers


def _grouped_numbers(text: Any, mark: str) -> Floats:
    numbers = np.full(len(text), np.nan)
    fits = are(NUMBER[mark], text)
    grouping = "[, '’]" if mark == "point" else "[. '’]"
    digits = pc.replace_substring_regex(text.filter(fits), grouping, "")
    numbers[fits] = pc.replace_substring(digits, ",", ".").cast(pa.float64())
    return numbers


def _only(text: Any, mark: str) -> Mask:
    return are(NUMBER[mark], text) & ~are(NUMBER[_OTHER[mark]], text)


def _tidied(text: Any) -> tuple[Any, Any]:
    """Split cells into digits in ASCII and a unit. Those that cannot be numbers become null."""
    text = pc.if_else(are(_MAYBE_NUMBER, text), text, None)
    text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in _REWRITES.items():
        text = pc.replace_substring_regex(text, pattern, replacement)
    digits = pc.replace_substring_regex(text, f"(?:{_SUFFIX})$", "")
    units = pc.replace_substring_regex(text, r"^[+-]?[\d., '’]*([eE][+-]?\d+)?", "")
    return digits, units
