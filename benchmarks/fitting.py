"""A named method fitted to plain rows, with no cleaning around it."""

from collections.abc import Mapping

import numpy as np

from engine.learning.fitting import Rows
from engine.methods import Fit, StaticMethod
from engine.methods.catalogue import configure


def fit(name: str, settings: Mapping[str, object], train: Rows, validation: Rows, seed: int) -> Fit:
    method = configure(name, settings)
    assert isinstance(method, StaticMethod)
    return method.fit(train, validation, np.random.default_rng(seed), lambda *_news: None)
