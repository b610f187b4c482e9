import numpy as np
import pandas as pd
import pytest

from engine.simulator import TARGETS, history, shift, simulate
from engine.simulator.process import lagged, respond


@pytest.fixture(scope="module")
def week():
    return history()


def test_the_seed_decides_everything():
    assert simulate(0.5, 3).export.equals(simulate(0.5, 3).export)
    assert not simulate(0.5, 3).export.equals(simulate(0.5, 4).export)


def test_a_lag_waits_its_dead_time_and_then_covers_63_percent_in_one_time_constant():
    response = lagged(np.r_[5.0, np.full(30, 6.0)], 3, 10)
    assert response[:4] == pytest.approx(5)
    assert response[13] == pytest.approx(6 - np.exp(-1))


def test_running_values_are_those_of_a_600_mw_unit(week):
    running = week.truth[week.truth["Load"] > 225]
    for tag, low, high in [
        ("Heat rate", 7500, 8800),
        ("NOx", 150, 450),
        ("Reheat temperature A", 535, 580),
        ("Main steam pressure", 10, 25.5),
        ("Back pressure", 2.5, 9),
        ("Coal flow", 80, 250),
    ]:
        assert running[tag].between(low, high).all(), tag
    assert (running["Load"] < 270).mean() > 0.05


@pytest.mark.parametrize(
    ("cause", "change", "effect", "sign"),
    [
        ("Load", -200, "Heat rate", 1),
        ("Cooling water temperature", 5, "Heat rate", 1),
        ("Main steam temperature set-point", 5, "Heat rate", -1),
        ("Flue gas O2", 1, "NOx", 1),
        ("Overfire air damper", -20, "NOx", 1),
        ("Burner tilt", 5, "Reheat temperature A", 1),
    ],
)
def test_settled_responses_go_the_way_an_engineer_expects(week, cause, change, effect, sign):
    point = week.operation[:1]
    moved = point.assign(**{cause: point[cause] + change})
    assert np.sign(respond(moved)[effect] - respond(point)[effect]).item() == sign


def test_nox_follows_oxygen_after_three_minutes(week):
    operation = week.operation.iloc[[0] * 20].reset_index(drop=True)
    operation.loc[10:, "Flue gas O2"] += 1
    assert (respond(operation)["NOx"].diff() > 1e-9).idxmax() == 13


def test_drift_can_be_switched_off():
    worn, new = (simulate(20, 1, drift).truth["Heat rate"] for drift in (True, False))
    assert (worn - new).iloc[0] == 0
    assert (worn - new)[-1440:].mean() > 10


def test_the_export_differs_from_the_truth_only_by_noise_and_the_listed_faults(week):
    export, faults = week.export.set_index("Time"), week.faults
    for tag in faults.words:
        readings = pd.to_numeric(export[tag], errors="coerce")
        worded = faults.words[tag] != ""
        assert readings.isna().equals(worded)
        assert export[tag][worded].tolist() == faults.words[tag][worded].tolist()
        error = (readings - week.truth[tag]).abs() / week.truth[tag].abs().max()
        assert (error[faults.spikes[tag]] > 0.05).all()
        assert error[~(faults.spikes[tag] | faults.frozen[tag])].max() < 0.05
        assert readings[faults.frozen[tag]].nunique() <= 1


def test_the_faults_to_clean_lie_in_the_first_70_percent(week):
    for rows in (week.stopped, week.faults.frozen.any(axis=1), week.faults.spikes.any(axis=1)):
        assert 0 < np.flatnonzero(rows).max() < 0.7 * len(rows)


def test_the_shift_follows_the_history_and_holds_its_surprises(week):
    after = shift()
    assert len(after.export) == 480
    assert list(after.export) == list(week.export)
    assert set(TARGETS) < set(after.export)
    assert after.export["Time"][0] - week.export["Time"].iloc[-1] == pd.Timedelta(minutes=1)
    assert after.truth["Back pressure"].max() > 1.1 * week.truth["Back pressure"].max()
    assert (after.export["Main steam pressure"] == "I/O Timeout").sum() >= 25
