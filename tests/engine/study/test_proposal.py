from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from plants import simulated

from engine.data.split import Part, Split
from engine.data.table import Source, Table
from engine.reading import read_table
from engine.simulator import simulate
from engine.study.definition import divide
from engine.study.preparation import prepare
from engine.study.proposal import propose, suggest_split

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
HEAT_RATE = ("Heat rate",)


def as_table(simulation, every=1):
    export = simulation.export[::every].reset_index(drop=True)
    numbers = export[list(simulation.units)].apply(pd.to_numeric, errors="coerce")
    values = numbers.assign(**export[["Top mill"]])
    return Table(values, export["Time"].astype("datetime64[ms]"), simulation.units)


@pytest.fixture(scope="module")
def unit():
    return as_table(simulate(4, 0))


def test_the_recipe_catches_the_planted_faults_and_spares_good_rows():
    spikes_caught = []
    for seed in range(6):
        simulation = simulate(7, seed)
        table, faults = as_table(simulation), simulation.faults
        proposal = propose(table, HEAT_RATE, Split())
        prepared = prepare(table, proposal.study)
        cleaned, removed = prepared.part != Part.TEST, ~prepared.kept
        spiked, frozen = faults.spikes.any(axis=1), faults.frozen.any(axis=1)
        good = ~(spiked | frozen | simulation.stopped) & (faults.words["Heat rate"] == "")
        assert list(proposal.left_out) == ["Corrected heat rate"]
        assert removed[frozen].all()
        assert removed[simulation.stopped].mean() > 0.99
        assert removed[good & cleaned].mean() < 0.002
        assert removed[good & simulation.truth["Load"].between(200, 280)].mean() < 0.002
        spikes_caught += list(removed[spiked & cleaned])
    assert np.mean(spikes_caught) > 0.95


@pytest.mark.parametrize("order", ["time", "shuffled"])
def test_the_leak_is_found_in_hourly_rows_too(order):
    proposal = propose(as_table(simulate(30, 1), every=60), HEAT_RATE, Split(order=order))
    assert list(proposal.left_out) == ["Corrected heat rate"]


def test_load_stays_for_coal_flow(unit):
    assert propose(unit, ("Coal flow",), Split()).left_out == {}


def test_a_unit_that_never_stops_gets_no_running_condition():
    assert propose(as_table(simulate(1.9, 0)), HEAT_RATE, Split()).study.recipe.running == ()


def test_the_running_condition_rests_on_an_input_and_never_on_a_leak(unit):
    table = replace(unit, values=unit.values.assign(**{"Load B": unit.values["Load"] + 0.1}))
    study = propose(table, ("Load",), Split()).study
    assert "Load B" not in study.inputs
    assert study.recipe.running[0].tag in study.inputs


@pytest.mark.parametrize("split", [Split(), Split(order="shuffled"), Split(shares="5-fold")])
def test_rows_outside_training_change_nothing(unit, split):
    values = unit.values.copy()
    held_out = ~values.index.isin(
        np.flatnonzero(divide(unit, HEAT_RATE, split)[0] == Part.TRAINING)
    )
    values.loc[held_out, list(unit.units)] *= 0
    values.loc[held_out, "Coal flow"] = np.nan
    values.loc[held_out, "Top mill"] = values.index[held_out].astype(str)
    changed = replace(unit, values=values)
    assert propose(changed, HEAT_RATE, split) == propose(unit, HEAT_RATE, split)


def test_a_lone_input_stays_even_if_it_leaks():
    x = np.random.default_rng(0).normal(size=200)
    proposal = propose(Table(pd.DataFrame({"x": x, "y": 2 * x})), ("y",), Split())
    assert proposal.study.inputs == ("x",)
    assert "“y”" in proposal.remarks["x"]


def test_folds_are_suggested_for_a_few_hundred_rows(unit):
    assert suggest_split(unit) == Split()
    assert suggest_split(Table(unit.values[:300])) == Split(shares="5-fold")


@given(
    st.integers(20, 200),
    st.lists(st.sampled_from(range(8)), max_size=6),
    st.integers(0, 7),
    st.sampled_from(["time", "shuffled"]),
)
def test_every_tag_of_an_awkward_table_is_used_or_explained(rows, kinds, target, order):
    rng, row = np.random.default_rng(rows), np.arange(rows)
    noise, running = rng.normal(5, 1, (2, rows)), row % 60 > 25
    columns = [
        noise[0],
        noise[1] * running,
        np.where(running, np.nan, noise[0]),
        np.where(row > 0.9 * rows, noise[1], 1),
        row * 1.0,
        running * 1.0,
        np.full(rows, np.nan),
        np.where(running, "on", None),
    ]
    tags = {f"x{index}": columns[kind] for index, kind in enumerate(kinds)}
    values = pd.DataFrame(tags | {"y": columns[target % 6]})
    assume(values["y"].count() >= 20 and values["y"].nunique() > 1)
    proposal = propose(Table(values), ("y",), Split(order=order))
    assert sorted([*proposal.study.inputs, *proposal.left_out]) == sorted(tags)


def plant_proposal(plant_data, pattern, target):
    paths = sorted(plant_data.glob(pattern))[:1]
    table = read_table([Source(path.name, path.read_bytes()) for path in paths])
    return table, propose(
        table, (table.tags[target] if target == -1 else target,), suggest_split(table)
    )


@pytest.mark.parametrize(
    ("pattern", "target"),
    [
        ("Folds5x2_pp.xlsx", "PE"),
        ("idaes_coal_plant/data_small.csv", "DGS3"),
        ("zhengqi_train.txt", "target"),
        ("debutanizer_data.txt", -1),
        ("SRU_data.txt", -1),
        ("gas-furnace.csv", -1),
    ],
)
def test_clean_plant_data_is_left_alone(plant_data, pattern, target):
    table, proposal = plant_proposal(plant_data, pattern, target)
    assert proposal.left_out == {}
    assert prepare(table, proposal.study).kept.mean() > 0.998


@pytest.mark.parametrize(
    ("pattern", "target", "leak"),
    [
        ("idaes_coal_plant/data_small.csv", "1LDC-GROSS-MW", "1JT66801S"),
        ("Steel_industry_data.csv", "Usage_kWh", "CO2"),
    ],
)
def test_real_leaks_are_left_out(plant_data, pattern, target, leak):
    left_out = plant_proposal(plant_data, pattern, target)[1].left_out
    assert any(tag.startswith(leak) and target in why for tag, why in left_out.items())


def test_a_first_stop_among_the_validation_rows_gets_a_running_condition():
    unit = simulate(7, seed=0)
    end = round(np.flatnonzero(unit.stopped).mean() / 0.78)
    study = propose(simulated(unit[:end]), ("NOx",), Split()).study
    assert not unit.stopped[: round(0.7 * end)].any()
    assert [condition.tag for condition in study.recipe.running] == ["Load"]
