"""Plant exports, read untouched into tables of tags.

A sheet passes through these modules in turn: `files` finds its cells, `grid` tells numbers from
words, `header` finds the names, `timing` the times, `rows` the data rows, and `layouts` makes a
block of tags from them. `combine` then stacks or joins blocks, and `tags` settles what is missing.
"""

from engine.reading.context import Question, Remembered
from engine.reading.files import SUFFIXES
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
