"""A deed is refused if what the person saw has changed, and leaves an event if it is done."""

import pytest
from plants import plant, some_rows, study
from workspaces import ENGINEER, finish, opened, put_in_service, start, upload

from engine.study.recipe import Period
from stoker.sensors.retraining import retrain
from stoker.sensors.shift_log import save_shift_hours, start_hours
from stoker.sensors.versions import find_sensor, promote_run, retire, roll_back
from stoker.studies.records import revise_study
from store.audit import list_events
from store.database import ChangedError


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("stale"), workers=1) as workspace:
        yield workspace


def newest_event(workspace):
    return tuple(list_events(workspace.database, 1).iloc[0][["action", "subject"]])


def test_a_sensor_that_has_changed_is_not_rolled_back_replaced_or_retired(workspace):
    first = put_in_service(workspace, "NOx", plant())
    run_id = first.version.run_id
    promote_run(workspace, run_id - 1, ENGINEER, "NOx", "", first)
    with pytest.raises(ChangedError):
        retire(workspace, ENGINEER, first)
    retire(workspace, ENGINEER, seen := find_sensor(workspace, "NOx"))
    with pytest.raises(ChangedError):
        roll_back(workspace, ENGINEER, seen, first.version)
    with pytest.raises(ChangedError):
        promote_run(workspace, run_id, ENGINEER, "NOx", "", seen)
    assert find_sensor(workspace, "NOx") is None


def test_shift_hours_and_studies(workspace):
    save_shift_hours(workspace, ENGINEER, seen := start_hours(workspace), [18, 6])
    with pytest.raises(ChangedError):
        save_shift_hours(workspace, ENGINEER, seen, [7])
    assert newest_event(workspace) == ("Changed the shift hours", "06:00, 18:00")
    record = workspace.library.study(start(workspace))
    revise_study(workspace, ENGINEER, record, study(sigma=True))
    assert newest_event(workspace) == ("Changed a study", record.name)


def test_a_period_dragged_past_the_history_excludes_no_later_shift(workspace):
    table = plant(600)
    late = Period(start=1000 * table.time[380].timestamp(), end=1e13)
    definition = study(excluded=(late,), cut_out=True)
    sensor = put_in_service(workspace, "Late", some_rows(table, slice(400)), definition)
    upload(workspace, some_rows(table, slice(400, None)))
    record = workspace.library.study(retrain(workspace, ENGINEER, sensor))
    finish(workspace, record.id)
    kept = workspace.library.prepared(record.dataset_id, record.study).kept
    assert (kept[:380].all(), kept[380:400].any(), kept[400:].all()) == (True, False, True)
