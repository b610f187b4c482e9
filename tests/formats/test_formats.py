"""What each released format stored must open whole. The fixtures are simulated, and never change.

Each holds a database, model files, a shift, and the results that its own release gave for it.
"""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
from workspaces import ENGINEER, finish, opened

from stoker.cli import main
from stoker.jobs.plans import make_plan
from stoker.reports.review import Review
from stoker.service.shifts import stored_answer
from stoker.upkeep import storage
from store.backups import Occasion
from store.datasets import load_original
from store.folder import MIGRATIONS, connect, version_of
from store.preferences import shift_hours
from store.runs import load_model_file, ranked_runs
from store.sensors import list_sensors
from store.shifts import list_shifts


@pytest.fixture
def first(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("simulated_format_1.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize("method", ["linear", "degwo-bp", "wnn", "fln", "boosting", "auto"])
def test_a_model_file_of_format_1_predicts_as_it_did(first, method):
    model, shift, result = (
        str(first / name) for name in (f"{method}.stoker", "shift.csv", "r.csv")
    )
    assert main(["predict", model, shift, "--out", result]) == 0
    then, now = (
        pd.read_csv(file).drop(columns="reason") for file in (first / f"{method}.csv", result)
    )
    pd.testing.assert_frame_equal(now, then, rtol=1e-6, atol=1e-4)


def test_a_database_of_format_1_is_backed_up_and_opens_whole(first):
    with opened(first, workers=1) as workspace:
        database = workspace.database
        database.sweep()
        [sensor] = list_sensors(database)
        assert [version.why for version in sensor.versions] == ["First model", "Less error"]
        assert (sensor.setup.alarm("nox").high, shift_hours(database)) == (160, [6, 18])
        assert load_original(database, 1, 0).count(b"\n") == 501
        assert load_model_file(database, 3) == (first / "degwo-bp.stoker").read_bytes()
        for run in (runs := ranked_runs(database, 1)):
            assert (
                len(Review.load(workspace, workspace.library.study(1), run.id, 0).predicted) == 500
            )
        assert len(runs) == 7

        [shift] = list_shifts(database, sensor.id)
        kept = stored_answer(workspace, sensor, shift).prediction.frame()["nox_predicted"]
        assert kept.to_numpy() == pytest.approx(pd.read_csv(first / "auto.csv")["nox_predicted"])
        assert storage.datasets(workspace)[0].holding.bytes > 50_000

        workspace.jobs.submit(ENGINEER, 1, [make_plan("elm")])
        assert [job.state for job in finish(workspace, 1)] == ["done"] * 8
        backups = [
            one.path for one in workspace.backups.listed() if one.occasion == Occasion.UPGRADE
        ]
    assert len(backups) == len(MIGRATIONS) - 1
    with zipfile.ZipFile(backups[-1]) as archive:
        archive.extractall(first / "back")
    with connect(first / "back" / "stoker.duckdb") as untouched:
        assert version_of(untouched, backups[-1]) == 1
