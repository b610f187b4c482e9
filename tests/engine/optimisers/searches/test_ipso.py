import numpy as np
import pytest

from engine.optimisers.searches.arena import Arena
from engine.optimisers.searches.ipso import ImmuneSwarm

BOX = np.full(6, -1, np.float32), np.full(6, 1, np.float32)


def bowl(points):
    return 1 + np.square(points - 0.4).sum(axis=1, dtype=float)


def flat(points):
    return np.ones(len(points))


def run(objective, budget=None, **settings):
    polished = []

    def polish(points, epochs):
        polished.append((len(points), epochs))
        return (points + 0.4) / 2

    arena = Arena(objective, *BOX, np.random.default_rng(0), budget, polish)
    iterations = len(list(ImmuneSwarm(population=20, **settings).steps(arena)))
    return arena, polished, iterations


def test_stalls_bring_polished_newcomers_whose_epochs_are_charged():
    arena, polished, _ = run(flat, iterations=16)
    assert polished == [(4, 20), (4, 20)]
    assert arena.evaluations == 20 + 16 * 20 + 2 * 4 * (20 + 1)


def test_the_search_starts_from_the_polished_swarm():
    scored = []
    _, polished, _ = run(
        lambda x: scored.append(x.copy()) or bowl(x), iterations=1, polish_start=True
    )
    assert polished == [(20, 50)]
    assert scored[0].min() >= -0.3


@pytest.mark.parametrize("error", [2.0**-7, 2.0**-17])
def test_stalls_do_not_depend_on_the_size_of_the_error(error):
    usual, usual_polished, _ = run(bowl, iterations=80)
    small, polished, _ = run(lambda points: error * bowl(points), iterations=80)
    assert 0 < len(polished) == len(usual_polished) < 10
    assert np.array_equal(small.best, usual.best)


def test_a_long_stall_hands_over_the_rest_of_the_run():
    arena, _, iterations = run(flat, iterations=1000, hand_over=True)
    assert (iterations, arena.progress) == (100, 0.1)


def test_polish_leaves_a_small_budget_room_to_search():
    arena, polished, _ = run(bowl, budget=400, polish_start=True)
    assert polished[0] == (20, 10)
    assert 400 <= arena.evaluations < 400 + 24
    assert arena.progress == 1
