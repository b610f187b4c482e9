"""What every method promises, then what is particular to some."""

import subprocess
import sys
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter, ValidationError

from engine.model.predictors import Predictor
from engine.model.predictors.layered import LinearPredictor, NetworkPredictor
from engine.networks.bp import BackPropagation
from engine.networks.sample import Rows, Scaling
from engine.optimisers.searches import SEARCHES
from engine.optimisers.searches.gdga import DecisionGeneGA
from engine.training.catalogue import METHODS, NETWORKS, PUBLISHED, configure, settings_of
from engine.training.methods.gene_sized import Chromosomes
from engine.training.methods.monitor import Monitor
from engine.training.methods.network_method import EXTRA_UNITS, Problem

QUICK = {"population": 10, "iterations": 10, "epochs": 40}


def plant(rows, seed=0):
    """Two targets on very different scales; one input is constant and one repeats another."""
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(-1, 1, (2, rows))
    x = np.column_stack([540 + 20 * a, 1e-3 * b, np.full(rows, 0.1), 3 * a])
    y = np.column_stack([a + 0.3 * np.sin(3 * b), b - 0.3 * a * a]) + rng.normal(0, 0.02, (rows, 2))
    return Rows(x, y * [100, 1e-3] + [8000, 0])


TRAIN, VALIDATION, TEST = plant(200), plant(50, 1), plant(100, 2)


def fit(name, train=TRAIN, validation=VALIDATION, seed=0, report=lambda *_: None, **settings):
    quick = {key: value for key, value in QUICK.items() if key in settings_of(name)}
    method, monitor = configure(name, quick | settings), Monitor(report)
    predictor = method.fit(train, validation, np.random.default_rng(seed), monitor)
    return SimpleNamespace(predictor=predictor, trace=monitor.finish())


def relative_error(predictor, rows, train=TRAIN):
    return np.sqrt(np.mean(((predictor.predict(rows.x) - rows.y) / train.y.std(axis=0)) ** 2))


def problem():
    train, validation = map(Scaling(TRAIN).sample, (TRAIN, VALIDATION))
    return Problem(train, validation, np.random.default_rng(0), Monitor())


@pytest.mark.parametrize("name", sorted(METHODS.keys() - {"auto", "persistence"}))
def test_every_method_learns_reports_repeats_and_saves(name):
    reports = []
    result = fit(name, report=lambda *report: reports.append(report))
    predicted = result.predictor.predict(TEST.x)
    assert relative_error(result.predictor, TEST) < (1.1 if name == "mean" else 0.3)
    np.testing.assert_array_equal(fit(name).predictor.predict(TEST.x), predicted)
    np.testing.assert_allclose(result.predictor.predict(TEST.x[7:8]), predicted[7:8], rtol=1e-9)

    shares = [share for share, _ in reports]
    assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == 1
    assert tuple(point for _, point in reports if point) == result.trace.curve

    arrays, adapter = {}, TypeAdapter(Predictor)
    loaded = adapter.validate_json(
        adapter.dump_json(result.predictor, context=arrays), context=arrays
    )
    np.testing.assert_array_equal(loaded.predict(TEST.x), predicted)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("search", SEARCHES)
def test_any_search_drives_any_network(search, network):
    result = fit(f"{search}-{network}", hidden=8)
    assert result.trace.evaluations >= 80 and result.trace.hidden == 8
    assert relative_error(result.predictor, TEST) < 0.3


@pytest.mark.parametrize("name", ["linear", "bp", "elm", *PUBLISHED])
def test_awkward_rows_give_a_finite_model(name):
    wild = Rows(np.where(np.eye(50, 4), 1e60, VALIDATION.x), VALIDATION.y)
    flat = Rows(TRAIN.x * 0, TRAIN.y)
    few = Rows(TRAIN.x[:2], TRAIN.y[:2]), Rows(VALIDATION.x[:1], VALIDATION.y[:1])
    for rows in (TRAIN, wild), (flat, VALIDATION), few:
        assert np.isfinite(fit(name, *rows).predictor.predict(TEST.x)).all()
    constant = fit(name, Rows(TRAIN.x, TRAIN.y * 0 + 0.1)).predictor
    np.testing.assert_allclose(constant.predict(TEST.x), 0.1)


@pytest.mark.parametrize("name", ["linear", *NETWORKS])
def test_an_input_that_never_moved_has_no_effect(name):
    predictor = fit(name).predictor
    moved = TEST.x + np.array([0, 0, 1e6, 0])
    np.testing.assert_array_equal(predictor.predict(moved), predictor.predict(TEST.x))


@pytest.mark.parametrize("name", ["degwo-bp", "gdga-bp", "wnn"])
@pytest.mark.parametrize("search_rows", [None, 100])
def test_the_refiner_starts_from_the_best_of_the_search(name, search_rows):
    curve = fit(name, search_rows=search_rows, refiner="lm").trace.curve
    first = [point.phase for point in curve].index("refine")
    assert curve[first][1:] == pytest.approx(curve[first - 1][1:], rel=1e-6)
    assert curve[-1].error < curve[first].error


@pytest.mark.parametrize("name", ["de-bp", "pso-wnn"])
def test_the_curve_is_the_error_of_the_model_over_the_targets_spread(name):
    result = fit(name, epochs=0, search_rows=100)
    errors = [relative_error(result.predictor, rows) for rows in (TRAIN, VALIDATION)]
    assert result.trace.curve[-1] == ("search", *(pytest.approx(e, rel=1e-5) for e in errors))
    assert (np.diff([point.error for point in result.trace.curve]) <= 0).all()


@pytest.mark.parametrize("name", ["de-bp", "degwo-bp", "gdga-bp", "ipso-wnn", "asos-elm"])
def test_a_budget_sets_the_evaluations(name):
    assert 600 <= fit(name, evaluations=600).trace.evaluations < 660


def test_validation_fitness_lowers_the_validation_error():
    curve = fit("pso-elm", fitness="validation", iterations=30).trace.curve
    errors = [point.validation_error for point in curve]
    assert errors == sorted(errors, reverse=True) and errors[-1] < errors[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_integer_search_agrees_with_trying_every_size(seed):
    method = configure("igwo-bp", {"epochs": 15})
    monitor = Monitor()
    method.fit(TRAIN, VALIDATION, np.random.default_rng(seed), monitor)
    weights_seed = int(np.random.default_rng(seed).integers(2**63))
    networks = [method.train_size(problem(), extra, weights_seed) for extra in EXTRA_UNITS]
    best = min(networks, key=lambda sized: sized.evaluation.validation_error)
    assert monitor.finish().hidden == best.network.hidden


def test_the_decision_operator_silences_units_without_losing_their_genes():
    largest, rows = BackPropagation(4, 15, 2), problem()
    weights = largest.start(2, np.random.default_rng(0))
    points = np.hstack([[[0, 1, 0, 1], [0, 0, 0, 0]], weights])
    latched = points.copy()
    scores = Chromosomes(largest, DecisionGeneGA(), 1, False).scores(rows, points)
    np.testing.assert_array_equal(points, latched)
    layers = largest.layers(weights)
    layers.second[0, :, 5:] = layers.second[1, :, 1:] = 0
    expected = layers.errors(rows.train) / np.exp(-np.array([5, 1]) / 15)
    np.testing.assert_allclose(scores, expected, rtol=1e-5)


def test_the_size_penalty_shrinks_the_network():
    free, penalised = (fit("gdga-bp", size_penalty=p, iterations=30).trace.hidden for p in (0, 10))
    assert penalised < free


def test_linear_recovers_an_exact_line():
    x = np.random.default_rng(0).normal(500, 2, (30, 3))
    y = x @ [[2], [-1], [0.5]] + 7
    predictor = fit("linear", Rows(x[:25], y[:25]), Rows(x[25:], y[25:])).predictor
    np.testing.assert_allclose(predictor.slopes, [[2, -1, 0.5]], rtol=1e-5)


def test_linear_copes_with_more_collinear_inputs_than_rows():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(240, 3))
    x = causes @ rng.normal(size=(3, 400)) + rng.normal(0, 0.05, (240, 400))
    y = causes[:, :1] + rng.normal(0, 0.2, (240, 1))
    predictor = fit("linear", Rows(x[:37], y[:37]), Rows(x[37:40], y[37:40])).predictor
    assert np.std(predictor.predict(x[40:]) - y[40:]) < 0.25


@pytest.mark.parametrize("name", ["degwo-bp", "ilso-fln"])
def test_working_memory_is_flat_in_the_rows(name):
    def peak(rows):
        tracemalloc.start()
        fit(name, rows, hidden=20, iterations=1, search_rows=None, **epochs)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    epochs = {"epochs": 1} if name == "degwo-bp" else {}
    small, large = plant(10_000), plant(100_000)
    assert peak(large) - peak(small) < 1.5 * (large.x.nbytes + large.y.nbytes)


def test_a_report_can_cancel():
    def cancel(share, _point):
        if share > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit("degwo-bp", report=cancel)


def test_a_predictor_refuses_parts_that_disagree():
    with pytest.raises(ValidationError):
        LinearPredictor(slopes=np.ones((2, 3)), intercepts=np.ones(3))
    with pytest.raises(ValidationError):
        LinearPredictor(slopes=np.ones((1, 3)), intercepts=np.array([np.nan]))
    with pytest.raises(ValidationError):
        NetworkPredictor(**dict(fit("elm").predictor) | {"weights": np.ones((2, 3))})


def test_predicting_loads_neither_scipy_nor_the_searches():
    code = "import sys, engine.model.prediction, engine.model.model_file; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3])
    assert not {b"scipy", b"engine.optimisers.searches"} & set(loaded.split())


def test_the_wavelet_chain_fits_its_test_function():
    x = np.linspace(-1.45, 0.26, 180)[:, None]
    y = np.exp(-1.9 * (x + 0.5)) * np.sin(10 * x)
    train, test = Rows(x[::2], y[::2]), Rows(x[1::2], y[1::2])
    method = configure("wnn", {"hidden": 6})
    predictor = method.fit(train, train, np.random.default_rng(0), Monitor())
    assert 1 - relative_error(predictor, test, test) ** 2 > 0.99


def test_defaults_predict_a_real_power_plant(plant_data):
    table = pd.read_excel(plant_data / "Folds5x2_pp.xlsx", engine="calamine").to_numpy()
    parts = np.split(table, [4688, 5692, 6697])
    train, validation, _, test = (Rows(part[:, :-1], part[:, -1:]) for part in parts)
    for name in PUBLISHED:
        predictor = METHODS[name].method.fit(train, validation, np.random.default_rng(0), Monitor())
        rmse = np.sqrt(np.mean((predictor.predict(test.x) - test.y) ** 2))
        assert rmse < (4.3 if name == "degwo-bp" else 4.5), name
