"""An instrument's fault is neither held against the sensor nor learned by its challenger."""

from dataclasses import replace

import numpy as np
import pytest
from plants import changed, slow_plant, some_rows, study
from workspaces import ENGINEER, trained, upload

from engine.analysis.health import HealthState
from stoker.sensors.challenge import challenger_notes
from stoker.sensors.health import health_of, what_to_do
from stoker.sensors.retraining import retrain

PLANT = slow_plant(6000)
NOISE = np.random.default_rng(1).normal(size=(4, 6000))
AIR = PLANT.values["air"] + 0.02 * NOISE[0]
VALUES = PLANT.values.assign(
    air=AIR, fan=AIR + 0.15 * NOISE[1], duct=AIR + 0.15 * NOISE[2], nox=10 * AIR + NOISE[3]
)
TABLE = replace(PLANT, values=VALUES)


def shift(number, **offsets):
    rows = some_rows(TABLE, slice(2000 + 400 * number, 2400 + 400 * number))
    return changed(rows, slice(None), **{tag: rows.values[tag] + by for tag, by in offsets.items()})


@pytest.fixture(scope="module")
def checked_run(workspace):
    definition = study(inputs=("air", "fan", "duct", "spray"), stand_ins=True)
    return trained(workspace, some_rows(TABLE, slice(2000)), definition)


@pytest.fixture
def checked(alone, checked_run):
    return alone(checked_run)


@pytest.mark.parametrize("fault", [{"air": np.nan}, {"air": 3}])
def test_a_costly_fault_neither_condemns_nor_clears_the_sensor(workspace, checked, fault):
    for number in range(4):
        upload(workspace, shift(number, nox=4, **fault))
    [health] = health_of(workspace, checked)
    assert (health.state, health.doubtful) == (HealthState.UNVERIFIED, True)
    assert "cannot be judged" in health.evidence and "instruments" in what_to_do(health)
    upload(workspace, shift(4))
    assert what_to_do(health_of(workspace, checked)[0]) == "Nothing to do."


def test_a_harmless_dead_tag_hides_no_bias(workspace, checked):
    for number in range(3):
        upload(workspace, shift(number, spray=np.nan, nox=8))
    assert health_of(workspace, checked)[0].state == HealthState.RETRAIN


def test_retraining_blanks_overruled_readings_and_names_their_tag(workspace, checked):
    for rows in (shift(0, air=3), shift(0), shift(1, air=3), shift(2)):  # The first is mended.
        upload(workspace, rows)
    study_id = retrain(workspace, ENGINEER, checked)
    values = workspace.library.table(workspace.library.study(study_id).dataset_id).values
    assert values["air"][2400:2800].isna().all()
    assert values.isna().sum().sum() < 420
    [note] = challenger_notes(workspace, study_id)
    assert note.startswith("Readings of “air” that")
