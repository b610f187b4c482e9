"""The models that any other has to beat."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from engine.features.regression import tuned_ridge
from engine.model.predictors import Plain
from engine.model.predictors.layered import LinearPredictor
from engine.networks.sample import Rows, Scaling
from engine.training.methods import StaticMethod
from engine.training.methods.monitor import Monitor


class Mean(StaticMethod):
    dynamics: bool = False

    def fit(self, train: Rows, validation: Rows, rng: Generator, monitor: Monitor) -> Plain:
        slopes = np.zeros((train.y.shape[1], train.x.shape[1]))
        return LinearPredictor(slopes=slopes, intercepts=train.y.mean(axis=0))


class Persistence(StaticMethod):
    """For forecasts, where the targets' present values are the last inputs."""

    dynamics: bool = False

    def fit(self, train: Rows, validation: Rows, rng: Generator, monitor: Monitor) -> Plain:
        targets = train.y.shape[1]
        slopes = np.eye(train.x.shape[1])[-targets:]
        return LinearPredictor(slopes=slopes, intercepts=np.zeros(targets))


class Linear(StaticMethod):
    def fit(self, train: Rows, validation: Rows, rng: Generator, monitor: Monitor) -> Plain:
        return fit_line(train, validation, monitor.pulse)


def fit_line(train: Rows, validation: Rows, pulse: Callable[[], None]) -> LinearPredictor:
    scaling = Scaling(train)
    fitted, held_out = (
        scaling.sample(rows, pulse).mean_products(lambda x: x, 1 + rows.x.shape[1])
        for rows in (train, validation)
    )
    return LinearPredictor.unscaled(tuned_ridge(fitted, held_out, *train.y.shape), scaling)
