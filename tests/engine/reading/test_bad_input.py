import io
import random
import re
import zipfile

import pytest

from engine.base.errors import InputError
from engine.data.table import Source

ROWS = [["Load", "NOx"], [400, 40], [410, 41]]


def repacked(source, change):
    old = zipfile.ZipFile(io.BytesIO(source.content))
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return Source(source.name, content.getvalue())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \r\n,,\r\n", "empty"),
        (b"Load,NOx\n", "no rows of values"),
        (b"Time,Tag 1,Tag 2\n", "no rows of values"),
        (b"Time,Load,NOx\n,MW,ppm\n", "no rows of values"),
        (b"Dear colleague,\nplease find the data attached.", "no rows of values"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (random.Random(0).randbytes(5000), "neither a workbook nor text"),
        (b'a,b\n1,2\n3,"4\n5,6\n7,8\n', "quotation mark in row 3"),
        (b",".join([b"1"] * 5000), "2,000 columns"),
        (b"1\n" * 2_100_000, "2,000,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_message_names_file_and_cause(read, content, cause):
    with pytest.raises(InputError, match=f"“plant.xlsx”.*{cause}"):
        read(Source("plant.xlsx", content))


def test_a_sheet_that_declares_the_wrong_size(read, workbook):
    book = repacked(workbook(ROWS), lambda xml: re.sub(rb'ref="A1:B3"', b'ref="A1"', xml))
    assert read(book).values.shape == (2, 2)
