import numpy as np
from boilers import HISTORY, INPUTS, heater
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from plants import changed, some_rows

from engine.study.definition import Study
from engine.study.preparation import prepare
from engine.study.recipe import Recipe, Rule
from engine.study.stepwise import moments, select, solve

TABLE = some_rows(heater()[0], slice(HISTORY))
STUDY = Study(targets=("stack",), inputs=INPUTS, recipe=Recipe(stand_ins=True))


def test_a_gap_in_one_tag_costs_the_row_only_if_a_guess_would_have_to_stand_in():
    table = changed(TABLE, np.r_[300:700, 2800:2900], oxygen=np.nan)
    table = changed(
        changed(table, slice(900, 1199), bearing=np.nan), slice(1500, 1599), weather=np.nan
    )
    prepared = prepare(table, STUDY)
    assert list(np.flatnonzero(~prepared.kept)) == list(range(1505, 1600))
    rows = np.r_[305:700, 2805:2900]
    assert (
        np.std(prepared.cleaned(5)[rows] - TABLE.values["oxygen"][rows]) < 0.08
    )  # Its spread is 0.55.


def test_a_study_stored_without_stand_ins_keeps_its_rows():
    table = changed(TABLE, slice(300, 399), oxygen=np.nan)
    assert (~prepare(table, STUDY.model_copy(update={"recipe": Recipe()})).kept).sum() == 95


def test_a_state_code_is_not_learned():
    prepared = prepare(changed(TABLE, np.r_[300:420, 2700:2750], oxygen=253.0), STUDY)
    assert (prepared.marks[:, 5] == Rule.CODE).sum() == 170
    assert prepared.kept.all() and prepared.cleaned(5).max() < 7


def test_a_rare_state_that_the_plant_shows_is_learned():
    """With the bearing's pump off, its thermometer reads 0 and the stack is 40 hotter."""
    table = changed(TABLE, slice(300, 419), bearing=0.0, stack=TABLE.values["stack"] + 40)
    assert not prepare(table, STUDY).marks.any()


def test_no_stand_in_to_learn_from_owes_anything_to_a_test_row():
    table = changed(TABLE, slice(2300, 2600), oxygen=np.nan)
    other = changed(table, slice(2550, None), air=1.0, fuel=2.0)
    assert_array_equal(prepare(table, STUDY).for_training.x, prepare(other, STUDY).for_training.x)


@given(st.integers(0, 2**32))
def test_stepwise_regression_agrees_with_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(60, 7)) @ rng.normal(size=(7, 7)) + rng.normal(size=(60, 7)) + 5
    whole = np.column_stack([x, np.ones(60)])
    means, covariance = moments(whole.T @ whole)
    columns, sizes, allowed = np.arange(7), rng.integers(0, 5, 7), ~np.eye(7, dtype=bool)
    weights = solve(
        means,
        covariance,
        select(covariance, columns, allowed, 4),
        columns,
        sizes,
        np.full(7, 1e-12),
    ).dense(7)

    def fitted(column, chosen):
        basis = whole[:, [*chosen, 7]]
        return basis @ np.linalg.lstsq(basis, x[:, column])[0]

    for column, size in enumerate(sizes):
        chosen = []
        for _step in range(size):
            free = set(range(7)) - {column, *chosen}
            chosen.append(
                min(free, key=lambda one: np.var(x[:, column] - fitted(column, [*chosen, one])))
            )
        assert_allclose(whole @ weights[:, column], fitted(column, chosen), atol=1e-6)
