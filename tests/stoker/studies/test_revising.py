"""A change to a study that moves its test rows leaves no trace of them in the proposal."""

from dataclasses import replace

import pytest
from plants import changed, plant, some_rows
from workspaces import ENGINEER, start

from engine.data.split import Split
from engine.study.proposal import follow, propose
from engine.study.recipe import Range
from stoker.studies.periods import read_period
from stoker.studies.records import revise_study

# Air is lost from 07:00 on, and the plant stops at 09:10.
TABLE = changed(plant(2000), slice(420, None), air=None)
TABLE = changed(TABLE, slice(550, 699), load=0.0, spray=0.0, nox=0.0)


def excluding(study, start, end, **rules):
    period = read_period(f"2024-03-{start}", f"2024-03-{end}", True)
    recipe = study.recipe.model_copy(update={"excluded": (period,), **rules})
    return study.model_copy(update={"recipe": recipe})


@pytest.fixture
def record(workspace):
    study = propose(TABLE, ("nox",), Split()).study
    assert study.inputs == ("load", "spray") and study.recipe.running
    return workspace.library.study(start(workspace, TABLE, study))


def test_untouched_settings_become_those_of_a_shorter_export(workspace, record):
    typed = excluding(record.study, "01 08:00", "31", spikes=False)
    saved = revise_study(
        workspace, ENGINEER, record, typed.model_copy(update={"inputs": ("load",)})
    )
    shorter = propose(some_rows(TABLE, slice(480)), ("nox",), Split()).study
    assert shorter.inputs == ("load", "air", "spray") and shorter.recipe.spikes
    assert (saved.inputs, saved.recipe.running) == (("load", "air"), shorter.recipe.running)
    assert not saved.recipe.spikes and saved == workspace.library.study(record.id).study

    restored = saved.model_copy(update={"recipe": saved.recipe.model_copy(update={"excluded": ()})})
    back = revise_study(workspace, ENGINEER, replace(record, study=saved), restored)
    assert (back.inputs, back.recipe.running) == (("load",), record.study.recipe.running)


def test_an_input_that_was_given_a_limit_stays(record):
    shorter = propose(some_rows(TABLE, slice(480)), ("nox",), Split()).study
    recipe = shorter.recipe.model_copy(update={"limits": (Range(tag="air", high=5.5),)})
    assert (
        "air" in follow(shorter.model_copy(update={"recipe": recipe}), shorter, record.study).inputs
    )


def test_excluding_the_stop_keeps_the_running_condition_for_later_shifts(workspace, record):
    typed = excluding(record.study, "01 09:00", "01 12:00")
    assert revise_study(workspace, ENGINEER, record, typed) == typed
