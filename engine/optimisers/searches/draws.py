"""Fast random numbers for whole populations: the usual ones cost as much as the scoring."""

import math
from typing import Any

import numpy as np

from engine.base.schema import Floats, Integers, Mask

LEVELS = 2**16


class Draws:
    """Arrays of random numbers in the dtype of the points."""

    def __init__(self, rng: np.random.Generator, dtype: np.dtype[np.floating[Any]]) -> None:
        self._rng, self._dtype = rng, dtype

    def uniform(self, *shape: int) -> Floats:
        """Between 0 and 1, never either. Each 64-bit random word gives four 16-bit numbers."""
        count = math.prod(shape)
        words = self._rng.bit_generator.random_raw(-(-count // 4))
        numbers = words.view(np.uint16)[:count].reshape(shape).astype(self._dtype)
        numbers += 0.5
        numbers *= 1 / LEVELS
        return numbers

    def signed(self, *shape: int) -> Floats:
        """Uniform between -1 and 1."""
        numbers = self.uniform(*shape)
        numbers *= 2
        numbers -= 1
        return numbers

    def normal(self, *shape: int) -> Floats:
        return self._rng.standard_normal(shape, self._dtype.name)  # type: ignore[call-overload]

    def indices(self, choices: int, count: int) -> Integers:
        # Several times quicker than `Generator.integers` on arrays this short.
        return (self._rng.random(count) * choices).astype(np.intp)

    def partners(self, count: int, each: int = 1) -> Integers:
        """`each` rows of partners for `count` individuals: all different, and never oneself.

        The individuals are shuffled into a ring, and each gets its next neighbours. So each row is
        a permutation, and assigning through it never writes one place twice.
        """
        seats = self._rng.permutation(count)
        return seats.argsort().take(seats + np.arange(1, each + 1)[:, None], mode="wrap")

    def subsets(self, rates: Floats, size: int) -> Mask:
        """One mask per row of `rates`, which picks coordinates at that rate, and at least one."""
        count = len(rates)
        picked = self.uniform(count, size) < rates
        picked[np.arange(count), self.indices(size, count)] = True
        return picked
