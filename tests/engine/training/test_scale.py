"""Long tables, wide tables, and settings that are absurd together."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from plants import plant, train

from engine.base.errors import InputError
from engine.data.timeline import Timeline
from engine.features.training_set import TrainingSet
from engine.networks.sample import Rows
from engine.training import run
from engine.training.auto.method import SHORTLISTED
from engine.training.catalogue import configure
from engine.training.methods import network_method
from engine.training.methods.monitor import Monitor
from engine.training.methods.narrowing import find_mixtures, shortlist


def fit(name, x, y, report=lambda *_: None, **settings):
    """On 70% of the rows, with the RMSE on the last 15%."""
    parts = [round(share * len(y)) for share in (0.7, 0.85)]
    training, validation, test = map(Rows, np.split(x, parts), np.split(y[:, None], parts))
    method, monitor = configure(name, settings), Monitor(report)
    predictor = method.fit(training, validation, np.random.default_rng(0), monitor)
    result = SimpleNamespace(predictor=predictor, trace=monitor.finish())
    return result, np.sqrt(np.mean((result.predictor.predict(test.x) - test.y) ** 2))


def hidden_among(rows, inputs):
    """One input acts in a straight line, one squared, and two only as a product."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (rows, inputs))
    y = x[:, 1] + x[:, 3] ** 2 + x[:, 0] * x[:, -1] + rng.normal(0, 0.05, rows)
    return 500 + x * np.geomspace(1e-3, 1e3, inputs), y


@pytest.mark.parametrize("name", ["bp", "degwo-bp", "igwo-bp", "gdga-bp"])
def test_a_long_table_is_finished_on_all_its_rows(name, monkeypatch):
    monkeypatch.setattr(network_method, "_SUBSAMPLE_ROWS", 40)
    shares = []
    result, error = fit(name, *hidden_among(2000, 5), lambda share, _point: shares.append(share))
    assert error < 0.07 and result.trace.curve[-1].error < 0.1
    assert shares == sorted(shares) and shares[-1] == 1


def test_the_finish_is_limited_by_the_work_before_it(monkeypatch):
    monkeypatch.setattr(network_method, "_SUBSAMPLE_ROWS", 140)
    result, _ = fit("gdm-wnn", *hidden_among(2000, 5), epochs=300, patience=300)
    assert len(result.trace.curve) == (1 + 300) + (1 + 60)


@pytest.mark.parametrize("name", ["degwo-bp", "gdga-bp", "gdm-wnn", "ilso-fln"])
def test_a_wide_table_is_narrowed_and_the_run_says_so(name):
    result, error = fit(name, *hidden_among(1000, 300))
    assert result.trace.stop == network_method.NARROWED
    assert error < 0.12


def test_a_run_tells_of_both_narrowing_and_another_refiner():
    result, _ = fit("bp", *hidden_among(1000, 300), hidden=200, epochs=3)
    assert result.trace.stop == network_method.NARROWED_AND_HANDED_OVER


def test_narrowing_keeps_a_target_that_every_input_moves_a_little():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 200))
    assert fit("bp", x, x.mean(axis=1) * 200**0.5 + rng.normal(0, 0.1, 1500))[1] < 0.13


def test_narrowing_averages_the_noise_of_similar_tags():
    rng = np.random.default_rng(0)
    causes = rng.uniform(-1, 1, (600, 2))
    x = causes @ rng.normal(size=(2, 400)) + rng.normal(0, 0.5, (600, 400))
    assert fit("bp", x, causes.prod(axis=1))[1] < 0.05


@pytest.mark.parametrize("rows", [2, 5, 30])
@pytest.mark.parametrize("spread", [0, 1])
def test_few_or_flat_rows_give_finite_mixtures(rows, spread):
    rng = np.random.default_rng(0)
    flat = Rows(spread * rng.normal(size=(rows, 150)), spread * rng.normal(size=(rows, 2)))
    mixtures = find_mixtures(flat, flat, rng, lambda: None)
    assert mixtures.shape[1] and np.isfinite(mixtures).all()


def test_the_shortlist_holds_inputs_that_no_straight_line_would_find():
    kept = shortlist(*hidden_among(1000, 300))
    assert {0, 1, 3, 299} <= set(kept) and len(kept) < 100
    assert list(shortlist(*hidden_among(20, 100))) == list(range(100))


def test_auto_learns_a_target_that_more_inputs_move_than_a_shortlist_holds():
    x = np.random.default_rng(0).normal(size=(2400, 110))
    y = np.tanh(x.sum(axis=1) / 5)
    folds = [(np.arange(1800), np.arange(1800, 2100))]
    data = TrainingSet(x, y[:, None], Timeline.of_samples(2400), folds)
    auto = configure("auto", {"effort": "quick"})
    result = auto.train(data, np.random.default_rng(0), lambda *_: None)
    assert np.std((result.estimator.estimate(x, data.timeline).mean[:, 0] - y)[2100:]) < 0.15


def test_auto_learns_a_wide_table_from_a_shortlist():
    x, y = hidden_among(700, 200)
    folds = [(np.arange(500), np.arange(500, 600))]
    data = TrainingSet(x, y[:, None], Timeline.of_samples(700), folds)
    auto = configure("auto", {"effort": "quick"})
    result = auto.train(data, np.random.default_rng(0), lambda *_: None)
    assert result.trace.stop == SHORTLISTED
    assert np.std((result.estimator.estimate(x, data.timeline).mean[:, 0] - y)[600:]) < 0.15


@pytest.mark.parametrize(
    ("name", "settings", "remedy"),
    [
        ("degwo-bp", {"hidden": 200, "population": 1000}, "memory"),
        ("asos-elm", {"hidden": 200, "population": 1000}, "memory"),
        ("gdga-bp", {"size_bits": 7, "population": 1000}, "memory"),
        ("wnn", {"population": 1000, "iterations": 100_000}, "hours"),
        ("de-bp", {"hidden": 200, "evaluations": 10_000_000}, "hours"),
        ("boosting", {"trees": 10_000, "leaves": 255}, "at most 3,921 trees"),
    ],
)
def test_settings_that_are_absurd_together_are_refused_before_memory_is_spent(
    name, settings, remedy
):
    x, y = hidden_among(1000, 100)
    tracemalloc.start()
    with pytest.raises(InputError, match=remedy):
        fit(name, x, y, **settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_more_repeats_than_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr(run, "_MOST_ESTIMATES", 1000)
    with pytest.raises(InputError, match="at most 3"):
        train(plant(300), method="elm", repeats=4)


def test_boosting_keeps_the_digits_of_a_target_far_from_zero():
    x = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    assert fit("boosting", x, 1e8 + np.sin(3 * x[:, 0]), trees=150)[1] < 0.03


@pytest.mark.parametrize("seed", range(6))
def test_boosting_offers_every_tree_each_of_three_inputs(seed):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.uniform(-1, 1, (200, 3)), np.zeros(200)])
    trees = configure("boosting", {"trees": 20, "leaves": 2}).grow(x, x[:, 0], rng)
    assert trees.feature_importance()[0] == 20
