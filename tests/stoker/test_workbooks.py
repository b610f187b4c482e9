import io
import re
import zipfile
from dataclasses import replace
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from plants import changed, plant, some_rows, study, train
from python_calamine import CalamineWorkbook

from engine.analysis.figures import Answer
from engine.analysis.setup import Setup
from engine.base.errors import InputError
from engine.data.timeline import positions
from engine.model.prediction import predict
from engine.model.trust import Status
from engine.study.preparation import prepare
from engine.study.recipe import Period, Range
from stoker.reports.cleaning import fill_counts, period_ends
from stoker.studies.workbooks import cleaning_workbook
from stoker.workbooks.result import result_csv, result_workbook
from stoker.workbooks.sheets import Book


def opened(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def test_a_result_workbook_is_ready_to_hand_on():
    shift = changed(plant(40, seed=2), slice(10, 19), air=np.nan)
    prediction = predict(train(plant()).model, shift)
    book = opened(result_workbook([Answer("Unit 1", prediction)], ["shift.csv"]))
    assert book.sheetnames[:3] == ["Summary", "Predictions", "Model"]

    rows = book["Predictions"]
    header, *values = rows.values
    written = np.array([row[header.index("nox_predicted")] for row in values], dtype=float)
    np.testing.assert_allclose(written, prediction.estimates[0].predicted)
    assert (rows.freeze_panes, rows["A3"].value) == ("B2", datetime(2024, 3, 1, 0, 1))
    assert rows["E2"].number_format.startswith("#,##0.0")
    assert rows.column_dimensions["A"].width > 18

    summary = {row[0]: row[1:] for row in book["Summary"].values}
    assert summary["Rows marked OK"][:2] == (
        30,
        pytest.approx(prediction.estimates[0].metrics(prediction.rows(Status.OK)).rmse),
    )
    assert len(book["Summary"]._charts[0].series) == 5
    assert summary["Instruments to check"][0] == "air"
    listed = ("air", "has no good value", "2024-03-01 00:15", "2024-03-01 00:19", 5)
    assert listed in book["Instruments"].values and len(book["Instruments"]._charts[0].series) == 2
    assert ("History files", "history.csv") in [row[:2] for row in book["Model"].values]


def test_a_shift_with_nothing_to_predict_still_gives_a_workbook():
    shift = changed(
        some_rows(plant(timed=False), slice(0, 3)),
        slice(None),
        load=np.nan,
        air=np.nan,
        spray=np.nan,
    )
    book = opened(
        result_workbook([Answer("Unit 1", predict(train(plant()).model, shift))], ["shift.csv"])
    )
    assert [row[-2] for row in book["Predictions"].values] == ["status", *["no prediction"] * 3]


def test_an_input_called_status_gives_way():
    table = plant()
    table = replace(table, values=table.values.assign(status=["on", "off"] * 200))
    prediction = predict(train(table, study(inputs=("load", "status"))).model, table)
    text = pd.read_csv(io.BytesIO(result_csv(prediction)))
    assert (text["status_input"][0], text["status"][0]) == ("on", "ok")


@pytest.mark.parametrize("step", ["1min", "1500ms"])
def test_every_row_comes_back_from_both_forms(step, monkeypatch):
    monkeypatch.setattr("stoker.workbooks.rows._BATCH_CELLS", 100)
    shift = changed(plant(60, seed=2), slice(10, 19), air=np.nan)
    time = pd.Series(pd.date_range("2024-03-01", periods=60, freq=step, unit="ms"), name="Time")
    prediction = predict(train(plant()).model, replace(shift, time=time.mask(time.index == 5)))
    expected = prediction.frame().replace("", np.nan)
    workbook = result_workbook([Answer("Unit 1", prediction)], ["shift.csv"])
    for found in (
        pd.read_csv(io.BytesIO(result_csv(prediction)), parse_dates=["Time"]),
        pd.read_excel(io.BytesIO(workbook), "Predictions"),
    ):
        found["Time"] = found["Time"].dt.as_unit("ms")
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-12)


def test_more_rows_than_excel_holds(monkeypatch):
    monkeypatch.setattr("stoker.workbooks.sheets.EXCEL_ROWS", 301)
    table = plant()
    with pytest.raises(InputError, match="400 rows do not fit on an Excel sheet"):
        result_workbook([Answer("Unit 1", predict(train(table).model, table))], ["shift.csv"])
    book = opened(cleaning_workbook(table, prepare(table, study())))
    assert (book["Cleaned"].max_row, book["Cleaned 2"].max_row) == (301, 101)


def test_the_cleaning_workbook_accounts_for_every_row():
    table = changed(changed(plant(), [5], nox=900.0), [8], air=np.nan)
    sheets = pd.read_excel(
        io.BytesIO(cleaning_workbook(table, prepare(table, study(sigma=True)))), None
    )
    removed, cleaned = sheets["Removed"], sheets["Cleaned"].set_index("Data row")
    assert removed[["Data row", "Rule", "Tag at fault", "nox (mg/m3)"]].to_numpy().tolist() == [
        [6, "Beyond 3 sigma", "nox", 900]
    ]
    assert len(cleaned) == 399
    assert cleaned.loc[9, "air"] == cleaned.loc[8, "air"]


def test_the_summary_gives_time_over_the_limit_by_working_shift_and_the_worst_period():
    shift = changed(plant(600), slice(None), load=400.0, air=4.0, spray=30.0, nox=np.nan)
    shift = changed(changed(shift, slice(100, 109), spray=0.0), slice(500, 529), spray=0.0)
    setup = Setup(alarms=(Range(tag="nox", high=175),))
    answers = [Answer("Unit 1", predict(train(plant()).model, shift), setup)]
    book = opened(result_workbook(answers * 2, ["shift.csv"], hours=[7, 19]))
    rows = [[cell for cell in row if cell is not None] for row in book["Summary"].values]
    by_first = {row[0]: row[1:] for row in rows if row}
    assert "for 40 min" in by_first["Predicted"][0]
    hours = [by_first[start][1] for start in ("2024-02-29 19:00", "2024-03-01 07:00")]
    assert hours == pytest.approx([10 / 60, 0.5])
    worst = rows[rows.index(["Worst predicted, from", "Lasting (hours)", "Peak"]) + 1]
    assert worst[:2] == ["2024-03-01 08:20", pytest.approx(0.5)]
    assert {"Predictions", "Predictions 2"} <= set(book.sheetnames)


def tints(sheet):
    return {
        (row[1].value, sheet.cell(1, cell.column).value): cell.fill.fgColor.rgb
        for row in sheet.iter_rows(min_row=2)
        for cell in row
        if cell.fill.fill_type
    }


def marked(book):
    """What the summary's legend calls each marked cell, by data row and column."""
    legend = {row[0].fill.fgColor.rgb: row[0].value for row in book["Summary"].iter_rows()}
    return {place: legend[colour] for place, colour in tints(book["Cleaned"]).items()}


def test_filled_and_replaced_cells_are_counted_and_marked(monkeypatch):
    monkeypatch.setattr("stoker.workbooks.rows._BATCH_CELLS", 100)
    table = plant()
    steam = 3 * table.values["load"] + np.random.default_rng(1).normal(0, 1, 400)
    table = replace(
        table, values=table.values.assign(steam=steam, mill=["On"] * 200 + ["Off"] * 200)
    )
    table = changed(changed(table, [8, 390], air=np.nan), [20], spray=99.0)
    table = changed(changed(table, slice(50, 56), steam=np.nan), [70, 80, 90], air=253.0)
    table = changed(changed(table, [100], air=np.nan, nox=np.nan), [395], mill=None)
    definition = study(
        inputs=("load", "air", "spray", "steam", "mill"),
        fill="interpolate",
        fill_rows=2,
        stand_ins=True,
        limits=(Range(tag="spray", high=50),),
    )
    prepared = prepare(table, definition)
    book = opened(cleaning_workbook(table, prepared))
    assert marked(book) == {
        (9, "air"): "Interpolated",
        (391, "air"): "Held",  # A test row may not use a later one.
        (396, "mill"): "Held",
        (21, "spray"): "Outside engineering limits",
        **{(row, "steam"): "Held" for row in (51, 52)},
        **{(row, "steam"): "Estimated" for row in range(53, 58)},
        **{(row, "air"): "State code" for row in (71, 81, 91)},
    }
    air = table.values["air"]
    rows = {row[1]: row for row in book["Cleaned"].values}
    assert (rows[9][4], rows[391][4]) == pytest.approx(((air[7] + air[9]) / 2, air[389]))
    assert rows[396][7] == "Off"
    counts = [
        ["air", 1, 1, 0, 3, 0, 5],
        ["spray", 0, 0, 0, 0, 1, 1],
        ["steam", 2, 0, 5, 0, 0, 7],
        ["mill", 1, 0, 0, 0, 0, 1],
    ]
    assert fill_counts(prepared).to_numpy().tolist() == counts
    assert all(tuple(row) in book["Summary"].values for row in counts)
    assert fill_counts(prepare(plant(), study())).empty


@pytest.mark.parametrize(("fill", "marks"), [("hold", {(12, "air"): "Held"}), ("drop", {})])
def test_a_mean_is_marked_if_a_filled_value_went_into_it(fill, marks):
    table = changed(plant(), [9], air=np.nan)
    prepared = prepare(table, study(mean_rows=4, fill=fill))
    assert marked(opened(cleaning_workbook(table, prepared))) == marks


def test_the_cleaning_workbook_lists_the_excluded_periods():
    table = plant()
    at = positions(table)
    periods = (Period(start=at[300], end=at[359]), Period(start=at[5], end=at[9]))
    book = opened(cleaning_workbook(table, prepare(table, study(excluded=periods))))
    rows = [row[:3] for row in book["Summary"].values]
    assert rows[rows.index(("From", "Until", "Rows")) + 1 :] == [
        ("2024-03-01 00:05", "2024-03-01 00:09", 5),
        ("2024-03-01 05:00", "2024-03-01 05:59", 60),
    ]
    assert period_ends(Period(start=10.2, end=1200.9), timed=False) == ("11", "1,200")


@pytest.mark.parametrize("name", ["Flow_x0020_rate", "_x005F_x0041_x0042_", " a _x000D_ <b> "])
def test_text_that_looks_like_an_escape_reads_back_unchanged(name):
    book, frame = Book(), pd.DataFrame({name: [name]})
    book.table("Table", frame)
    page = book.page("Page", (20, 20))
    page.table(frame)
    content = book.save()
    calamine = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for sheet in opened(content):
        assert list(sheet.values) == [(name,), (name,)]
        cells = calamine.get_sheet_by_name(sheet.title, load_merged_cells=False).to_python()
        assert cells == [[name], [name]]
    archive = zipfile.ZipFile(io.BytesIO(content))
    for number in (1, 2):  # Excel decodes _xHHHH_ in each text element (ECMA-376, ST_Xstring).
        sheet = ElementTree.fromstring(archive.read(f"xl/worksheets/sheet{number}.xml"))
        texts = [text.text for text in sheet.iterfind(".//{*}t")]
        assert "".join(re.sub("_x[0-9A-Fa-f]{4}_", "?", text) for text in texts) == name * 2


def test_a_chart_keeps_its_title_and_legend_off_the_plot():
    table = replace(plant(), units={"nox": "m_x0033_"})
    content = result_workbook([Answer("Unit 1", predict(train(table).model, table))], ["a.csv"])
    chart = ElementTree.fromstring(
        zipfile.ZipFile(io.BytesIO(content)).read("xl/charts/chart1.xml")
    )
    for part in ("title", "legend"):
        assert [one.get("val") for one in chart.iterfind(f".//{{*}}{part}/{{*}}overlay")] == ["0"]
    assert [text.text for text in chart.iterfind(".//{*}t")] == ["m_", "x0033_"]
