"""Which rows train, which choose between models, and which only report."""

from enum import IntEnum
from typing import Literal

import numpy as np
from pydantic import Field

from engine.base.language import N_, _
from engine.base.schema import Frozen, Integers, Mask

FOLDS = 5
_ENDS = {"70/15/15": (0.70, 0.85), "60/20/20": (0.60, 0.80), "5-fold": (0.85, 0.85)}


class Part(IntEnum):
    TRAINING = 0
    VALIDATION = 1
    TEST = 2

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def label(self) -> str:
        return (_("Training"), _("Validation"), _("Test"))[self]


class Split(Frozen):
    order: Literal["time", "shuffled"] = "time"
    shares: Literal["70/15/15", "60/20/20", "5-fold"] = Field(
        "70/15/15",
        title=N_("Training / validation / test"),
        description=N_(
            "Per cent of rows for training, validation and test. With a few hundred rows, choose "
            "5-fold: every row outside the test rows takes a turn at validating."
        ),
    )

    newest: tuple[int, int] | None = None
    """Instead of the shares, how many of the last rows validate and then test."""

    @property
    def folded(self) -> bool:
        return self.shares == "5-fold" and not self.newest

    def assign(self, measured: Mask, block: Integers) -> Integers:
        """The part of each row in time order. Rows of one block stay together.

        The shares count blocks with a measured target, so that a late or sparse target still
        reaches every part. With folds, all but the test rows are training rows.
        """
        counted = block[measured]
        counted = counted[np.append(True, counted[1:] != counted[:-1])]
        rank = np.arange(len(counted))
        if self.order == "shuffled" and not self.newest:
            rank = np.random.default_rng(0).permutation(rank)
        ends = np.round(np.array(_ENDS[self.shares]) * len(counted))
        if self.newest:
            ends = len(counted) - np.array([sum(self.newest), self.newest[1]])
        parts = np.searchsorted(ends, rank, side="right").astype(np.int8)
        parts = parts[np.searchsorted(counted, block).clip(max=len(counted) - 1)]
        if self.order == "shuffled":  # Or a whole stop would follow one neighbour into the test.
            parts[~measured] = Part.TRAINING
        return parts

    def folds(self, part: Integers, kept: Mask) -> list[tuple[Integers, Integers]]:
        """The training and validation rows of each fit."""
        training = np.flatnonzero(kept & (part == Part.TRAINING))
        if not self.folded:
            return [(training, np.flatnonzero(kept & (part == Part.VALIDATION)))]
        dealt = training
        if self.order == "shuffled":
            dealt = np.random.default_rng(0).permutation(training)
        return [
            (training[~np.isin(training, fold)], np.sort(fold))
            for fold in np.array_split(dealt, FOLDS)
        ]
