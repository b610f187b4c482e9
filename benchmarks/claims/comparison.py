"""Methods run over many seeds on the same rows, and the table that compares them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import wilcoxon
from threadpoolctl import threadpool_limits

from benchmarks import fitting
from benchmarks.tables import table
from engine.networks.sample import Rows

SIGNIFICANCE = 0.05


class Split(NamedTuple):
    train: Rows
    validation: Rows
    test: Rows


Problem = Callable[[int], Split]
"""The rows for a seed."""


@dataclass(frozen=True)
class Variant:
    """A method with some of its settings changed."""

    method: str
    settings: Mapping[str, object] = field(default_factory=dict)


class Outcome(NamedTuple):
    train_rmse: float
    rmse: float
    r2: float
    mape: float
    hidden: int
    epochs: int
    evaluations: int


@dataclass(frozen=True)
class Comparison:
    seeds: int
    jobs: int

    def table(self, problems: Mapping[str, Problem], variants: Mapping[str, Variant]) -> str:
        """The first variant is the one that the claim is about."""
        header = ["Data", "Method", "Test RMSE", "First is", "Test R2, mean (least)", "MAPE, %"]
        header += ["Training RMSE", "Units", "Epochs", "Evaluations"]
        lines = []
        for data, problem in problems.items():
            runs = {name: self._runs(problem, each) for name, each in variants.items()}
            first = next(iter(runs.values()))
            lines += [[data, name, *_cells(each, first)] for name, each in runs.items()]
        return table(header, lines)

    def _runs(self, problem: Problem, variant: Variant) -> list[Outcome]:
        tasks = (delayed(_run)(problem(seed), variant, seed) for seed in range(self.seeds))
        return Parallel(self.jobs)(tasks)


def _run(split: Split, variant: Variant, seed: int) -> Outcome:
    with threadpool_limits(1):
        predictor, trace = fitting.fit(
            variant.method, variant.settings, split.train, split.validation, seed
        )
    fitted, tested = (predictor.predict(rows.x) - rows.y for rows in (split.train, split.test))
    truth = split.test.y
    return Outcome(
        train_rmse=float(np.sqrt(np.mean(fitted**2))),
        rmse=float(np.sqrt(np.mean(tested**2))),
        r2=float(1 - np.mean(tested**2) / truth.var()),
        mape=float(100 * np.mean(np.abs(tested / truth))) if truth.min() > 0 else np.nan,
        hidden=trace.hidden or 0,
        epochs=max(sum(point.phase == "refine" for point in trace.curve) - 1, 0),
        evaluations=trace.evaluations,
    )


def _cells(runs: list[Outcome], first: list[Outcome]) -> list[str]:
    train_rmse, rmse, r2, mape, hidden, epochs, evaluations = np.array(runs).T
    fewest, most = int(hidden.min()), int(hidden.max())
    return [
        f"{rmse.mean():.4g} ± {round(rmse.std(ddof=1), 10):.2g}",
        verdict([run.rmse for run in first], list(rmse)) if runs is not first else "",
        f"{r2.mean():.4f} ({r2.min():.4f})",
        "" if np.isnan(mape).any() else f"{mape.mean():.3g}",
        f"{train_rmse.mean():.4g}",
        f"{fewest}-{most}" if fewest < most else str(most or ""),
        *(f"{count.mean():,.0f}" if count.any() else "" for count in (epochs, evaluations)),
    ]


def verdict(ours: list[float], theirs: list[float]) -> str:
    """By the signed-rank test on errors paired by seed."""
    gains = np.subtract(theirs, ours)
    for word, side in ("better", gains), ("worse", -gains):
        if gains.any() and wilcoxon(side, alternative="greater").pvalue < SIGNIFICANCE / 2:
            return word
    return "level"
