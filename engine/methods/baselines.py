"""The models that any other has to beat."""

import numpy as np

from engine.fitting import Report, Rows, Trace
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
        progress, scaling = Progress(report), Scaling(train)
        fitted, held_out = (
            mean_products(scaling.sample(rows, progress.pulse), lambda x: x, 1 + rows.x.shape[1])
            for rows in (train, validation)
        )
        weights = ridge(fitted, held_out, *train.y.shape)
        return Fit(LinearPredictor.unscaled(weights, scaling), Trace(curve=progress.finish()))
