import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plants import study

from engine.analysis.bands import errors_by_band, find_load
from engine.data.table import Table


def test_bands_are_round_hold_their_lower_end_and_lose_no_row():
    by = np.array([0.1, 0.15, 0.3, 0.3, 0.75, np.nan, 99])
    residual = np.array([3, -1, 2, 2, -4, 5, np.nan])
    assert errors_by_band(by, residual).to_numpy().tolist() == [
        ["0.1 to 0.2", 2, 1, np.sqrt(5)],
        ["0.3 to 0.4", 2, 2, 2],
        ["0.7 to 0.8", 1, -4, 4],
        ["No value", 1, 5, 5],
    ]


@given(st.lists(st.floats(-(2.0**60), 2.0**60, width=32) | st.just(np.nan), min_size=1))
def test_each_row_is_in_the_band_that_names_its_value(values):
    by = np.array(values)
    bands = errors_by_band(by, np.ones(len(by)))
    assert len(bands) <= 10 and bands["rows"].sum() == len(by)
    for name, rows in zip(bands["band"], bands["rows"], strict=True):
        if name != "No value":
            low, high = map(float, name.replace(",", "").split(" to "))
            assert rows == ((low <= by) & (by < high)).sum()


@pytest.mark.parametrize(
    ("tags", "load"),
    [
        ({"Mill A load": (900, "t/h"), "Unit load": (500, "MW")}, "Unit load"),
        ({"Fan power": (3, "MW"), "GEN_MW": (500, "")}, "GEN_MW"),
        ({"给煤量": (200, "t/h"), "机组负荷": (500, "")}, "机组负荷"),
        ({"Overload trips": (1, ""), "Yield": (100, "MWh"), "nox": (500, "MW")}, None),
    ],
)
def test_the_load_is_told_by_its_name_unit_and_size(tags, load):
    values = pd.DataFrame({tag: [float(value)] for tag, (value, _unit) in tags.items()})
    table = Table(values, None, units={tag: unit for tag, (_value, unit) in tags.items()})
    assert find_load(table, study()) == load
