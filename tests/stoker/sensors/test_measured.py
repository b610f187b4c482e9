"""A sensor's health and retraining go by real measurements."""

import numpy as np
import pytest
from plants import changed, shift, slow_plant, some_rows, study
from workspaces import ENGINEER, trained, upload

from engine.analysis.health import HealthState
from engine.base.errors import InputError
from stoker.sensors.health import health_of
from stoker.sensors.retraining import retrain

ROW = np.arange(400)


@pytest.fixture(scope="module")
def watchful_run(workspace):
    history, definition = some_rows(slow_plant(6000), slice(2000)), study(real_measurements=True)
    return trained(workspace, history, definition, dynamics=True)


@pytest.fixture
def watchful(alone, watchful_run):
    return alone(watchful_run)


@pytest.mark.parametrize("fill", ["ffill", "interpolate"])
def test_filled_lab_values_leave_a_good_sensor_healthy(workspace, watchful, fill):
    for number in range(3):
        lab = shift(number).values["nox"].where(ROW % 100 == 99)
        upload(workspace, changed(shift(number), slice(None), nox=getattr(lab, fill)()))
    [health] = health_of(workspace, watchful)
    assert (health.state, health.doubtful) == (HealthState.HEALTHY, False)
    with pytest.raises(InputError, match=r"stored shifts hold 1\d\."):
        retrain(workspace, ENGINEER, watchful)


def test_a_slip_is_no_evidence(workspace, sensor):
    upload(workspace, changed(shift(0), [200], nox=79500.0))
    assert health_of(workspace, sensor)[0].recent_rmse < 5


@pytest.mark.parametrize("every", [1, 400])
def test_a_lasting_offset_is_evidence_however_implausible(workspace, sensor, every):
    for number in range(6):
        upload(workspace, changed(shift(number, offset=250), ROW % every < every - 1, nox=np.nan))
    [health] = health_of(workspace, sensor)
    assert (health.state, health.recent_bias) == (HealthState.RETRAIN, pytest.approx(250, abs=3))
