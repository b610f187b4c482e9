from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plants import simulated, some_rows, train

from engine.analysis.health import HealthState, assess
from engine.data.split import Split
from engine.data.table import Source
from engine.data.tags import Tag
from engine.model.prediction import predict
from engine.reading import read_table
from engine.simulator import simulate
from engine.study.proposal import propose


def states(residual, unfamiliar=False, usual_error=1.0, rows_per_shift=100):
    """The verdict after each shift."""
    number = np.arange(len(residual))
    rows = pd.DataFrame({"shift": number // rows_per_shift, "moment": number, "residual": residual})
    rows = rows.assign(unfamiliar=unfamiliar, ignored=False)
    ends = range(rows_per_shift, len(rows) + 1, rows_per_shift)
    return [assess(rows[:end], Tag(name="y"), usual_error).state for end in ends]


def watch(history, later, target, rows_per_shift, **settings):
    model = train(history, propose(history, (target,), Split()).study, **settings).model
    results = predict(model, later).results
    results = results[results.status != "no prediction"]
    residual = np.where(results.rejected, np.nan, results.measured - results.raw)[:, 0]
    return states(residual, results.unfamiliar, model.usual_error(0), rows_per_shift)


NOISE = np.random.default_rng(0).normal(size=1000)


@pytest.mark.parametrize(
    ("residual", "unfamiliar", "last"),
    [
        (NOISE, False, HealthState.HEALTHY),
        (NOISE + 50 * (np.arange(1000) >= 900), False, HealthState.HEALTHY),
        (NOISE + 1.5 * (np.arange(1000) >= 300), False, HealthState.BIASED),
        (NOISE + 2 * (np.arange(1000) < 400), False, HealthState.HEALTHY),
        (NOISE - 5, False, HealthState.RETRAIN),
        (NOISE * 3, False, HealthState.RETRAIN),
        (NOISE * np.nan, False, HealthState.UNVERIFIED),
        (NOISE * np.nan, True, HealthState.RETRAIN),
    ],
    ids=[
        "quiet",
        "one bad shift",
        "bias",
        "mended",
        "gross",
        "scatter",
        "unmeasured",
        "new inputs",
    ],
)
def test_verdicts(residual, unfamiliar, last):
    assert states(residual, unfamiliar)[-1] == last


@pytest.mark.parametrize(
    ("days", "bias", "state"), [(6, 0, "healthy"), (8, 0, "unverified"), (8, 2, "biased")]
)
def test_old_measurements_vouch_for_nothing_and_clear_nothing(days, bias, state):
    residual = np.append(NOISE[:240] + bias, np.full(24 * days, np.nan))
    moment = pd.date_range("2024-03-01", periods=len(residual), freq="h")
    rows = pd.DataFrame({"shift": moment.day, "moment": moment, "residual": residual})
    health = assess(rows.assign(unfamiliar=False, ignored=False), Tag(name="y"), 1)
    assert (health.state, "since 2024-03-10 23:00" in health.evidence) == (
        state,
        state == "unverified",
    )


@pytest.mark.parametrize("seed", range(3))
def test_it_stays_quiet_for_ten_days_of_a_unit_without_drift(seed):
    table = simulated(simulate(17, seed, drift=False))
    history, later = (some_rows(table, rows) for rows in (slice(0, 10_080), slice(10_080, None)))
    assert set(watch(history, later, "Heat rate", 480, method="fln")) == {HealthState.HEALTHY}


def test_it_catches_the_step_in_the_gas_turbines_nox(plant_data):
    def years(*numbers):
        paths = [plant_data / "gas_turbine" / f"gt_{year}.csv" for year in numbers]
        table = read_table([Source(path.name, path.read_bytes()) for path in paths])
        return replace(table, values=table.values.drop(columns="CO"))

    history, later = years(2011, 2012, 2013), years(2014)
    weeks = watch(history, later, "NOX", 168, method="auto", effort="quick", refit=True)
    assert weeks.index(HealthState.BIASED) < 10
    assert weeks[10:].count(HealthState.HEALTHY) <= 3


def test_old_measurements_do_not_outvote_a_new_one():
    moment = pd.date_range("2024-03-01", periods=48, freq="h").union([pd.Timestamp("2024-05-01")])
    rows = pd.DataFrame(
        {"shift": moment.day_of_year, "moment": moment, "residual": [*NOISE[:48], 20]}
    )
    health = assess(rows.assign(unfamiliar=False, ignored=False), Tag(name="y"), 1)
    assert (health.doubtful, health.recent_rmse) == (True, 20)
