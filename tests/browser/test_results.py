"""The Leaderboard and Model pages, when jobs were lost and files are damaged."""

import pandas as pd
import pytest
from dashboard import Dashboard
from plants import plant, train
from results import add, file_of, lose
from servers import Server
from workspaces import opened, start

from engine.training.plan import Plan
from store.jobs import JobState


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """The best run, #1, has lost every file. The others are sound."""
    folder = tmp_path_factory.mktemp("results")
    with opened(folder / "data", workers=1) as workspace:
        study_id = start(workspace)
        for method in ("elm", "linear", "mean"):
            add(workspace, study_id, Plan(method=method), train(plant(), method=method, refit=True))
        lose(workspace, study_id, "auto", JobState.FAILED, "No *memory*.")
        lose(workspace, study_id, "bp", JobState.CANCELLED)
        for column in ("losses", "trace", "predicted", "model"):
            file_of(workspace, 1, column).unlink()
    with Server(folder) as server:
        yield server.address


@pytest.fixture
def dashboard(browser, troubled, tmp_path):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield Dashboard(context.new_page(), troubled, tmp_path)


def test_the_leaderboard_owns_up_to_lost_jobs_and_damaged_files(dashboard):
    dashboard.open("leaderboard")
    dashboard.see("The comparison is incomplete: Auto, BP did not finish.")
    dashboard.see("That lead cannot be tested")
    dashboard.see("Auto failed. No *memory*.")
    dashboard.see("BP was cancelled.")
    dashboard.see("The file with the predictions of run #1 is missing")
    dashboard.see("Measured")  # The other run is still drawn.
    dashboard.click("Try again on the Train page")
    dashboard.see("Methods to try on nox")


def test_the_workbook_of_a_sound_run_has_the_bands_that_were_chosen(dashboard):
    dashboard.open("model?study=1&run=2")
    dashboard.click("Residuals", role="tab")
    dashboard.see("300 to 350")
    dashboard.choose("Bands of", "The prediction")
    dashboard.see("160 to 180")
    dashboard.choose("Bands of", "air")
    dashboard.see("2.5 to 3")
    dashboard.click("Fit", role="tab")
    rows = pd.read_excel(dashboard.download("Measured and predicted values"), "Values")
    assert rows["air, for the bands"].tolist() == pytest.approx(plant().values["air"].tolist())
