import io
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from plants import changed, plant, some_rows, study, train

from engine.analysis.figures import Answer
from engine.analysis.setup import Setup
from engine.base.errors import InputError
from engine.model.prediction import predict
from engine.model.trust import Status
from engine.study.preparation import prepare
from engine.study.recipe import Range
from stoker.studies.workbooks import cleaning_workbook
from stoker.workbooks.result import result_csv, result_workbook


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
    for module in ("workbooks.sheets", "studies.workbooks"):
        monkeypatch.setattr(f"stoker.{module}.EXCEL_ROWS", 301)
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
    assert (by_first["2024-02-29 19:00"][1], by_first["2024-03-01 07:00"][1]) == (
        "10 min",
        "30 min",
    )
    worst = rows[rows.index(["Worst periods, from", "Lasting", "Peak"]) + 1]
    assert worst[:2] == ["2024-03-01 08:20", "30 min"]
    assert {"Predictions", "Predictions 2"} <= set(book.sheetnames)
