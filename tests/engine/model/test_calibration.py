import numpy as np
import pytest
from numpy.testing import assert_allclose
from plants import changed, plant, slow_plant, some_rows, study, train, unchecked

from engine.model.familiarity import Familiarity
from engine.model.prediction import predict

TABLE = slow_plant(5000, drift=6)
SHIFT = some_rows(TABLE, slice(3500, None))
LAB = changed(SHIFT, SHIFT.values.index % 12 > 0, nox=np.nan)


@pytest.fixture(scope="module")
def model():
    return train(some_rows(TABLE, slice(0, 3500)), dynamics=True).model


def result(model, shift):
    return predict(model, shift).estimates[0]


def inside(found, truth):
    return ((found.low <= truth) & (truth <= found.high))[100:].mean()


def test_lab_values_correct_a_drift_and_beat_holding_them(model):
    found, warm = result(model, LAB), np.arange(len(LAB)) >= 100
    assert found.metrics(warm).rmse < found.uncorrected().metrics(warm).rmse / 2
    rivals = found.rivals()
    assert (
        rivals["Corrected by measurements"].rmse < rivals["Holding the last measurement"].rmse / 5
    )


def test_a_measurement_feeds_only_later_rows(model):
    before = result(model, LAB)
    after = result(model, changed(LAB, [600], nox=LAB.values["nox"][600] + 3))
    assert_allclose(after.predicted[:601], before.predicted[:601])
    assert_allclose(after.high[:601], before.high[:601])
    assert after.predicted[601] > before.predicted[601] + 0.5


@pytest.mark.parametrize("slip", [40, 9999])
def test_an_implausible_measurement_corrects_nothing(model, slip):
    prediction = predict(model, changed(LAB, [600], nox=LAB.values["nox"][600] + slip))
    without = result(model, changed(LAB, [600], nox=np.nan))
    assert_allclose(prediction.estimates[0].predicted, without.predicted)
    assert "implausible" in prediction.reason[600]


def test_a_lab_value_that_the_historian_repeats_counts_once(model):
    held = changed(LAB, slice(None), nox=LAB.values["nox"].ffill())
    assert_allclose(result(model, held).predicted, result(model, LAB).predicted)


@pytest.mark.parametrize("noise", [4, 8])
def test_intervals_cover_and_adapt_to_a_noisier_plant(model, noise):
    truth = SHIFT.values["nox"].to_numpy()
    assert inside(result(model, LAB), truth) > 0.87
    noisier = truth + np.random.default_rng(0).normal(0, noise, len(truth))
    assert inside(result(model, changed(SHIFT, slice(None), nox=noisier)), noisier) > 0.85


def test_an_unfamiliar_combination_widens_the_interval_and_is_named():
    table = plant(1000)
    table = changed(table, slice(None), air=table.values["load"] / 100 + table.values["air"] / 50)
    shift = changed(
        some_rows(table, slice(0, 2)), slice(None), load=350.0, air=[3.58, 5.8], nox=np.nan
    )
    prediction = predict(unchecked(train(table, study("shuffled")).model), shift)
    usual, strange = prediction.estimates[0].high - prediction.estimates[0].low
    assert strange > 2 * usual
    assert list(prediction.status) == ["ok", "caution"]
    assert "“air” is unusual beside" in prediction.reason[1]


def test_the_errors_of_a_warm_up_are_not_taken_for_a_bias():
    table = slow_plant(3000)
    model = train(some_rows(table, slice(0, 2500)), dynamics=True).model
    shift = some_rows(table, slice(2500, 2620))
    found, settled = result(model, shift), shift.values.index >= 60
    assert found.metrics(settled).rmse < 1.05 * found.uncorrected().metrics(settled).rmse


def test_a_wild_input_is_flagged_when_it_comes_back_after_its_delay(model):
    prediction = predict(unchecked(model), changed(LAB, [305], air=60.0))
    found, truth = prediction.estimates[0], SHIFT.values["nox"][312]
    assert found.predicted[312] > truth + 100
    assert found.low[312] < truth
    assert list(prediction.status[[304, 305, 312, 600]]) == ["ok", "caution", "caution", "ok"]


def test_a_model_warms_up_again_after_a_long_gap_in_an_input(model):
    status = predict(unchecked(model), changed(LAB, slice(300, 399), load=np.nan)).status
    assert list(status[[299, 399, 400, 600]]) == ["ok", "no prediction", "caution", "ok"]


@pytest.mark.parametrize("checks", [False, True])
def test_the_errors_of_a_faulty_input_correct_no_other_row(checks):
    """With a stand-in they count for a little, as befits their size. The usual error is 10."""
    model, shift = train(plant(1000)).model, plant(100, seed=1)
    model = model if checks else unchecked(model)
    faulty = result(model, changed(shift, slice(20, 30), spray=9999.0))
    unmeasured = result(model, changed(shift, slice(20, 30), nox=np.nan))
    assert_allclose(faulty.predicted[31:], unmeasured.predicted[31:], atol=0.5 * checks)


def test_ordinary_rows_are_familiar_although_the_history_had_few_for_its_tags():
    x, rows = np.random.default_rng(0).normal(size=(540, 30)), np.arange(40)
    assert Familiarity.fit(x, rows, rows).novelty(x[40:]).max() < 4


def test_a_row_that_comes_twice_does_not_learn_its_own_measurement(model):
    once, twice = (result(model, some_rows(SHIFT, np.arange(200).repeat(n))) for n in (1, 2))
    assert_allclose(twice.predicted, once.predicted.repeat(2))
    assert_allclose(twice.high, once.high.repeat(2))


def test_a_new_bias_is_corrected_though_the_history_had_none():
    model = train(slow_plant(), dynamics=True).model
    shift = slow_plant(600, seed=4)
    found = result(model, changed(shift, slice(None), nox=shift.values["nox"] + 5))
    assert np.std((found.measured - found.predicted)[200:]) < 1.2
    assert abs(np.mean((found.measured - found.predicted)[200:])) < 0.3
