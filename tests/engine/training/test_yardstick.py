"""The usual error and the intervals are those of the model in service, with sound inputs."""

from dataclasses import replace

import numpy as np
import pytest
from plants import changed, plant, study, train

from engine.data.split import Part
from engine.model.doubts import model_doubts
from engine.model.prediction import predict

PLANT, NOISE = plant(2000), np.random.default_rng(1).normal(size=(2, 2000))
AIR = 4 + 2 * np.sin(np.arange(2000) / 40)
NOX = 10 * AIR + 0.2 * PLANT.values["load"] + NOISE[0]
TABLE = replace(PLANT, values=PLANT.values.assign(air=AIR, fan=AIR + 0.3 * NOISE[1], nox=NOX))
STUDY = study(inputs=("load", "air", "fan"), stand_ins=True)


def assert_sized_by_the_noise(table):
    model = train(table, STUDY, refit=True).model
    widths = predict(model, changed(TABLE, slice(None), nox=np.nan)).results.half_width
    assert model.usual_error(0) == pytest.approx(1, rel=0.2)
    assert np.median(widths) == pytest.approx(1.8, rel=0.2)
    assert list(model_doubts(model)) == []


@pytest.mark.parametrize("row", [700, 1300, 1550, 1880])
def test_a_lifted_step_is_no_error(row):
    assert_sized_by_the_noise(changed(TABLE, slice(row, None), nox=NOX[row:] + 12))


@pytest.mark.parametrize("rows", [slice(1420, 1620), slice(1780, None)])
def test_a_stand_in_is_no_error(rows):
    assert_sized_by_the_noise(changed(TABLE, rows, air=np.nan))


@pytest.mark.parametrize(("step", "refit"), [(0, True), (12, False)])
def test_otherwise_the_usual_error_is_the_validation_score(step, refit):
    table = changed(TABLE, slice(1550, None), nox=NOX[1550:] + step)
    model = train(table, STUDY, refit=refit).model
    assert model.usual_error(0) == model.provenance.metrics("nox", Part.VALIDATION).rmse
