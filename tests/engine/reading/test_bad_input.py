import io
import json
import random
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.reading import describe
from engine.table import Source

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


CELLS = st.sampled_from(
    [
        *(
            "",
            "",
            "1",
            "2.5",
            "1,5",
            "999",
            "1e308",
            "45000",
            "Bad",
            "-",
            "Total",
            "On",
            "MW",
            "5%",
        ),
        *(
            "Time",
            "Date",
            "Tag",
            "Value",
            "Quality",
            "Unit",
            "Hour",
            "Good",
            "a",
            "a (MW)",
            '"',
            "x:",
        ),
        *("2024-03-01", "2024-02-30", "13/01/24", "08:00", "25:00", "3月1日", "2024-03-01 08:00Z"),
    ]
)
FILES = st.lists(st.lists(CELLS, max_size=5).map(";".join), max_size=6).map("\n".join)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "layout": st.sampled_from(["wide", "long", "transposed"]),
        "header_rows": st.integers(0, 3),
        "first_data_row": st.integers(1, 4),
        "time_column": st.sampled_from(["Time", "column_1"]),
        "combine": st.sampled_from(["stack", "join"]),
    },
)


@settings(max_examples=150)
@given(st.lists(FILES, min_size=1, max_size=2), OPTIONS)
@pytest.mark.filterwarnings("error")
def test_any_jumble_gives_a_sound_table_or_a_message(read, files, options):
    try:
        table = read(*files, **options)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(table) and len(set(table.tags)) == len(table.tags) > 0
        assert table.time is None or len(table.time) == len(table)
        json.dumps(describe(table), allow_nan=False)
