"""What each released format stored must open whole. The fixtures are simulated, and never change.

Each holds a database, model files, a shift, and the results that its own release gave for it.
"""

import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from workspaces import ENGINEER, PASSWORD, finish, opened, upload

from engine.base.language import language
from engine.data.table import Source
from engine.reading import read_table
from engine.training.plan import make_plan
from stoker.access.people import AT_THE_SERVER
from stoker.administration import storage
from stoker.administration.audit import audit_trail
from stoker.cli import main
from stoker.sensors.challenge import compare_challenger
from stoker.sensors.retraining import retrain
from stoker.sensors.shifts import stored_answer
from stoker.studies.review import Review
from store.backups import Occasion
from store.datasets import load_original
from store.folder import MIGRATIONS, connect, version_of
from store.preferences import shift_hours
from store.runs import load_model_file, ranked_runs
from store.sensors import latest_challenge, list_sensors
from store.shifts import list_shifts


def unpacked(name, folder):
    with zipfile.ZipFile(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def first(tmp_path):
    return unpacked("simulated_format_1.zip", tmp_path)


@pytest.fixture
def second(tmp_path):
    return unpacked("simulated_format_2.zip", tmp_path)


def without_ignored(result):
    """Release 0.2.0 gave an ignored measurement and its residual like any other."""
    ignored = result["reason"].astype("str").str.contains("implausible", na=False)
    result.loc[ignored, result.columns.intersection(["nox", "nox_residual"])] = None
    return result


def then_and_now(folder, name, shift):
    files = (str(folder / file) for file in (f"{name}.stoker", shift))
    assert main(["predict", *files, "--out", str(folder / "now.csv")]) == 0
    return pd.read_csv(folder / f"{name}.csv"), pd.read_csv(folder / "now.csv")


NO_SKILL = "in its test, the model followed “nox” little better than an average"


def doubted(then, doubt):
    """A result as it is given now that doubts about a model or a sensor go with each row."""
    rows = then["status"] != "no prediction"
    reasons = (doubt + "; " + then["reason"].astype("str")).fillna(doubt)
    return then.assign(
        status=then["status"].mask(rows, "caution"), reason=reasons.where(rows, then["reason"])
    )


@pytest.mark.parametrize("method", ["linear", "degwo-bp", "wnn", "fln", "boosting", "auto"])
def test_a_model_of_the_first_release_predicts_as_it_did(first, method):
    then, now = then_and_now(first, method, "shift.csv")
    if method != "auto":  # Their test R² is under -1.9. Measurements lift the doubt in some rows.
        then.loc[now["reason"].astype("str").str.startswith(NO_SKILL), "status"] = "caution"
    then, now = (one.drop(columns="reason") for one in (then, now))
    pd.testing.assert_frame_equal(now, then, rtol=1e-6, atol=1e-4)


@pytest.mark.parametrize("kind", ["auto", "samples", "means", "folds", "forecast"])
def test_a_model_of_the_second_release_predicts_as_it_did(second, kind):
    """The shift has gaps, a stop, an outage, repeated rows, a wild input and wild lab values."""
    shift = "measured_shift.csv" if kind == "forecast" else "shift.csv"
    then, now = then_and_now(second, kind, shift)
    if kind in ("samples", "forecast"):  # Their test R² is under 0.
        then = doubted(then, NO_SKILL)
    pd.testing.assert_frame_equal(now, without_ignored(then), rtol=1e-6, atol=1e-4)


@pytest.mark.parametrize("folder", ["data", "restored"])
def test_a_data_folder_and_a_backup_of_format_2_open_whole(second, folder, monkeypatch):
    monkeypatch.setenv("STOKER_DATA_DIR", "")  # So that what the command sets is undone.
    assert (
        main(["restore", str(second / "backup.zip"), "--data-dir", str(second / "restored")]) == 0
    )
    with opened(second / folder, workers=1) as workspace:
        database, directory = workspace.database, workspace.directory
        database.sweep()
        assert directory.sign_in("engineer", PASSWORD, "here").role == "engineer"
        assert directory.program((second / "token.txt").read_text()).name == "Historian (API)"
        assert [job.state for job in finish(workspace, 1)] == ["done"] * 5  # One was still queued.
        for run in ranked_runs(database, 1):
            review = Review.load(workspace, workspace.library.study(1), run.id, 0)
            assert len(review.predicted) == 600
            assert bool(review.trace.candidates) == (run.plan.method == "auto")

        [sensor] = list_sensors(database)
        assert [version.why for version in sensor.versions] == ["First model", "Simpler"]
        assert [control.tag for control in sensor.setup.controls] == ["air"]
        assert compare_challenger(
            workspace, sensor, latest_challenge(database, sensor.version.id)
        ).scores

        shifts = list_shifts(database, sensor.id)[::-1]
        answers = [stored_answer(workspace, sensor, shift) for shift in shifts]
        third = read_table([Source("3.csv", (second / "shift_3.csv").read_bytes())])
        answers += upload(workspace, third)[0]
        assert len(answers) == 3
        for number, answer in enumerate(answers, start=1):
            now = pd.read_csv(io.StringIO(answer.prediction.frame().to_csv(index=False)))
            then = without_ignored(pd.read_csv(second / f"stored_{number}.csv"))
            if number == 3:  # By now it reads high by nearly four times its usual error.
                then = doubted(then, "the sensor needs retraining for “nox”")
            pd.testing.assert_frame_equal(now, then, rtol=1e-6, atol=1e-4)


def test_roles_in_the_second_releases_audit_trail_are_translated(second):
    with opened(second / "data", workers=1) as workspace:
        before = language.set("zh")
        trail = audit_trail(workspace, AT_THE_SERVER, 10, "engineer · ")
        language.reset(before)
    assert list(trail.iloc[:, -1]) == ["engineer · 工程师"]


def test_a_sensor_of_the_second_release_gains_the_newer_rules_when_retrained(second):
    with opened(second / "data", workers=1) as workspace:
        [sensor] = list_sensors(workspace.database)
        recipe = workspace.library.study(retrain(workspace, ENGINEER, sensor)).study.recipe
    assert (recipe.stand_ins, recipe.real_measurements, recipe.bound("nox").low) == (True, True, 0)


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
