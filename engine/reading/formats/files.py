"""A file's kind, told from its content because exports are often misnamed."""

import re

import chardet

from engine.errors import InputError
from engine.language import _
from engine.reading.context import Context
from engine.reading.formats.cells import Strip
from engine.reading.formats.delimited import delimited_strips
from engine.reading.formats.markup import markup_strips
from engine.reading.formats.workbooks import OLE, ZIP, Workbook
from engine.reading.limits import MAX_BYTES
from engine.table import Source

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".txt", ".dat")
_CODECS = {"utf-8": "utf-8", "utf-16": "utf-16", "gbk": "gb18030", "windows-1252": "cp1252"}
_CANDIDATES = [*_CODECS.values(), "utf-8-sig", "utf-16-le"]


class File:
    """A workbook has named sheets. A text file has none, and is read as the sheet ""."""

    def __init__(self, source: Source) -> None:
        self.name, content = source.name, source.content
        if len(content) > MAX_BYTES:
            message = _("It is larger than {limit} MB. Export fewer tags or a shorter period.")
            raise InputError(message.format(limit=MAX_BYTES // 2**20))
        self._content = content
        self._workbook = Workbook(content) if content.startswith((ZIP, OLE)) else None
        self.sheets = self._workbook.sheets if self._workbook else ()

    def strips(self, sheet: str, context: Context) -> list[Strip]:
        if self._workbook:
            return self._workbook.strips(sheet)
        utf8 = _decoded(self._content, context).encode()
        if re.match(rb"\s*<", utf8) and re.search(b"<table", utf8, re.IGNORECASE):
            return markup_strips(utf8.decode())
        return delimited_strips(utf8, context)


def _decoded(content: bytes, context: Context) -> str:
    codec = _CODECS.get(context.options.encoding or "") or _likeliest_codec(content)
    name = next(name for name, family in _CODECS.items() if codec.startswith(family))
    try:
        text = content.decode(codec).removeprefix("\ufeff")
    except UnicodeError as error:
        message = _(
            "It is neither a workbook nor text in the encoding {name}. "
            "Choose another encoding, or export it as .xlsx."
        )
        raise InputError(message.format(name=name.upper())) from error
    context.decided["encoding"] = name
    if name != "utf-8":
        context.notes.append(_("The text is encoded as {name}.").format(name=name.upper()))
    return text


def _likeliest_codec(content: bytes) -> str:
    found = chardet.detect(
        content, max_bytes=MAX_BYTES, include_encodings=_CANDIDATES, compat_names=False
    )
    return found["encoding"] or "utf-8"
