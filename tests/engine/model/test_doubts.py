from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from plants import changed, plant, some_rows, study, train

from engine.analysis.advice import Goal, OperatingPoint, advise
from engine.analysis.setup import Control
from engine.data.split import Part
from engine.model.doubts import model_doubts
from engine.model.prediction import predict
from engine.model.stream import TableStream
from engine.model.trust import Status
from stoker.reports.shift_summaries import trust_statement

ROW = np.arange(2600)
NOISE = np.random.default_rng(1).normal(size=len(ROW))


def straight(table, extra=0):
    values = table.values
    return changed(table, slice(None), nox=0.2 * values["load"] - values["spray"] + NOISE + extra)


PLANTS = {
    "sound": straight(plant(2600)),
    "flat": straight(changed(plant(2600), slice(1700, 1999), load=450.0, spray=20.0)),
    "noise": changed(plant(2600), slice(None), nox=100 + NOISE),
    "overhauled": straight(plant(2600), 100 * (ROW >= 1700)),
    "stepped": straight(plant(2600), 5 * (ROW >= 1700)),
}


@cache
def model_of(kind):
    return train(some_rows(PLANTS[kind], slice(2000))).model


def later(kind, measured):
    return some_rows(changed(PLANTS[kind], ~measured, nox=np.nan), slice(2000, None))


@pytest.mark.parametrize("kind", ["sound", "flat"])
def test_a_sound_model_is_not_doubted_even_if_its_test_was_flat(kind):
    assert (model_of(kind).provenance.metrics("nox", Part.TEST).r2 < 0.01) == (kind == "flat")
    assert predict(model_of(kind), later(kind, ROW < 0)).rows(Status.OK).all()


def test_a_short_test_seldom_condemns_a_sound_model():
    models = [train(plant(40, seed), study(shares="5-fold")).model for seed in range(20)]
    assert sum(any(model_doubts(model)) for model in models) <= 1


def test_no_skill_goes_with_every_row_whatever_is_measured_and_leads_the_warning():
    shift = changed(later("noise", ROW % 10 == 0), [5], load=900.0)
    prediction = predict(model_of("noise"), shift)
    doubt = "in its test, the model followed “nox” little better than an average"
    assert prediction.rows(Status.CAUTION).all()
    assert prediction.reason[0] == doubt and prediction.reason[5].startswith(f"{doubt}; “load”")
    reliable, statement = trust_statement(prediction)
    assert not reliable and statement.startswith(f"Caution: {doubt}.")

    point = OperatingPoint(model_of("noise"), shift.values.iloc[:1], {"air": "air"})
    advice = advise(point, Goal(0, "lower"), [Control(tag="air", low=2, high=6, step=1)], [])
    assert not advice.moves and "no skill" in advice.sentence


def test_a_failed_interval_is_doubted_except_while_lab_values_bear_the_model_out():
    model = model_of("stepped")
    alone = predict(model, later("stepped", ROW < 0))
    assert alone.reason.str.fullmatch("in the model's test, only .% of “nox” fell inside.*").all()

    shift = later("stepped", (ROW % 10 == 0) & (ROW <= 2300))
    ok = predict(model, shift).rows(Status.OK)
    assert not ok[:51].any() and ok[120:421].all() and not ok[421:].any()

    stream = TableStream(model)
    pieces = [stream.feed(some_rows(shift, slice(at, at + 7))) for at in range(0, 600, 7)]
    assert (np.concatenate([piece.rows(Status.OK) for piece in pieces]) == ok).all()


def test_lab_values_that_make_up_for_an_overhaul_give_the_model_its_skill_back():
    model = model_of("overhauled")
    assert model.provenance.metrics("nox", Part.TEST).r2 < -10
    assert not predict(model, later("overhauled", ROW < 0)).rows(Status.OK).any()
    assert predict(model, later("overhauled", ROW % 10 == 0)).rows(Status.OK)[200:].mean() > 0.9


def test_one_lab_value_that_is_held_proves_nothing():
    shift = later("stepped", ROW == 2000)
    held = replace(shift, values=shift.values.ffill())
    assert not predict(model_of("stepped"), held).rows(Status.OK).any()
