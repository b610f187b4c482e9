"""OpenDocument sheets, row by row.

The format says how often a row or a cell repeats. Calamine writes out all repeats of all sheets on
opening, blanks too, so that a file of two kilobytes can exhaust the memory.
"""

import datetime as dt
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from engine.reading.formats.cells import Strip, strips_of
from engine.reading.limits import check_cells, check_size, check_unpacked

CONTENT = "content.xml"
_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_SHEET, _ROW, _NUMBER = f"{_TABLE}table", f"{_TABLE}table-row", f"{_OFFICE}value"
_ROW_REPEATS, _CELL_REPEATS = (f"{_TABLE}number-{name}-repeated" for name in ("rows", "columns"))
_SPACES = {f"{_TEXT}{name}" for name in ("s", "tab", "line-break")}
_CELL_BYTES = 16


def ods_sheets(archive: ZipFile, packed: int) -> dict[str, list[Strip]]:
    """Hidden sheets come last."""
    with archive.open(CONTENT) as xml:
        reader = _Reader((element for _event, element in iterparse(xml)), packed)
        sheets = []
        while True:
            strips = list(strips_of(reader.rows()))
            if reader.sheet is None:
                break
            is_hidden = reader.sheet.get(f"{_TABLE}style-name") in reader.hidden_styles
            sheets.append((is_hidden, reader.sheet.attrib[f"{_TABLE}name"], strips))
    return {name: strips for _hidden, name, strips in sorted(sheets, key=lambda sheet: sheet[0])}


class _Reader:
    def __init__(self, elements: Iterator[Element], packed: int) -> None:
        self._elements, self._packed = elements, packed
        self._cells = self._bytes = 0
        self.sheet: Element | None = None
        self.hidden_styles: set[str] = set()

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        """The filled rows of the next sheet, after which `sheet` is set if there was one."""
        self.sheet, number = None, 1
        for element in self._elements:
            if element.tag == _ROW:
                repeats = max(int(element.get(_ROW_REPEATS, 1)), 1)
                if row := self._row(element, repeats):
                    yield from ((at, row) for at in range(number, number + repeats))
                number += repeats
                element.clear()
            elif element.tag == _SHEET:
                self.sheet = element
                return
            elif element.tag == f"{_STYLE}style" and any(
                properties.get(f"{_TABLE}display") == "false" for properties in element
            ):
                self.hidden_styles.add(element.attrib[f"{_STYLE}name"])

    def _row(self, cells: Element, row_repeats: int) -> list[object]:
        runs = [(_value(cell), max(int(cell.get(_CELL_REPEATS, 1)), 1)) for cell in cells]
        while runs and runs[-1][0] is None:
            runs.pop()
        width = sum(repeats for _value, repeats in runs)
        text = sum(len(value) * repeats for value, repeats in runs if isinstance(value, str))
        self._cells += row_repeats * width
        self._bytes += row_repeats * (_CELL_BYTES * width + text)
        check_size(rows=row_repeats if runs else 0)
        check_cells(self._cells)
        check_unpacked(self._bytes, self._packed)
        return [value for value, repeats in runs for _repeat in range(repeats)]


def _value(cell: Element) -> object:
    if number := cell.get(_NUMBER):
        return float(number)
    if date := cell.get(f"{_OFFICE}date-value"):
        return dt.datetime.fromisoformat(date)
    if found := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", cell.get(f"{_OFFICE}time-value", "")):
        return dt.timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=float(found[3]))
    for space in cell.iter():
        if space.tag in _SPACES:
            space.text = " "
    lines = "\n".join("".join(line.itertext()) for line in cell.findall(f"{_TEXT}p"))
    return (
        cell.get(f"{_OFFICE}boolean-value") or cell.get(f"{_OFFICE}string-value") or lines or None
    )
