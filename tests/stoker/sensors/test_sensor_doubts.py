import json

import numpy as np
from plants import as_csv, changed, plant, shift, some_rows
from workspaces import ENGINEER, put_in_service, upload

from engine.analysis.health import HealthState
from engine.model.trust import Status
from engine.study.definition import Study
from stoker.administration.storage import SHIFT, Item, delete
from stoker.reports.shift_summaries import trust_statement
from stoker.sensors.health import health_of
from stoker.sensors.shifts import answer, stored_answer
from stoker.web import api
from store.shifts import list_shifts


def unmeasured(number, rows=400):
    return changed(shift(number, rows), slice(None), nox=np.nan)


def test_a_bias_is_doubted_unless_lab_values_correct_it_and_health_recovers(workspace, sensor):
    for number in range(4):
        [corrected], _ = upload(workspace, shift(number, offset=2.5))
    assert health_of(workspace, sensor)[0].state == HealthState.BIASED
    assert corrected.prediction.rows(Status.OK).mean() > 0.9
    assert trust_statement(corrected.prediction, corrected.warning)[1].startswith("Biased: ")

    [alone], _ = upload(workspace, unmeasured(4))
    assert (alone.prediction.reason[130:] == "the sensor is biased in “nox”").all()

    for number in range(5, 9):
        upload(workspace, shift(number))
    assert answer(workspace, sensor, unmeasured(9))[0].prediction.rows(Status.OK).all()


def test_the_need_to_retrain_goes_with_every_row_from_the_shift_that_shows_it(
    workspace, sensor, monkeypatch
):
    doubt = "the sensor needs retraining for “nox”"
    for number in range(3):
        [last], _ = upload(workspace, shift(number, offset=8))
    assert last.warning.startswith("Needs retraining")
    newest = list_shifts(workspace.database, sensor.id)[0]
    for found in (last, stored_answer(workspace, sensor, newest)):
        assert found.prediction.reason.str.startswith(doubt).all()

    monkeypatch.setattr(api, "workspace", lambda: workspace)
    assert api._describe(sensor)["doubts"] == [doubt]
    with monkeypatch.context() as patch:  # Health is not worked out again for each request.
        patch.setattr("stoker.sensors.doubts.health_of", None)
        response = api._predict(sensor, [as_csv(unmeasured(3, rows=1))], False, None)
    [row] = json.loads(response.body)["rows"]
    assert (row["status"], row["reason"]) == ("caution", doubt)

    for stored in list_shifts(workspace.database, sensor.id):
        delete(workspace, ENGINEER, Item(SHIFT, stored.id, ""))
    assert answer(workspace, sensor, unmeasured(3))[0].prediction.reason[399] == ""


def test_a_model_without_skill_is_never_plainly_healthy(workspace):
    sensor = put_in_service(workspace, "Guess", plant(), Study(targets=("air",), inputs=("load",)))
    upload(workspace, some_rows(plant(900), slice(400, None)))
    [health] = health_of(workspace, sensor)
    assert health.doubtful and "little better than an average" in health.evidence
