"""Text with a separator between its columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.reading.context import Context
from engine.reading.formats.cells import PADDING, Strip, strips_of, text_strip
from engine.reading.limits import MAX_CELLS, check_cells, check_size
from engine.reading.numbers import NUMBER

SAMPLED_LINES = 300
SAMPLED_BYTES = 2**17
BLOCK_BYTES = 2**22
COLUMN_BYTES = 2**15
MOST_GAPS = 20
LONGEST_VALUE = 100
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


class Delimited:
    def __init__(self, utf8: bytes, separator_name: str | None) -> None:
        if b"\r\r\n" in utf8[:SAMPLED_BYTES]:
            utf8 = utf8.replace(b"\r\r\n", b"\n")
        with _refusing_damage():
            self._name = separator_name or _likeliest_separator(utf8)
            self._separator = SEPARATORS[self._name]
            lines = _lines(utf8)
            check_size(rows=lines)
            if self._name == "spaces":
                check_size(lines, _usual_length([row.split() for row in _head(utf8)]) - 2)
                utf8, self._separator = _with_tabs(utf8.decode()).encode(), "\t"
            self._head = _first_rows(utf8, self._separator)
        self._width = _usual_length(self._head)
        self._pieces = [(0, lines, utf8)]
        if lines * self._width > MAX_CELLS:
            self._pieces = list(_between_gaps(utf8, self._separator))
            lines = sum(count for _above, count, _text in self._pieces)
        check_size(lines, self._width)
        self.cells = lines * self._width

    def strips(self, context: Context) -> list[Strip]:
        context.decided["separator"] = self._name
        context.notes.append(_(_NOTES[self._name]))
        context.line_lengths = [len(row) for row in self._head]
        with _refusing_damage():
            return [
                strip._replace(rows=strip.rows + above) if above else strip
                for above, lines, text in self._pieces
                for strip in _parsed(text or b"\n", self._separator, self._width, lines)
            ]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (csv.Error, pa.ArrowInvalid) as error:
        message = _(
            "It is not a table of text, or a quotation mark is never closed. Export it again."
        )
        raise InputError(message) from error


def _lines(utf8: bytes) -> int:
    return (utf8.count(b"\n") or utf8.count(b"\r")) + (not utf8.endswith((b"\n", b"\r")))


def _between_gaps(utf8: bytes, separator: str) -> Iterator[tuple[int, int, bytes]]:
    """A stray cell far below the table is saved with all the blank lines between.

    Give the rest in pieces, each with the number of lines above it and in it.
    """
    gaps = re.finditer(rb"\n[%s\r\n]{5000,}\n" % separator.encode(), utf8)
    ends = [(gap.start() + 1, gap.end()) for gap in islice(gaps, MOST_GAPS)]
    start = above = 0
    for end, next_start in [*ends, (len(utf8), len(utf8))]:
        yield above, _lines(text := utf8[start:end]), text
        above, start = above + utf8.count(b"\n", start, next_start), next_start


def _head(utf8: bytes) -> io.StringIO:
    return io.StringIO(utf8[:SAMPLED_BYTES].decode("utf-8-sig", "ignore"), newline=None)


def _first_rows(utf8: bytes, separator: str) -> list[list[str]]:
    rows = csv.reader(_head(utf8), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, SAMPLED_LINES))


def _usual_length(rows: list[list[str]]) -> int:
    lengths = Counter(len(row) for row in rows if row)
    return max(lengths, key=lambda length: (lengths[length], length), default=1)


def _is_value(cell: str) -> bool:
    return len(cell) <= LONGEST_VALUE and _VALUE.fullmatch(cell) is not None


def _likeliest_separator(utf8: bytes) -> str:
    """The separator that leaves the most digits in cells that are valid numbers or times."""

    def score(name: str) -> tuple[float, bool]:
        rows = _first_rows(utf8, SEPARATORS[name])
        if name == "spaces":  # "Time,Tag 1,Tag 2" holds no value.
            rows = [row for row in rows if not re.search(r"[,;|][^\W\d]", " ".join(row))]
        cells = (cell.strip(PADDING) for row in rows if len(row) > 1 for cell in row)
        count = sum(map(str.isdigit, "".join(filter(_is_value, cells))))
        if name == "spaces":  # Spaces also occur inside cells, so they count for less.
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
        if len(cells) != width and not _is_value(cells[0]):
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
    block = max(BLOCK_BYTES, width * COLUMN_BYTES)
    table = arrow_csv.read_csv(
        pa.py_buffer(utf8),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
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
    # Rows further down may be much longer than the first ones.
    check_cells(sum(line.count(separator) for line in odd.values()))
    strips = []
    for batch in table.to_batches():
        own, rows = np.split(rows, [len(batch)])
        strips += [text_strip(column, own, cells) for column, cells in enumerate(batch.columns)]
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
