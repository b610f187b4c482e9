"""Ways to make a model. `catalogue` names them; this module stays light enough for predicting."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.fitting import Report, Rows, Trace
from engine.methods.predictors import Predictor
from engine.schema import Frozen


@dataclass(frozen=True)
class Fit:
    predictor: Predictor
    trace: Trace


class Method(Frozen):
    """A way to make a model, with its settings."""

    @abstractmethod
    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        """Learn from the training rows. Validation rows only choose and stop."""
