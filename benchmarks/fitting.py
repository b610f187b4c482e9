"""A named method fitted to plain rows, with no cleaning around it."""

from collections.abc import Mapping

import numpy as np

from engine.networks.sample import Rows
from engine.training.catalogue import configure
from engine.training.methods import StaticFit, StaticMethod


def fit(
    name: str, settings: Mapping[str, object], train: Rows, validation: Rows, seed: int
) -> StaticFit:
    method = configure(name, settings)
    assert isinstance(method, StaticMethod)
    return method.fit(train, validation, np.random.default_rng(seed), lambda *_news: None)
