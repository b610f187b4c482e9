"""The sheets of a workbook, measured before they are unpacked."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.base.errors import InputError
from engine.base.language import _
from engine.reading.formats import ods, xlsb, xlsx
from engine.reading.formats.cells import Strip, strips_of
from engine.reading.formats.extent import Extent, Places
from engine.reading.limits import check_cells, check_size, check_unpacked

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# The most that is read of each file that lists a workbook's sheets.
INDEX_BYTES = 2**24


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._packed = len(content)
        self._parts: dict[str, str] = {}
        self._loaded: dict[str, list[Strip]] = {}
        self._extents: dict[str, Extent] = {}
        with _refusing_damage():
            if content.startswith(ZIP):
                self._archive = ZipFile(io.BytesIO(content))
                # Both calamine and zipfile stop at the size that a member declares.
                check_unpacked(sum(one.file_size for one in self._archive.infolist()), len(content))
                members = self._archive.namelist()
                if ods.CONTENT in members:
                    self._loaded = ods.ods_sheets(self._archive, len(content))
                    self.sheets = tuple(self._loaded)
                    return
                self._format = xlsb if xlsb.WORKBOOK in members else xlsx
                self._parts = self._sheet_parts() if self._format.WORKBOOK in members else {}
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)

    def extent(self, name: str) -> Extent:
        """Zero for the formats that are loaded on opening."""
        if name in self._parts and name not in self._extents:
            with _refusing_damage():
                self._extents[name] = self._format.measure(self._archive, self._parts[name])
        return self._extents.get(name, Extent())

    def strips(self, name: str) -> list[Strip]:
        if name in self._loaded:
            return self._loaded[name]
        extent = self.extent(name)
        check_unpacked(extent.text, self._packed)
        with _refusing_damage():
            if extent.is_mostly_blank:
                return self._scattered_strips(name)
            check_cells(extent.cells)
            return _strips(self._book, name)[0]

    def _scattered_strips(self, name: str) -> list[Strip]:
        places, part = Places(), self._parts[name]
        with ZipFile(copy := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
            with io.BufferedWriter(archive.open(part, "w")) as sheet:
                sheet.writelines(self._format.closed_up(self._archive, part, places))
            check_size(len(places.rows), len(places.columns))
            for member in set(self._archive.namelist()) - set(self._parts.values()):
                with self._archive.open(member) as old, archive.open(member, "w") as new:
                    shutil.copyfileobj(old, new)
        strips, left = _strips(CalamineWorkbook.from_filelike(io.BytesIO(copy.getvalue())), name)
        rows, columns = np.array([*places.rows]) + 1, [*places.columns]
        if columns:  # Empty if the cells carry no references, which are optional.
            strips = [strip._replace(column=columns[left + strip.column]) for strip in strips]
        first = min((strip.column for strip in strips), default=0)
        return [Strip(one.column - first, rows[one.rows - 1], one.values) for one in strips]

    def _sheet_parts(self) -> dict[str, str]:
        def index(member: str) -> bytes:
            with self._archive.open(member) as file:
                return file.read(INDEX_BYTES)

        workbook = self._format.WORKBOOK
        links = ElementTree.fromstring(index(workbook.replace("/", "/_rels/") + ".rels"))
        paths = {link.get("Id"): PurePosixPath("/xl", link.attrib["Target"]) for link in links}
        sheets = self._format.sheet_links(index(workbook))
        return {name: str(paths[link])[1:] for name, link in sheets.items() if link in paths}


def _strips(book: CalamineWorkbook, name: str) -> tuple[list[Strip], int]:
    """The strips, and the first filled column, from which calamine counts the columns."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    return list(strips_of(enumerate(rows, 1))), (sheet.start or (0, 0))[1]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise InputError(_("It is locked with a password. Save a copy without one.")) from error
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    # Damage surfaces as errors of zip, zlib, XML and calamine, and as Rust's panic.
    except BaseException as error:
        message = _("It is damaged, or is not a workbook. Open it in Excel and save it again.")
        raise InputError(message) from error
