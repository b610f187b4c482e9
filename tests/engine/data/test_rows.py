from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from plants import changed, plant, some_rows, study

from engine.data.rows import copied_rows
from engine.data.split import Part
from engine.study.preparation import prepare

TABLE = plant(timed=False)


@pytest.mark.parametrize("order", ["time", "shuffled"])
@pytest.mark.parametrize("rows", [np.r_[0:350, 200:400], np.r_[0:400, 0:400]])
def test_an_overlap_without_times_puts_no_training_row_into_the_test(rows, order):
    prepared = prepare(some_rows(TABLE, rows), study(order))
    assert_array_equal(rows[prepared.kept], np.arange(400))
    assert prepared.rows(Part.TEST).sum() == 60


def test_a_plant_at_rest_is_copied_only_within_an_overlap():
    resting, rows = changed(TABLE, slice(250, 280), load=0, air=0, spray=0, nox=0), np.arange(550)
    assert not copied_rows(resting).any()
    found = copied_rows(some_rows(resting, np.r_[0:350, 200:400]))
    assert_array_equal(found, (rows >= 350) & (rows < 500))


def test_rows_that_are_equal_by_chance_stay():
    assert not copied_rows(replace(TABLE, values=(TABLE.values > TABLE.values.mean()) * 1.0)).any()
