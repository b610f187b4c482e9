from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from plants import as_csv, in_autumn, plant, slow_plant, some_rows, study, train

from engine.data.clock_change import second_pass
from engine.data.ordering import arrange
from engine.data.rows import merge, stack
from engine.data.split import Part
from engine.data.table import Source
from engine.reading import read_table

NIGHT = in_autumn(plant(300), change_at=120)


@pytest.mark.parametrize("seconds", [10, 60, 900, 1800])
@pytest.mark.parametrize(
    ("moment", "zone"),
    [
        ("2025-10-26 01:00", "Europe/London"),
        ("2021-10-31 01:00", "Europe/Helsinki"),
        ("2024-11-03 06:00", "America/New_York"),
        ("2025-04-05 16:00", "Australia/Sydney"),
        ("2025-04-06 03:00", "America/Santiago"),
    ],
)
def test_the_clock_runs_on_evenly(seconds, moment, zone):
    table = in_autumn(plant(900), 400, f"{seconds}s", moment, zone)
    for rows in (np.arange(900), np.arange(900)[::-1]):
        order, timeline = arrange(some_rows(table, rows), seconds)
        assert_array_equal(order, rows)
        np.testing.assert_allclose(np.diff(timeline.clock), 1)


def test_rows_may_be_missing_around_the_change():
    rows = np.r_[0:112, 125:300]
    assert_array_equal(second_pass(some_rows(NIGHT, rows)), (rows >= 120) & (rows < 180))


def test_overlapping_exports_and_unsorted_rows_are_no_clock_change():
    even = replace(NIGHT, time=NIGHT.time[0] + (plant(300).time - plant(300).time[0]))
    assert not second_pass(some_rows(even, np.r_[0:120, 60:300])).any()
    for seed in range(20):
        assert not second_pass(some_rows(even, np.random.default_rng(seed).permutation(300))).any()
    weekday = replace(NIGHT, time=NIGHT.time + np.timedelta64(2, "D"))
    assert not second_pass(weekday).any()


def test_exports_that_overlap_across_the_change_keep_each_row_once():
    parts = [some_rows(NIGHT, slice(200)), some_rows(NIGHT, slice(30, None))]
    assert merge(parts, NIGHT.tags).values.equals(NIGHT.values)
    order = arrange(stack(parts), 60)[0]
    assert (np.diff(np.r_[0:200, 30:300][order]) >= 0).all()


@pytest.mark.parametrize("direction", [1, -1])
def test_a_long_table_keeps_the_two_passes_apart(direction):
    wide = NIGHT.values.assign(Time=NIGHT.time)[::direction]
    text = wide.melt("Time", var_name="Tag", value_name="Value").to_csv(index=False)
    table = read_table([Source("long.csv", text.encode())])
    found = table.values["nox"][arrange(table, 60)[0]]
    np.testing.assert_allclose(found, NIGHT.values["nox"])


def test_files_of_different_tags_are_joined_pass_by_pass():
    files = [as_csv(replace(NIGHT, values=NIGHT.values[[tag]]), f"{tag}.csv") for tag in NIGHT.tags]
    np.testing.assert_allclose(read_table(files).values, NIGHT.values)


def test_a_history_across_the_change_trains_as_one_without():
    errors = [
        train(read_table([as_csv(table)]), study(), dynamics=True)
        .model.provenance.metrics("nox", Part.TEST)
        .rmse
        for table in (slow_plant(), in_autumn(slow_plant(), change_at=2300))
    ]
    assert errors[1] == pytest.approx(errors[0])
