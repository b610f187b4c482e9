"""Gradient-boosted trees, grown by LightGBM."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.base.schema import Floats
from engine.model.predictors import Plain
from engine.model.predictors.trees import TreePredictor
from engine.networks.sample import Rows
from engine.optimisers.curve import Point
from engine.training.methods import StaticMethod
from engine.training.methods.monitor import Monitor

if TYPE_CHECKING:
    from lightgbm import Booster

_PATIENCE = 50
_USUAL_ROWS = 50_000
_MOST_LEAVES = 1_000_000
_DUMPED_TREES = 50


class Boosting(StaticMethod):
    trees: int = Field(
        1000,
        ge=1,
        le=10_000,
        title=N_("Most trees"),
        description=N_("Fewer are kept if the validation error stops falling."),
    )
    leaves: int = Field(
        31,
        ge=2,
        le=255,
        title=N_("Leaves per tree"),
        description=N_("More leaves follow finer detail, and overfit sooner."),
    )

    def fit(self, train: Rows, validation: Rows, rng: Generator, monitor: Monitor) -> Plain:
        if self.trees * self.leaves > _MOST_LEAVES:
            raise InputError(
                _(
                    "{trees:,} trees of {leaves} leaves would make too large a model. "
                    "Ask for at most {most:,} trees, or for fewer leaves."
                ).format(trees=self.trees, leaves=self.leaves, most=_MOST_LEAVES // self.leaves)
            )
        import lightgbm

        centres, spread = train.y.mean(axis=0), train.y[:, 0].std() or 1
        boosters: list[Booster] = []

        def watch(state: Any) -> None:
            point = None
            if not boosters:  # The curve follows the first target.
                errors = (result.metric_value / spread for result in state.evaluation_result_list)
                point = Point("refine", *errors)
            monitor.advance(
                (len(boosters) + state.iteration / self.trees) / train.y.shape[1], point
            )

        # Centred, because LightGBM's single precision would blur a target far from zero.
        for y, held_out in zip((train.y - centres).T, (validation.y - centres).T, strict=True):
            stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
            boosters.append(self.grow(train.x, y, rng, (validation.x, held_out), [watch, stop]))
        monitor.stop = N_("The trees up to the best validation error were kept.")
        return as_predictor(boosters, centres)

    def grow(
        self,
        x: Floats,
        y: Floats,
        rng: Generator,
        validation: tuple[Floats, Floats] | None = None,
        callbacks: list[Callable[..., Any]] | None = None,
    ) -> "Booster":
        import lightgbm

        settings = {
            "metric": "rmse",
            # More rows would otherwise call for more trees, each of which also takes longer.
            "learning_rate": float(np.clip(0.04 * (len(y) / _USUAL_ROWS) ** 0.6, 0.04, 0.2)),
            "num_leaves": self.leaves,
            "min_data_in_leaf": int(np.clip(len(y) // 4, 1, 5)),
            # LightGBM samples the inputs that vary, and does so unevenly if three or fewer do.
            "feature_fraction": 0.7 if np.count_nonzero(np.ptp(x, axis=0)) > 3 else 1,
            "max_bin": int(np.clip(4000 / x.shape[1], 31, 1023)),
            "use_missing": False,
            "seed": int(rng.integers(2**31)),
            "force_col_wise": True,
            "deterministic": True,
            "num_threads": 1,
            "verbose": -1,
        }
        rows = lightgbm.Dataset(x, y)
        watched = [rows, rows.create_valid(*validation)] if validation else None
        return lightgbm.train(settings, rows, self.trees, watched, callbacks=callbacks)


def as_predictor(
    boosters: Sequence["Booster"], centres: Iterable[float] = repeat(0)
) -> TreePredictor:
    """One booster per target. The target's centre is added to the leaves of its first tree."""
    splits: list[tuple[int, float, int, int]] = []
    leaves: list[float] = []
    roots, targets = [], []

    def link(node: dict[str, Any], shift: float) -> int:
        """Store a node and all below it, and give its number. Leaves count down from -1."""
        if "leaf_value" in node:
            leaves.append(node["leaf_value"] + shift)
            return -len(leaves)
        number = len(splits)
        splits.append((0, 0, 0, 0))  # A parent must come before its children.
        left, right = link(node["left_child"], shift), link(node["right_child"], shift)
        splits[number] = node["split_feature"], node["threshold"], left, right
        return number

    for target, (booster, centre) in enumerate(zip(boosters, centres, strict=False)):
        for number, tree in enumerate(_dumped_trees(booster)):
            roots.append(link(tree["tree_structure"], 0 if number else centre))
            targets.append(target)
    table = np.array(splits, float).reshape(-1, 4)
    return TreePredictor(
        roots=np.array(roots),
        shares=np.eye(len(boosters))[targets],
        columns=table[:, 0].astype(np.int64),
        thresholds=table[:, 1].copy(),
        links=table[:, 2:].astype(np.int64),
        leaves=np.array(leaves, float),
    )


def _dumped_trees(booster: "Booster") -> Iterator[dict[str, Any]]:
    """A few at a time: as dictionaries, a million leaves would take over a gigabyte."""
    count = booster.best_iteration or booster.num_trees()
    for start in range(0, count, _DUMPED_TREES):
        yield from booster.dump_model(min(_DUMPED_TREES, count - start), start)["tree_info"]
