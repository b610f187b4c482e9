"""Tables in HTML or Excel 2003 XML, which report servers often send under the name .xls."""

from html.parser import HTMLParser

from engine.base.errors import InputError
from engine.base.language import _
from engine.reading.context import Context
from engine.reading.formats.cells import Strip, strips_of
from engine.reading.limits import check_cells, check_size

_ROW, _CELL = ("tr", "row"), ("td", "th", "cell")
_EXCEL_COLUMNS = 16_384


class Markup:
    def __init__(self, utf8: bytes) -> None:
        self._utf8, lower = utf8, utf8.lower()
        rows, self.cells = (
            sum(lower.count(f"<{tag}".encode()) for tag in tags) for tags in (_ROW, _CELL)
        )
        check_size(rows, self.cells // max(rows, 1))

    def strips(self, _context: Context) -> list[Strip]:
        parser = _Tables()
        try:
            parser.feed(self._utf8.decode())
        except AssertionError as error:  # The parser's answer to a broken declaration.
            message = _("It is damaged, or is not a workbook. Open it in Excel and save it again.")
            raise InputError(message) from error
        return list(strips_of(parser.rows.items()))


class _Tables(HTMLParser):
    """A merged cell keeps its text at the top left and blanks elsewhere, as in a workbook."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[int, list[str]] = {}
        self._number = self._cells = 0
        self._merged_until: dict[int, int] = {}
        self._open_column: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        sizes = {key: int(n[:7]) for key, n in attrs if n and n.isdecimal()}
        if tag in _ROW:
            self._number = max(self._number + 1, sizes.get("ss:index", 0))
            self.rows[self._number] = []
            self._open_column = None
        elif tag in _CELL and self.rows:
            self._open_cell(sizes)
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in (*_ROW, *_CELL, "table"):
            self._open_column = None

    def handle_data(self, data: str) -> None:
        if self._open_column is not None:
            self.rows[self._number][self._open_column] += data

    def _open_cell(self, sizes: dict[str, int]) -> None:
        row = self.rows[self._number]
        start = max(len(row), sizes.get("ss:index", 1) - 1)
        while self._merged_until.get(start, 0) >= self._number:
            start += 1
        end = start + (sizes.get("colspan") or sizes.get("ss:mergeacross", 0) + 1)
        self._cells += end - len(row)
        if end > _EXCEL_COLUMNS:
            check_size(columns=end)
        check_cells(self._cells)
        row += [""] * (end - len(row))
        if below := sizes.get("rowspan", 1) - 1 + sizes.get("ss:mergedown", 0):
            self._merged_until |= dict.fromkeys(range(start, end), self._number + below)
        self._open_column = start
