"""A named method fitted to plain rows, with no cleaning around it."""

from collections.abc import Mapping

import numpy as np

from engine.model.predictors import Plain
from engine.networks.sample import Rows
from engine.training.catalogue import configure
from engine.training.fitting import Trace
from engine.training.methods import StaticMethod
from engine.training.methods.monitor import Monitor


def fit(
    name: str, settings: Mapping[str, object], train: Rows, validation: Rows, seed: int
) -> tuple[Plain, Trace]:
    method, monitor = configure(name, settings), Monitor()
    assert isinstance(method, StaticMethod)
    return method.fit(train, validation, np.random.default_rng(seed), monitor), monitor.finish()
