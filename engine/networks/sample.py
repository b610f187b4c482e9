"""Rows for the networks: scaled, in single precision, and cut into tiles that fit the cache."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import SHORT_TILE, inverse_spread, tile_slices
from engine.base.schema import Floats, Integers

LONG_TILE = 1024  # rows; multiplying a tile by itself is efficient only when it is long
_FARTHEST = 1e6  # a wild validation value must not overflow single precision when squared


@dataclass(frozen=True)
class Rows:
    """Finite examples in engineering units: x is rows by inputs, y rows by targets."""

    x: Floats
    y: Floats

    def __len__(self) -> int:
        return len(self.x)


@dataclass(frozen=True)
class Sample:
    """Scaled examples, one per column. The first row of x is all ones, for the biases."""

    x: Floats
    y: Floats
    pulse: Callable[[], None] = lambda: None
    """Called for each tile, so that a long pass still reports and can be cancelled."""

    def __len__(self) -> int:
        return self.x.shape[1]

    @property
    def inputs(self) -> int:
        return len(self.x) - 1

    @property
    def targets(self) -> int:
        return len(self.y)

    def tiles(self, width: int, fewest: int = SHORT_TILE) -> Iterator[tuple[Floats, Floats]]:
        return map(self.tile, tile_slices(len(self), width, fewest))

    def tile(self, rows: slice) -> tuple[Floats, Floats]:
        self.pulse()
        return self.x[:, rows], self.y[:, rows]

    def mean_products(self, features: Callable[[Floats], Floats], count: int) -> Floats:
        """The Gram matrix per row of `count` features of x and the targets, in double precision."""
        tiles = self.tiles(count, LONG_TILE)
        blocks = (np.vstack([features(x.astype(np.float64)), y]) for x, y in tiles)
        return np.asarray(sum(block @ block.T for block in blocks)) / len(self)

    def take(self, rows: Integers) -> "Sample":
        return replace(self, x=self.x.take(rows, axis=1), y=self.y.take(rows, axis=1))

    def thinned(self, most: int | None, rng: np.random.Generator) -> "Sample":
        """At most so many rows, drawn at random: a stride could fall in step with a daily cycle."""
        if most is None or len(self) <= most:
            return self
        return self.take(rng.choice(len(self), most, replace=False))


class Scaling:
    """Maps the training inputs onto [-1, 1], and the targets to mean 0 and deviation 1.

    A constant column maps to 0 whatever it does later: nothing was learned about it.
    """

    def __init__(self, train: Rows) -> None:
        low, high = train.x.min(axis=0), train.x.max(axis=0)
        self.x_centre, self.y_centre = (low + high) / 2, train.y.mean(axis=0)
        self.x_gain = inverse_spread((high - low) / 2, self.x_centre)
        self.y_spread = train.y.std(axis=0)
        self.y_gain = inverse_spread(self.y_spread, self.y_centre)

    def sample(self, rows: Rows, pulse: Callable[[], None] = Sample.pulse) -> Sample:
        x = np.ones((1 + rows.x.shape[1], len(rows)), np.float32)
        for tile in tile_slices(len(rows), len(x)):
            x[1:, tile] = _scaled(rows.x[tile], self.x_centre, self.x_gain)
        y = _scaled(rows.y, self.y_centre, self.y_gain)
        return Sample(x, np.ascontiguousarray(y, np.float32), pulse)

    def for_raw_inputs(self, weights: Floats) -> tuple[Floats, Floats]:
        """Weights over a sample's x, as slopes and intercepts over unscaled inputs."""
        slopes = weights[:, 1:] * self.x_gain
        return slopes, weights[:, 0] - slopes @ self.x_centre


def _scaled(values: Floats, centre: Floats, gain: Floats) -> Floats:
    return ((values - centre) * gain).clip(-_FARTHEST, _FARTHEST).T
