from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plants import changed, plant, slow_plant, some_rows, study, train

from engine.analysis.explanation import Explanation
from engine.base.errors import InputError
from engine.data.split import Part
from engine.model.prediction import predict
from engine.model.trust import Status
from engine.study.preparation import prepare
from engine.training.auto.blending import blend_weights, held_out_errors

HISTORY, SHIFT = slow_plant(), slow_plant(400, seed=9)


@pytest.fixture(scope="module")
def run():
    return train(HISTORY, method="auto")


def unmeasured(table):
    return replace(table, values=table.values.drop(columns="nox"))


def test_it_comes_close_to_the_noise_and_drops_what_cannot_follow(run):
    assert run.model.provenance.metrics("nox", Part.TEST).rmse < 1.3
    candidates = {candidate.name: candidate for candidate in run.best.fit.trace.candidates}
    assert sum(candidate.weight for candidate in candidates.values()) == pytest.approx(1)
    assert candidates["Ridge on changes"].validation_rmse is None


def test_independent_samples_get_no_delays():
    model = train(plant(800), study("shuffled"), "auto", effort="quick").model
    assert not model.calibrated.estimator.remembers
    assert model.provenance.metrics("nox", Part.TEST).rmse < 2


def test_no_later_row_changes_an_earlier_prediction(run):
    shift = changed(
        changed(SHIFT, slice(100, 120), air=np.nan), SHIFT.values.index % 5 > 0, nox=np.nan
    )
    whole = predict(run.model, shift)
    for rows in (1, 2, 37, 110, 125, 300):
        part = predict(run.model, some_rows(shift, slice(0, rows)))
        for name in ("predicted", "low", "high"):
            expected = getattr(whole.estimates[0], name)[:rows]
            assert_allclose(getattr(part.estimates[0], name), expected, rtol=1e-5)
        assert list(part.status) == list(whole.status[:rows])


def test_a_shift_without_history_is_predicted_from_its_first_row_and_flagged(run):
    prediction = predict(run.model, unmeasured(SHIFT))
    result, warming = prediction.estimates[0], prediction.reason.str.contains("warming up")
    assert np.isfinite(result.predicted).all()
    assert warming[:20].all() and not warming[70:].any()
    assert (result.high - result.low)[0] > 5 * (result.high - result.low)[100]
    assert prediction.rows(Status.OK)[70:].mean() > 0.95


def test_another_sampling_interval_is_followed_or_refused(run):
    usual = predict(run.model, unmeasured(SHIFT)).estimates[0].predicted
    halved = predict(run.model, unmeasured(some_rows(SHIFT, slice(0, None, 2))))
    assert np.median(np.abs(halved.estimates[0].predicted - usual[::2])) < 1
    assert halved.reason[4:].str.contains("further apart").all()
    with pytest.raises(InputError, match=r"every 10 min.*every 1 min"):
        predict(run.model, some_rows(SHIFT, slice(0, None, 10)))
    with pytest.raises(InputError, match="no time column"):
        predict(run.model, replace(SHIFT, time=None))


def test_the_explanation_matches_the_planted_process(run):
    prepared = prepare(HISTORY, study())
    explained = Explanation(
        run.model, prepared.for_training, np.flatnonzero(prepared.rows(Part.TRAINING)), 0
    )
    assert list(explained.importance.index) == ["load", "air", "spray"]
    assert explained.importance["spray"] < 0.5
    curve = explained.response_curve("air")
    assert np.polyfit(curve.index, curve, 1)[0] == pytest.approx(10, rel=0.05)
    step, change = explained.step_response("air")
    assert abs(change[6]) < 0.05 * 10 * step
    assert change[7] == pytest.approx(10 * step, rel=0.1)


def test_the_blend_is_scored_under_weights_that_never_saw_the_rows():
    """Of 30 members that are all pure noise, weights fitted to 60 rows seem to find better ones."""
    rng, fold = np.random.default_rng(0), np.arange(60) // 20
    flattered, honest, fresh = [], [], []
    for errors in rng.normal(size=(50, 60, 30)):
        weights = blend_weights(errors)
        flattered.append(np.mean((errors @ weights) ** 2))
        honest.append(np.mean(held_out_errors(errors, fold) ** 2))
        fresh.append(weights @ weights)
    assert np.mean(flattered) < 0.6 * np.mean(fresh)
    assert np.mean(fresh) < np.mean(honest) < 1.4 * np.mean(fresh)


def test_blending_favours_the_good_and_shares_among_equals():
    errors = np.random.default_rng(0).normal(size=(5000, 3)) * [1, 1, 20]
    assert_allclose(blend_weights(errors), [0.5, 0.5, 0], atol=0.03)
