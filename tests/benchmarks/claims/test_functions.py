import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks.claims.functions import PLAIN, SHIFTED, SIZE, report, verdict

MINIMISERS = {
    "f5 Schwefel 2.26": [420.968746] * SIZE,
    "f9 Kowalik": [0.192833, 0.190836, 0.123117, 0.135766],
    "f10 Six-hump camel": [0.089842, -0.712656],
    "f11 Branin": [np.pi, 2.275],
    "f12 Goldstein-Price": [0, -1],
}


@pytest.mark.parametrize("problem", PLAIN + SHIFTED, ids=lambda problem: problem.name)
def test_the_known_minimum_is_inside_the_box_and_nothing_is_lower(problem):
    point = np.array(MINIMISERS.get(problem.name, np.zeros(SIZE) + problem.shift), dtype=float)
    assert np.all((problem.lower < point) & (point < problem.upper))
    assert problem(point[None])[0] == pytest.approx(problem.minimum, abs=1e-9)
    assert minimize(lambda x: problem(x[None])[0], point).fun > problem.minimum - 1e-9
    samples = np.random.default_rng(0).uniform(problem.lower, problem.upper, (2000, len(point)))
    assert problem(samples).min() > problem.minimum


def test_values_worked_by_hand():
    values = [problem(np.array([[1.0, -3.0]]))[0] for problem in PLAIN[:8]]
    assert values == pytest.approx([10, 7, 5, 3, 2.11961, 10, 7.21185, 1.28515], abs=1e-5)


def test_verdicts_need_a_clear_difference():
    low, high, solved = np.arange(20.0), np.arange(20.0) + 15, np.zeros(20)
    pairs = (low, high), (high, low), (low, low + 1), (solved, solved)
    assert [verdict(*pair) for pair in pairs] == ["+", "−", "=", "="]


def test_the_report_has_every_function_in_three_tables():
    text = report(quick=True, jobs=1)
    assert [text.count(f"| {problem.name} |") for problem in PLAIN + SHIFTED] == [3] * 19
