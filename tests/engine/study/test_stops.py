import numpy as np
import pandas as pd
import pytest

from engine.study.stops import find_running_condition

ROW = np.arange(6000)


def plant(low=250, off=()):
    rng = np.random.default_rng(0)
    load = low + (600 - low) * (0.5 + 0.6 * np.sin(ROW / 120)).clip(0, 1)
    for start, end in off:
        load *= np.interp(ROW, [start - 40, start, end, end + 40], [1, 0, 0, 1])
    tags = {
        "mill": (load > 450) * load / 12,
        "mill current": (load > 450) * (40 + load / 20),
        "steam": 3 * load,
        "generator": load,
        "feedwater temperature": 30 + 60 * load**0.22,
        "ambient": 20 + 5 * np.sin(ROW / 500),
    }
    return pd.DataFrame(tags) * rng.normal(1, 0.003, (len(ROW), len(tags)))


def condition(frame, unit="MW"):
    inputs = list(frame.drop(columns="steam"))
    return find_running_condition(frame, inputs, ("steam",), {"generator": unit})


@pytest.mark.parametrize("off", [[(2000, 2100)], [(500, 2500), (3000, 5000)]])
def test_a_stop_gives_a_limit_on_load(off):
    found = condition(plant(off=off))
    assert (found.tag, found.low) == ("generator", 180)


def test_the_limit_stays_under_deep_low_load_operation():
    assert 60 < condition(plant(low=110, off=[(2000, 2300)])).low < 105


def test_a_stop_is_found_without_a_tag_named_as_load():
    assert condition(plant(off=[(2000, 2100)]), unit="").tag == "generator"


@pytest.mark.parametrize("unit", ["MW", ""])
def test_a_mill_that_rests_at_low_load_is_no_stop(unit):
    assert condition(plant(), unit) is None


def test_a_meter_that_drops_to_zero_is_no_stop():
    frame = plant()
    frame.loc[2000:2300, "generator"] = 0
    assert condition(frame) is None
