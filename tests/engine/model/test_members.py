import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.model.predictors.layered import NetworkPredictor
from engine.networks.deep import Stack, start_stack
from engine.networks.sample import Rows
from engine.training.catalogue import configure
from engine.training.methods.boosting import Boosting, as_predictor
from engine.training.methods.monitor import Monitor

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4)).round(1)


def test_our_trees_predict_as_lightgbm_does():
    targets = (np.sin(X[:, 0]) + X[:, 1] * X[:, 2], np.full(300, 7.0), X[:, 3])
    boosters = [Boosting(trees=30).grow(X, y, RNG) for y in targets]
    rows = np.vstack([X, np.zeros((1, 4)), RNG.normal(0, 3, (50, 4))])
    expected = np.column_stack([booster.predict(rows) for booster in boosters])
    assert_allclose(as_predictor(boosters).predict(rows), expected, atol=1e-12)


def test_a_tree_that_loops_is_refused():
    trees = as_predictor([Boosting(trees=2).grow(X, X[:, 0], RNG)])
    with pytest.raises(ValueError, match="loops"):
        type(trees)(**dict(trees) | {"links": np.zeros_like(trees.links)})


def test_the_stack_gradient_matches_finite_differences():
    start = start_stack(4, 2, RNG)
    layers, biases = ([RNG.normal(0, 0.3, a.shape) for a in arrays] for arrays in start[:2])
    stack = Stack(layers, biases, RNG.normal(size=start.direct.shape))
    x, y = X[:20].reshape(2, 10, 4), RNG.normal(size=(2, 10, 1))

    def loss():
        error = stack.forward(x)[0] - y
        norms = np.sqrt((layers[0] ** 2).sum(axis=2, keepdims=True) + stack.direct**2 + 1e-6)
        return np.sum(error * (error - 0.9 * np.roll(error, 5, axis=1))) / 20 + 0.01 * norms.sum()

    for array, slope in zip(stack.arrays(), stack.gradient(x, y, 0.9, 0.01).arrays(), strict=True):
        direction = RNG.normal(size=array.shape)
        array += 1e-6 * direction
        above = loss()
        array -= 2e-6 * direction
        assert (above - loss()) / 2e-6 == pytest.approx(np.sum(slope * direction), rel=1e-4)
        array += 1e-6 * direction


def test_networks_side_by_side_give_their_mean():
    rows = Rows(X, np.sin(X[:, :2]))
    networks = [configure("fln", {}).fit(rows, rows, RNG, Monitor()) for _ in range(3)]
    expected = np.mean([network.predict(X) for network in networks], axis=0)
    assert_allclose(NetworkPredictor.mean(networks).predict(X), expected)
