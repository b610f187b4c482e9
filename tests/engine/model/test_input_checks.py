from dataclasses import replace

import numpy as np
import pytest
from boilers import HISTORY, INPUTS, heater
from numpy.testing import assert_allclose
from plants import changed, slow_plant, some_rows, train, unchecked

from engine.base.errors import InputError
from engine.data.split import Split
from engine.data.table import Source
from engine.model.input_checks import Fault
from engine.model.model_file import dump_model, load_model
from engine.model.prediction import predict
from engine.model.trust import Status
from engine.study.definition import Study
from engine.study.recipe import Range, Recipe
from stoker.reports.instruments import (
    instruments_table,
    instruments_to_check,
    losses_table,
    unvouched_sentences,
)

TABLE, TRUTH = heater()
BROKEN, SETTLED = slice(200, 499), slice(240, 500)


def model_on(inputs=INPUTS, order="time", table=TABLE, **recipe):
    study = Study(
        targets=("stack",), inputs=inputs, split=Split(order=order), recipe=Recipe(**recipe)
    )
    model = train(some_rows(table, slice(HISTORY)), study, "bp", dynamics=order == "time").model
    return load_model(Source("model", dump_model(model)))


def shift_of(table):
    return changed(some_rows(table, slice(HISTORY, None)), slice(None), stack=np.nan)


SHIFT = shift_of(TABLE)


@pytest.fixture(scope="module")
def model():
    return model_on()


def error(prediction, rows=SETTLED, truth=TRUTH):
    """With the thermometer's own noise, as a user would measure it."""
    misses = (prediction.estimates[0].predicted - truth[HISTORY:])[rows]
    return np.sqrt(1 + np.mean(misses**2))


def inside(prediction, rows=SETTLED):
    estimate, measured = prediction.estimates[0], TABLE.values["stack"].to_numpy()[HISTORY:]
    return np.mean(((estimate.low <= measured) & (measured <= estimate.high))[rows])


def faulty(kind, tag, table=SHIFT):
    good, rng = table.values[tag], np.random.default_rng(1)
    size, row = 2.5 * TABLE.values[tag].std(), good.index.to_series()
    values = {
        "blank": np.nan,
        "zero": 0.0,
        "code": 25_300.0,
        "offset": good + size,
        "drift": good - size * (row - 200) / 40,
        "flicker": good[199] + rng.integers(-1, 2, len(good)) / 1000 + 0 * row,
        "line": good[199] + (good[500] - good[199]) * (row - 199) / 301,
        "noise": good + 3 * size * rng.normal(size=len(good)),
    }
    return changed(table, BROKEN, **{tag: values[kind]})


@pytest.mark.parametrize("tag", ["oxygen", "fuel", "air"])
@pytest.mark.parametrize(
    "kind", ["blank", "zero", "code", "offset", "drift", "flicker", "line", "noise"]
)
def test_a_failed_input_is_named_stood_in_for_and_taken_back(model, kind, tag):
    healthy, found = predict(model, SHIFT), predict(model, faulty(kind, tag))
    assert error(found) < 1.15 * error(healthy)
    assert inside(found) > inside(healthy) - 0.04
    named = found.reason[SETTLED].str.contains(f"“{tag}” .* so its estimate stands in")
    assert named.mean() > (0.8 if kind == "noise" else 0.99)
    assert [one.tag.name for one in instruments_to_check(found)] == [tag]
    for rows in (slice(200), slice(520, None)):
        assert (found.status[rows] == healthy.status[rows]).mean() > 0.98


def test_two_faults_at_once(model):
    found = predict(model, faulty("offset", "oxygen", faulty("drift", "fuel")))
    assert {one.tag.name for one in instruments_to_check(found)} == {"oxygen", "fuel"}
    assert error(found) < 1.6 and inside(found) > 0.8


@pytest.mark.parametrize("extra_air", [0, 0.08, 0.25])
def test_a_real_move_that_other_tags_confirm_is_not_repaired(model, extra_air):
    shift = shift_of(heater(extra_air=extra_air)[0])
    found, plain = (predict(one, shift) for one in (model, unchecked(model)))
    assert_allclose(found.estimates[0].predicted, plain.estimates[0].predicted)


def test_without_an_input_that_nothing_vouches_for_the_interval_widens_by_what_that_costs(model):
    """The weather has a spread of 4, and each degree of it is worth 1.2."""
    found = predict(model, changed(SHIFT, slice(None), weather=np.nan))
    assert_allclose(np.median(found.results.half_width), 1.645 * np.hypot(1, 4.8), rtol=0.25)
    assert set(found.status) == {"caution"} and inside(found, slice(None)) > 0.75


def test_the_weather_may_leave_its_range_but_not_by_absurdly_much(model):
    def faults(offset):
        shift = changed(SHIFT, slice(None), weather=SHIFT.values["weather"] + offset)
        return set(predict(model, shift).results.faults[:, INPUTS.index("weather")])

    assert (faults(18), faults(240)) == ({Fault.NONE}, {Fault.WRONG})


def test_of_two_tags_that_only_vouch_for_each_other_the_one_that_jumped_is_blamed():
    twins = model_on(("air", "damper", "weather"))
    jumped = predict(twins, changed(SHIFT, BROKEN, air=SHIFT.values["air"] + 200))
    assert [one.tag.name for one in instruments_to_check(jumped)] == ["air"]
    # It creeps towards the middle of its range, so it is never odd in itself.
    creep = 625 + (SHIFT.values["air"] - 625) * np.linspace(1, 0, 800)
    drifted = predict(twins, changed(SHIFT, slice(None), air=creep))
    far = (np.abs(creep - SHIFT.values["air"]) > 80) & (creep.index < 650)
    assert far.sum() > 50 and (drifted.results.faults[far, :2] == Fault.DOUBTFUL).all()
    assert set(drifted.status[far]) == {"caution"}


def test_there_is_no_prediction_only_if_what_is_left_is_a_guess(model):
    found = predict(model, changed(SHIFT, BROKEN, **dict.fromkeys(INPUTS[:-1], np.nan)))
    assert set(found.status[SETTLED]) == {"no prediction"}
    found = predict(model, changed(SHIFT, BROKEN, **dict.fromkeys(INPUTS[1:5], np.nan)))
    assert set(found.status[SETTLED]) == {"caution"} and inside(found) > 0.8


def test_an_export_drawn_as_lines_in_every_tag_is_doubted(model):
    lines = changed(SHIFT, BROKEN, **dict.fromkeys(INPUTS, np.nan)).values.interpolate()
    assert set(predict(model, replace(SHIFT, values=lines)).status[SETTLED]) == {"caution"}


def test_rows_that_come_faster_than_in_training_are_not_taken_for_stuck(model):
    fast = some_rows(SHIFT, np.repeat(np.arange(800), 6))
    fast = replace(fast, time=fast.time + np.tile(np.arange(6) * np.timedelta64(10, "s"), 800))
    assert not predict(model, fast).results.faults.any()


def test_a_tag_absent_from_the_file_is_refused_only_if_much_is_lost(model):
    def without(*tags):
        return predict(model, replace(SHIFT, values=SHIFT.values.drop(columns=list(tags))))

    found = without("bearing", "oxygen")
    assert set(found.status) == {"caution"} and error(found) < 1.15 * error(predict(model, SHIFT))
    for tags in (["weather"], ["bearing", "oxygen", "duty"]):
        with pytest.raises(InputError, match=f"no columns? for .*“{tags[0]}”"):
            without(*tags)


def test_independent_samples_are_checked_row_by_row():
    model = model_on(order="shuffled")
    found = predict(model, changed(changed(SHIFT, [5], oxygen=np.nan), [9], fuel=0.0))
    assert [list(one) for one in found.results.faults.nonzero()] == [[5, 9], [5, 0]]
    assert_allclose(found.results.corrected, predict(model, SHIFT).results.corrected, atol=3)


def test_the_shifts_list_says_from_when(model):
    table = instruments_table(instruments_to_check(predict(model, faulty("offset", "oxygen"))))
    assert table.to_numpy().tolist() == [
        ["oxygen", "disagrees with the other tags", "2024-05-03 05:20", "2024-05-03 10:19", 300]
    ]


def test_the_model_says_what_nothing_vouches_for_and_what_losing_it_costs(model):
    table = losses_table(model, model.checks, 0).set_index("Tag")
    assert table.index[0] == "weather" and table.iloc[0, 0] == "Nothing"
    assert table.iloc[0, 1] == pytest.approx(np.hypot(1, 4.8), rel=0.25)
    assert "fuel" in table.loc["oxygen"].iloc[0]
    [sentence] = unvouched_sentences(model, model.checks, 0)
    assert "vouch for “weather”." in sentence


def test_rows_just_after_missing_rows_are_not_ok_if_the_plant_moved_meanwhile():
    """The model cannot know when in the gap the air moved, and NOx follows it 7 rows later."""
    table = slow_plant(5000)
    model = train(some_rows(table, slice(2000)), dynamics=True).model
    rows = np.flatnonzero((np.arange(5000) % 100 >= 20) & (np.arange(5000) > 2000))
    found = predict(model, changed(some_rows(table, rows), slice(None), nox=np.nan))
    outside = (
        np.abs(found.results.raw - table.values[["nox"]].to_numpy()[rows])
        > found.results.half_width
    )
    first, last = rows % 100 < 25, rows % 100 > 70
    assert np.mean(outside[first, 0] & found.rows(Status.OK)[first]) < 0.1
    assert outside[first].mean() < 0.25 and found.rows(Status.OK)[last].mean() > 0.95


def test_an_offset_too_small_for_one_row_to_show_is_doubted_once_it_lasts(model):
    column, checks = INPUTS.index("oxygen"), model.checks
    offset = 0.9 * checks.limits[column] / checks.redundancy.regressors.gain[column]
    found = predict(model, changed(SHIFT, BROKEN, oxygen=SHIFT.values["oxygen"] + offset))
    assert found.rows(Status.CAUTION)[SETTLED].mean() > 0.9
    assert found.rows(Status.OK)[620:].mean() > 0.95


def test_a_line_in_the_history_does_not_pass_for_normal():
    oxygen = TABLE.values["oxygen"]
    line = oxygen.mask(oxygen.index.to_series().between(1000, 1060)).interpolate()
    model = model_on(table=changed(TABLE, slice(None), oxygen=line))
    faults = predict(model, faulty("line", "oxygen")).results.faults
    assert (faults[SETTLED, INPUTS.index("oxygen")] == Fault.STILL).all()


def test_the_interval_allows_that_a_still_tag_which_nothing_vouches_for_is_right(model):
    weather = TABLE.values["weather"]
    held = weather.quantile(0.02)
    found = predict(model, changed(SHIFT, slice(None), weather=held)).estimates[0]
    truth = (TRUTH + 1.2 * (held - weather.to_numpy()))[HISTORY:]
    assert np.mean(((found.low < truth) & (truth < found.high))[SETTLED]) > 0.9


def test_a_failed_load_meter_is_no_stop():
    model = model_on(running=(Range(tag="fuel", low=20),))
    found = predict(model, faulty("zero", "fuel"))
    assert found.rows(Status.CAUTION)[SETTLED].all() and error(found) < 1.6
    assert [one.tag.name for one in instruments_to_check(found)] == ["fuel"]
    stopped = predict(model, changed(SHIFT, BROKEN, fuel=0.0, duty=0.0))
    assert set(stopped.reason[SETTLED]) == {"not running, going by “fuel”"}


def test_a_state_code_widens_the_interval_no_more_than_a_blank(model):
    code, blank = (predict(model, faulty(kind, "oxygen")).results for kind in ("code", "blank"))
    assert_allclose(code.half_width[SETTLED], blank.half_width[SETTLED], rtol=0.05)


def test_a_doubt_about_a_reading_that_is_used_leaves_the_lab_correction_alone(model):
    column, checks = INPUTS.index("oxygen"), model.checks
    offset = 0.7 * checks.limits[column] / checks.redundancy.regressors.gain[column]
    shift = some_rows(TABLE, slice(HISTORY, None))
    shift = changed(shift, BROKEN, oxygen=shift.values["oxygen"] + offset)
    found, plain = (predict(one, shift).results for one in (model, unchecked(model)))
    assert set(found.faults.flat) == {Fault.NONE, Fault.DOUBTFUL}
    assert_allclose(found.corrected, plain.corrected)
    assert found.half_width[SETTLED].mean() > plain.half_width[SETTLED].mean()
