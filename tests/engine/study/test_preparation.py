from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from plants import INPUTS, changed, plant, some_rows, study

from engine.base.errors import InputError
from engine.data.split import Part, Split
from engine.data.timeline import positions
from engine.study.definition import Study
from engine.study.preparation import prepare
from engine.study.prepared import check_trainable
from engine.study.proposal import propose
from engine.study.recipe import Period, Range, Rule


def removed_by(prepared, rule):
    return sorted(prepared.order[prepared.verdict == rule])


@pytest.mark.parametrize(
    ("shares", "sizes"),
    [("70/15/15", [280, 60, 60]), ("60/20/20", [240, 80, 80]), ("5-fold", [340, 0, 60])],
)
@pytest.mark.parametrize("order", ["time", "shuffled"])
def test_shares(order, shares, sizes):
    part = prepare(plant(), study(order, shares)).part
    assert list(np.bincount(part)) == sizes
    assert (np.diff(part) >= 0).all() == (order == "time")


def kept_in_each_part(prepared):
    return np.bincount(prepared.part[prepared.kept], minlength=len(Part)).tolist()


@pytest.mark.parametrize(
    ("split", "mean_rows", "sizes"),
    [
        (Split(), 1, [140, 30, 30]),
        (Split(), 2, [70, 15, 15]),
        (Split(shares="5-fold"), 1, [170, 0, 30]),
        (Split(order="shuffled", shares="60/20/20"), 1, [120, 40, 40]),
        (Split(newest=(20, 50)), 1, [130, 20, 50]),
    ],
)
@pytest.mark.parametrize("first", [0, 150, 200])
@pytest.mark.parametrize("timed", [True, False])
def test_the_rows_outside_excluded_periods_are_split(timed, first, split, mean_rows, sizes):
    table = plant(timed=timed)
    period = Period(start=positions(table)[first], end=positions(table)[first + 199])
    definition = study(excluded=(period,), cut_out=True, mean_rows=mean_rows)
    assert (
        kept_in_each_part(prepare(table, definition.model_copy(update={"split": split}))) == sizes
    )


def test_a_stored_study_keeps_its_split_and_a_proposed_one_splits_what_remains():
    table, newest = plant(timed=False), (Period(start=361, end=400),)
    stored = study(excluded=newest).model_dump_json(exclude={"recipe": {"cut_out"}})
    assert kept_in_each_part(prepare(table, Study.model_validate_json(stored))) == [280, 60, 20]
    recipe = propose(table, ("nox",), Split()).study.recipe.model_copy(update={"excluded": newest})
    assert kept_in_each_part(prepare(table, study(**dict(recipe)))) == [252, 54, 54]


@pytest.mark.parametrize("first", [1, 6])
def test_excluding_nearly_every_row_is_named_as_the_cause(first):
    definition = study(excluded=(Period(start=first, end=400),), cut_out=True)
    with pytest.raises(InputError, match="Most went as “Excluded period”"):
        check_trainable(prepare(plant(timed=False), definition))


def test_a_file_with_the_newest_row_first_still_tests_on_the_newest():
    prepared = prepare(some_rows(plant(), slice(None, None, -1)), study())
    assert sorted(prepared.order[prepared.part == Part.TEST]) == list(range(60))


def test_each_row_outside_the_test_validates_in_exactly_one_fold():
    prepared = prepare(plant(), study("shuffled", "5-fold"))
    folds = prepared.study.split.folds(prepared.part, prepared.kept)
    validating = np.concatenate([validation for _, validation in folds])
    assert sorted(validating) == list(np.flatnonzero(prepared.part != Part.TEST))
    assert all(not set(training) & set(validation) for training, validation in folds)


def test_a_target_that_starts_late_reaches_every_part():
    prepared = prepare(changed(plant(), slice(0, 299), nox=np.nan), study())
    assert [prepared.rows(part).sum() for part in Part] == [70, 15, 15]


@pytest.mark.parametrize(("fill", "lost"), [("drop", range(10, 18)), ("hold", range(15, 18))])
def test_gaps_are_filled_up_to_the_limit(fill, lost):
    prepared = prepare(changed(plant(), slice(10, 17), air=np.nan), study(fill=fill, fill_rows=5))
    assert removed_by(prepared, Rule.MISSING) == list(lost)


def test_only_training_rows_are_interpolated():
    table = changed(plant(), [10, 300, 390], air=np.nan)
    air, cleaned = table.values["air"], prepare(table, study(fill="interpolate")).cleaned(1)
    assert_allclose(cleaned[[10, 300, 390]], [(air[9] + air[11]) / 2, air[299], air[389]])


def test_independent_samples_borrow_nothing():
    prepared = prepare(changed(plant(), [10], air=np.nan), study("shuffled", fill="hold"))
    assert removed_by(prepared, Rule.MISSING) == [10]


def test_three_sigma_spares_test_rows():
    prepared = prepare(changed(plant(), [5, 300, 390], nox=900.0), study(sigma=True))
    assert removed_by(prepared, Rule.SIGMA) == [5, 300]
    assert prepared.culprits(~prepared.kept) == ["nox", "nox"]


def test_limits_strike_values_in_every_part():
    table = changed(plant(), [5, 390], nox=-1.0)
    prepared = prepare(table, study(limits=(Range(tag="nox", low=0),)))
    assert removed_by(prepared, Rule.LIMITS) == [5, 390]


def test_a_stop_lasts_through_status_words_and_nothing_is_held_across_it():
    table = changed(plant(), slice(50, 52), load=0.0)
    table = changed(changed(table, [51], load=np.nan), [53], air=np.nan)
    prepared = prepare(table, study(running=(Range(tag="load", low=180),)))
    assert removed_by(prepared, Rule.STOPPED) == [50, 51, 52]
    assert removed_by(prepared, Rule.MISSING) == [53]


def test_text_states_are_inputs_and_filters():
    table = plant()
    mill = pd.Series(["On", "ON ", "off", "trip"] * 100)
    table = replace(table, values=table.values.assign(mill=mill))
    running = (Range(tag="mill", states=("on", "off")),)
    prepared = prepare(table, study(inputs=(*INPUTS, "mill"), running=running))
    assert removed_by(prepared, Rule.STOPPED) == list(range(3, 400, 4))
    assert prepared.for_scoring.x[:3, 3:].tolist() == [[0, 1, 0], [0, 1, 0], [1, 0, 0]]


@pytest.mark.parametrize("timed", [True, False])
def test_resampling_gives_the_means_of_whole_blocks(timed):
    table = plant(timed=timed)
    prepared = prepare(table, study(mean_rows=5))
    expected = table.values.groupby(np.arange(400) // 5).mean().to_numpy()
    assert_allclose(prepared.for_scoring.x[prepared.kept], expected[:, :3])
    assert_allclose(prepared.for_scoring.y[prepared.kept], expected[:, 3:])


def test_excluded_periods_and_overlapping_exports():
    table = some_rows(plant(), [*range(400), *range(20, 25)])
    start, end = positions(table)[[100, 103]]
    prepared = prepare(table, study(excluded=(Period(start=start, end=end),)))
    assert removed_by(prepared, Rule.EXCLUDED) == [100, 101, 102, 103]
    assert removed_by(prepared, Rule.REPEATED) == [400, 401, 402, 403, 404]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (plant(rows=12), "Too few rows.*12 values"),
        (changed(plant(), slice(None), nox=3.0), "“nox” is constant at 3"),
        (changed(plant(), slice(0, 350), nox=3.0), "constant in the training rows"),
        (replace(plant(), values=plant().values.assign(nox="high")), "“nox” holds text"),
        (changed(plant(), slice(300, None), air=np.nan), "0 test rows.*“air” is missing most"),
    ],
)
def test_what_cannot_be_trained_is_named(table, message):
    with pytest.raises(InputError, match=message):
        check_trainable(prepare(table, study()))


def test_a_tiny_target_beside_a_large_one_is_not_constant():
    table = plant()
    table = changed(table, slice(None), spray=table.values["spray"] * 1e-15)
    both = study(inputs=("load", "air")).model_copy(update={"targets": ("nox", "spray")})
    prepared = prepare(table, both)
    check_trainable(prepared)
    assert prepared.target_spread[1] < 1e-12


@pytest.mark.parametrize("mean_rows", [1, 10])
def test_no_value_of_an_excluded_period_reaches_a_kept_row(mean_rows):
    faults, table = np.r_[300:315, 360:375], changed(plant(timed=False), [315, 375], load=np.nan)
    periods = Period(start=301, end=315), Period(start=361, end=375)
    definition = study(excluded=periods, cut_out=True, mean_rows=mean_rows)
    sound = prepare(table, definition)
    spoiled = prepare(changed(table, faults, load=2e3, nox=2e3), definition)
    np.testing.assert_array_equal(sound.kept, spoiled.kept)
    for part in ("x", "y"):
        first, second = (getattr(one.for_scoring, part)[one.kept] for one in (sound, spoiled))
        np.testing.assert_array_equal(first, second)
