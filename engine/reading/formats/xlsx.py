"""Just enough of .xlsx to find a sheet, measure it and close up its gaps."""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_uppercase
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from engine.base.schema import Integers
from engine.reading.formats.extent import Extent, Places
from engine.reading.limits import check_cells, check_size

WORKBOOK = "xl/workbook.xml"
BLOCK_BYTES = 2**18
# Texts up to this length, with their markup, take less room than the cells that show them.
SHORT_TEXT = 100
_STRINGS = "xl/sharedStrings.xml"
_ROW = re.compile(rb'row r="(\d+)"')
_REFERENCE = re.compile(rb' r="([A-Z]*)(\d+)"')
_BLANK_CELL = re.compile(rb'<(?:\w+:)?c r="[^>]*/>')
_BLANK_ROW = re.compile(rb'<(?:\w+:)?row r="[^>]*(?:/|></(?:\w+:)?row)>')


def sheet_links(workbook: bytes) -> dict[str, str]:
    return {
        sheet.attrib["name"]: link
        for sheet in ElementTree.fromstring(workbook).iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def measure(archive: ZipFile, part: str) -> Extent:
    """The size that a sheet declares is often wrong, so its cells are counted."""
    lengths = _text_lengths(archive)
    has_long_text = lengths.max(initial=0) > SHORT_TEXT
    cells, height, width, text = 0, 1, 26, 0
    for block in _blocks(archive, part):
        cells += block.count(b"c>")
        check_cells(cells)
        if last_row := _ROW.match(block, max(block.rfind(b'row r="'), 0)):
            height = max(height, int(last_row[1]))
            check_size(columns=cells // (height + 1))
        # Columns past Z, and cells that claim to lie far below their row.
        outer = rb' r="([A-Z]*+\d{%d,}|[A-Z]{2,})' % (len(str(height)) + 1)
        for found in set(re.findall(outer, block)):
            letters = found.rstrip(b"0123456789")
            height = max(height, int(found[len(letters) :] or 0))
            width = max(width, _column(letters) + 1)
        if has_long_text:
            shown = re.findall(rb't="s"[^>]*>\s*<[\w:]+>(\d{1,9})', block)
            text += int(lengths.take(np.array(shown).astype(int), mode="clip").sum())
    return Extent(cells, height, width, text)


def closed_up(archive: ZipFile, part: str, places: Places) -> Iterator[bytes]:
    letters = cache(lambda old: old and _letters(places.columns[_column(old)]))

    def moved(found: re.Match[bytes]) -> bytes:
        return b' r="%s%d"' % (letters(found[1]), places.rows[int(found[2]) - 1] + 1)

    for block in _blocks(archive, part):
        yield _REFERENCE.sub(moved, _BLANK_ROW.sub(b"", _BLANK_CELL.sub(b"", block)))


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The XML in blocks, each ending at the end of a tag."""
    rest = b""
    with archive.open(part) as xml:
        while block := xml.read(BLOCK_BYTES):
            end = block.rindex(b">") + 1 if len(block) == BLOCK_BYTES else len(block)
            yield rest + block[:end]
            rest = block[end:]
    yield rest


def _text_lengths(archive: ZipFile) -> Integers:
    starts, size = [], 0
    for block in _blocks(archive, _STRINGS) if _STRINGS in archive.namelist() else ():
        starts += [size + found.start() for found in re.finditer(rb"<(?:\w+:)?si\b", block)]
        size += len(block)
    return np.diff([*starts, size])


def _column(letters: bytes) -> int:
    return sum((code - 64) * 26**at for at, code in enumerate(letters[:9][::-1])) - 1


def _letters(column: int) -> bytes:
    higher, last = divmod(column, 26)
    return (_letters(higher - 1) if higher else b"") + ascii_uppercase[last].encode()
