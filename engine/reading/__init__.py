"""Plant exports, read untouched into tables of tags.

A sheet passes through these in turn: `formats` finds its cells, `grid` tells numbers from words,
and `layout`, with the help of `times`, makes a block of tags from them. `combine` then stacks or
joins blocks, and `values` settles what is missing.
"""

from engine.reading.context import Question, Remembered
from engine.reading.formats.files import SUFFIXES
from engine.reading.matching import find_tag, match_tags
from engine.reading.reader import describe, read_shift, read_table, remember
from engine.reading.records import read_records

__all__ = [
    "SUFFIXES",
    "Question",
    "Remembered",
    "describe",
    "find_tag",
    "match_tags",
    "read_records",
    "read_shift",
    "read_table",
    "remember",
]
