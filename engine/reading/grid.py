"""A sheet as two matrices, numbers and words, in which rows and columns are cheap to move."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.language import _
from engine.base.schema import Floats, Integers, Mask
from engine.reading.context import Context, NoValues
from engine.reading.formats.cells import Strip
from engine.reading.limits import check_size
from engine.reading.numbers import decimal_mark, read_numbers
from engine.reading.words import STATUS, are

NO_WORD, FLAGGED = 0, 1
# The words of those codes. FLAGGED replaces a reading of bad quality, so it is a status word.
_FIRST_WORDS = ["", "bad quality"]
# Longer cells are cut: no name or state is that long, and matching patterns would be slow.
LONGEST_WORD = 500
# A line break inside Chinese text does not stand for a space.
_WRAPPED = r"(\p{Han})[\r\n]+([\p{Han}（])"


@dataclass(frozen=True)
class Grid:
    """Wholly blank rows and columns are absent. A word beside a number is its unit."""

    numbers: Floats
    codes: Integers
    """Each cell's place in `words`."""
    words: Any
    """An Arrow array of the distinct words, so that each is examined only once."""
    rows: Integers
    columns: Integers
    """Where each row and column stands in the file, counted from 1."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    def take(self, rows: Mask | Integers | slice) -> Self:
        return type(self)(
            self.numbers[rows], self.codes[rows], self.words, self.rows[rows], self.columns
        )

    def transposed(self) -> Self:
        return type(self)(self.numbers.T, self.codes.T, self.words, self.columns, self.rows)

    @cached_property
    def is_number(self) -> Mask:
        return ~np.isnan(self.numbers)

    @cached_property
    def is_word(self) -> Mask:
        return (self.codes != NO_WORD) & ~self.is_number

    @cached_property
    def is_status(self) -> Mask:
        return self.says(STATUS)

    @property
    def is_filled(self) -> Mask:
        return self.is_number | self.is_word

    @property
    def is_text(self) -> Mask:
        return self.is_word & ~self.is_status

    @property
    def is_label(self) -> Mask:
        """Text that does not start with a digit, as a garbled time or number would."""
        return self.is_text & ~self.says(r"\d.*")

    def says(self, pattern: str) -> Mask:
        """The cells whose word fits a pattern."""
        found = np.zeros_like(self.is_word)
        rows, columns = self._word_places
        codes = self.codes[rows, columns]
        if len(codes) < len(self.words) / 2:
            found[rows, columns] = are(pattern, self.words.take(codes))
        else:
            found[rows, columns] = are(pattern, self.words)[codes]
        return found

    @cached_property
    def _word_places(self) -> tuple[Integers, Integers]:
        """Found column by column, as the cells are stored."""
        columns, rows = np.divmod(np.flatnonzero(self.is_word.T), max(len(self), 1))
        return rows, columns

    def text(self, row: int) -> list[str]:
        """A row as it would be shown, on one line."""
        words = pc.replace_substring_regex(self.words.take(self.codes[row]), _WRAPPED, r"\1\2")
        return [
            " ".join(word.split()) if np.isnan(number) else written(number) + word
            for number, word in zip(self.numbers[row], words.to_pylist(), strict=True)
        ]

    def labels(self, column: int) -> Any:
        """A column as an Arrow array of text, empty where blank."""
        counted = self.is_number[:, column]
        distinct, which = np.unique(self.numbers[counted, column], return_inverse=True)
        codes = self.codes[:, column].copy()
        codes[counted] = len(self.words) + which
        extra = pa.array(map(written, distinct), pa.string())
        return pa.concat_arrays([self.words, extra]).take(codes)


def written(number: float) -> str:
    return f"{number:.15g}"


def blank_grid(height: int, width: int, words: Any = None) -> Grid:
    check_size(height, width)
    pa.default_memory_pool().release_unused()
    numbers = np.full((height, width), np.nan, order="F")
    codes = np.zeros((height, width), np.int32, order="F")
    return Grid(numbers, codes, words, np.arange(height) + 1, np.arange(width) + 1)


def grid_of(strips: Iterable[Strip], context: Context) -> Grid:
    strips = [strip for strip in strips if len(strip.rows)]
    if not strips:
        raise NoValues(_("It is empty. Export the data again."))
    # Full columns share one array of rows.
    row_sets = {id(strip.rows): strip.rows for strip in strips}.values()
    used = np.zeros(max(rows.max() for rows in row_sets) + 1, bool)
    for rows in row_sets:
        used[rows] = True
    row_at = np.cumsum(used) - 1
    column_at = {c: at for at, c in enumerate(sorted({strip.column for strip in strips}))}
    blank = blank_grid(int(used.sum()), len(column_at))
    numbers, codes = blank.numbers, blank.codes

    texts = defaultdict(list)
    for strip in strips:
        if strip.is_text:
            texts[column_at[strip.column]].append(strip)
        else:
            numbers[row_at[strip.rows], column_at[strip.column]] = strip.values
    columns = [pa.chunked_array([strip.values for strip in alike]) for alike in texts.values()]
    mark, forced = decimal_mark(columns, context), context.options.decimal is not None

    words, places = [pa.array(_FIRST_WORDS)], []
    for (column, alike), text in zip(texts.items(), columns, strict=True):
        rows = row_at.take(np.concatenate([strip.rows for strip in alike]))
        numbers[:, column][rows], worded, found = read_numbers(text, mark, forced=forced)
        words.append(found)
        places.append((rows[worded], column))
    coded = pc.utf8_slice_codeunits(pa.concat_arrays(words), 0, LONGEST_WORD).dictionary_encode()
    parts = np.split(coded.indices.to_numpy(), np.cumsum([len(found) for found in words]))
    for place, part in zip(places, parts[1:-1], strict=True):
        codes[place] = part
    return Grid(numbers, codes, coded.dictionary, np.flatnonzero(used), np.array([*column_at]) + 1)
