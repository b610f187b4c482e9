from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from plants import INPUTS, changed, plant, simulated, some_rows, study, train, unchecked

from engine.base.errors import InputError
from engine.data.split import Split
from engine.model.prediction import predict
from engine.model.trust import Status
from engine.simulator import simulate
from engine.study.proposal import propose
from engine.study.recipe import Range

SHIFT = plant(60, seed=1)


@pytest.fixture(scope="module")
def model():
    running = (Range(tag="load", low=180),)
    return train(plant(), study(fill_rows=2, running=running)).model


def predicted(model, table):
    return predict(model, table).estimates[0].predicted


def test_columns_of_a_result(model):
    results = ["nox_predicted", "nox_low", "nox_high"]
    frame = predict(model, SHIFT).frame().drop(columns="nox_raw")
    assert list(frame) == ["Time", *INPUTS, *results, "nox", "nox_residual", "status", "reason"]
    assert_allclose(frame["nox_residual"], frame["nox"] - frame["nox_predicted"])
    unmeasured = replace(SHIFT, values=SHIFT.values.drop(columns="nox"))
    assert list(predict(model, unmeasured).frame()) == [
        "Time",
        *INPUTS,
        *results,
        "status",
        "reason",
    ]


@given(st.permutations(range(60)))
def test_rows_come_back_in_the_order_of_the_file(model, order):
    shift = changed(SHIFT, [7, 8], air=np.nan)
    assert_allclose(predicted(model, some_rows(shift, order)), predicted(model, shift)[order])


def test_columns_match_by_name(model):
    values = (
        SHIFT.values[["spray", "nox", "air", "load"]].rename(columns=str.upper).assign(other=1.0)
    )
    assert_allclose(predicted(model, replace(SHIFT, values=values)), predicted(model, SHIFT))


@pytest.mark.parametrize("recipe", [{"fill": "interpolate"}, {"mean_rows": 4}])
def test_no_later_row_changes_a_prediction(recipe):
    model = train(plant(), study(**recipe)).model
    shift = changed(SHIFT, list(range(2, 60, 5)), air=np.nan)
    whole = predicted(model, shift)
    for rows in range(1, 60, 3):
        assert_allclose(predicted(model, some_rows(shift, slice(0, rows))), whole[:rows])


def test_each_doubt_has_a_status_and_a_reason(model):
    shift = changed(changed(SHIFT, slice(10, 12), air=np.nan), [20], spray=99.0)
    shift = changed(shift, [30], load=0.0)
    shift = replace(shift, time=shift.time.mask(shift.time.index == 40))
    frame = predict(unchecked(model), shift).frame()
    doubts = frame[frame["status"] != "ok"]
    assert doubts["status"].to_dict() == {
        **dict.fromkeys([10, 11, 20, 40], "caution"),
        **dict.fromkeys([12, 30], "no prediction"),
    }
    words = [
        "“air” has no",
        "“air” has no",
        "“air” is missing",
        "“spray” is outside",
        "not run",
        "time",
    ]
    assert all(word in reason for word, reason in zip(words, doubts["reason"], strict=True))
    assert list(frame.index[frame["nox_predicted"].isna()]) == [12, 30]


def test_an_unseen_state_is_flagged():
    table = plant()
    table = replace(table, values=table.values.assign(coal=pd.Series(["A", "B"] * 200)))
    model = train(table, study(inputs=(*INPUTS, "coal"))).model
    reason = predict(model, changed(some_rows(table, slice(0, 3)), [1], coal="C")).reason
    assert list(reason) == ["", "“coal” is in a state not seen in training", ""]


def test_a_missing_tag_is_named(model):
    with pytest.raises(InputError, match="no column for “load”"):
        predict(model, replace(SHIFT, values=SHIFT.values.drop(columns="load")))


def test_a_changed_unit_is_refused(model):
    with pytest.raises(InputError, match="“load”"):
        predict(model, replace(SHIFT, units={"load": "kW"}))


def test_a_frozen_input_is_flagged_but_a_set_point_is_not():
    steps = np.repeat([10.0, 20, 30, 15], 100)
    model = unchecked(train(changed(plant(), slice(None), spray=steps)).model)
    reason = predict(
        model, changed(changed(plant(100, 3), slice(None), spray=20.0), slice(20, None), air=4.0)
    ).reason
    assert set(reason[:50]) == {""}
    assert set(reason[50:]) == {"“air” looks frozen"}


@pytest.mark.parametrize("seed", range(3))
def test_ordinary_rows_of_the_simulated_unit_are_rarely_flagged(seed):
    table = simulated(simulate(9, seed, drift=False))
    history, later = (some_rows(table, rows) for rows in (slice(0, 10_080), slice(10_080, None)))
    model = train(history, propose(history, ("Heat rate",), Split()).study).model
    assert predict(model, later).rows(Status.OK).mean() > 0.97
