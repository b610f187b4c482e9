from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plants import changed, plant, some_rows, study, train
from workspaces import ENGINEER, finish, put_in_service, upload

from engine.analysis.health import Health, HealthState
from engine.data.split import Split
from engine.data.table import Source
from engine.model.prediction import predict
from engine.reading import read_table
from engine.study.definition import Study
from engine.study.preparation import prepare
from engine.study.proposal import propose
from stoker.sensors.challenge import compare_challenger
from stoker.sensors.new_levels import new_levels
from stoker.sensors.retraining import retrain


def challenged(workspace, sensor):
    finish(workspace, study_id := retrain(workspace, ENGINEER, sensor))
    return compare_challenger(workspace, sensor, study_id), workspace.library.study(study_id).study


def test_retraining_learns_the_gas_turbines_step_of_2014(workspace, plant_data):
    def years(*numbers):
        paths = [plant_data / "gas_turbine" / f"gt_{year}.csv" for year in numbers]
        table = read_table([Source(path.name, path.read_bytes()) for path in paths])
        return replace(table, values=table.values.drop(columns="CO"))

    history, later = years(2011, 2012, 2013), years(2014)
    definition = propose(history, ("NOX",), Split()).study
    sensor = put_in_service(workspace, "Turbine", history, definition, "boosting", trees=60)
    upload(workspace, some_rows(later, slice(4400)))
    comparison, retrained = challenged(workspace, sensor)
    rest = some_rows(later, slice(4400, None))
    old, new = (
        rest.values["NOX"]
        - predict(model, changed(rest, slice(None), NOX=np.nan)).results.raw[:, 0]
        for model in map(workspace.library.model, (sensor.version.run_id, comparison.run.id))
    )
    [level] = retrained.recipe.new_levels
    assert level.size < 0 and 0 <= level.position - len(history) < 4 * 168
    assert comparison.won and not comparison.warning
    assert (new**2).mean() ** 0.5 < 0.75 * (old**2).mean() ** 0.5


def test_a_wider_scatter_moves_no_level_and_loosens_no_yardstick_in_silence(workspace):
    table, definition = plant(2400), Study(targets=("nox",), inputs=("load", "air", "spray"))
    sensor = put_in_service(workspace, "Noisy", some_rows(table, slice(400)), definition)
    noisy = table.values["nox"] + np.random.default_rng(0).normal(0, 25, 2400)
    upload(workspace, some_rows(changed(table, slice(None), nox=noisy), slice(400, None)))
    comparison, retrained = challenged(workspace, sensor)
    assert not retrained.recipe.new_levels and "would rise from" in comparison.warning


@pytest.mark.parametrize(
    ("case", "sizes"), [("shrinks", [40, -28]), ("passes", []), ("only low load", [])]
)
def test_only_a_level_that_holds_now_and_at_every_load_is_taken(case, sizes):
    table, row = plant(3000), np.arange(3000)
    offset = 40.0 * (row >= 1200) - {
        "shrinks": 28 * (row >= 1900),
        "passes": 40 * (row >= 2950),
    }.get(case, 0)
    table = changed(table, slice(None), nox=table.values["nox"] + offset)
    if case == "only low load":
        table = some_rows(table, (row < 1000) | (table.values["load"] < 390).to_numpy())
    model = train(some_rows(table, slice(1000)), method="fln").model
    biased = Health(HealthState.BIASED, "", pd.DataFrame(), 40, 40)
    found = new_levels(
        model, [biased], some_rows(table, slice(1000, None)), prepare(table, study())
    )
    assert [one.size for one in found] == pytest.approx(sizes, abs=1)
