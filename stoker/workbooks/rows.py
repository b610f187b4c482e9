"""A table's rows as a sheet's XML, made a column at a time.

openpyxl takes some eight microseconds for each cell, which is minutes for a year of data. So it
writes all but these rows, and they are put in afterwards.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.utils import get_column_letter

from engine.base.schema import Integers

DAY_ZERO = pd.Timestamp("1899-12-30")
_BATCH_CELLS = 200_000
# Past this, a sheet may outgrow the 2 GB of a plain zip.
_ZIP64_CELLS = 25_000_000
_LONGEST_TEXT = 32_767
_ILLEGAL = dict.fromkeys(
    [*range(9), 11, 12, *range(14, 32), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], " "
)
_DATES = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")
_INSIDE_ESCAPE = re.compile("(?<=_)(?=x[0-9a-f]{1,4}_)", re.IGNORECASE)


def runs(text: str) -> list[str]:
    """The text in pieces that read back as they are written. Nearly always there is one.

    Excel opens no workbook with a character that XML forbids, and reads "_x0020_" as a space.
    The standard's escape for that is not undone by openpyxl, but no reader decodes across runs.
    """
    return _INSIDE_ESCAPE.split(text[:_LONGEST_TEXT].translate(_ILLEGAL))


class Body(NamedTuple):
    """What stands below a header of one row."""

    frame: pd.DataFrame
    styles: Sequence[int | Integers]
    """For each column, its place among the workbook's styles, or that of each of its cells."""


def with_bodies(workbook: bytes, bodies: Mapping[str, Body]) -> bytes:
    """`bodies` are named by their sheet's path in the workbook.

    The time of writing is left out, so that the same content gives the same bytes.
    """
    with (
        ZipFile(io.BytesIO(workbook)) as old,
        ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            if (body := bodies.get(f"/{name}")) is None:
                new.writestr(ZipInfo(name), _DATES.sub(b"", old.read(name)), ZIP_DEFLATED)
                continue
            head, end, tail = old.read(name).partition(b"</sheetData>")
            with new.open(name, "w", force_zip64=body.frame.size > _ZIP64_CELLS) as sheet:
                _write(sheet, chain([head], _rows(body), [end + tail]))
    return content.getvalue()


def _write(sheet: IO[bytes], pieces: Iterator[Any]) -> None:
    """Compressing a piece takes as long as making the next, so the two go on side by side."""
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(sheet.write, next(pieces))
        for piece in pieces:
            written.result()
            written = writer.submit(sheet.write, piece)
        written.result()


def _rows(body: Body) -> Iterator[Any]:
    step = _BATCH_CELLS // len(body.styles) + 1
    for start in range(0, len(body.frame), step):
        batch = body.frame.iloc[rows := slice(start, start + step)]
        numbers = pa.array(np.arange(len(batch)) + start + 2).cast(pa.string())
        cells = []
        for at, (_name, column) in enumerate(batch.items()):
            opening, values, closing = _content(column)
            styled = _styled(opening, body.styles[at], rows)
            cells.append(
                _joined(f'<c r="{get_column_letter(at + 1)}', numbers, styled, values, closing)
            )
        xml = _joined('<row r="', numbers, '">', *cells, "</row>", null_handling="replace")
        yield pc.binary_join(pa.ListArray.from_arrays([0, len(xml)], xml), "")[0].as_buffer()


def _styled(opening: str, style: int | Integers, rows: slice) -> Any:
    """What stands between a cell's name and its value. The first style need not be named."""
    if isinstance(style, int):
        return f'" s="{style}"{opening}' if style else f'"{opening}'
    codes, distinct = pd.factorize(style[rows])
    return pa.array([_styled(opening, one, rows) for one in distinct.tolist()]).take(codes)


def _content(column: pd.Series) -> tuple[str, Any, str]:
    """The rest of each cell; null where it is blank."""
    if column.dtype.kind == "M":
        column = (column - DAY_ZERO) / pd.Timedelta(days=1)
    if column.dtype.kind in "fiu":
        values = column.to_numpy(float, na_value=np.nan)
        return "><v>", pa.array(values, mask=~np.isfinite(values)).cast(pa.string()), "</v></c>"
    codes, distinct = pd.factorize(column)
    texts = pa.array([_inline(str(text)) or None for text in distinct], pa.string())
    shown = texts.take(pa.array(codes, mask=codes < 0))
    return ' t="inlineStr"><is>', shown, "</is></c>"


def _inline(text: str) -> str:
    pieces = [f'<t xml:space="preserve">{escape(run)}</t>' for run in runs(text) if run]
    return "".join(f"<r>{piece}</r>" for piece in pieces) if pieces[1:] else "".join(pieces)


def _joined(*parts: Any, **options: str) -> Any:
    return pc.binary_join_element_wise(*parts, "", **options)
