"""A file's kind, told from its content because exports are often misnamed."""

import re

from charset_normalizer import from_bytes

from engine.errors import InputError
from engine.language import _
from engine.reading.cells import Strip
from engine.reading.context import Context
from engine.reading.delimited import delimited_strips
from engine.reading.limits import MAX_BYTES
from engine.reading.markup import markup_strips
from engine.reading.workbooks import OLE, ZIP, Workbook

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".txt", ".dat")
_CODECS = {"utf-8": "utf_8", "utf-16": "utf_16", "gbk": "gb18030", "windows-1252": "cp1252"}


class File:
    """A workbook has named sheets. A text file has none, and is read as the sheet ""."""

    def __init__(self, content: bytes) -> None:
        if len(content) > MAX_BYTES:
            message = _("It is larger than {limit} MB. Export fewer tags or a shorter period.")
            raise InputError(message.format(limit=MAX_BYTES // 2**20))
        self._content = content
        self._workbook = Workbook(content) if content.startswith((ZIP, OLE)) else None
        self.sheets = self._workbook.sheets if self._workbook else ()

    def strips(self, sheet: str, context: Context) -> list[Strip]:
        if self._workbook:
            return self._workbook.strips(sheet)
        text = _decoded(self._content, context)
        if re.match(r"\s*<", text) and re.search("<table", text, re.IGNORECASE):
            return markup_strips(text)
        return delimited_strips(text, context)


def _decoded(content: bytes, context: Context) -> str:
    chosen = context.options.encoding
    codecs = [_CODECS[chosen]] if chosen else list(_CODECS.values())
    match = from_bytes(content, cp_isolation=codecs, threshold=1.0).best()
    if match is None:
        message = _(
            "It is neither a workbook nor text in the expected encoding. "
            "Choose another encoding, or export it as .xlsx."
        )
        raise InputError(message)
    name = {codec: name for name, codec in _CODECS.items()}.get(match.encoding)
    context.decided["encoding"] = name
    if name and name != "utf-8":
        context.notes.append(_("The text is encoded as {name}.").format(name=name.upper()))
    return str(match)
