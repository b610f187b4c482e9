from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from plants import changed, slow_plant, study, train

from engine.base.errors import InputError
from engine.data.split import Part
from engine.model.prediction import predict
from engine.study.preparation import prepare
from engine.study.prepared import check_trainable

TABLE, FORECAST = slow_plant(drift=10), study(horizon=5)


@pytest.fixture(scope="module")
def model():
    return train(TABLE, FORECAST, dynamics=True).model


def test_no_row_learns_an_outcome_from_a_later_part():
    prepared = prepare(TABLE, FORECAST)
    assert list(np.flatnonzero(~prepared.kept)) == [
        *range(1745, 1750),
        *range(2120, 2125),
        *range(2495, 2500),
    ]


def test_persistence_scores_as_a_plain_shift_does_and_is_beaten(model):
    persistence = train(TABLE, FORECAST, "persistence").model.provenance.metrics("nox", Part.TEST)
    change = TABLE.values["nox"].diff(-5)[2125:]
    assert persistence.rmse == pytest.approx(np.sqrt((change**2).mean()))
    assert model.provenance.metrics("nox", Part.TEST).rmse < persistence.rmse / 3


def test_each_row_holds_the_forecast_made_then(model):
    frame = predict(model, TABLE).frame()
    assert (frame["forecast_for"] - frame["Time"] == pd.Timedelta(minutes=5)).all()
    assert_allclose(frame["nox_outcome"], frame["nox"].shift(-5))
    assert frame["nox_predicted"].notna().all()
    later = predict(model, changed(TABLE, slice(100, None), nox=0.0)).frame()
    assert_allclose(later["nox_predicted"][:100], frame["nox_predicted"][:100])


def test_a_forecast_needs_the_targets_past(model):
    with pytest.raises(InputError, match="no column for “nox”"):
        predict(model, replace(TABLE, values=TABLE.values.drop(columns="nox")))


def test_a_forecast_that_cannot_be_learned_names_the_horizon_as_the_cause():
    with pytest.raises(InputError, match="shorten the horizon"):
        check_trainable(prepare(TABLE, study(horizon=500)))
    lab = changed(TABLE, TABLE.values.index % 60 > 0, nox=np.nan)
    with pytest.raises(InputError, match="needs “nox” in nearly every row"):
        check_trainable(prepare(lab, study(horizon=10)))
