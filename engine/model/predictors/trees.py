"""Boosted trees as plain arrays, so that a model file needs no parser but ours."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from engine.base.arrays import tile_slices
from engine.base.schema import Array, Floats, Frozen


class TreePredictor(Frozen):
    """All the trees' nodes in one list. A link below zero is a leaf, counted from -1."""

    kind: Literal["trees"] = "trees"
    roots: Array
    shares: Array
    """Trees by targets: 1 where a tree adds to a target."""
    columns: Array
    thresholds: Array
    links: Array
    """Each node's left and right child. A value at or under the threshold goes left."""
    leaves: Array

    @model_validator(mode="after")
    def _check(self) -> Self:
        nodes = np.arange(len(self.columns))[:, None]
        if (
            self.links.shape != (len(nodes), 2)
            or not self.thresholds.shape == self.columns.shape == (len(nodes),)
            or (self.leaves.ndim, self.shares.ndim, self.roots.shape)
            != (1, 2, self.shares.shape[:1])
        ):
            raise ValueError("the nodes do not agree in shape")
        if {self.roots.dtype.kind, self.links.dtype.kind, self.columns.dtype.kind} != {"i"}:
            raise ValueError("a link is not a whole number")
        if ((self.links >= 0) & (self.links <= nodes)).any():
            raise ValueError("a tree loops")
        reached = np.sort(np.append(self.roots, self.links))
        if not np.array_equal(reached, np.arange(-len(self.leaves), len(nodes))):
            raise ValueError("not every node and leaf is reached exactly once")
        return self

    def predict(self, x: Floats) -> Floats:
        if ((self.columns < 0) | (self.columns >= x.shape[1])).any():
            raise ValueError("a tree asks for an input that is not there")
        y = np.empty((len(x), self.shares.shape[1]))
        for tile in tile_slices(len(x), 4 * len(self.roots), fewest=16):
            y[tile] = self._leaves(x[tile]) @ self.shares
        return y

    def _leaves(self, x: Floats) -> Floats:
        """Walk every row down every tree at once, a level at a time."""
        cells, links = x.ravel(), self.links.ravel()
        ends = np.tile(self.roots, len(x))
        walking = np.flatnonzero(ends >= 0)
        nodes, offsets = ends[walking], walking // len(self.roots) * x.shape[1]
        while len(walking):
            right = cells.take(offsets + self.columns.take(nodes)) > self.thresholds.take(nodes)
            ends[walking] = nodes = links.take(2 * nodes + right)
            onward = np.flatnonzero(nodes >= 0)
            walking, nodes, offsets = walking.take(onward), nodes.take(onward), offsets.take(onward)
        return self.leaves.take(~ends).reshape(len(x), -1)
