from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data.timeline import Timeline
from engine.study.detectors import (
    FROZEN_ROWS,
    SPIKE_THRESHOLD,
    STEADY_THRESHOLD,
    find_frozen,
    find_spikes,
    find_unsteady,
)

ROWS = 2000
ROW = np.arange(ROWS)


def noise(seed=0, rows=ROWS):
    return np.random.default_rng(seed).normal(size=rows)


def timeline(rows, cuts=()):
    return Timeline(np.arange(float(rows)), np.cumsum(np.isin(np.arange(rows), cuts)))


def flagged(detector, setting, columns, cuts, learn):
    values = np.column_stack(columns).astype(float)
    rows = len(values)
    cells = detector(values, timeline(rows, cuts), np.arange(rows) < (learn or rows), setting)
    return np.flatnonzero(cells[:, 0]).tolist()


def spikes(*columns, cuts=(), learn=None):
    return flagged(find_spikes, SPIKE_THRESHOLD, columns, cuts, learn)


def frozen(*columns, cuts=(), learn=None):
    return flagged(find_frozen, FROZEN_ROWS, columns, cuts, learn)


def test_spikes_of_one_or_two_rows_are_found_even_on_a_ramp_or_beside_a_gap():
    signal = noise() + 3 * (ROW - 1000).clip(0, 30)
    signal[[100, 500, 501, 1015]] += [40, -40, -40, 40]
    signal[99] = np.nan
    assert spikes(signal) == [100, 500, 501, 1015]


@pytest.mark.parametrize(
    "signal",
    [
        noise() + 100 * (ROW > 700),
        noise() + 100 * ((ROW > 700) & (ROW < 704)),
        noise() + 20 * (ROW - 700).clip(0, 10),
        ROW % 400 == 7,
        ROW % 40 == 7,
        np.round(0.17 * noise()),
        noise() * np.where(abs(ROW - 1000) < 12, 30, 1) * np.where(ROW % 2, 1, 0.5),
    ],
    ids=["step", "short dip", "ramp", "rare pulse", "pulses", "coarse", "rough spell"],
)
def test_plant_behaviour_is_no_spike(signal):
    assert spikes(signal) == []


def test_a_tag_that_peaks_by_nature_loses_only_an_absurd_value():
    emissions = noise()
    emissions[50::100] += np.geomspace(5, 35, 20) * np.linspace(1, 0.5, 20)
    emissions[1234] = 5000
    assert spikes(emissions) == [1234]


def test_a_jump_in_several_tags_at_once_is_an_event():
    jump = 40 * (ROW == 300)
    assert spikes(noise(0) + jump, noise(1)) == [300]
    assert spikes(noise(0) + jump, noise(1) - jump) == []


def test_a_segment_is_not_judged_by_its_neighbours():
    signal = noise() + 40 * (ROW == 300)
    assert spikes(signal, cuts=[300, 301]) == []
    signal[600:640] = 0.3
    assert frozen(signal, cuts=[620]) == []


def test_only_the_given_rows_teach_what_is_usual():
    signal = noise() * np.where(ROW < 1000, 1, 50) + 40 * (ROW == 300)
    assert 300 in spikes(signal, learn=1000)
    assert 300 not in spikes(signal)


@pytest.mark.parametrize("length", [30, 1200])
def test_a_stuck_transmitter_is_found_after_its_last_live_reading(length):
    signal = noise()
    signal[500 : 500 + length] = 0.3
    assert frozen(signal) == list(range(501, 500 + length))


def test_a_slow_analyser_is_frozen_only_when_it_misses_many_updates():
    analyser = np.repeat(noise(rows=200), 40)
    assert frozen(analyser) == []
    analyser[2000:2600] = 0.3
    assert frozen(analyser) == list(range(2001, 2600))


@pytest.mark.parametrize(
    "signal",
    [
        np.repeat([540, 538, 541, 539], 500),
        np.interp(ROW, np.arange(20) * 100, np.repeat(noise(rows=10), 2)),
        np.round(3 * np.sin(ROW / 300) + 0.05 * noise()),
        np.minimum(95 + 8 * np.sin(ROW / 100) + noise(), 100),
        noise() * (abs(ROW - 1000) > 50),
    ],
    ids=["set-point", "ramped set-point", "coarse", "valve wide open", "at zero"],
)
def test_what_rightly_sits_still_is_not_frozen(signal):
    assert frozen(signal) == []


def cao_rhinehart(readings):
    filtered, about_level, between, ratios = readings[0], 0, 0, [0]
    for last, reading in pairwise(readings):
        about_level = 0.1 * (reading - filtered) ** 2 + 0.9 * about_level
        filtered = 0.2 * reading + 0.8 * filtered
        between = 0.1 * (reading - last) ** 2 + 0.9 * between
        ratios.append((2 - 0.2) * about_level / between)
    return np.array(ratios)


def test_unsteady_rows_follow_the_published_recursion_afresh_in_each_segment():
    signal = noise() + 30 * np.sin(ROW / 40) * (ROW % 500 < 250) + 1000 * (ROW >= 900)
    ratios = np.r_[cao_rhinehart(signal[:900]), cao_rhinehart(signal[900:])]
    found = find_unsteady(signal[:, None], timeline(ROWS, [900]), STEADY_THRESHOLD)
    expected = ratios > STEADY_THRESHOLD
    assert 0.1 < expected.mean() < 0.6
    assert not (found & ~expected).any()
    assert found[expected].mean() > 0.98


def test_a_noiseless_tag_is_steady_again_after_a_step():
    found = find_unsteady((ROW[:, None] > 100) * 1.0, timeline(ROWS), STEADY_THRESHOLD)
    assert found[100:140].any()
    assert not found[140:].any()


@given(st.integers(0, 300), st.integers(0, 99), st.floats(0, 1))
def test_missing_cells_are_never_flagged_and_units_do_not_matter(rows, seed, missing):
    rng = np.random.default_rng(seed)
    values = rng.standard_cauchy((rows, 3))
    values[50:120, 0] = 0.1
    values[rng.random(values.shape) < missing] = np.nan
    line, learn = timeline(rows, rng.integers(0, 300, 3)), np.arange(rows) < 200
    for detector, setting in ((find_spikes, 3), (find_frozen, 5)):
        cells = detector(values, line, learn, setting)
        assert not cells[np.isnan(values)].any()
        assert (cells == detector(-1024 * values, line, learn, setting)).all()
    assert (find_unsteady(values, line, 2) == find_unsteady(-1024 * values, line, 2)).all()


def test_real_emission_peaks_survive(plant_data):
    turbine = pd.concat(map(pd.read_csv, sorted(plant_data.glob("gas_turbine/*.csv"))))
    sulfur = np.loadtxt(plant_data / "SRU_data.txt", skiprows=1)
    for emissions in (turbine["CO"], turbine["NOX"], sulfur[:, -2], sulfur[:, -1]):
        assert spikes(emissions) == []
