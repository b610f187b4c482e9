"""Formatted sheets, streamed row by row. Users' text is always written as text."""

import io
from collections.abc import Mapping
from copy import copy
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import Cell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.pagebreak import Break

from engine.base.errors import InputError
from engine.base.formatting import decimals
from engine.base.frames import usual_size
from engine.base.language import _
from engine.base.schema import Integers
from stoker.workbooks.rows import Body, runs, with_bodies

EXCEL_ROWS = 1_048_576
TIME_FORMAT = "yyyy-mm-dd hh:mm:ss"
_INK = "1F3A52"
_HEADER: dict[str, Any] = {
    "font": Font(name="Calibri", size=11, bold=True, color="FFFFFF"),
    "fill": PatternFill("solid", fgColor=_INK),
    "alignment": Alignment(wrap_text=True, vertical="center", horizontal="center"),
}
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_INDENTED = Alignment(horizontal="left", indent=1)
_LINE_POINTS = 15
_A4 = 9
_WIDEST_PAGE = 240
"""In characters. More, shrunk to one page, is too small to read."""


def check_rows(rows: int) -> None:
    if rows >= EXCEL_ROWS:
        message = _("{rows:,} rows do not fit on an Excel sheet. Ask for CSV instead.")
        raise InputError(message.format(rows=rows))


class Book:
    def __init__(self) -> None:
        self._workbook = Workbook(write_only=True)
        self._workbook.properties.creator = "Stoker"
        self._bodies: list[tuple[Any, Body]] = []

    def page(self, title: str, widths: tuple[int, ...]) -> "Sheet":
        """A sheet to read from top to bottom."""
        sheet = Sheet(self._workbook.create_sheet(title), widths)
        sheet.worksheet.sheet_view.showGridLines = False
        return sheet

    def table(
        self,
        title: str,
        frame: pd.DataFrame,
        formats: Mapping[str, str] | None = None,
        tints: Mapping[int, pd.Categorical] | None = None,
    ) -> "Sheet":
        """A sheet that is one table, with its header frozen and filters on.

        `tints` gives, for a column's position, the colour behind each of its cells that has one.
        """
        check_rows(len(frame))
        widths = tuple(_width(str(name), column) for name, column in frame.items())
        sheet = Sheet(self._workbook.create_sheet(title), widths)
        sheet.worksheet.freeze_panes = "B2"
        sheet.worksheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{len(frame) + 1}"
        sheet.worksheet.page_setup.orientation = "landscape"
        sheet.worksheet.page_setup.fitToWidth = 1 + sum(widths) // _WIDEST_PAGE
        sheet.worksheet.print_title_rows, sheet.worksheet.print_title_cols = "1:1", "A:A"
        styles = [
            _tinted(cell, tints[at]) if tints and at in tints else cell.style_id
            for at, cell in enumerate(sheet.header(frame, formats))
        ]
        self._bodies.append((sheet.worksheet, Body(frame, styles)))
        sheet.rows += len(frame)
        return sheet

    def long_table(
        self,
        title: str,
        frame: pd.DataFrame,
        formats: Mapping[str, str] | None = None,
        tints: Mapping[int, pd.Categorical] | None = None,
    ) -> None:
        """Where there is no CSV to ask for, rows that do not fit go on to a further sheet."""
        most = EXCEL_ROWS - 1
        for number, start in enumerate(range(0, max(len(frame), 1), most), start=1):
            name, rows = f"{title} {number}" if start else title, slice(start, start + most)
            shades = {at: one[rows] for at, one in (tints or {}).items()}
            self.table(name, frame.iloc[rows], formats, shades)

    def save(self) -> bytes:
        content = io.BytesIO()
        self._workbook.save(content)
        # A sheet learns its path as it is saved.
        return with_bodies(content.getvalue(), {sheet.path: body for sheet, body in self._bodies})


class Sheet:
    def __init__(self, worksheet: Any, widths: tuple[int, ...]) -> None:
        self.worksheet, self._widths = worksheet, widths
        self.rows = 0
        worksheet.sheet_properties.pageSetUpPr.fitToPage = True
        worksheet.page_setup.fitToHeight, worksheet.page_setup.paperSize = 0, _A4
        worksheet.page_margins.top = worksheet.page_margins.bottom = 0.5
        for number, width in enumerate(widths, start=1):
            worksheet.column_dimensions[get_column_letter(number)].width = width

    def heading(self, text: str, size: int = 13) -> None:
        if self.rows:
            self.skip(1)
        font = Font(name="Calibri", size=size, bold=True, color=_INK)
        self._append([self._text(text, font=font)])

    def fact(self, name: str, text: str, tint: str = "") -> None:
        """A label, and a text that wraps across the remaining columns."""
        row, last = self.rows + 1, get_column_letter(len(self._widths))
        self.worksheet.merged_cells.add(f"B{row}:{last}{row}")
        self._make_room(_lines(text, sum(self._widths[1:])), _lines(name, self._widths[0]))
        bold = Font(name="Calibri", size=11, bold=True)
        label = self._text(name, font=bold, alignment=_WRAPPED)
        if tint:
            label.fill = _solid(tint)
        self._append([label, self._text(text, alignment=_WRAPPED)])

    def new_page(self) -> None:
        self.worksheet.row_breaks.append(Break(self.rows))

    def skip(self, rows: int) -> None:
        for _row in range(rows):
            self._append([])

    def header(self, frame: pd.DataFrame, formats: Mapping[str, str] | None) -> list[Cell]:
        """Give a cell in the style of each column. Those without a format keep their digits."""
        names = [str(name) for name in frame.columns]
        self._make_room(
            *(_lines(name, width - 3) for name, width in zip(names, self._widths, strict=False))
        )
        self._append([self._text(name, **_HEADER) for name in names])
        styled = []
        for name, column in frame.items():
            shown = TIME_FORMAT if column.dtype.kind == "M" else (formats or {}).get(str(name))
            style = (
                {"number_format": shown or "General"}
                if column.dtype.kind in "Mfiu"
                else {"alignment": _INDENTED}
            )
            styled.append(self._cell(**style))
        return styled

    def table(self, frame: pd.DataFrame, formats: Mapping[str, str] | None = None) -> None:
        # A row is written out as it is appended, so one styled cell can serve a whole column.
        styled = self.header(frame, formats)
        for values in frame.itertuples(index=False, name=None):
            self._append([self._fill(*pair) for pair in zip(styled, values, strict=True)])

    def _make_room(self, *lines: int) -> None:
        """In the next row, for wrapped text, which not every spreadsheet fits by itself."""
        height = _LINE_POINTS * max(lines) + 2
        self.worksheet.row_dimensions[self.rows + 1].height = min(409, height)

    def _fill(self, cell: Cell, value: Any) -> Cell | None:
        if isinstance(value, str):
            return self._text(value, alignment=_INDENTED) if value else None
        if pd.isna(value):
            return None
        cell.value = value
        return cell

    def _cell(self, **style: object) -> Cell:
        cell = WriteOnlyCell(self.worksheet)
        for name, value in style.items():
            setattr(cell, name, value)
        return cell

    def _text(self, text: str, **style: object) -> Cell:
        cell = self._cell(**style)
        pieces = runs(text)
        cell.value = _rich(pieces, cell.font) if pieces[1:] else pieces[0]
        cell.data_type = "s"  # Or openpyxl would make a formula of "=1+1".
        return cell

    def _append(self, cells: list[Any]) -> None:
        self.worksheet.append(cells)
        self.rows += 1


def number_format(size: float, digits: int = 3) -> str:
    """Shows `digits` significant digits of a number of this size."""
    return ("#,##0." + "0" * decimals(size, digits)).rstrip(".")


def fitted_formats(frame: pd.DataFrame) -> dict[str, str]:
    return {
        str(name): number_format(usual_size(column)) if column.dtype.kind == "f" else "#,##0"
        for name, column in frame.select_dtypes("number").dropna(axis=1, how="all").items()
    }


def _rich(pieces: list[str], font: Any) -> CellRichText:
    inline = InlineFont(rFont=font.name, sz=font.sz, b=font.b, color=font.color)
    return CellRichText([TextBlock(inline, piece) for piece in pieces])


def _solid(colour: str) -> PatternFill:
    return PatternFill("solid", fgColor=colour.lstrip("#"))


def _tinted(cell: Any, colours: pd.Categorical) -> Integers:
    """The style of each row: that of `cell`, with the row's colour if it has one."""
    styles = [cell.style_id]
    for colour in colours.categories:
        tinted = WriteOnlyCell(cell.parent)
        tinted.number_format, tinted.alignment = cell.number_format, copy(cell.alignment)
        tinted.fill = _solid(colour)
        styles.append(tinted.style_id)
    return np.array(styles, np.uint16)[colours.codes + 1]


def _span(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _lines(text: str, width: int) -> int:
    return 1 + _span(text) // width


def _width(name: str, column: pd.Series) -> int:
    if column.dtype.kind == "M":
        return len(TIME_FORMAT) + 2
    texts = [] if column.dtype.kind in "fi" else column.dropna().unique()[:200]
    # A long title wraps between its words. Four more for the filter's arrow.
    title = max([min(_span(name), 16), *map(_span, name.split())]) + 4
    return max(12, min(title, 28), *(min(_span(str(text)) + 2, 70) for text in texts))
