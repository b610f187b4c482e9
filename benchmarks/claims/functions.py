"""ILSO and its rivals on twelve test functions: `python -m benchmarks.claims.functions`."""

import argparse
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy import cos, pi, sin, sqrt
from scipy.stats import mannwhitneyu

from engine.base.schema import Floats
from engine.optimisers.searches import SEARCHES
from engine.optimisers.searches.arena import Arena, Objective, Search

SIZE = 50
SOLVED = 1e-8  # Smaller errors are ties: 1e-300 is no better an answer than 1e-30.
SIGNIFICANCE = 0.05


def sphere(x: Floats) -> Floats:
    return (x**2).sum(axis=1)


def schwefel_2_22(x: Floats) -> Floats:
    return np.abs(x).sum(axis=1) + np.abs(x).prod(axis=1)


def schwefel_1_2(x: Floats) -> Floats:
    return sphere(x.cumsum(axis=1))


def schwefel_2_21(x: Floats) -> Floats:
    return np.abs(x).max(axis=1)


def schwefel_2_26(x: Floats) -> Floats:
    return -(x * sin(sqrt(np.abs(x)))).sum(axis=1)


def rastrigin(x: Floats) -> Floats:
    return (x**2 - 10 * cos(2 * pi * x) + 10).sum(axis=1)


def ackley(x: Floats) -> Floats:
    funnel = 20 - 20 * np.exp(-0.2 * sqrt((x**2).mean(axis=1)))
    return funnel + (np.e - np.exp(cos(2 * pi * x).mean(axis=1)))


def griewank(x: Floats) -> Floats:
    return 1 + sphere(x) / 4000 - cos(x / sqrt(np.arange(1, x.shape[1] + 1))).prod(axis=1)


def kowalik(x: Floats) -> Floats:
    a = np.array([1957, 1947, 1735, 1600, 844, 627, 456, 342, 323, 235, 246]) / 1e4
    b = 1 / np.array([0.25, 0.5, 1, 2, 4, 6, 8, 10, 12, 14, 16])
    x1, x2, x3, x4 = x.T[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):  # There are poles on the box's edge.
        return sphere(a - x1 * (b**2 + b * x2) / (b**2 + b * x3 + x4))


def six_hump_camel(points: Floats) -> Floats:
    x, y = points.T
    return 4 * x**2 - 2.1 * x**4 + x**6 / 3 + x * y - 4 * y**2 + 4 * y**4


def branin(points: Floats) -> Floats:
    x, y = points.T
    valley = y - 5.1 * x**2 / (4 * pi**2) + 5 * x / pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * pi)) * cos(x) + 10


def goldstein_price(points: Floats) -> Floats:
    x, y = points.T
    first = 19 - 14 * x + 3 * x**2 - 14 * y + 6 * x * y + 3 * y**2
    second = 18 - 32 * x + 12 * x**2 + 48 * y - 36 * x * y + 27 * y**2
    return (1 + (x + y + 1) ** 2 * first) * (30 + (2 * x - 3 * y) ** 2 * second)


@dataclass(frozen=True)
class Problem:
    name: str
    function: Objective
    lower: Floats
    upper: Floats
    minimum: float = 0
    shift: Floats | float = 0

    @classmethod
    def cube(
        cls, name: str, function: Objective, bound: float, size: int = SIZE, minimum: float = 0
    ) -> Self:
        upper = np.full(size, float(bound))
        return cls(name, function, -upper, upper, minimum)

    def __call__(self, points: Floats) -> Floats:
        return self.function(points - self.shift)

    def shifted(self) -> Self:
        """The same box, with the optimum moved off the origin, which many searches favour."""
        shift = 0.8 * self.upper * np.random.default_rng(2018).uniform(-1, 1, len(self.upper))
        return replace(self, name=f"{self.name}, shifted", shift=shift)


PLAIN = [
    Problem.cube("f1 Sphere", sphere, 100),
    Problem.cube("f2 Schwefel 2.22", schwefel_2_22, 10),
    Problem.cube("f3 Schwefel 1.2", schwefel_1_2, 100),
    Problem.cube("f4 Schwefel 2.21", schwefel_2_21, 100),
    Problem.cube("f5 Schwefel 2.26", schwefel_2_26, 500, minimum=-418.9828872724338 * SIZE),
    Problem.cube("f6 Rastrigin", rastrigin, 5.12),
    Problem.cube("f7 Ackley", ackley, 32),
    Problem.cube("f8 Griewank", griewank, 600),
    Problem.cube("f9 Kowalik", kowalik, 5, size=4, minimum=3.074859878e-4),
    Problem.cube("f10 Six-hump camel", six_hump_camel, 5, size=2, minimum=-1.0316284534898774),
    Problem("f11 Branin", branin, np.array([-5.0, 0]), np.array([10.0, 15]), 5 / (4 * pi)),
    Problem.cube("f12 Goldstein-Price", goldstein_price, 2, size=2, minimum=3),
]
SHIFTED = [problem.shifted() for problem in PLAIN if problem.minimum == 0]

ILSO = SEARCHES["ilso"]
RIVALS = {name.upper(): SEARCHES[name] for name in ("lso", "ipso-ts", "gsaso", "qbsa", "awoa")}
RIVALS["A-KH"] = SEARCHES["akh"]
ABLATIONS = {
    f"No {switch.replace('_', ' ')}": ILSO.model_copy(update={switch: False})
    for switch in ("nonlinear_factor", "tabu_search", "golden_sine")
}


def final_errors(search: Search, problem: Problem, runs: int, budget: int | None) -> Floats:
    """How far above the known minimum each run ends."""
    scores = []
    for seed in range(runs):
        arena = Arena(problem, problem.lower, problem.upper, np.random.default_rng(seed), budget)
        for _ in search.steps(arena):
            pass
        scores.append(arena.best_score)
    errors = np.array(scores) - problem.minimum
    return np.where(errors < SOLVED, 0, errors)


def verdict(ours: Floats, theirs: Floats) -> str:
    """+ if our errors are significantly lower by the rank-sum test, − if higher, and else =."""
    test = mannwhitneyu(ours, theirs)
    if test.pvalue < SIGNIFICANCE:
        return "+" if test.statistic < len(ours) * len(theirs) / 2 else "−"
    return "="


def comparison(errors: dict[str, list[Floats]], names: list[str]) -> str:
    """A table of ILSO and the named searches. Their errors run over PLAIN, then SHIFTED."""
    verdicts = {name: list(map(verdict, errors["ILSO"], errors[name])) for name in names}
    rows = [["Function", "ILSO", *names], ["---"] * (2 + len(names))]
    for row, problem in enumerate(PLAIN + SHIFTED):
        cells = [f"{_summary(errors[name][row])} ({verdicts[name][row]})" for name in names]
        rows.append([problem.name, _summary(errors["ILSO"][row]), *cells])
    for label, part in ("plain", slice(len(PLAIN))), ("shifted", slice(len(PLAIN), None)):
        counts = ["/".join(str(verdicts[n][part].count(sign)) for sign in "+=−") for n in names]
        rows.append([f"ILSO wins/ties/losses, {label}", "", *counts])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _summary(errors: Floats) -> str:
    return f"{errors.mean():.3g} ± {errors.std(ddof=1):.2g}" if errors.any() else "0"


def report(quick: bool = False, jobs: int = -1) -> str:
    population, iterations, runs = (20, 20, 4) if quick else (100, 500, 20)
    budget = population * (iterations + 1)

    def measure(searches: dict[str, Search], budget: int | None) -> dict[str, list[Floats]]:
        sizes = {"population": population, "iterations": iterations}
        return {
            name: Parallel(jobs)(
                delayed(final_errors)(search.model_copy(update=sizes), problem, runs, budget)
                for problem in PLAIN + SHIFTED
            )
            for name, search in searches.items()
        }

    by_iterations = measure({"ILSO": ILSO} | RIVALS | ABLATIONS, None)
    by_evaluations = measure({"ILSO": ILSO} | RIVALS, budget)
    sections = [
        f"Error above the known minimum: mean ± standard deviation of {runs} runs with "
        f"{population} candidates, in {SIZE} dimensions for f1 to f8. Errors under {SOLVED:g} "
        "count as 0. The sign says whether ILSO is better (+), worse (−) or not told apart (=) "
        f"by a rank-sum test at {SIGNIFICANCE:.0%}.",
        f"### Test functions, {iterations} iterations each",
        comparison(by_iterations, list(RIVALS)),
        f"### Test functions, {budget:,} evaluations each",
        comparison(by_evaluations, list(RIVALS)),
        f"### ILSO without each addition, {iterations} iterations",
        comparison(by_iterations, list(ABLATIONS)),
    ]
    return "\n\n".join(sections)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few short runs, as a smoke test")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 uses every core")
    print(report(**vars(parser.parse_args())))
