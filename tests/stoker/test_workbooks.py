import io
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from plants import changed, plant, some_rows, study, train

from engine.cleaning.recipe import Range
from engine.prediction import predict
from engine.preparation import prepare
from engine.service.report import Answer
from engine.service.setup import Setup
from engine.trust import Status
from stoker.workbooks.result import result_csv, result_workbook
from stoker.workbooks.study import cleaning_workbook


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
    assert ("History files", "history.csv") in [row[:2] for row in book["Model"].values]


def test_a_shift_with_nothing_to_predict_still_gives_a_workbook():
    shift = changed(some_rows(plant(timed=False), slice(0, 3)), slice(None), air=np.nan)
    book = opened(
        result_workbook([Answer("Unit 1", predict(train(plant()).model, shift))], ["shift.csv"])
    )
    assert [row[-2] for row in book["Predictions"].values] == ["status", *["no prediction"] * 3]


def test_users_text_is_never_a_formula():
    table = plant()
    values = table.values.rename(columns={"air": "=1+1"}).assign(status=["=A1", "@b\x07"] * 200)
    table = replace(table, values=values)
    prediction = predict(train(table, study(inputs=("load", "=1+1", "status"))).model, table)
    book = opened(result_workbook([Answer("Unit 1", prediction)], ["=cmd|x.csv"]))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {"=1+1", "=A1", "=cmd|x.csv"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    text = pd.read_csv(io.BytesIO(result_csv(prediction)))
    assert ("'=1+1" in text, text["status_input"][0], text["status"][0]) == (True, "'=A1", "ok")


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
