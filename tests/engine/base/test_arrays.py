import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose

from engine.base.arrays import quantiles

cells = st.floats(-1e3, 1e3) | st.just(float("nan"))


@settings(derandomize=True, deadline=None)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=cells), st.floats(0, 1))
def test_quantiles_agree_with_pandas(values, share):
    expected = pd.DataFrame(values).quantile([share, 0.5]).to_numpy()
    assert_allclose(quantiles(values, share, 0.5), expected, atol=1e-9)
    assert_allclose(quantiles(values[:, 0], share, 0.5), expected[:, 0], atol=1e-9)
