"""Only real samples of a target count, in a history and in service."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plants import changed, in_autumn, lagged, slow_plant, some_rows, study, train

from engine.base.errors import InputError
from engine.data.split import Part, Split
from engine.data.table import Source
from engine.model.prediction import predict
from engine.model.stream import TableStream
from engine.reading import read_table
from engine.study.measurements.history import Measurements
from engine.study.preparation import prepare
from engine.study.prepared import check_trainable
from engine.study.proposal import propose
from engine.study.recipe import Range, Rule
from stoker.reports.shift_summaries import trust_statement
from stoker.reports.targets import about_targets

PLANT = slow_plant(5000, drift=3)
PLANT = changed(PLANT, slice(None), nox=(PLANT.values["nox"] + 100).round(3))
NOX, ROW = PLANT.values["nox"], np.arange(5000)
REAL = study(real_measurements=True)
FILLS = {"held": pd.Series.ffill, "drawn": lambda lab: lab.interpolate().round(3)}


def with_nox(values, table=PLANT):
    return changed(table, slice(None), nox=np.asarray(values))


def real_rows(values):
    return np.flatnonzero(Measurements.find(with_nox(values), "nox").real)


def checked(zero=0.0, span=400.0, response_time=0):
    """A check of 16 minutes every 12 hours, and its rows."""
    minute = (ROW - 300) % 720
    read = lagged(np.select([minute < 8, minute < 16], [zero, span], NOX), 0, response_time)
    return read + np.random.default_rng(0).normal(0, 0.2, 5000), minute < 16


@pytest.fixture(scope="module")
def model():
    return train(some_rows(PLANT, slice(4000)), REAL, dynamics=True).model


def served(model, values):
    return predict(model, some_rows(with_nox(values), slice(4000, None)))


@pytest.mark.parametrize("fill", FILLS)
@pytest.mark.parametrize("every", [2, 5, 45, None])
def test_the_samples_are_recovered(fill, every):
    taken = ROW % every == 0 if every else np.random.default_rng(0).random(5000) < 1 / 50
    found, taken = real_rows(FILLS[fill](NOX.where(taken))), np.flatnonzero(taken)
    assert len(np.setxor1d(found, taken)) <= 0.02 * len(taken) + 1


def test_samples_are_recovered_from_a_coarse_export_and_from_between_rows():
    taken = np.arange(0, 5000, 60)
    for offset, digits in ((0, 1), (0.4, 3)):
        found = real_rows(np.interp(ROW, taken + offset, NOX[taken]).round(digits))
        assert 0.9 * len(taken) < len(found) <= 2 * len(taken)
        assert np.mean(np.abs(found[:, None] - taken).min(axis=1) <= 2) > 0.9


def test_a_coarse_lab_value_is_known_by_its_timetable():
    lab = (NOX / 40).round().where(ROW % 30 == 0)
    assert_array_equal(real_rows(lab.ffill()) % 30, 0)


@pytest.mark.parametrize("change", [2000, 4800])
def test_a_history_may_change_from_an_analyser_to_a_laboratory(change):
    taken = (change > ROW) | (ROW % 40 == 0)
    assert_array_equal(real_rows(NOX.where(taken).ffill()), ROW[taken])


def compressed():
    """A point is stored whenever the reading has moved by three."""
    stored = [0]
    for row, value in enumerate(NOX):
        if abs(value - NOX[stored[-1]]) > 3:
            stored.append(row)
    return NOX[stored].reindex(ROW)


def peaks():
    rng = np.random.default_rng(1)
    return NOX + lagged((rng.random(5000) < 0.004) * rng.exponential(900, 5000), 0, 3)


@pytest.mark.parametrize(
    "values",
    [
        NOX,
        NOX.round(),
        (NOX / 10).round(),
        lagged(lagged(NOX, 0, 30), 0, 30).round(2),
        lagged(lagged(NOX, 0, 30), 0, 30),
        NOX.clip(upper=NOX.quantile(0.9)),
        NOX.where(ROW % 20 == 0).round(-1),
        compressed().ffill(),
        compressed().interpolate(),
        peaks(),
        peaks().clip(upper=330),
        NOX.mask(np.isin(ROW // 10, [31, 107, 290, 333]), 0),
    ],
    ids=[
        "plain",
        "whole",
        "coarse",
        "smooth",
        "smoother",
        "saturated",
        "sparse",
        "deadband",
        "door",
        "peaks",
        "clipped",
        "trips",
    ],
)
def test_real_readings_are_not_mistaken(values):
    assert not Measurements.find(with_nox(values), "nox").marks.any()


@pytest.mark.parametrize("name", ["SRU_data.txt", "debutanizer_y_measurement_span_10.csv"])
def test_a_compressed_analyser_and_a_sparse_laboratory_are_left_alone(plant_data, name):
    table = read_table([Source(name, (plant_data / name).read_bytes())])
    assert not Measurements.find(table, "Y" if "Y" in table.tags else table.tags[-1]).marks.any()


@pytest.mark.parametrize("fill", FILLS)
def test_a_filled_history_gives_the_model_and_scores_of_its_samples(fill):
    lab = NOX.where(ROW % 49 == 0)[:4901]
    filled, sparse = (
        with_nox(one, some_rows(PLANT, slice(4901))) for one in (FILLS[fill](lab), lab)
    )
    proposed = propose(filled, ("nox",), Split()).study
    found, expected = (train(table, proposed).model for table in (filled, sparse))
    assert found.provenance.scores == expected.provenance.scores
    assert found.provenance.metrics("nox", Part.TEST).rows == 15
    [finding] = about_targets(prepare(filled, proposed))
    assert "4,800 rows. Only the 101 real measurements" in finding.advice


def test_too_few_samples_are_refused_and_so_is_a_forecast_of_a_held_value():
    with pytest.raises(InputError, match="Only the 6 real measurements"):
        prepare(with_nox(NOX.where(ROW % 834 == 0).ffill()), REAL)
    forecast = study(horizon=10, real_measurements=True)
    with pytest.raises(InputError, match="horizon"):
        check_trainable(prepare(with_nox(NOX.where(ROW % 40 == 0).ffill()), forecast))


@pytest.mark.parametrize(
    ("zero", "span", "response_time"),
    [(0, 400, 0), (0, 400, 1), (400, 0, 0), (0, 250, 0), (500, 500, 0)],
)
def test_checks_are_left_out_of_a_history(zero, span, response_time):
    values, gas = checked(zero, span, response_time)
    prepared = prepare(with_nox(values), REAL)
    struck = prepared.verdict == Rule.TEST_GAS
    assert struck[gas].all()
    assert struck.sum() < 1.5 * gas.sum()
    assert "in 7 zero or span checks" in next(about_targets(prepared)).advice


@pytest.mark.parametrize("fill", FILLS)
def test_a_filled_shift_is_corrected_and_judged_by_its_samples(model, fill):
    lab = (NOX + 6).where(ROW % 40 == 0)
    prediction = served(model, FILLS[fill](lab))
    found, expected = prediction.estimates[0], served(model, lab).estimates[0]
    assert_allclose(found.measured[40:960], expected.measured[40:960], atol=1e-3)
    assert np.abs(found.predicted - expected.predicted)[300:].mean() < 0.2
    assert "no measurement" in prediction.reason[500]
    assert prediction.status[500] == "ok"


@pytest.mark.parametrize("fill", FILLS)
@pytest.mark.parametrize("filled_history", [False, True])
def test_a_shift_that_begins_between_samples_counts_only_the_samples(model, fill, filled_history):
    values = FILLS[fill](NOX.where(ROW % 70 == 0))
    if filled_history:
        model = train(some_rows(with_nox(values), slice(4000)), REAL).model
    measured = served(model, values).estimates[0].measured[:950]
    assert_array_equal(4000 + np.flatnonzero(~np.isnan(measured)), np.arange(4060, 4950, 70))


def test_a_check_in_a_shift_corrects_nothing_though_the_history_had_none(model):
    values, gas = checked()
    prediction, expected = served(model, values), served(model, np.where(gas, np.nan, values))
    assert_allclose(prediction.results.corrected, expected.results.corrected, atol=1.5)
    assert np.isnan(prediction.estimates[0].measured[gas[4000:]]).all()
    zero, span = (values < 1)[4000:], (values > 399)[4000:]
    assert prediction.reason[zero].str.contains("analyser's check").all()
    assert set(prediction.status[zero]) == {"ok"} and set(prediction.status[span]) == {"caution"}


def test_a_coarse_analysers_repeats_count_in_a_shift():
    coarse = with_nox((NOX / 5).round() * 5)
    model = train(some_rows(coarse, slice(4000)), REAL).model
    assert predict(model, some_rows(coarse, slice(4000, None))).estimates[0].metrics().rows > 950


@pytest.mark.parametrize("every", [1, 30])
def test_an_ignored_measurement_enters_no_figure(model, every):
    lab = NOX.where(ROW % every == 0)
    prediction, without = (served(model, lab.mask(ROW == 4500, one)) for one in (79500, np.nan))
    found = prediction.estimates[0]
    assert found.metrics().rmse == pytest.approx(without.estimates[0].metrics().rmse, rel=0.01)
    assert prediction.frame()["nox_residual"].abs().max() < 50
    assert "ignored" in prediction.reason[500]


@pytest.mark.parametrize("every", [1, 30])
def test_a_lasting_offset_is_believed_in_the_end_but_a_dead_analyser_never(model, every):
    def last_errors(values):
        found = served(model, NOX.where(ROW < 4200, values).where(ROW % every == 0))
        return (found.estimates[0].predicted - NOX[4000:].to_numpy())[-200:]

    assert last_errors(NOX + 250).mean() == pytest.approx(250, abs=25)
    assert np.abs(last_errors(np.random.default_rng(0).normal(0, 1, 5000))).max() < 10


def dead(level):
    """From row 4200 to row 4700."""
    flicker = np.random.default_rng(0).normal(0, 0.05, 5000)
    return NOX.mask((ROW >= 4200) & (ROW < 4700), level + flicker)


@pytest.mark.parametrize("level", [NOX[4200], NOX.max() + 50])
def test_a_stuck_analyser_stops_correcting_until_it_recovers(model, level):
    prediction = served(model, dead(level))
    assert_allclose(prediction.results.corrected[450:700], prediction.results.raw[450:700])
    assert prediction.reason[450:700].str.contains("stays still").all()
    assert set(prediction.status[450:700]) == {"caution"}
    assert (prediction.status[800:] == "ok").mean() > 0.98


def test_a_stuck_analyser_gives_the_same_results_in_pieces(model):
    shift, stream = some_rows(with_nox(dead(NOX.max() + 50)), slice(4150, 4800)), TableStream(model)
    pieces = [stream.feed(some_rows(shift, slice(at, at + 3))).results for at in range(0, 650, 3)]
    whole = predict(model, shift).results
    assert_array_equal(np.concatenate([one.reason for one in pieces]), whole.reason)
    assert_allclose(np.concatenate([one.corrected for one in pieces]), whole.corrected)


def test_an_input_that_drifts_on_a_steady_plant_is_still_corrected(model):
    steady = changed(with_nox(dead(NOX[4200])), slice(4000, None), **PLANT.values.iloc[4200])
    steady = changed(steady, slice(4200, None), spray=steady.values["spray"] + (ROW - 4200) / 50)
    shift = some_rows(with_nox(dead(NOX[4200]), steady), slice(4200, 4700))
    assert not predict(model, shift).reason.str.contains("stays still").any()


@pytest.mark.parametrize("step", [60, 250])
def test_a_large_step_is_doubted_from_its_second_lab_value(model, step):
    status = served(model, (NOX + step * (ROW > 4200)).where(ROW % 30 == 0)).status
    assert set(status[200:260]) == {"ok"} and set(status[260:]) == {"caution"}


@pytest.mark.parametrize("horizon", [0, 5])
def test_a_measurement_outside_its_limits_enters_no_figure(horizon):
    limited = study(horizon=horizon, limits=(Range(tag="nox", high=1000),))
    model = train(some_rows(PLANT, slice(4000)), limited).model
    prediction = served(model, NOX.mask(ROW == 4500, 79500))
    assert prediction.estimates[0].metrics().rmse < 30
    assert "outside its limits, so it is ignored" in prediction.reason[500]


def test_an_ignored_leap_is_doubted_unless_the_analyser_is_known_to_be_checked(model):
    values = NOX + 150 * (ROW // 40 == 110)
    prediction = served(model, values)
    assert set(prediction.status[400:440]) == {"caution"}
    assert "41 measurements of “nox” were ignored" in trust_statement(prediction)[1]
    model = train(some_rows(with_nox(checked()[0]), slice(4000)), REAL, dynamics=True).model
    assert set(served(model, values).status[400:440]) == {"ok"}


def test_a_leap_that_the_inputs_explain_is_a_measurement():
    noise = np.random.default_rng(0).normal(0, 1, 5000)
    spray = lagged(PLANT.values["spray"], 0, 30) + 30 * (ROW // 40 == 110)
    table = changed(PLANT, slice(None), spray=spray, nox=500 + 10 * spray + noise)
    model = train(some_rows(table, slice(4000)), REAL).model
    shift = some_rows(table, slice(4000, None))
    assert (model.cleaner.screen(shift).readings.marks[400:440] == Rule.TEST_GAS).all()
    assert np.isfinite(predict(model, shift).estimates[0].measured[400:440]).mean() > 0.8


def test_the_measurements_before_a_slip_stay_in_the_figures(model):
    for slip in (79500, NOX[4500] + 25):
        assert np.isfinite(
            served(model, NOX.mask(ROW == 4500, slip)).estimates[0].measured[490:500]
        ).all()


def test_hindsight_keeps_a_repeated_hour_in_its_order(model):
    shift = some_rows(with_nox(FILLS["drawn"](NOX.where(ROW % 25 == 0))), slice(4000, 4300))
    found, expected = (predict(model, one).estimates[0] for one in (in_autumn(shift, 150), shift))
    assert_array_equal(found.measured, expected.measured)


@pytest.mark.parametrize("every", [12, 60])
def test_coarsely_rounded_lines_are_known_by_their_timetable(every):
    found = real_rows(NOX.where(ROW % every == 5).interpolate().round())
    assert len(np.setxor1d(found, ROW[5::every])) <= 2


def test_a_shift_may_be_rounded_more_than_the_history_was():
    lab = NOX.where(ROW % 40 == 0)
    model = train(some_rows(with_nox(lab.ffill()), slice(4000)), REAL, dynamics=True).model
    found, expected = (served(model, one).estimates[0] for one in (lab.interpolate().round(1), lab))
    assert np.isfinite(found.measured).sum() < 40
    assert np.abs(found.predicted - expected.predicted)[200:].mean() < 0.5
