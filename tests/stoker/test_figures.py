"""A period's figures go by time, whatever rows hold it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from plants import changed, in_autumn, plant, slow_plant, some_rows, study, train

from engine.analysis.figures import Answer
from engine.analysis.setup import Setup
from engine.base.formatting import hours_and_minutes
from engine.model.prediction import predict
from engine.study.recipe import Range
from stoker.reports.figures import figures_statement, shifts_table, worst_table
from stoker.reports.lines import cut_at_holes
from stoker.reports.shift_summaries import concerns, latest_row

DAY = plant(1440, seed=4)


@cache
def model():
    return train(plant(), study(order="shuffled", running=(Range(tag="load", low=50),))).model


def answered(shift, high=200):
    return Answer("NOx", predict(model(), shift), Setup(alarms=(Range(tag="nox", high=high),)))


@given(some.integers(0, 2**32))
def test_overlaps_and_order_change_no_figure(seed):
    rng = np.random.default_rng(seed)
    once = np.delete(np.arange(1440), rng.integers(1, 1400) + np.arange(rng.integers(1, 39)))
    again = np.concatenate([once, once[rng.integers(1400) :][: rng.integers(500)]])
    answer = answered(some_rows(DAY, rng.permutation(again)))
    table = shifts_table(answer, 0, [0, 8, 16])
    predicted = predict(model(), DAY).estimates[0].predicted
    for shift, found in enumerate(table.to_dict("records")):
        rows = [row for row in once if row // 480 == shift]
        assert found["Average"] == pytest.approx(np.mean(predicted[rows]))
        for kind, values in (("Measured", DAY.values["nox"].to_numpy()), ("Predicted", predicted)):
            minutes = sum(values[row] > 200 for row in rows)
            assert found[f"{kind} outside (hours)"] == pytest.approx(minutes / 60)


def test_an_exceedance_that_only_the_analyser_shows_leads():
    calm = changed(plant(1600), slice(None), load=400.0, air=4.0, spray=20.0, nox=160.0)
    noise = np.random.default_rng(0).normal(size=1497).clip(-2, 2)
    answer = answered(changed(calm, slice(50, 1546), nox=230 + noise))
    assert figures_statement(answer, 0).endswith(
        "The measurements were outside the limits for 24 h 57 min, with a peak of 232.0 mg/m3. "
        "The prediction stayed within the limits."
    )
    assert "24 h 57 min" in concerns(answer)[-1]
    assert worst_table(answer, 0).to_numpy().tolist() == [
        ["2024-03-01 00:50", pytest.approx(24.95), 232]
    ]


def test_lab_samples_are_counted_and_not_timed():
    lab = changed(changed(DAY, slice(None), nox=np.nan), [60, 300, 600], nox=[150.0, 210.0, 160.0])
    assert "1 of 3 measurements were outside" in figures_statement(answered(lab), 0)
    counts = shifts_table(answered(lab), 0, [0, 8, 16])["Measured outside (samples)"]
    np.testing.assert_array_equal(counts, [1, 0, np.nan])


def test_both_hours_of_a_clock_change_count():
    assert "for 5 h," in figures_statement(answered(in_autumn(plant(300), 150), high=0), 0)


def test_missing_rows_end_a_period_and_a_line():
    shift = some_rows(DAY, np.r_[0:100, 110:480])
    lasting = worst_table(answer := answered(shift, high=0), 0)["Lasting (hours)"]
    assert lasting.tolist() == pytest.approx([370 / 60, 100 / 60])
    line = answer.prediction.course(answer.prediction.estimates[0])["predicted"]
    assert np.flatnonzero(cut_at_holes(line, line.index).isna()).tolist() == [100]


def test_the_latest_row_says_when_and_that_the_unit_has_stopped():
    stopped = some_rows(changed(plant(60), slice(50, None), load=0.0), slice(None, None, -1))
    assert latest_row(predict(model(), stopped)) == (
        0,
        "For 2024-03-01 00:59 · No prediction: not running, going by “load”",
    )
    assert latest_row(predict(model(), plant(50))) == (49, "For 2024-03-01 00:49")


def test_hours_and_minutes():
    found = map(hours_and_minutes, (30, 3599, 3660, 86_400, 4_000_000))
    assert list(found) == ["30 s", "1 h", "1 h 1 min", "24 h", "1,111 h 7 min"]


@pytest.mark.parametrize("reading", [900.0, 400.0, 290.0])
def test_an_excursion_that_is_not_believed_is_still_told(reading):
    answer = answered(changed(plant(480), slice(100, 159), nox=reading), high=280)
    table, statement = shifts_table(answer, 0, None), figures_statement(answer, 0)
    assert table.filter(regex="(Measured|Ignored) outside").sum().sum() == pytest.approx(1)
    assert "measurements stayed" not in statement and f"{reading:.1f}" in concerns(answer)[-1]


def test_a_slow_analyser_and_a_coarser_stretch_keep_their_time():
    slow = changed(plant(480), np.arange(480) % 5 > 0, nox=np.nan)
    assert "measurements were outside the limits for 8 h," in figures_statement(
        answered(slow, 0), 0
    )
    two_loads = changed(plant(480), slice(None), air=4.0, spray=9.0, load=550.0)
    two_loads = changed(two_loads, slice(240, None), load=350.0)
    whole, thinned = (
        shifts_table(answered(some_rows(two_loads, rows), 0), 0, None).iloc[0]
        for rows in (slice(None), np.r_[0:240, 240:480:15])
    )
    assert thinned["Predicted outside (hours)"] == pytest.approx(8)
    assert thinned["Average"] == pytest.approx(whole["Average"])
    assert "for 2 min" in figures_statement(answered(some_rows(DAY, [0, 400]), 0), 0)


def test_a_stopped_unit_breaks_no_low_limit():
    prediction = predict(model(), changed(plant(480), slice(240, None), load=0.0, nox=0.1))
    answer = Answer("NOx", prediction, Setup(alarms=(Range(tag="nox", low=50),)))
    assert "outside" not in figures_statement(answer, 0)


def test_a_forecast_counts_the_measurements_of_its_first_rows():
    table = slow_plant()
    forecaster = train(some_rows(table, slice(2000)), study(horizon=30)).model
    shift = some_rows(table, slice(2000, None))
    high = shift.values["nox"].median()
    answer = Answer("NOx", predict(forecaster, shift), Setup(alarms=(Range(tag="nox", high=high),)))
    hours = shifts_table(answer, 0, [0, 8, 16])["Measured outside (hours)"].sum()
    assert hours == pytest.approx(250 / 60)


def test_rows_whose_times_cannot_be_read_still_have_an_average():
    shift = plant(5)
    answer = answered(replace(shift, time=shift.time.mask(shift.time.notna())))
    mean = answer.prediction.estimates[0].predicted.mean()
    assert figures_statement(answer, 0).startswith(f"{mean:.1f} mg/m3 on average")
    assert shifts_table(answer, 0, [0, 8]).empty and worst_table(answer, 0).empty
