"""The table that every search must pass."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.optimisers.searches import SEARCHES
from engine.optimisers.searches.arena import Arena, Search
from engine.optimisers.searches.gdga import DecisionGeneGA
from engine.optimisers.searches.igwo import IntegerGreyWolf
from tests.engine.optimisers.searches import loops

pytestmark = pytest.mark.filterwarnings("error")


class Case(NamedTuple):
    search: Search
    loop: Callable
    cost: tuple[int, int]  # fewest and most evaluations in an iteration of 20 candidates
    reach: float  # the error to reach on the shifted bowl, where blind sampling reaches 0.08


def tuned(search, **changes):
    return type(search)(**search.model_dump() | changes)


CASES = {
    "de": Case(SEARCHES["de"], loops.de, (20, 20), 1e-8),
    "de adaptive": Case(tuned(SEARCHES["de"], adaptive_rates=True), loops.de, (20, 20), 1e-8),
    "gwo": Case(SEARCHES["gwo"], loops.gwo, (20, 20), 1e-3),
    "degwo": Case(SEARCHES["degwo"], loops.degwo, (40, 40), 1e-3),
    "degwo serial": Case(tuned(SEARCHES["degwo"], mode="serial"), loops.degwo, (20, 20), 1e-3),
    "degwo parallel": Case(tuned(SEARCHES["degwo"], mode="parallel"), loops.degwo, (20, 20), 1e-3),
    "degwo adaptive": Case(
        tuned(SEARCHES["degwo"], adaptive_rates=True), loops.degwo, (40, 40), 1e-3
    ),
    "igwo": Case(IntegerGreyWolf(), loops.igwo, (20, 20), 0),
    "pso": Case(SEARCHES["pso"], loops.pso, (20, 20), 1e-8),
    "ipso": Case(SEARCHES["ipso"], loops.ipso, (20, 24), 1e-8),
    "ipso eager": Case(tuned(SEARCHES["ipso"], stall_gain=1), loops.ipso, (20, 24), 1e-6),
    "gdm-ipso": Case(SEARCHES["gdm-ipso"], loops.ipso, (20, 24), 1e-6),
    "ga": Case(SEARCHES["ga"], loops.ga, (20, 20), 1e-2),
    "gdga": Case(DecisionGeneGA(), loops.gdga, (20, 20), 1e-2),
    "lso": Case(SEARCHES["lso"], loops.lso, (20, 20), 1e-2),
    "ilso": Case(SEARCHES["ilso"], loops.lso, (40, 50), 1e-6),
    "ipso-ts": Case(SEARCHES["ipso-ts"], loops.ipso_ts, (20, 31), 1e-8),
    "gsaso": Case(SEARCHES["gsaso"], loops.gsaso, (40, 40), 1e-6),
    "qbsa": Case(SEARCHES["qbsa"], loops.qbsa, (20, 20), 1e-6),
    "awoa": Case(SEARCHES["awoa"], loops.awoa, (20, 20), 3e-2),
    "woa": Case(
        tuned(SEARCHES["awoa"], opposition_start=False, adaptive_weight=False),
        loops.awoa,
        (20, 20),
        3e-2,
    ),
    "akh": Case(SEARCHES["akh"], loops.akh, (21, 21), 1e-4),
    "asos": Case(SEARCHES["asos"], loops.asos, (80, 80), 1e-8),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


class Trial:
    """A search in a lopsided box around a bowl whose bottom is at neither origin nor centre."""

    def __init__(self, case, size=4, dtype=np.float64, **changes):
        self.search = tuned(case.search, **{"population": 20, "iterations": 30} | changes)
        box = np.array([[-2, 1.3, 3], [-4, -2.7, 1], [-1, 0.6, 5], [0.5, 2.2, 3]])[:size]
        if isinstance(self.search, IntegerGreyWolf):
            box = np.array([[1, 7, 10], [2, 4, 13], [0, 5, 6], [3, 9, 11]])[:size]
        if isinstance(self.search, DecisionGeneGA):
            box = np.vstack([[[0, 1, 1], [0, 0, 1], [0, 1, 1], [0, 1, 1]], box])
        self.lower, self.bottom, self.upper = box.T.astype(dtype)

    def bowl(self, points):
        return np.square(points - self.bottom).sum(axis=-1)

    def run(self, objective=None, seed=1, budget=None, dropping=False):
        batches = []

        def recording(points):
            batches.append(points.copy())
            return (objective or self.bowl)(points)

        def bounded(points, bounds):
            scores = recording(points)
            return np.where(scores > bounds, np.inf, scores)

        box, rng = (self.lower, self.upper), np.random.default_rng(seed)
        self.arena = Arena(recording, *box, rng, budget, bounded=bounded if dropping else None)
        steps = [
            (self.arena.best_score, self.arena.evaluations) for _ in self.search.steps(self.arena)
        ]
        self.records, self.spent = np.array(steps).T
        self.asked = np.concatenate(batches)
        return self

    def stayed_in_the_box(self):
        return np.all((self.lower <= self.asked) & (self.asked <= self.upper))


def test_the_table_holds_every_search():
    assert all(CASES[name].search == search for name, search in SEARCHES.items())


def test_a_setting_means_the_same_in_every_search():
    meanings = {}
    for case in CASES.values():
        assert case.search.summary
        for name, field in type(case.search).model_fields.items():
            assert field.title and field.description
            meaning = field.title, field.description, field.metadata
            assert meanings.setdefault(name, meaning) == meaning


@every_case
@pytest.mark.parametrize("population", [9, 20])
def test_every_step_matches_a_plain_loop(case, population):
    trial = Trial(case, population=population, iterations=20)

    def ridges(points):
        return 1 + trial.bowl(points) + np.square(np.sin(3 * points)).sum(axis=-1)

    run = loops.Run(trial.search, ridges, trial.lower, trial.upper, seed=1)
    case.loop(run)
    np.testing.assert_allclose(trial.run(ridges).asked, run.asked, atol=1e-7)


@every_case
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_finds_an_optimum_away_from_zero(case, dtype):
    trial = Trial(case, dtype=dtype, population=40, iterations=200)
    assert np.median([trial.run(seed=seed).records[-1] for seed in range(3)]) <= case.reach
    assert trial.asked.dtype == dtype


@every_case
def test_stays_in_the_box_when_the_optimum_is_outside(case):
    assert Trial(case).run(lambda points: points[:, -1] - points[:, -2]).stayed_in_the_box()


@every_case
def test_the_seed_decides_the_result(case):
    first, again, other = (Trial(case).run(seed=seed).asked for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@every_case
@pytest.mark.parametrize("digits", [0, 12])  # whole scores often tie
def test_dropping_the_losers_changes_nothing(case, digits):
    def objective(points):
        return Trial(case).bowl(points).round(digits)

    full, short = (Trial(case).run(objective, dropping=dropping) for dropping in (False, True))
    assert np.array_equal(full.asked, short.asked)
    assert np.array_equal(full.records, short.records)


@every_case
def test_the_best_is_the_best_ever_scored(case):
    trial = Trial(case).run()
    so_far = np.minimum.accumulate(trial.bowl(trial.asked))
    assert np.array_equal(trial.records, so_far[trial.spent.astype(int) - 1])
    assert trial.bowl(trial.arena.best) == trial.arena.best_score


@every_case
def test_counts_its_evaluations(case):
    trial = Trial(case).run()
    assert trial.arena.evaluations == len(trial.asked)
    assert case.cost[0] <= np.diff(trial.spent).min() <= np.diff(trial.spent).max() <= case.cost[1]
    assert len(trial.spent) == (24 if getattr(case.search, "hand_over", False) else 30)


@every_case
@pytest.mark.parametrize("iterations", [1, 10_000])
def test_a_budget_replaces_the_iterations(case, iterations):
    due = 800 if getattr(case.search, "hand_over", False) else 1000
    trial = Trial(case, iterations=iterations).run(budget=1000)
    assert trial.spent[-2] < due <= trial.spent[-1]


AWKWARD = {
    "equal": lambda bowl: np.ones_like(bowl),
    "zero": lambda bowl: np.zeros_like(bowl),
    "negative": lambda bowl: bowl - 5,
    "all failing": lambda bowl: np.full_like(bowl, np.inf),
    "mostly failing": lambda bowl: np.where(bowl < 2, bowl, np.inf),
    "undefined": lambda bowl: np.where(bowl < 5, bowl - 1, np.nan),
    "vast range": lambda bowl: 10.0 ** (200 * np.sin(bowl.astype(float))),
}


@every_case
@pytest.mark.parametrize("kind", AWKWARD)
@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(
    size=st.integers(1, 4),
    population=st.integers(8, 13),
    dtype=st.sampled_from([np.float32, np.float64]),
    seed=st.integers(0, 2**32),
)
def test_survives_awkward_scores_on_the_smallest_problems(
    case, kind, size, population, dtype, seed
):
    trial = Trial(case, size, dtype, population=population)
    trial.run(lambda points: AWKWARD[kind](trial.bowl(points)), seed)
    assert trial.stayed_in_the_box()
    assert (trial.asked == trial.arena.best).all(axis=1).any()
