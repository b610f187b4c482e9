"""One damaged file costs only what rests on it, and people are told what that is."""

import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from plants import as_csv, shift, slow_plant, some_rows, study, train
from workspaces import ENGINEER, finish, opened, put_in_service, upload, wait_until

from engine.analysis.advice import Goal
from engine.analysis.setup import Control, Setup
from engine.base.errors import InputError
from engine.data.table import ReadOptions, Source
from engine.model.model_file import dump_model
from engine.study.recipe import Range
from stoker.access.people import AT_THE_SERVER
from stoker.administration import storage
from stoker.cli import main
from stoker.sensors.challenge import challenger_notes, compare_challenger
from stoker.sensors.health import health_of, what_to_do
from stoker.sensors.retraining import retrain
from stoker.sensors.shifts import stored_answer
from stoker.sensors.versions import find_sensor, promote, save_setup, version_file
from stoker.sensors.what_if import WhatIf
from stoker.studies.records import start_study
from store.audit import list_events
from store.backups import Occasion
from store.preferences import BACKUP_SCHEDULE, save_preference
from store.shifts import list_shifts

HISTORY = some_rows(slow_plant(6000), slice(2000))
SECOND_SHIFT = "SELECT {} FROM shifts WHERE id = 2"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A folder with one sensor and three shifts."""
    folder = tmp_path_factory.mktemp("sound")
    with opened(folder / "data", workers=1) as workspace:
        with workspace.database.transaction() as transaction:
            save_preference(transaction, BACKUP_SCHEDULE, {"hours": 0})
        put_in_service(workspace, "NOx", HISTORY, dynamics=True)
        for number in range(3):
            upload(workspace, shift(number), f"shift {number}.csv")
    return folder / "data"


@pytest.fixture
def workspace(sound, tmp_path, monkeypatch):
    """Nothing is in its memory yet. Files are read in this process, which is quicker."""
    monkeypatch.setenv("STOKER_DATA_DIR", "")  # So that what a command sets is undone.
    monkeypatch.setattr("stoker.server.workspace.Workspace._read", lambda _, task, _files: task())
    with opened(shutil.copytree(sound, tmp_path / "data"), workers=1) as workspace:
        yield workspace


def spoil(workspace, query, missing=False):
    path = workspace.database.files.folder / workspace.database.value(query)
    content = path.read_bytes()
    path.unlink() if missing else path.write_bytes(content[:-1])
    return lambda: path.write_bytes(content)


def new_model(workspace, name="NOx"):
    content = dump_model(train(replace(HISTORY, units={})).model)
    promote(workspace, Source("new.stoker", content), None, ENGINEER, name, "")
    return find_sensor(workspace, name)


@pytest.mark.parametrize(
    ("query", "missing", "words"),
    [
        ("SELECT content FROM originals", True, "for the dataset “1 · history.csv"),
        ("SELECT losses FROM runs ORDER BY id", False, "for the run “1 · nox · history.csv · Mean"),
        ("SELECT model FROM versions", True, "for the sensor's model “NOx · Version 1”, the run"),
        (SECOND_SHIFT.format("results"), False, "shift 1.csv #2”. Upload"),
    ],
)
def test_a_backup_and_its_restore_name_what_is_lost(
    workspace, tmp_path, capsys, query, missing, words
):
    spoil(workspace, query, missing)
    backup = workspace.backups.make(AT_THE_SERVER)
    assert words in backup.warning and backup.path.name.endswith("-asked-incomplete.zip")
    assert main(["restore", str(backup.path), "--data-dir", str(tmp_path / "new")]) == 2
    said = capsys.readouterr()
    assert words in said.err and "Restored into" not in said.out
    with opened(tmp_path / "new", workers=1) as restored:
        assert words in storage.worry(restored)


def test_a_backup_reads_each_file_once(workspace, monkeypatch):
    files, read, read_bytes = workspace.database.files.folder, [], Path.read_bytes
    workspace.database.sweep()
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.append(path) or read_bytes(path))
    backup = workspace.backups.make(AT_THE_SERVER)
    assert backup.warning == "" and sorted(read) == sorted(files.iterdir())
    with zipfile.ZipFile(backup.path) as archive:
        assert len(archive.namelist()) == len(read) + 1


def test_damage_is_remembered_until_a_sound_copy_is_back(workspace):
    folder, put_back = workspace.database.folder, spoil(workspace, "SELECT tags FROM datasets")
    workspace.database.back_up(Occasion.ASKED)
    workspace.close()
    with opened(folder, workers=1) as again:
        assert "the dataset" in storage.worry(again)
    put_back()
    with opened(folder, workers=1) as again:
        wait_until(lambda: not storage.worry(again))
    assert not any((folder / "damaged").iterdir())


def test_an_older_backup_mends_the_damage(workspace):
    backup, folder = workspace.database.back_up(Occasion.ASKED), workspace.database.folder
    spoil(workspace, "SELECT tags FROM datasets")
    workspace.database.back_up(Occasion.ASKED)
    workspace.close()
    assert main(["restore", str(backup), "--data-dir", str(folder)]) == 0
    assert not any((folder / "damaged").iterdir())


def test_a_damaged_state_costs_nothing(workspace, sound, tmp_path):
    with opened(shutil.copytree(sound, tmp_path / "twin"), workers=1) as twin:
        [expected], _ = upload(twin, shift(3))
    spoil(workspace, "SELECT state FROM states ORDER BY reached DESC")
    assert workspace.backups.make(AT_THE_SERVER).warning == ""
    [found], _ = upload(workspace, shift(3))
    pd.testing.assert_frame_equal(found.prediction.frame(), expected.prediction.frame())
    assert found.warning == storage.worry(workspace) == ""


def test_a_damaged_shift_is_left_out_and_named_until_it_comes_again(workspace):
    spoil(workspace, SECOND_SHIFT.format("tags"), missing=True)
    sensor = find_sensor(workspace, "NOx")
    [health] = health_of(workspace, sensor)
    assert "shift 1.csv" in health.evidence and health.doubtful and len(health.periods) == 2
    assert "Upload those shifts again" in what_to_do(health)
    assert "shift 1.csv" in storage.worry(workspace)
    with pytest.raises(InputError, match=r"shift 1\.csv #2” is damaged"):
        stored_answer(workspace, sensor, list_shifts(workspace.database, sensor.id)[1])

    [overlapping], refusals = upload(workspace, shift(1, rows=500))
    assert not refusals and "shift 1.csv" in overlapping.warning
    study_id = retrain(workspace, ENGINEER, sensor)
    assert "shift 1.csv" in challenger_notes(workspace, study_id)[0]

    [again], _ = upload(workspace, shift(1), "shift 1.csv")
    assert again.warning == storage.worry(workspace) == ""
    assert not health_of(workspace, sensor)[0].doubtful


def test_a_damaged_shift_of_an_older_version_is_replaced_too(workspace):
    sensor = new_model(workspace)
    spoil(workspace, SECOND_SHIFT.format("results"))
    upload(workspace, shift(1), "shift 1.csv")
    assert [one.id for one in list_shifts(workspace.database, sensor.id)] == [3, 4, 1]
    assert workspace.backups.make(AT_THE_SERVER).warning == ""


def test_deleting_what_is_damaged_ends_the_warning_and_renumbers_no_version(workspace):
    sensor = new_model(workspace)
    for query in (SECOND_SHIFT.format("tags"), "SELECT model FROM versions ORDER BY id"):
        spoil(workspace, query)
    [found], refusals = upload(workspace, shift(3))
    assert not refusals and found.prediction.frame()["nox_predicted"].notna().all()
    assert workspace.backups.make(AT_THE_SERVER).warning
    version, damaged_shift, run = storage.damaged(workspace)
    assert (version.name, version.dependants) == ("NOx · Version 1", "3 shifts")
    for item in (damaged_shift, version, run):
        assert storage.worry(workspace)
        storage.delete(workspace, ENGINEER, item)
    assert storage.worry(workspace) == workspace.backups.make(AT_THE_SERVER).warning == ""
    with pytest.raises(InputError, match="has been deleted"):
        version_file(workspace, sensor.versions[0])
    assert len(find_sensor(workspace, "NOx").versions) == 2 and health_of(workspace, sensor)


def test_a_damaged_model_in_service_is_not_deleted_and_is_mended_by_its_file(workspace):
    content = version_file(workspace, find_sensor(workspace, "NOx").version)
    spoil(workspace, "SELECT model FROM versions")
    workspace.database.back_up(Occasion.ASKED)
    for item in storage.damaged(workspace):
        with pytest.raises(InputError, match="is in service"):
            storage.delete(workspace, ENGINEER, item)
    promote(workspace, Source("NOx.stoker", content), None, ENGINEER, "NOx", "")
    assert storage.damaged(workspace) == []


def test_retraining_does_without_a_damaged_history_and_leaves_one_event(workspace):
    spoil(workspace, "SELECT tags FROM datasets")
    sensor = find_sensor(workspace, "NOx")
    [study_id] = {retrain(workspace, ENGINEER, sensor) for _ in range(2)}
    assert "history is damaged" in challenger_notes(workspace, study_id)[0]
    finish(workspace, study_id)
    assert compare_challenger(workspace, sensor, study_id).scores[0][1].rows == 360
    events = list_events(workspace.database, 100)
    assert list(events["subject"][events["action"] == "Started retraining a sensor"]) == ["NOx"]


def test_uploading_a_history_again_mends_it_even_if_its_notes_differ(workspace):
    for query in ("SELECT tags FROM datasets", "SELECT content FROM originals"):
        spoil(workspace, query)
    with pytest.raises(InputError, match="Upload the same files again"):
        workspace.library.table(1)
    sources = [as_csv(HISTORY)]
    table = replace(workspace.preview(sources, ReadOptions()), notes=("另一种语言",))
    start_study(workspace, ENGINEER, sources, table, study())
    pd.testing.assert_frame_equal(workspace.library.table(1).values, table.values)
    assert workspace.backups.make(AT_THE_SERVER).warning == ""


@pytest.mark.parametrize("part", ["model FROM versions", "results FROM shifts"])
def test_no_advice_is_given_past_the_limits_of_a_damaged_sensor(workspace, part):
    save_setup(
        workspace,
        ENGINEER,
        new_model(workspace, "Other"),
        Setup(alarms=(Range(tag="nox", high=900),)),
    )
    controls = (Control(tag="air", low=2, high=6, step=4),)
    save_setup(workspace, ENGINEER, find_sensor(workspace, "NOx"), Setup(controls=controls))
    upload(workspace, shift(3))
    spoil(workspace, f"SELECT {part} WHERE sensor_id = 2")
    workspace.close()
    with opened(workspace.database.folder, workers=1) as again:
        sensor = find_sensor(again, "NOx")
        what_if = WhatIf.at(again, sensor, list_shifts(again.database, sensor.id)[0], 100)
    advice = what_if.suggest(Goal(0, "lower"))
    assert not advice.moves and "“Other”" in advice.sentence
