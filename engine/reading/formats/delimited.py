"""Text with a separator between its columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from engine.errors import InputError
from engine.language import N_, _
from engine.reading.context import Context
from engine.reading.formats.cells import PADDING, Strip, strips_of, text_strip
from engine.reading.limits import check_size
from engine.reading.values.numbers import NUMBER

SAMPLED_LINES = 300
SAMPLED_BYTES = 2**17
BLOCK_BYTES = 2**22
# In order of preference.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "spaces": " "}
_NOTES = {
    "tab": N_("Columns are separated by tabs."),
    "semicolon": N_("Columns are separated by semicolons."),
    "bar": N_("Columns are separated by vertical bars."),
    "comma": N_("Columns are separated by commas."),
    "spaces": N_("Columns are separated by spaces."),
}
_VALUE = re.compile(
    rf"({NUMBER['point']}|{NUMBER['comma']}) ?%?|\d+[-/.:年月][^\s,;|]*( [\d:.]+)?"
    r"|[^\t,;|]*\d:\d\d[^\t,;|]*|\d{8} \d{6}",
    re.IGNORECASE,
)


def delimited_strips(utf8: bytes, context: Context) -> list[Strip]:
    utf8 = utf8.replace(b"\r\r\n", b"\n") or b"\n"
    lines = (utf8.count(b"\n") or utf8.count(b"\r")) + (not utf8.endswith((b"\n", b"\r")))
    check_size(rows=lines)
    try:
        name = context.options.separator or _likeliest_separator(utf8)
        context.decided["separator"] = name
        context.notes.append(_(_NOTES[name]))
        separator = SEPARATORS[name]
        if name == "spaces":
            utf8, separator = _with_tabs(utf8.decode()).encode(), "\t"
        head = _first_rows(utf8, separator)
        width = _usual_length(head)
        check_size(lines, width)
        strips = list(_parsed(utf8, separator, width, lines))
    except (csv.Error, pa.ArrowInvalid) as error:
        message = _(
            "It is not a table of text, or a quotation mark is never closed. Export it again."
        )
        raise InputError(message) from error
    context.line_lengths = [len(row) for row in head]
    return strips


def _first_rows(utf8: bytes, separator: str) -> list[list[str]]:
    lines = io.StringIO(utf8[:SAMPLED_BYTES].decode(errors="ignore"), newline=None)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(islice(rows, SAMPLED_LINES))


def _usual_length(rows: list[list[str]]) -> int:
    lengths = Counter(len(row) for row in rows if row)
    return max(lengths, key=lambda length: (lengths[length], length), default=1)


def _likeliest_separator(utf8: bytes) -> str:
    """The right one leaves the most digits inside cells that are whole numbers or times."""

    def score(name: str) -> tuple[float, bool]:
        rows = _first_rows(utf8, SEPARATORS[name])
        cells = (cell.strip(PADDING) for row in rows if len(row) > 1 for cell in row)
        count = sum(map(str.isdigit, "".join(filter(_VALUE.fullmatch, cells))))
        if name == "spaces":  # They also occur inside cells, so they must win by far.
            return count / 3, False
        return count, any(len(row) > 1 for row in rows)

    return max(SEPARATORS, key=score)


def _with_tabs(text: str) -> str:
    """Runs of spaces part the columns, except in a time or in a line of prose above the table."""
    lines = pc.utf8_trim(pa.array(text.splitlines(), pa.string()), PADDING + "#")
    tabbed = pc.replace_substring_regex(lines, r"\s+", "\t")
    tabbed = pc.replace_substring_regex(tabbed, r"(\d[-/.]\d+[-/.]\d+)\t(\d+:\d)", r"\1 \2")
    rows = pc.replace_substring_regex(tabbed, r"(:\d\d)\t([AP]M)\b", r"\1 \2").to_pylist()
    width = _usual_length([row.split("\t") for row in rows[:SAMPLED_LINES] if row])
    for at, line in enumerate(lines[:SAMPLED_LINES].to_pylist()):
        cells = rows[at].split("\t")
        if len(cells) != width and not _VALUE.fullmatch(cells[0]):
            names = re.split(r"\s{2,}|\t", line)
            rows[at] = "\t".join(names) if len(names) == width else " ".join(cells)
    return "\n".join(rows) + "\n"


def _parsed(utf8: bytes, separator: str, width: int, lines: int) -> Iterator[Strip]:
    """Arrow parses the rows of the usual width, and hands over titles, footers and the like."""
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number] = row.text
        return "skip"

    names = [str(column) for column in range(width)]
    table = arrow_csv.read_csv(
        pa.py_buffer(utf8),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    total = len(table) + len(odd)
    rows = np.delete(np.arange(total + 1, dtype=np.int32), [0, *odd])
    strips = [
        text_strip(column, rows, cells.combine_chunks())
        for column, cells in enumerate(table.columns)
    ]
    strips += strips_of(
        (number, next(csv.reader([line], delimiter=separator))) for number, line in odd.items()
    )
    for strip in strips:
        if total < lines and strip.is_text:
            _check_quotes(strip, separator)
        yield strip


def _check_quotes(strip: Strip, separator: str) -> None:
    swallowed = pc.match_substring_regex(strip.values, rf"[\r\n].*\d[{separator}]-?\d")
    if (at := pc.index(swallowed, True).as_py()) >= 0:
        message = _("A quotation mark in row {row} is never closed. Remove it.")
        raise InputError(message.format(row=strip.rows[at]))
