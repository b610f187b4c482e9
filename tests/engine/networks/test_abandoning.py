"""Giving up on losers saves work and changes nothing else."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.networks.abandoning import EarlyAbandoning
from engine.networks.bp import BackPropagation
from engine.networks.wavelet import Wavelet
from engine.optimisers.searches import SEARCHES
from engine.optimisers.searches.arena import Arena
from tests.engine.networks.test_networks import sample_for, seeds, shapes

every_network = pytest.mark.parametrize("kind", [BackPropagation, Wavelet])


@every_network
@settings(max_examples=20, deadline=None)
@given(shapes, st.integers(2, 3000), seeds)
def test_winners_get_their_full_error_and_losers_never_win(kind, shape, rows, seed):
    network, rng = kind(*shape), np.random.default_rng(seed)
    sample, population = sample_for(network, rows, rng), network.start(200, rng)
    full = network.errors(population, sample)
    bounds = full * rng.choice([0, 0.5, 0.999, 1.001, 2, np.inf], len(full))
    errors = EarlyAbandoning(network, sample)(population, bounds)
    assert np.array_equal(errors < bounds, full < bounds)
    finished = np.isfinite(errors)
    np.testing.assert_allclose(errors[finished], full[finished], rtol=1e-5)


def test_hopeless_candidates_cost_one_tile():
    network, rng, tiles = BackPropagation(4, 12, 1), np.random.default_rng(0), []
    sample = replace(sample_for(network, 5000, rng), pulse=lambda: tiles.append(1))
    bounded, population = EarlyAbandoning(network, sample), network.start(40, rng)
    bounded(population, np.full(40, np.inf))
    tiles.clear()
    assert np.isinf(bounded(population, np.full(40, 1e-6))).all()
    assert len(tiles) == 1


def test_the_hardest_rows_come_first():
    network, rng, tiles = BackPropagation(4, 12, 1), np.random.default_rng(0), []
    sample = replace(sample_for(network, 5000, rng), pulse=lambda: tiles.append(1))
    sample.y[0, -1] = 1000
    assert np.isinf(
        EarlyAbandoning(network, sample)(network.start(40, rng), np.full(40, 100.0))
    ).all()
    assert len(tiles) == 2  # one to order the rows, and one to score them


@every_network
@pytest.mark.parametrize("name", ["de", "gwo", "degwo", "pso", "ipso"])
def test_a_search_ends_at_the_same_weights(kind, name):
    network = kind(4, 12, 2)
    sample = sample_for(network, 1500, np.random.default_rng(0))
    search = SEARCHES[name].model_copy(update={"population": 40, "iterations": 25})
    objective = partial(network.errors, sample=sample)
    full, abandoning = (
        Arena(objective, *network.box(1, 1), np.random.default_rng(0), bounded=bounded)
        for bounded in (None, EarlyAbandoning(network, sample))
    )
    for arena in full, abandoning:
        list(search.steps(arena))
    assert np.array_equal(full.best, abandoning.best)
    assert full.evaluations == abandoning.evaluations
