import numpy as np
import pandas as pd
import pytest
from plants import lagged

from engine.study.leaks import find_leaks
from engine.study.smoothed_copies import find_smoothed_copies

ROWS = 3000
ROW, NOISE = np.arange(ROWS), np.random.default_rng(0).normal(size=(6, ROWS))
AIR, LOAD = (lagged(np.r_[0, one[1:]], 0, 80) * 12 for one in NOISE[:2])
TRUTH = 300 + 20 * lagged(AIR, 3, 4) + 15 * LOAD
NOX = pd.Series(TRUTH + 2 * NOISE[2], name="nox")
HONEST = pd.DataFrame({"air": AIR + 0.02 * NOISE[3], "load": LOAD + 0.02 * NOISE[4]})
DAMPED = pd.Series(lagged(NOX, 0, 10))
COPIES = {
    "damped": DAMPED,
    "heavily damped": lagged(NOX, 0, 60),
    "damped twice, and late": lagged(DAMPED, 3, 4),
    "damped, in another unit": DAMPED / 2.05,
    "damped, with faults": DAMPED.mask(ROW % 31 == 0).mask(ROW // 40 == 9, 0),
    "damped before it was sampled": lagged(TRUTH + 2 * NOISE[5], 0, 10),
    "moving mean": NOX.rolling(7).mean(),
    "hour's moving mean": NOX.rolling(60, min_periods=1).mean(),
    "centred mean": NOX.rolling(9, center=True).mean(),
    "last half-hour's mean": NOX.groupby(ROW // 30).transform("mean").shift(30),
    "delayed": NOX.shift(5),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_smoothed_copy_is_a_leak(kind):
    leaks, doubts = find_leaks(HONEST.assign(stack=np.round(COPIES[kind], 1)), NOX)
    assert (list(leaks), doubts) == (["stack"], {})
    assert "copy of “nox”" in leaks["stack"]


def test_the_mean_of_the_last_lab_results_is_a_leak():
    lab = NOX.where(ROW % 10 == 0)
    mean = lab.dropna().rolling(3).mean().reindex(ROW).ffill()
    assert list(find_leaks(HONEST.assign(mean=mean), lab)[0]) == ["mean"]


@pytest.mark.parametrize("noise", [0, 0.05, 0.5])
@pytest.mark.parametrize("response", [(0, 0), (0, 1), (0, 20), (1, 0), (8, 5)])
@pytest.mark.parametrize("cause", [AIR, NOISE[0], np.sin(ROW / 20), NOISE[0][ROW // 40]])
def test_a_cause_that_the_target_lags_stays(cause, response, noise):
    target = pd.Series(lagged(cause, *response) + noise * NOISE[2])
    assert find_smoothed_copies(pd.DataFrame({"cause": cause}), target) == ({}, {})


def test_a_tag_downstream_with_an_instrument_of_its_own_stays():
    downstream = 0.6 * lagged(TRUTH, 2, 10) + 0.3 * NOISE[5]
    assert find_leaks(HONEST.assign(downstream=downstream), NOX) == ({}, {})


def test_the_set_point_and_the_output_of_a_controller_are_no_leaks():
    set_point, measured, valve = lagged(lagged(20 * LOAD, 0, 30), 0, 30), [0.0], [0.0]
    plant = integral = 0.0
    for row in ROW[1:]:
        plant += 0.3 * (valve[-1] + 5 * AIR[row] - plant)
        measured.append(plant + NOISE[2, row])
        integral += 0.2 * (set_point[row] - measured[-1])
        valve.append(integral + 0.5 * (set_point[row] - measured[-1]))
    inputs = pd.DataFrame({"set-point": set_point, "valve": valve})
    assert find_smoothed_copies(inputs, pd.Series(measured))[0] == {}
