"""Just enough of .xlsb to find a sheet, measure it and close up its gaps. See [MS-XLSB] 2.1.4."""

import io
import struct
from collections.abc import Iterator
from typing import IO
from zipfile import ZipFile

from engine.reading.formats.extent import Extent, Places
from engine.reading.limits import check_size

WORKBOOK = "xl/workbook.bin"
_ROW, _BLANK_CELL, _VALUES, _DIMENSION, _SHEET = 0, 1, (*range(2, 12), 62), 148, 156
_CELL_BYTES = 14  # for a cell that holds a number


def sheet_links(workbook: bytes) -> dict[str, str]:
    def text(body: IO[bytes]) -> str:
        return body.read(2 * int.from_bytes(body.read(4), "little")).decode("utf-16-le")

    links = {}
    for kind, _head, body in _records(io.BytesIO(workbook)):
        if kind == _SHEET:
            link = text(texts := io.BytesIO(body[8:]))
            links[text(texts)] = link
    return links


def measure(archive: ZipFile, part: str) -> Extent:
    """Hardly any program but Excel writes this format, so the size that it declares is believed."""
    with archive.open(part) as sheet:
        declared = next(body for kind, _head, body in _records(sheet) if kind == _DIMENSION)
    top, bottom, left, right = struct.unpack("<4I", declared)
    height, width = bottom - top + 1, right - left + 1
    extent = Extent(
        min(archive.getinfo(part).file_size // _CELL_BYTES, height * width), height, width
    )
    if not extent.is_mostly_blank:
        check_size(height, min(width, extent.cells // max(height, 1)))
    return extent


def closed_up(archive: ZipFile, part: str, places: Places) -> Iterator[bytes]:
    """A row's record and a cell's both start with their place."""
    row, row_head, row_body = 0, b"", b""
    with archive.open(part) as sheet:
        for kind, head, body in _records(io.BufferedReader(sheet)):  # type: ignore[type-var]
            place = int.from_bytes(body[:4], "little")
            if kind == _ROW:
                row, row_head, row_body = place, head, body[4:]
            elif kind in _VALUES:
                if row_head:
                    yield row_head + struct.pack("<I", places.rows[row]) + row_body
                    row_head = b""
                yield head + struct.pack("<I", places.columns[place]) + body[4:]
            elif kind != _BLANK_CELL:
                yield head + body


def _records(stream: IO[bytes]) -> Iterator[tuple[int, bytes, bytes]]:
    """Each is a kind and a length, in groups of seven bits, and then a body."""
    while head := stream.read(1):
        if head[0] > 127:
            head += stream.read(1)
        kind, length = head[0] & 127 | sum(head[1:]) << 7, 0
        for shift in (0, 7, 14, 21):
            head += stream.read(1)
            length |= (head[-1] & 127) << shift
            if head[-1] < 128:
                break
        yield kind, head, stream.read(length)
