import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from engine.optimisers.searches.draws import Draws


def draws(seed=0, dtype=np.float32):
    return Draws(np.random.default_rng(seed), np.dtype(dtype))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("kind", "law"),
    [("uniform", stats.uniform()), ("signed", stats.uniform(-1, 2)), ("normal", stats.norm())],
)
def test_numbers_follow_their_law(kind, law, dtype):
    numbers = getattr(draws(dtype=dtype), kind)(5001, 5)
    assert numbers.dtype == dtype
    assert stats.kstest(numbers.ravel(), law.cdf).pvalue > 0.01
    assert np.abs(np.corrcoef(numbers.T) - np.eye(5)).max() < 0.05


def test_uniform_numbers_never_reach_either_end():
    numbers = draws().uniform(2_000_000)
    assert 0 < numbers.min() < 1e-5
    assert 0 < 1 - numbers.max() < 1e-5


def test_indices_are_even():
    counts = np.bincount(draws().indices(7, 7000))
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 0.01


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.integers(4, 50), st.integers(0, 2**32))
def test_partners_are_distinct_others(count, seed):
    partners = draws(seed).partners(count, 3)
    assert all(len({own, *others}) == 4 for own, others in enumerate(partners.T))
    assert (np.sort(partners) == np.arange(count)).all()


def test_every_choice_of_partners_is_equally_likely():
    source = draws()
    _, counts = np.unique(
        [source.partners(5, 3)[:, 0] for _ in range(2400)], axis=0, return_counts=True
    )
    assert len(counts) == 4 * 3 * 2
    assert stats.chisquare(counts).pvalue > 0.01


def test_subsets_follow_their_rates_and_are_never_empty():
    none, some, full = draws().subsets(np.array([[0], [0.3], [1]]), 10_000).sum(axis=1)
    assert (none, some, full) == (1, pytest.approx(3000, rel=0.05), 10_000)
