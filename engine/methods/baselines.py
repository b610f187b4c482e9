"""The models that any other has to beat."""

from collections.abc import Callable

import numpy as np

from engine.learning.fitting import Report, Rows, Trace
from engine.methods import Fit, StaticMethod
from engine.methods.progress import Progress
from engine.networks.ridge import mean_products, ridge
from engine.networks.sample import Scaling
from engine.predictors.layered import LinearPredictor


class Mean(StaticMethod):
    dynamics: bool = False

    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        slopes = np.zeros((train.y.shape[1], train.x.shape[1]))
        predictor = LinearPredictor(slopes=slopes, intercepts=train.y.mean(axis=0))
        return Fit(predictor, Trace(curve=Progress(report).finish()))


class Persistence(StaticMethod):
    """For forecasts, where the targets' present values are the last inputs."""

    dynamics: bool = False

    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        targets = train.y.shape[1]
        slopes = np.eye(train.x.shape[1])[-targets:]
        return Fit(LinearPredictor(slopes=slopes, intercepts=np.zeros(targets)), Trace())


class Linear(StaticMethod):
    def fit(self, train: Rows, validation: Rows, rng: np.random.Generator, report: Report) -> Fit:
        progress = Progress(report)
        return Fit(fit_line(train, validation, progress.pulse), Trace(curve=progress.finish()))


def fit_line(train: Rows, validation: Rows, pulse: Callable[[], None]) -> LinearPredictor:
    scaling = Scaling(train)
    fitted, held_out = (
        mean_products(scaling.sample(rows, pulse), lambda x: x, 1 + rows.x.shape[1])
        for rows in (train, validation)
    )
    return LinearPredictor.unscaled(ridge(fitted, held_out, *train.y.shape), scaling)
