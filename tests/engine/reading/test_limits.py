import datetime as dt
import io

import pytest
from python_calamine import CalamineWorkbook

from benchmarks import limits as make
from engine.base.errors import InputError
from engine.data.table import Source
from engine.reading import limits, read_shift, remember, sheets
from engine.reading.formats import extent

TABLE = {"Load": [400 + n for n in range(200)], "NOx": [40 + n % 7 for n in range(200)]}
STRAYS = [name for name in make.TABLES if "stray" in name and "csv" not in name]


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_cell_is_left_out(read, content, name):
    table = read(Source("a", make.TABLES[name]()))
    assert content(table) == TABLE
    assert any("Row 1048576 " in note for note in table.notes)


def test_a_stray_cell_in_text(read, content, monkeypatch):
    monkeypatch.setattr("engine.reading.formats.delimited.MAX_CELLS", 50_000)
    monkeypatch.setattr(limits, "MAX_CELLS", 50_000)
    table = read(Source("a", make.stray_csv(95, rows=3000)))
    assert content(table) == TABLE
    assert any("Row 3000 " in note for note in table.notes)


@pytest.mark.parametrize(("cell", "value"), [("XFD1048576", "x"), ("CQ70000", 7), ("A500", 7)])
def test_a_stray_cell_from_another_writer(read, workbook, content, cell, value):
    rows = [["Load", "NOx"], [400, 40], [410, 41]]
    book = workbook(rows, edit=lambda sheet: sheet.__setitem__(cell, value))
    assert content(read(book)) == {"Load": [400, 410], "NOx": [40, 41]}


def test_closing_up_gaps_changes_nothing(read, workbook, content, monkeypatch):
    rows = [[], [None, None, None, 5.5, None, "On"], [], [None, dt.date(2024, 3, 2), None, 6, 1]]

    def format_blanks(sheet):
        sheet["A1"].number_format = sheet["H9"].number_format = "0.0"

    book = workbook(rows * 3, edit=format_blanks)
    usual = read(book, header_rows=0, first_data_row=2)
    monkeypatch.setattr(extent.Extent, "is_mostly_blank", True)
    closed = read(book, header_rows=0, first_data_row=2)
    assert (content(closed), closed.notes) == (content(usual), usual.notes)
    assert closed.time.equals(usual.time)


def test_open_document_cells_are_read_as_calamine_reads_them(read, workbook, content):
    cell = '<table:table-cell office:value-type="{}" office:{}="{}"/>'.format
    day, clock = cell("date", "date-value", "2024-03-01"), cell("time", "time-value", "PT08H30M00S")
    state = make.ods_cell("Mill<text:s/><text:span>on</text:span>")
    values = [cell("boolean", "boolean-value", "true"), cell("percentage", "value", 0.45)]
    row = make.ods_row(
        day, clock, state, *values, make.ods_cell(None), make.ods_cell(3, 2), times=2
    )
    file = make.ods(row, rows=[("Date", "Time", *"abcdef")])
    cells = CalamineWorkbook.from_filelike(io.BytesIO(file)).get_sheet_by_index(
        0, load_merged_cells=False
    )
    ours, theirs = read(Source("a.ods", file)), read(workbook(cells.to_python()))
    assert content(ours) == content(theirs)
    assert ours.time.equals(theirs.time)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: make.xlsx(" " * 2_000_000), "unpacks to"),
        (lambda: make.xlsx(strings="<si/>" * 400_000), "unpacks to"),
        (lambda: make.xlsx(styles="<xf/>" * 400_000), "unpacks to"),
        (make.TABLES["xlsx: one long text in 200,000 cells"], "unpacks to"),
        (lambda: make.understated(make.xlsx(" " * 2_000_000)), "damaged"),
        (lambda: make.ods(make.ods_row(make.ods_cell(1, 90), times=10**6)), "50,000,000 cells"),
        (lambda: make.ods(make.ods_row(make.ods_cell(1), times=10**12)), "2,000,000 rows"),
        (lambda: make.ods(make.ods_row(make.ods_cell("a" * 9999, 99), times=99)), "unpacks to"),
        (lambda: make.dense_xlsx(5, 5000), "2,000 columns"),
        (lambda: b"<table>" + b"<tr>" * 2_100_000, "2,000,000 rows"),
        (lambda: b"<table><tr><td colspan=9999999>", "2,000 columns"),
        (lambda: make.long_table(40_000, 1500), "column for each tag: .* 50,000,000 cells"),
    ],
)
def test_a_small_file_that_grows(read, monkeypatch, build, cause):
    monkeypatch.setattr(limits, "SMALL_BYTES", 2**20)
    with pytest.raises(InputError, match=f"“a”: .*{cause}"):
        read(Source("a", build()))


def test_a_long_text_counts_once_for_each_cell_that_shows_it(read):
    strings = f"<si><t>{'a' * 32_000}</t></si><si><t>On</t></si>"
    row = '<row><c><v>1</v></c><c><v>2</v></c><c t="s"><v>{}</v></c></row>'.format
    assert len(read(Source("a", make.xlsx(row(2) + row(3) * 3000, strings)))) == 3201
    with pytest.raises(InputError, match="unpacks to"):
        read(Source("a", make.xlsx(row(2) * 3000, strings)))


def test_too_many_cells(read, workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    narrow_top = Source("a", make.ones(400, 1) + make.ones(200, 9))
    for file in ("1,2\n" * 700, workbook([[1, 2]] * 700), narrow_top):
        with pytest.raises(InputError, match="1,000 cells"):
            read(file)


def test_files_that_together_are_too_large_are_not_read(read, workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    monkeypatch.delattr(sheets, "grid_of")
    with pytest.raises(InputError, match=r"together: .* 1,000 cells"):
        read("1,2\n" * 300, workbook([[1, 2]] * 300))
    monkeypatch.setattr(limits, "MAX_TOTAL_BYTES", 1000)
    with pytest.raises(InputError, match="Together the files are larger"):
        read("1,2\n" * 200, "1,2\n" * 200)


def test_a_join_that_would_explode(read):
    with pytest.raises(InputError, match=r"together: .* 50,000,000 cells"):
        read(Source("a", make.timed(60_000, 1, "A")), Source("b", make.timed(3, 900, "B")))


def test_an_endless_name_is_cut_short(read):
    assert read("Load," + "a (b " * 20_000 + "\n1,2\n3,4").tags == ["Load", ("a (b " * 100).strip()]


def test_an_oversized_shift_is_tried_only_once(read, monkeypatch):
    memory, opened = remember(read("a;b\n1;2")), []
    file = sheets.File
    monkeypatch.setattr(sheets, "File", lambda *given: opened.append(1) or file(*given))
    with pytest.raises(InputError, match="2,000 columns"):
        read_shift([Source("a", make.ones(2, 5000))], memory)
    assert len(opened) == 1


def test_a_cell_that_lies_about_its_row(read, content):
    file = make.xlsx('<row r="300"><c r="Z3000000"><v>7</v></c></row>')
    assert content(read(Source("a", file))) == TABLE


def test_open_document_sheets_come_visible_first(read):
    hidden = (
        '<style:style xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" style:name="h">'
        '<style:table-properties table:display="false"/></style:style>'
    )
    start = '</table:table>{}<table:table table:name="{}" table:style-name="{}">'.format
    file = make.ods(start(hidden, "Hidden", "h") + start("", "Empty", "shown"))
    assert read(Source("a.ods", file)).sheets == ("Data", "Empty", "Hidden")
