from itertools import islice

import numpy as np
import pytest
from scipy.optimize import minimize

from engine.networks.bp import BackPropagation
from engine.networks.sample import Rows, Scaling
from engine.networks.wavelet import Wavelet
from engine.optimisers.refiners import refinement
from engine.optimisers.refiners.levenberg_marquardt import levenberg_marquardt
from engine.optimisers.refiners.momentum import momentum, polish
from engine.optimisers.refiners.refinement import Refinement


def samples(rows, noise, inputs=2):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (rows + 200, inputs))
    y = np.tanh(2 * x[:, :1] - x[:, 1:2]) + 0.5 * np.tanh(x[:, 1:2] + 0.3)
    y += noise * rng.normal(size=y.shape)
    train, validation = Rows(x[:rows], y[:rows]), Rows(x[rows:], y[rows:])
    return Scaling(train).sample(train), Scaling(train).sample(validation)


def start(network, count=1):
    return network.start(count, np.random.default_rng(1))


def refine(network, train, validation, **settings):
    curve = []
    weights, stop, _epochs = Refinement(**settings).run(
        network, start(network)[0], train, validation, lambda _share, point: curve.append(point)
    )
    return weights, stop, curve


@pytest.mark.parametrize("kind", [BackPropagation, Wavelet])
@pytest.mark.parametrize("refiner", ["lm", "bayesian", "gdm", "lbfgs"])
def test_every_refiner_fits_every_network(kind, refiner):
    network, (train, validation) = kind(2, 6, 1), samples(300, 0.02)
    weights, _, _ = refine(network, train, validation, refiner=refiner)
    assert network.error(weights, validation) < 0.005


def test_levenberg_marquardt_finds_the_minimum_that_scipy_finds():
    network, (train, _) = BackPropagation(2, 2, 1), samples(300, 0.05)
    *_, (weights, error) = islice(levenberg_marquardt(network, start(network)[0], train, 0), 300)
    best = minimize(network.error, weights.astype(float), args=(train,), tol=1e-10)
    assert error == pytest.approx(best.fun, rel=1e-4)


def test_curvature_from_a_few_rows_leads_to_the_minimum_of_all():
    network, (train, _) = BackPropagation(2, 2, 1), samples(3000, 0.05)
    weights = start(network)[0]
    *_, (_, exact) = islice(levenberg_marquardt(network, weights, train, 0), 300)
    *_, (_, drawn) = islice(levenberg_marquardt(network, weights, train, 0, 200), 300)
    assert drawn == pytest.approx(exact, rel=1e-3)


def test_an_exact_fit_goes_below_single_precision_sums():
    network, (train, validation) = BackPropagation(2, 4, 1), samples(300, 0)
    weights, _, _ = refine(network, train, validation)
    assert network.error(weights, validation) ** 0.5 < 1e-6


def test_the_best_validation_weights_are_kept():
    network, (train, validation) = BackPropagation(2, 15, 1), samples(30, 0.3)
    weights, stop, curve = refine(network, train, validation, patience=6, weight_decay=0)
    errors = [point.validation_error for point in curve]
    assert stop == refinement.VALIDATED
    assert network.error(weights, validation) ** 0.5 == pytest.approx(min(errors))
    assert min(errors) < errors[-1]


def test_bayesian_regularisation_resists_overfitting_without_validation_rows():
    network, (train, validation) = BackPropagation(2, 15, 1), samples(40, 0.2)
    *_, (free, _) = islice(levenberg_marquardt(network, start(network)[0], train, 0), 200)
    restrained, _, _ = refine(network, train, train, refiner="bayesian", epochs=200)
    assert network.error(restrained, validation) < network.error(free, validation) / 5


def test_epochs_and_goal_end_the_training():
    network, rows = BackPropagation(2, 4, 1), samples(200, 0.01)
    _, stop, curve = refine(network, *rows, epochs=3)
    assert (stop, len(curve)) == (refinement.ALL_EPOCHS, 4)
    _, stop, curve = refine(network, *rows, goal=0.1)
    assert stop == refinement.REACHED_GOAL
    assert curve[-1].error <= 0.1 < curve[-2].error


def test_a_wide_network_is_handed_to_another_refiner():
    network, rows = BackPropagation(300, 8, 1), samples(1500, 0.01, inputs=300)
    _, stop, curve = refine(network, *rows, epochs=60)
    assert stop == refinement.TOO_WIDE
    assert curve[-1].error < 0.2


def test_momentum_steps_match_the_formula():
    network, (train, _) = BackPropagation(2, 3, 1), samples(50, 0.1)
    weights, step = start(network)[0].astype(float), 0
    for epoch, (found, _) in enumerate(islice(momentum(network, weights, train), 4), start=1):
        np.testing.assert_allclose(found, weights)
        step = 0.9 * step - 0.01 * 1.05**epoch * network.gradients(weights[None], train)[1][0]
        weights = weights + step


def test_polishing_treats_each_candidate_alone_and_never_harms_it():
    network, (train, _) = Wavelet(2, 5, 1), samples(100, 0.1)
    population = start(network, 6).astype(float)
    polished = polish(network, train, population, 30)
    assert (network.errors(polished, train) < network.errors(population, train)).all()
    np.testing.assert_allclose(polish(network, train, population[2:3], 30)[0], polished[2])
