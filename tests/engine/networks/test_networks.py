"""The kernels against plain double-precision loops and finite differences."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.networks.bp import BackPropagation
from engine.networks.sample import Rows, Scaling
from engine.networks.solved import ExtremeLearning, FastLearning
from engine.networks.wavelet import Wavelet

shapes = st.tuples(st.integers(1, 4), st.integers(1, 5), st.integers(1, 3))
seeds = st.integers(0, 2**32)


def sample_for(network, rows, rng):
    x = rng.normal(5, 3, (rows, network.inputs))
    table = Rows(x, np.sin(x @ rng.normal(0, 0.3, (network.inputs, network.targets))))
    return Scaling(table).sample(table)


def bp_row(network, weights, x):
    weights = iter(weights)
    units = [
        math.tanh(next(weights) + sum(next(weights) * value for value in x))
        for _ in range(network.hidden)
    ]
    sums = [sum(next(weights) * unit for unit in units) for _ in range(network.targets)]
    return [total + next(weights) for total in sums]


def wavelet_row(network, weights, x):
    weights, hidden = iter(weights), range(network.hidden)
    sums = [sum(next(weights) * value for value in x) for _ in hidden]
    v = [[next(weights) for _ in hidden] for _ in range(network.targets)]
    a, b = ([next(weights) for _ in hidden] for _ in "ab")
    z = [(sums[j] - b[j]) / a[j] for j in hidden]
    units = [math.cos(1.75 * z[j]) * math.exp(-(z[j] ** 2) / 2) for j in hidden]
    return [sum(row[j] * units[j] for j in hidden) for row in v]


LOOPS = {BackPropagation: bp_row, Wavelet: wavelet_row}


def misses(network, weights, sample):
    loop = LOOPS[type(network)]
    outputs = [loop(network, weights.tolist(), x) for x in sample.x[1:].T.tolist()]
    return (np.array(outputs) - sample.y.T).ravel()


def jacobian(network, weights, sample):
    nudged = [
        misses(network, weights + step, sample) - misses(network, weights - step, sample)
        for step in 1e-6 * np.eye(network.size)
    ]
    return np.transpose(nudged) / 2e-6


def test_sizes_are_the_published_ones():
    assert BackPropagation(12, 12, 1).size == 169
    assert Wavelet(1, 6, 1).size == 24
    assert FastLearning(12, 20, 1).size == 260


@pytest.mark.parametrize("kind", LOOPS)
@given(shapes, seeds)
def test_single_precision_scores_match_a_plain_loop(kind, shape, seed):
    network, rng = kind(*shape), np.random.default_rng(seed)
    sample, population = sample_for(network, 20, rng), network.start(3, rng)
    assert population.dtype == sample.x.dtype == np.float32
    expected = [np.mean(misses(network, weights, sample) ** 2) for weights in population]
    np.testing.assert_allclose(network.errors(population, sample), expected, rtol=2e-5)


@pytest.mark.parametrize("kind", LOOPS)
@given(shapes, seeds)
def test_derivatives_match_finite_differences(kind, shape, seed):
    network, rng = kind(*shape), np.random.default_rng(seed)
    sample, population = sample_for(network, 5, rng), network.start(2, rng).astype(float)
    weights = population[1]
    j, e = jacobian(network, weights, sample), misses(network, weights, sample)
    errors, gradients = network.gradients(population, sample)
    curvature, slope = network.normal_equations(weights, sample)
    assert errors[1] == pytest.approx(np.mean(e**2))
    np.testing.assert_allclose(gradients[1], 2 * j.T @ e / len(e), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(slope, j.T @ e / len(e), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(curvature, j.T @ j / len(e), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("kind", LOOPS)
def test_many_tiles_add_up(kind):
    network, rng = kind(6, 20, 2), np.random.default_rng(0)
    sample, population = sample_for(network, 2501, rng), network.start(40, rng)
    expected = np.mean(misses(network, population[-1], sample) ** 2)
    errors, gradients = network.gradients(population, sample)
    assert network.errors(population, sample)[-1] == pytest.approx(expected, rel=1e-5)
    assert errors[-1] == pytest.approx(expected, rel=1e-5)
    _, slope = network.normal_equations(population[-1], sample)
    np.testing.assert_allclose(2 * slope, gradients[-1], atol=1e-4)


@pytest.mark.parametrize("kind", [ExtremeLearning, FastLearning])
@pytest.mark.parametrize(("shape", "rows"), [((3, 20, 1), 1500), ((5, 4, 2), 30), ((9, 8, 1), 6)])
def test_solved_outputs_match_least_squares(kind, shape, rows):
    network, rng = kind(*shape), np.random.default_rng(1)
    sample, population = sample_for(network, rows, rng), network.start(30, rng)
    x, y = sample.x.astype(float), sample.y.T.astype(float)
    expected = []
    for weights in population:
        units = np.tanh(weights.reshape(network.hidden, -1) @ x)
        design = np.vstack([x if kind is FastLearning else x[:1], units]).T
        penalty = np.eye(design.shape[1])
        padded = np.pad(y, [(0, len(penalty)), (0, 0)])
        outer = np.linalg.lstsq(np.vstack([design, penalty]), padded)[0]
        expected.append(np.mean((design @ outer - y) ** 2))
    layers, errors = network.solve(population, sample)
    np.testing.assert_allclose(errors, expected, rtol=1e-3)
    np.testing.assert_allclose(layers.errors(sample), expected, rtol=1e-3)


def test_biases_have_their_own_bounds():
    lower, upper = BackPropagation(2, 2, 1).box(1, 2)
    assert upper.tolist() == (-lower).tolist() == [2, 1, 1, 2, 1, 1, 1, 1, 2]


def test_dilations_stay_positive():
    network = Wavelet(1, 2, 1)
    expected = pytest.approx([-3, -3, -3, -3, 0.05, 0.05, -2, -2])
    assert network.box(3, 2)[0] == expected
    assert network.feasible(np.array([-3.0] * 6 + [-2] * 2)) == expected


def test_nguyen_widrow_spreads_the_units():
    network = BackPropagation(2, 9, 1)
    (first,) = network.layers(network.start(1, np.random.default_rng(0))).first
    np.testing.assert_allclose(np.linalg.norm(first[:, 1:], axis=1), 4.2, rtol=1e-6)
    np.testing.assert_allclose(np.abs(first[:, 0]), np.abs(np.linspace(-4.2, 4.2, 9)), atol=1e-6)
