"""What a fit leaves behind: checked arrays that turn rows of inputs into rows of targets."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from engine.base.schema import Array, Floats, Frozen
from engine.model.predictors.kernel import KernelPredictor
from engine.model.predictors.layered import LinearPredictor, NetworkPredictor, StackPredictor
from engine.model.predictors.trees import TreePredictor

Plain = LinearPredictor | NetworkPredictor | StackPredictor | TreePredictor | KernelPredictor


_MOST_NUMBERS = 500_000
"""To rescale at once, since that makes two copies."""


class RescaledPredictor(Frozen):
    """One that was fitted on standard scores of its inputs and its target."""

    kind: Literal["rescaled"] = "rescaled"
    inner: Plain = Field(discriminator="kind")
    centre: Array
    spread: Array
    target_centre: float
    target_spread: float = Field(ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.centre.ndim != 1 or self.spread.shape != self.centre.shape:
            raise ValueError("centre and spread do not agree in shape")
        return self

    def predict(self, x: Floats) -> Floats:
        tiles = np.array_split(x, 1 + x.size // _MOST_NUMBERS)
        scores = np.concatenate(
            [self.inner.predict((one - self.centre) / self.spread) for one in tiles]
        )
        return self.target_centre + self.target_spread * scores


Predictor = Annotated[Plain | RescaledPredictor, Field(discriminator="kind")]
