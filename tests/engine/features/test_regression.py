import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.features.regression import FAST, SLOW, prewhiten


@pytest.mark.parametrize("memory", [FAST, 3, SLOW])
@pytest.mark.parametrize("shape", [(2,), (32,), (33,), (0, 50), (3, 64), (150, 1001)])
def test_prewhitening_subtracts_most_of_the_average_of_earlier_rows(shape, memory):
    series = 50 + np.random.default_rng(0).normal(size=shape).cumsum(axis=-1)
    centred = series - series.mean(axis=-1, keepdims=True)
    kept, average, expected = np.exp(-1 / memory) if memory else 0, 0, []
    for row in centred.T:
        expected.append(row - 0.95 * average)
        average = kept * average + (1 - kept) * row
    assert_allclose(prewhiten(series, memory), np.array(expected[1:]).T, atol=1e-10)

    single = prewhiten(series.astype(np.float32), memory)
    assert single.dtype == np.float32
    assert_allclose(single, np.array(expected[1:]).T, atol=1e-3)
