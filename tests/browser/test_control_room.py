import json
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from boilers import HISTORY, INPUTS, heater
from dashboard import Dashboard
from plants import as_csv, changed, plant, slow_plant, some_rows
from servers import Server
from workspaces import opened, put_in_service, upload

from engine.study.definition import Study
from stoker.cli import main

TABLE = slow_plant(6400)
NOX, STATIC = "Unit 1 NOx", "二号机组 A/B"


def rows(start, stop, offset=0.0):
    table = some_rows(TABLE, slice(start, stop))
    return changed(table, slice(None), nox=table.values["nox"] + offset)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Two sensors; the first has read low for its last twelve shifts."""
    folder = tmp_path_factory.mktemp("control room")
    with opened(folder / "data", workers=1) as workspace:
        put_in_service(workspace, NOX, rows(0, 800), dynamics=True)
        for start in range(800, 5600, 400):
            upload(workspace, rows(start, start + 400, offset=2.5))
        put_in_service(workspace, STATIC, plant())
    with Server(folder) as server:
        yield server.address


def call(server, path, body=None, kind="application/json"):
    body = json.dumps(body).encode() if isinstance(body, dict | list) else body
    request = urllib.request.Request(f"{server}/api/{path}", body, {"Content-Type": kind})
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, json.load(error)


def predict_path(name):
    return f"sensors/{urllib.parse.quote(name)}/predict"


def test_an_operators_shift_gives_the_same_numbers_by_every_way_in(dashboard, server, tmp_path):
    shift, path = rows(5600, 6000, offset=2.5), tmp_path / "shift.csv"
    path.write_bytes(
        as_csv(replace(shift, values=shift.values.rename(columns={"air": "FT-7"}))).content
    )
    dashboard.open("predict")
    dashboard.upload(path)
    dashboard.choose("has been renamed", "FT-7")
    dashboard.click("Remember and predict")
    dashboard.see("on average")
    workbook = dashboard.download("Download workbook")
    assert openpyxl.load_workbook(workbook)["Summary"]["A1"].value == f"Shift result: {NOX}"
    in_browser = pd.read_excel(workbook, "Predictions")["nox_predicted"]

    as_file = call(server, predict_path(NOX), as_csv(shift).content, "text/csv")[1]
    as_rows = pd.concat([shift.time.astype(str), shift.values], axis=1).to_dict("records")
    as_json = call(server, predict_path(NOX), {"rows": as_rows})[1]
    for answer in (as_file, as_json):
        np.testing.assert_allclose([row["nox_predicted"] for row in answer["rows"]], in_browser)

    dashboard.open("sensors?sensor=1")
    dashboard.click("Versions", role="tab")
    model, result = dashboard.download("Export"), tmp_path / "result.csv"
    path.write_bytes(as_csv(rows(800, 6000, offset=2.5)).content)
    assert main(["predict", str(model), str(path), "--out", str(result)]) == 0
    np.testing.assert_allclose(pd.read_csv(result)["nox_predicted"][-400:], in_browser)

    dashboard.click("Limits and controls", role="tab")
    dashboard.choose("Inputs that operators can move", "air")
    dashboard.see("Largest move")
    dashboard.click("Save")
    dashboard.see("Saved.")
    dashboard.click("What if", role="link")
    dashboard.click("Suggest set-points")
    dashboard.see("These set-points should improve")
    dashboard.click("Past shifts", role="link")
    dashboard.click("Compare shifts", role="tab")
    dashboard.see("Hours from the start")


def test_an_engineer_retrains_promotes_and_rolls_back_in_chinese(browser, server, tmp_path):
    with browser.new_context(locale="zh-CN") as context:
        user = Dashboard(context.new_page(), server, tmp_path)
        user.open("overview")
        user.see("有偏差")
        user.open("sensors?sensor=1")
        user.click("用已存班次重新训练")
        user.wait_for_jobs("候选模型的误差减小")
        user.click("投运候选模型")
        user.see("此版本尚未预测过班次")
        user.click("版本", role="tab")
        user.click("回滚到此版本")
        user.see("版本 3")
        user.press("English")
        user.see("Limits and controls")
        user.page.reload()
        user.see("Limits and controls")
    assert user.outside_requests == []
    assert {one["name"]: one["version"] for one in call(server, "sensors")[1]["sensors"]}[NOX] == 3


def test_one_row_over_http(server):
    assert call(server, "health") == (200, {"status": "ok"})
    point = {"load": 450, "AIR": 4, "spray": 20}
    status, answer = call(server, predict_path(STATIC), [point, point | {"AIR": "Bad"}])
    first, second = answer["rows"]
    # Other tests' shifts may have put the whole sensor in doubt.
    assert (status, second["status"]) == (200, "caution")
    assert ["“air”" in (row["reason"] or "") for row in (first, second)] == [False, True]
    assert first["nox_low"] < first["nox_predicted"] == pytest.approx(180, abs=3)


@pytest.mark.parametrize(
    ("name", "body", "kind", "status", "words"),
    [
        ("Nobody", [{"load": 1}], "application/json", 404, "no sensor “Nobody”"),
        (STATIC, b"{", "application/json", 400, "not JSON"),
        (STATIC, {"rows": [[1, 2]]}, "application/json", 400, "one object for each row"),
        (STATIC, [{"load": 450, "air": 4}], "application/json", 422, "no column for “spray”"),
        (STATIC, b"", "text/csv", 422, "empty"),
        (STATIC, b"--x--\r\n", "multipart/form-data; boundary=x", 400, "no file"),
    ],
)
def test_http_errors_name_their_cause(server, name, body, kind, status, words):
    found, answer = call(server, predict_path(name), body, kind)
    assert found == status and words in answer["error"]


def test_an_operator_sees_which_instrument_has_failed(browser, tmp_path):
    table, path = heater()[0], tmp_path / "shift.csv"
    with opened(tmp_path / "data", workers=1) as workspace:
        definition = Study(targets=("stack",), inputs=INPUTS)
        put_in_service(
            workspace, "Stack", some_rows(table, slice(HISTORY)), definition, dynamics=True
        )
    shift = changed(some_rows(table, slice(HISTORY, None)), slice(200, None), oxygen=0.0)
    path.write_bytes(as_csv(shift).content)
    with Server(tmp_path) as server, browser.new_context() as context:
        dashboard = Dashboard(context.new_page(), server.address, tmp_path)
        dashboard.open("predict")
        dashboard.upload(path)
        dashboard.see("Instruments to check")
        dashboard.see("From the other tags")
        book = openpyxl.load_workbook(dashboard.download("Download workbook"))
        listed = ("oxygen", "is stuck or drawn as a line", "2024-05-03 05:20", "The last row", 600)
        assert listed in book["Instruments"].values
        dashboard.open("model?study=1")
        dashboard.click("If an instrument fails", "tab")
        dashboard.see("No other tag can vouch for “weather”")
