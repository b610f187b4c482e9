import io
from textwrap import dedent

import openpyxl
import pytest

from engine.data.table import ReadOptions, Source
from engine.reading import read_table


def _text(content, name="export.csv", encoding="utf-8"):
    return Source(name, dedent(content).lstrip("\n").encode(encoding))


def _workbook(sheets, name="export.xlsx", edit=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in (sheets if isinstance(sheets, dict) else {"Data": sheets}).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    book.save(content := io.BytesIO())
    return Source(name, content.getvalue())


@pytest.fixture(scope="session")
def text():
    return _text


@pytest.fixture(scope="session")
def workbook():
    return _workbook


@pytest.fixture(scope="session")
def read():
    """Read sources, or text given as strings, with options given as keywords."""

    def read(*files, **options):
        sources = [
            _text(file, f"{number}.csv") if isinstance(file, str) else file
            for number, file in enumerate(files, 1)
        ]
        return read_table(sources, ReadOptions(**options))

    return read


@pytest.fixture(scope="session")
def content():
    """A table's tags as lists, with None where a value is missing."""
    return lambda table: (
        table.values.astype(object).where(table.values.notna(), None).to_dict("list")
    )


@pytest.fixture(scope="session")
def times():
    return lambda table: [str(time).removesuffix(":00") for time in table.time]
