from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from plants import as_csv, changed, plant, some_rows, study, train
from scipy.signal import lfilter

import stoker
from engine.analysis.advice import OperatingPoint
from engine.data.split import Part, Split
from engine.data.table import Source
from engine.model.model_file import load_model
from engine.model.prediction import predict
from engine.study.bounds import propose_bounds
from engine.study.proposal import propose
from engine.study.recipe import Range
from stoker.cli import main

RNG = np.random.default_rng(0)
WANDER, NOISE = lfilter([0.2], [1, -0.98], RNG.normal(size=5000)), RNG.normal(size=5000)
PEAKY = np.exp(1.3 * WANDER)


def burner(rows=1500, seed=0):
    """Nothing is emitted until the air runs short, and the analyser's noise passes zero."""
    table, rng = plant(rows, seed), np.random.default_rng(seed + 1)
    emitted = 40 * np.maximum(4 - table.values["air"], 0) + rng.normal(0, 0.5, rows)
    return replace(changed(table, slice(None), nox=emitted), units={})


@pytest.mark.parametrize(
    ("name", "unit", "values", "ends"),
    [
        ("AI-101", "", PEAKY, (0, None)),
        ("AI-101", "", 10 * np.maximum(WANDER, 0) + 0.2 * NOISE, (0, None)),
        ("AI-101", "mg/Nm3", 300 + 30 * WANDER, (0, None)),
        ("Stack CO", "", 3 + WANDER + NOISE, (0, None)),
        ("Top product", "%", 100 - PEAKY / 5, (None, 100)),
        ("AI-101", "", 100 - PEAKY / 5, (None, None)),
        ("Efficiency", "%", 92 + WANDER, (None, None)),
        ("TI-7", "", 12 + 4 * WANDER, (None, None)),
        ("TI-7", "°C", PEAKY, (None, None)),
        ("Outdoor temperature", "", PEAKY, (None, None)),
        ("NOx deviation", "mg/m3", 5 + WANDER, (None, None)),
        ("NOx level", "ppm", 30 + 3 * WANDER, (0, None)),
        ("Dust level", "mg/m3", PEAKY, (0, None)),
        ("NH3 tank level", "mm", PEAKY, (None, None)),
        ("CO", "", WANDER, (None, None)),
        ("Export", "MW", PEAKY - 1, (None, None)),
    ],
)
def test_only_a_bound_that_cannot_be_passed_is_proposed(name, unit, values, ends):
    [bound] = propose_bounds(pd.DataFrame({name: values}), {name: unit}) or [Range(tag=name)]
    assert (bound.low, bound.high) == ends


def test_predictions_intervals_scores_and_advice_keep_to_it_and_measurements_do_not():
    history, shift = burner(), burner(300, seed=5)
    definition = propose(history, ("nox",), Split()).study
    assert definition.recipe.bounds == (Range(tag="nox", low=0),)
    run, free = train(history, definition), train(history, study(frozen=True, spikes=True))
    assert free.best.predicted.min() < -10
    assert_allclose(run.best.predicted, free.best.predicted.clip(0))
    tested, unbounded = (one.model.provenance.metrics("nox", Part.TEST) for one in (run, free))
    assert tested.rmse < 0.9 * unbounded.rmse

    [found], [before] = (predict(one.model, shift).estimates for one in (run, free))
    for name in ("predicted", "raw", "low"):
        assert_allclose(getattr(found, name), getattr(before, name).clip(0))
    assert_allclose(found.measured, shift.values["nox"])
    assert (found.measured < 0).mean() > 0.2 and found.coverage() > 0.85

    point = OperatingPoint(run.model, shift.values.iloc[:1], {"air": "air"})
    assert point.what_if({"air": 6})[0][0].corrected[1] == 0


def test_a_bound_does_not_make_a_wild_estimate_ok():
    history = plant()
    history = changed(history, slice(None), nox=history.values["load"] / 5 + history.values["air"])
    model = train(history, study(inputs=("load",), bounds=(Range(tag="nox", high=120),))).model
    prediction = predict(
        model, changed(some_rows(history, [0, 1]), [0, 1], load=[585, 599], nox=np.nan)
    )
    assert list(prediction.estimates[0].predicted) == [120, 120]
    assert list(prediction.reason) == ["", "the model's own estimate is far from “nox” ≤ 120"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], (Range(tag="nox", low=0),)),
        (["--bound", "nox=:"], ()),
        (["--bound", "nox=1:70"], (Range(tag="nox", low=1, high=70),)),
        (["--bound", "air=0:"], None),
        (["--bound", "nox=5:1"], None),
    ],
)
def test_the_command_changes_them(tmp_path, options, expected):
    history, out = tmp_path / "history.csv", tmp_path / "model.stoker"
    history.write_bytes(as_csv(burner(700)).content)
    command = ["train", str(history), "--target", "nox", "--method", "linear", "--out", str(out)]
    assert main([*command, *options]) == (2 if expected is None else 0)
    if expected is not None:
        assert load_model(Source("", out.read_bytes())).cleaner.recipe.bounds == expected


def test_python_changes_them():
    values = burner(700).values
    rows, sensor = values.drop(columns="nox"), stoker.SoftSensor("linear", bound={"nox": (0, 50)})
    predicted = sensor.fit(rows, values["nox"]).predict(rows)
    assert (predicted.min(), predicted.max(), sensor.result(rows)["nox_high"].max()) == (0, 50, 50)
