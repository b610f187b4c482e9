"""The sheets of a workbook, measured before they are unpacked."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.errors import InputError
from engine.language import _
from engine.reading.formats.cells import Strip, strips_of
from engine.reading.limits import MAX_CELLS, check_cells

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_UNPACKED_BYTES = 2 * 2**30
# Sheets of numbers unpack to 5 to 30 times their size.
MAX_EXPANSION = 100
SMALL_BYTES = 2**26
SMALL_AREA = 5_000_000
BLOCK_BYTES = 2**18
_ROW = re.compile(rb'row r="(\d+)"')


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._content = content
        with _refusing_damage():
            self._parts = _sheet_parts(content) if content.startswith(ZIP) else {}
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)

    def strips(self, name: str) -> list[Strip]:
        with _refusing_damage():
            if name in self._parts and self._is_mostly_blank(self._parts[name]):
                return self._scattered_strips(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is None:
                return []
            check_cells(sheet.height * sheet.width)
            rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
            return list(strips_of(enumerate(rows, 1)))

    def _is_mostly_blank(self, part: str) -> bool:
        """Calamine fills the rectangle around all cells, and one stray cell can make that vast.

        The size that a sheet declares is often wrong, so its cells are counted.
        """
        cells, height, width = 0, 0, 26
        with zipfile.ZipFile(io.BytesIO(self._content)) as archive, archive.open(part) as xml:
            while block := xml.read(BLOCK_BYTES):
                cells += block.count(b"c>")
                check_cells(cells)
                if last_row := _ROW.match(block, max(block.rfind(b'row r="'), 0)):
                    height = int(last_row[1])
                for letters in set(re.findall(rb' r="([A-Z]{2,3})\d', block)):
                    number = sum((code - 64) * 26**at for at, code in enumerate(letters[::-1]))
                    width = max(width, number)
        return height * width > max(SMALL_AREA, min(30 * cells, MAX_CELLS))

    def _scattered_strips(self, name: str) -> list[Strip]:
        import openpyxl

        book = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True, data_only=True)
        sheet = book[name]
        sheet.reset_dimensions()
        return list(strips_of(enumerate(sheet.iter_rows(values_only=True), 1)))


def _sheet_parts(content: bytes) -> dict[str, str]:
    """Where an .xlsx archive keeps each sheet. Other zipped workbooks give nothing."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, MAX_EXPANSION * len(content))):
            message = _("It unpacks to {size:,} MB, which is too large. Export the data as CSV.")
            raise InputError(message.format(size=unpacked // 2**20))
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    paths = {link.get("Id"): PurePosixPath("/xl", link.attrib["Target"]) for link in links}
    return {
        sheet.attrib["name"]: str(paths[link])[1:]
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in paths
    }


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise InputError(_("It is locked with a password. Save a copy without one.")) from error
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    # Damage surfaces as errors of zip, zlib, XML and both readers, and as Rust's panic.
    except BaseException as error:
        message = _("It is damaged, or is not a workbook. Open it in Excel and save it again.")
        raise InputError(message) from error
