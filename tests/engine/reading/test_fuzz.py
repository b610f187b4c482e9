"""Whatever comes in, a sound table or a message comes out."""

import datetime as dt
import io
import json
import re
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import limits as make
from engine.base.errors import InputError
from engine.data.table import ReadOptions, Source
from engine.reading import describe, read_records, read_shift, read_table, remember

pytestmark = pytest.mark.filterwarnings("error")

WORDS = st.sampled_from(
    [
        *("", "", "1", "2.5", "1,5", "1.234", "999", "1e308", "-1e308", "0", "192", "²", "٣"),
        *("Bad", "-", "Total", "On", "MW", "5%", "3 kW", '"', "x:", "a", "a (MW)", "a.q", "Good"),
        *("Time", "Date", "Tag", "Value", "Quality", "Unit", "Hour", "Year", "Month", "Day"),
        *("45000", "1700000000", "20240301", "2024-03-01", "2024-02-30", "13/01/24", "Mar-24"),
        *("08:00", "25:00", "9999:00", "3月1日", "2024-03-01 08:00Z", "2024-03-01T09:00+99:99"),
        *("9999-13-45", "0001-01-01", "\0", "\x1b"),
    ]
)
CELLS = st.one_of(
    WORDS,
    st.none(),
    st.booleans(),
    st.floats(allow_nan=False, allow_infinity=False),
    st.datetimes(dt.datetime(1899, 1, 1)),
    st.times(),
    st.timedeltas(dt.timedelta(-9), dt.timedelta(9999)),
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "layout": st.sampled_from(["wide", "long", "transposed"]),
        "header_rows": st.integers(0, 3),
        "first_data_row": st.integers(1, 4),
        "time_column": st.sampled_from(["Time", "column_1"]),
        "combine": st.sampled_from(["stack", "join"]),
        "missing_values": WORDS,
    },
).map(lambda given: ReadOptions(**given))
EXPORT = "Unit 1\nTime;Load;Mill;O2\n;MW;;%\n" + "".join(
    f"13.03.2024 08:{at:02};{400 + at},5;{'On' if at % 3 else 'Off'};3,{at}\n" for at in range(9)
)
MEMORY = remember(read_table([Source("history", EXPORT.encode())]))
TEXTS = [
    *(EXPORT.replace(";", mark).encode(codec) for mark, codec in [(";", "utf-16"), ("\t", "gbk")]),
    EXPORT.encode(),
    EXPORT.replace(";", "  ").encode(),
    make.long_table(9, 3),
    ("<table><tr><td>" + EXPORT.replace(";", "<td rowspan=1>").replace("\n", "<tr><td>")).encode(),
]
BOOKS = [make.xlsx(), make.stray_xlsx("CQ"), make.stray_xlsb(2, 300), make.stray_ods(3)]
PATCHES = st.one_of(
    st.binary(max_size=4),
    WORDS.map(str.encode),
    st.sampled_from([b"\n", b"\r", b";", b",", b"<![", b"<", b"99999", b"\xff\xff\xff\x7f", b"ZZ"]),
)
EDITS = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), PATCHES), min_size=1, max_size=4)


def edited(content, edits):
    for where, length, patch in edits:
        start = where * len(content) // 1000
        content = content[:start] + patch + content[start + length :]
    return content


def check(read):
    try:
        table = read()
    except InputError as error:
        assert re.search(r"[.”]$", str(error))
        return
    assert len(table) and len(set(table.tags)) == len(table.tags)
    assert table.time is None or len(table.time) == len(table)
    assert not np.isinf(table.values.select_dtypes(float)).any(axis=None)
    json.dumps(describe(table), allow_nan=False)
    remember(table)


def check_files(contents, options):
    sources = [Source("a", content) for content in contents]
    check(lambda: read_table(sources, options))


@settings(max_examples=100)
@given(st.lists(st.lists(st.lists(WORDS, max_size=5), max_size=6), min_size=1, max_size=2), OPTIONS)
def test_a_jumble_of_words(files, options):
    check_files(["\n".join(map(";".join, rows)).encode() for rows in files], options)


@given(st.lists(st.lists(CELLS, max_size=4), max_size=6), OPTIONS)
def test_a_jumble_of_cells(workbook, rows, options):
    rows = [[cell for cell in row if cell not in ("\0", "\x1b")] for row in rows]
    check_files([workbook(rows).content], options)


@given(st.sampled_from(TEXTS), EDITS)
def test_edited_text(content, edits):
    sources = [Source("a", edited(content, edits))]
    check(lambda: read_table(sources))
    check(lambda: read_shift(sources, MEMORY))


@given(st.sampled_from(BOOKS), EDITS)
def test_an_edited_zip(content, edits):
    check_files([edited(content, edits)], ReadOptions())


@given(st.sampled_from(BOOKS), EDITS, st.integers(0, 9))
def test_an_edited_part_of_a_workbook(content, edits, which):
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = {name: archive.read(name) for name in archive.namelist()}
    name = [*parts, *[max(parts, key=lambda name: len(parts[name]))] * 9][which]
    check_files([make.zipped(parts | {name: edited(parts[name], edits)})], ReadOptions())


FIELDS = st.one_of(
    WORDS,
    st.none(),
    st.booleans(),
    st.floats(),
    st.sampled_from([10**400, "\ud800", "inf", "0001-01-01T00:00+09:00", "9999-12-31T23:00-09:00"]),
)
KEYS = st.sampled_from(["Time", "time\ud800", "Load", "load (kW)", "Mill", "O2", "", "\ud800"])


@settings(max_examples=100)
@given(st.lists(st.dictionaries(KEYS, FIELDS, max_size=4), min_size=1, max_size=4))
def test_a_jumble_of_records(rows):
    check(lambda: read_records(rows, MEMORY))
