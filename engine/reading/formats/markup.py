"""Tables in HTML or Excel 2003 XML, which report servers often send under the name .xls."""

from html.parser import HTMLParser

from engine.reading.formats.cells import Strip, strips_of
from engine.reading.limits import check_cells, check_size

_ROW, _CELL = ("tr", "row"), ("td", "th", "cell")


def markup_strips(text: str) -> list[Strip]:
    parser = _Tables()
    parser.feed(text)
    return list(strips_of(enumerate(parser.rows, 1)))


class _Tables(HTMLParser):
    """A merged cell keeps its text at the top left and blanks elsewhere, as in a workbook."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self._merged_until: dict[int, int] = {}
        self._open_column: int | None = None
        self._cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ROW:
            self.rows.append([])
            self._open_column = None
        elif tag in _CELL and self.rows:
            self._open_cell({key: int(n[:9]) for key, n in attrs if n and n.isdecimal()})
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in (*_ROW, *_CELL, "table"):
            self._open_column = None

    def handle_data(self, data: str) -> None:
        if self._open_column is not None:
            self.rows[-1][self._open_column] += data

    def _open_cell(self, sizes: dict[str, int]) -> None:
        row = self.rows[-1]
        start = max(len(row), sizes.get("ss:index", 1) - 1)
        while self._merged_until.get(start, 0) >= len(self.rows):
            start += 1
        end = start + (sizes.get("colspan") or sizes.get("ss:mergeacross", 0) + 1)
        self._cells += end - len(row)
        check_size(len(self.rows), end)
        check_cells(self._cells)
        row += [""] * (end - len(row))
        if below := sizes.get("rowspan", 1) - 1 + sizes.get("ss:mergedown", 0):
            self._merged_until |= dict.fromkeys(range(start, end), len(self.rows) + below)
        self._open_column = start
