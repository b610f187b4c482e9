"""Each kind of workbook as LibreOffice prints it."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from plants import changed, plant, study, train
from workspaces import ENGINEER, finish, opened, start

from engine.analysis.figures import Answer
from engine.data.timeline import positions
from engine.model.prediction import predict
from engine.study.preparation import prepare
from engine.study.recipe import Period
from stoker.access.people import Person, Role
from stoker.administration.audit import audit_workbook
from stoker.sample import shift_workbook
from stoker.studies.result_workbooks import leaderboard_workbook
from stoker.studies.workbooks import cleaning_workbook
from stoker.workbooks.result import result_workbook

pytestmark = pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("pdftotext")),
    reason="LibreOffice's soffice and Poppler's pdftotext are not both on PATH",
)
NAME = "Flow_x0020_rate"


def named(table):
    return replace(table, values=table.values.rename(columns={"air": NAME}))


def every_workbook(folder):
    table = named(changed(plant(), [8], air=np.nan))
    period = Period(start=positions(table)[20], end=positions(table)[29])
    definition = study(inputs=("load", NAME, "spray"), excluded=(period,))
    shift = named(changed(plant(40, seed=2), slice(10, 19), air=np.nan))
    answer = Answer("Unit 1", predict(train(table, definition).model, shift))
    with opened(folder, workers=1) as workspace:
        study_id = start(workspace, table, definition)
        workspace.jobs.submit(ENGINEER, study_id, [])
        finish(workspace, study_id)
        return {
            "result": result_workbook([answer], ["shift.csv"]),
            "cleaning": cleaning_workbook(table, prepare(table, definition)),
            "leaderboard": leaderboard_workbook(
                workspace, workspace.library.study(study_id), table
            ),
            "audit": audit_workbook(workspace, Person("Ann", Role.ADMINISTRATOR), ""),
            "sample": shift_workbook(),
        }


def printed(pdf):
    """Each page's words."""
    text = subprocess.check_output(["pdftotext", "-layout", "-enc", "UTF-8", pdf, "-"]).decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def test_every_kind_of_workbook_prints_whole(tmp_path):
    files = []
    for kind, content in every_workbook(tmp_path / "data").items():
        files.append(tmp_path / f"{kind}.xlsx")
        files[-1].write_bytes(content)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [shutil.which("soffice"), profile, "--headless", "--convert-to", "pdf", *files]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=300)
    pages = {file.stem: printed(file.with_suffix(".pdf")) for file in files}

    on_the_first_page = {
        "result": ["Shift result: Unit 1", f"Instruments to check {NAME}", "Low (90%)", "RMSE"],
        "cleaning": ["2024-03-01 00:20 2024-03-01 00:29 10", f"{NAME} 1 1", "last good value"],
        "leaderboard": ["Linear", "nox", "RMSE"],
        "audit": ["Day engineer Uploaded history history.csv"],
        "sample": ["Load (MW)", "2025-05-12 08:00:00 482.2"],
    }
    for kind, phrases in on_the_first_page.items():
        assert [phrase for phrase in phrases if phrase not in pages[kind][0]] == [], kind
        assert all(page and "###" not in page for page in pages[kind]), kind
    assert "Heat rate" not in pages["sample"][0]  # A wide table goes on, at a size to read.
    assert any("Heat rate" in page and "2025-05-12 08:00:00" in page for page in pages["sample"])
    [instruments] = [page for page in pages["result"] if page.startswith("Instruments to check")]
    assert instruments.count(NAME) == 2  # In the table, and on the chart's axis.
