"""A file's kind, told from its content because exports are often misnamed."""

import re

import chardet

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.table import ReadOptions, Source
from engine.reading.context import Context
from engine.reading.formats.cells import Strip
from engine.reading.formats.delimited import Delimited
from engine.reading.formats.markup import Markup
from engine.reading.formats.workbooks import OLE, ZIP, Workbook
from engine.reading.limits import check_bytes

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".txt", ".dat")
_CODECS = {"utf-8": "utf-8", "utf-16": "utf-16", "gbk": "gb18030", "windows-1252": "cp1252"}
_CANDIDATES = [*_CODECS.values(), "utf-8-sig", "utf-16-le"]


class File:
    """A workbook has named sheets. A text file has none, and is read as the sheet ""."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.name, content = source.name, source.content
        check_bytes(len(content))
        self._reader: Workbook | Markup | Delimited
        self.sheets: tuple[str, ...] = ()
        if content.startswith((ZIP, OLE)):
            self._reader = Workbook(content)
            self.sheets = self._reader.sheets
            return
        self._encoding, utf8 = _as_utf8(content, options)
        if re.match(rb"(\xef\xbb\xbf)?\s*<", utf8) and re.search(b"<table", utf8, re.IGNORECASE):
            self._reader = Markup(utf8)
        else:
            self._reader = Delimited(utf8, options.separator)

    def cells(self, sheet: str) -> int:
        """The number of cells, as far as it is known without reading them."""
        if isinstance(self._reader, Workbook):
            return self._reader.extent(sheet).cells
        return self._reader.cells

    def strips(self, sheet: str, context: Context) -> list[Strip]:
        if isinstance(self._reader, Workbook):
            return self._reader.strips(sheet)
        context.decided["encoding"] = self._encoding
        if self._encoding != "utf-8":
            message = _("The text is encoded as {name}.")
            context.notes.append(message.format(name=self._encoding.upper()))
        return self._reader.strips(context)


def _as_utf8(content: bytes, options: ReadOptions) -> tuple[str, bytes]:
    """The name of the original encoding, and the text as UTF-8."""
    codec = _CODECS.get(options.encoding or "") or _likeliest_codec(content)
    name = next(name for name, family in _CODECS.items() if codec.startswith(family))
    try:
        return name, content.decode(codec).encode()
    except UnicodeError as error:
        message = _(
            "It is neither a workbook nor text in the encoding {name}. "
            "Choose another encoding, or export it as .xlsx."
        )
        raise InputError(message.format(name=name.upper())) from error


def _likeliest_codec(content: bytes) -> str:
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_CANDIDATES, compat_names=False
    )
    return found["encoding"] or "utf-8"
