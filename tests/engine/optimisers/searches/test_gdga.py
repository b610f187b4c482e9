import numpy as np

from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.gdga import DecisionGeneGA


def scored(cost):
    """Every point that a search of 4 bits and 15 real genes asks about, and its arena."""
    batches = []
    box = np.array([0.0] * 4 + [-1.0] * 15), np.ones(19)
    arena = Arena(lambda x: batches.append(x.copy()) or cost(x), *box, np.random.default_rng(0))
    list(DecisionGeneGA().steps(arena))
    return np.concatenate(batches), arena


def nine_units_are_best(points):
    return 1 + np.abs(DecisionGeneGA().sizes(points) - 9) + np.square(points[:, 4] - 0.3)


def test_sizes_read_the_most_significant_bit_first_and_zero_as_one():
    points = np.array([[0, 0, 0, 0.9], [0, 0, 1, 0.9], [1, 0, 0, -0.9], [1, 1, 1, 0.9]])
    assert DecisionGeneGA(size_bits=3).sizes(points).tolist() == [1, 1, 4, 7]


def test_bits_stay_bits_and_find_the_best_size():
    points, arena = scored(nine_units_are_best)
    assert set(points[:, :4].flat) == {0, 1}
    assert DecisionGeneGA().sizes(arena.best) == 9


def test_the_scale_of_the_cost_changes_nothing():
    points, _ = scored(nine_units_are_best)
    scaled, _ = scored(lambda points: nine_units_are_best(points) / 2**20)
    assert np.array_equal(points, scaled)
