"""A straight line plus a bump at each remembered row."""

from typing import Literal

import numpy as np
from pydantic import Field

from engine.networks.sample import tile_slices
from engine.predictors.layered import LinearPredictor
from engine.schema import Array, Floats, Frozen


def likeness(rows: Floats, centres: Floats, reach: float) -> Floats:
    """The Laplace kernel."""
    from scipy.spatial.distance import cdist

    distance = cdist(rows, centres, "cityblock")
    distance /= -reach
    return np.exp(distance, out=distance)


class KernelPredictor(Frozen):
    kind: Literal["kernel"] = "kernel"
    line: LinearPredictor
    centres: Array
    heights: Array
    reach: float = Field(gt=0)

    def predict(self, x: Floats) -> Floats:
        y = self.line.predict(x)
        for tile in tile_slices(len(x), len(self.centres)):
            y[tile, 0] += likeness(x[tile], self.centres, self.reach) @ self.heights
        return y
