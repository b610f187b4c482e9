import numpy as np
import pytest

from engine.model.metrics import Metrics


def test_a_worked_example():
    found = Metrics.of(np.array([10.0, 20, 30, 40]), np.array([11.0, 18, 30, 44]))
    expected = {"rows": 4, "rmse": 5.25**0.5, "mae": 1.75, "mape": 7.5, "r2": 1 - 21 / 500}
    assert dict(found) == pytest.approx(expected)


def test_undefined_metrics_are_blank():
    found = Metrics.of(np.zeros(3), np.ones(3))
    assert (found.rmse, found.mape, found.r2) == (1, None, None)
