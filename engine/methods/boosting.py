"""Gradient-boosted trees, grown by LightGBM."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from engine.fitting import Point, Report, Rows, Trace
from engine.language import N_
from engine.methods import Fit, StaticMethod
from engine.methods.progress import Progress
from engine.predictors.trees import TreePredictor
from engine.schema import Floats

if TYPE_CHECKING:
    from lightgbm import Booster

_PATIENCE = 50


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

    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        import lightgbm

        progress = Progress(report)
        boosters: list[Booster] = []

        def watch(state: Any) -> None:
            point = None
            if not boosters:  # The curve follows the first target.
                errors = (
                    result[2] / (train.y[:, 0].std() or 1)
                    for result in state.evaluation_result_list
                )
                point = Point("refine", *errors)
            progress.advance(
                (len(boosters) + state.iteration / self.trees) / train.y.shape[1], point
            )

        for y, held_out in zip(train.y.T, validation.y.T, strict=True):
            stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
            boosters.append(self.grow(train.x, y, rng, (validation.x, held_out), [watch, stop]))
        stop_reason = N_("The trees up to the best validation error were kept.")
        return Fit(as_predictor(boosters), Trace(curve=progress.finish(), stop=stop_reason))

    def grow(
        self,
        x: Floats,
        y: Floats,
        rng: np.random.Generator,
        validation: tuple[Floats, Floats] | None = None,
        callbacks: list[Callable[..., Any]] | None = None,
    ) -> "Booster":
        import lightgbm

        settings = {
            "metric": "rmse",
            "learning_rate": 0.04,
            "num_leaves": self.leaves,
            "min_data_in_leaf": int(np.clip(len(y) // 4, 1, 5)),
            "feature_fraction": 0.7 if x.shape[1] > 2 else 1,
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


def as_predictor(boosters: Sequence["Booster"]) -> TreePredictor:
    """One booster per target. Its text lists each tree's arrays, one `name=values` to a line."""
    fields = ("split_feature", "threshold", "left_child", "right_child", "leaf_value")
    roots, targets, trees, nodes, leaves = [], [], [], 0, 0
    for target, booster in enumerate(boosters):
        for text in booster.model_to_string().split("\nTree=")[1:]:
            lines = dict(line.partition("=")[::2] for line in text.split("\n\n")[0].splitlines())
            columns, thresholds, left, right, values = (
                np.array(lines[field].split(), float) for field in fields
            )
            links = np.column_stack([left, right])
            trees.append((columns, thresholds, links + np.where(links < 0, -leaves, nodes), values))
            roots.append(nodes if len(links) else ~leaves)
            targets.append(target)
            nodes, leaves = nodes + len(links), leaves + len(values)
    columns, thresholds, links, values = map(np.concatenate, zip(*trees, strict=True))
    return TreePredictor(
        roots=np.array(roots),
        shares=np.eye(len(boosters))[targets],
        columns=columns.astype(np.int64),
        thresholds=thresholds,
        links=links.astype(np.int64),
        leaves=values,
    )
