"""A straight line plus a bump at each remembered row."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from engine.base.arrays import tile_slices
from engine.base.schema import Array, Floats, Frozen
from engine.model.predictors.layered import LinearPredictor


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

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.centres.shape != (*self.heights.shape, self.line.inputs):
            raise ValueError("centres and heights do not agree in shape")
        return self

    def predict(self, x: Floats) -> Floats:
        y = self.line.predict(x)
        for tile in tile_slices(len(x), len(self.centres)):
            y[tile, 0] += likeness(x[tile], self.centres, self.reach) @ self.heights
        return y
