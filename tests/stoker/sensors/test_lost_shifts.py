"""What a sensor answers when a stored shift cannot be read, or belongs to an older model."""

import shutil

import numpy as np
from plants import changed, slow_plant, some_rows
from workspaces import opened, put_in_service, upload

from stoker.sensors.shifts import stored_upload
from stoker.sensors.versions import all_sensors
from store.shifts import list_shifts

TABLE = slow_plant(2400)


def shift(number, offset=np.nan):
    """Without measurements, unless they are given an offset."""
    rows = some_rows(TABLE, slice(1200 + 300 * number, 1500 + 300 * number))
    return changed(rows, slice(None), nox=rows.values["nox"] + offset)


def answer(workspace, table):
    return upload(workspace, table)[0][0].prediction.frame()


def test_rows_that_lack_a_damaged_shift_are_doubted_and_mend_with_it(tmp_path):
    with opened(tmp_path / "sound", workers=1) as workspace:
        put_in_service(workspace, "NOx", some_rows(TABLE, slice(1200)), dynamics=True)
        upload(workspace, shift(0, offset=2.5))
        # A new model has no state, and goes on from the stored rows.
        put_in_service(workspace, "NOx", some_rows(TABLE, slice(1190)), dynamics=True)
        name = workspace.database.value("SELECT tags FROM shifts")
    shutil.copytree(tmp_path / "sound", tmp_path / "damaged")
    with opened(tmp_path / "sound", workers=1) as workspace:
        expected = [answer(workspace, shift(number)) for number in (1, 2)]
    file = tmp_path / "damaged" / "files" / name
    content = file.read_bytes()
    file.unlink()
    with opened(tmp_path / "damaged", workers=1) as workspace:
        rows = answer(workspace, shift(1))
        assert set(rows["status"]) == {"caution"} and rows["reason"].str.contains("damaged").all()
        file.write_bytes(content)
        workspace.database.files.check([name])
        rows = answer(workspace, shift(2))
    np.testing.assert_allclose(rows["nox_predicted"], expected[1]["nox_predicted"])
    assert list(rows["status"]) == list(expected[1]["status"])


def test_an_older_models_result_is_not_shown_with_the_new_ones_health(tmp_path):
    with opened(tmp_path, workers=1) as workspace:
        sensor = put_in_service(workspace, "NOx", some_rows(TABLE, slice(1200)))
        upload(workspace, shift(0))
        mark = list_shifts(workspace.database, sensor.id)[0].upload
        assert stored_upload(workspace, [sensor], mark)[1] == ["shift.csv"]
        put_in_service(workspace, "NOx", some_rows(TABLE, slice(1190)))
        assert stored_upload(workspace, all_sensors(workspace), mark) == ([], [])
