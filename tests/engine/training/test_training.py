import numpy as np
import pytest
from numpy.testing import assert_allclose
from plants import changed, plant, quick, some_rows, study, train

from engine.data.split import Part
from engine.data.table import Source
from engine.model.model_file import dump_model, load_model
from engine.model.prediction import predict
from engine.reading import Remembered
from engine.study.preparation import prepare
from engine.training.catalogue import METHODS

EVERY_RULE = {"fill": "interpolate", "sigma": True, "spikes": True, "frozen": True, "steady": True}


def learned(model):
    """All but the scores, and how the files were written."""
    provenance = model.provenance.model_copy(update={"scores": (), "coverage": ()})
    return dump_model(model.model_copy(update={"provenance": provenance, "reading": Remembered()}))


@pytest.mark.parametrize(
    "definition",
    [
        study(**EVERY_RULE),
        study(mean_rows=3, **EVERY_RULE),
        study(horizon=3, **EVERY_RULE),
        study("shuffled", **EVERY_RULE),
        study(shares="5-fold", **EVERY_RULE),
    ],
)
@pytest.mark.parametrize("method", ["linear", "degwo-bp", "ilso-fln", "auto"])
def test_changing_test_rows_changes_no_trained_weight(method, definition):
    table = changed(plant(), [*range(7, 400, 9), 339], air=np.nan)
    test_rows = np.flatnonzero(prepare(table, definition).part == Part.TEST)
    spoiled = changed(table, test_rows, load=9000.0, air=-50.0, nox=1e6)
    first, second = (
        train(t, definition, method, 1 if method == "auto" else 2, **quick(method))
        for t in (table, spoiled)
    )
    assert learned(first.model) == learned(second.model)
    assert first.best.scores != second.best.scores


@pytest.mark.parametrize("method", METHODS)
def test_every_method_saves_and_serves_what_it_scored(method):
    table = plant(150)
    run = train(table, study(horizon=int(method == "persistence")), method, **quick(method))
    model = load_model(Source("m.stoker", dump_model(run.model)))
    prediction = predict(model, table)
    served = prediction.estimates[0].uncorrected()
    assert_allclose(served.predicted[128:], run.best.predicted[128:, 0], rtol=1e-5)
    # A score also counts the measurements that a shift would ignore.
    error = (served.predicted - prediction.results.measured[:, 0])[128:]
    assert_allclose(
        model.provenance.metrics("nox", Part.TEST).rmse, np.sqrt(np.nanmean(error**2)), rtol=1e-5
    )


def test_a_network_learns_the_bend_that_a_line_cannot():
    line, network = (train(plant(), method=method) for method in ("linear", "degwo-bp"))
    assert network.model.provenance.metrics("nox", Part.TEST).rmse < 1.5
    assert line.model.provenance.metrics("nox", Part.TEST).rmse > 8


def test_the_model_is_the_seed_that_validates_best():
    run = train(plant(), method="elm", repeats=4)
    errors = [attempt.scores[Part.VALIDATION].metrics.rmse for attempt in run.trials]
    assert len(set(errors)) == 4
    assert run.model.provenance.seed == np.argmin(errors)


def test_folds_validate_on_rows_that_the_member_did_not_see():
    origin = train(plant(60), study(shares="5-fold"), "elm").model.provenance
    training, validation = (
        origin.metrics("nox", part) for part in (Part.TRAINING, Part.VALIDATION)
    )
    assert training.rows == validation.rows == 51
    assert validation.rmse > 1.3 * training.rmse


def test_nine_in_ten_new_rows_fall_in_the_interval():
    table = plant(6000)
    model = train(some_rows(table, slice(0, 4000))).model
    estimate = predict(model, some_rows(table, slice(4000, None))).estimates[0]
    inside = (estimate.low <= estimate.measured) & (estimate.measured <= estimate.high)
    assert 0.87 < inside.mean() < 0.96


def test_a_refit_learns_the_test_rows_but_keeps_the_earlier_scores():
    table = plant()
    table = changed(table, slice(340, None), nox=table.values["nox"][340:] + 50)
    plain, refit = (train(table, study(shares="5-fold"), refit=on).model for on in (False, True))
    assert refit.provenance.scores == plain.provenance.scores
    assert refit.provenance.refitted
    before, after = (predict(m, table).estimates[0].uncorrected().predicted for m in (plain, refit))
    assert np.mean(after - before) == pytest.approx(50, abs=1.5)  # It starts from the new level.


def test_a_refit_is_given_up_if_a_fault_among_the_test_rows_spoils_it():
    folded, table = study(shares="5-fold"), plant()
    assert train(table, folded, refit=True).model.provenance.refitted
    faulty = changed(table, [390], nox=30_000.0)
    kept, plain = (train(faulty, folded, refit=refit).model for refit in (True, False))
    assert dump_model(kept) == dump_model(plain)


def test_a_refit_with_no_rows_to_validate_on_is_given_up():
    table = plant()
    table = changed(table, slice(340, None), air=table.values["air"] + 100)
    model = train(table, study(sigma=True), "auto", refit=True, effort="quick").model
    assert not model.provenance.refitted


@pytest.mark.parametrize("method", ["linear", "bp"])
def test_a_refit_does_not_learn_a_first_stop_among_the_test_rows(method):
    table = changed(plant(1000), slice(920, 960), load=0.0, air=0.0, spray=0.0, nox=0.0)
    model = train(table, method=method, refit=True).model
    result = predict(model, table)
    assert model.provenance.refitted
    assert set(result.status[920:961]) == {"no prediction"}
    assert np.nanmedian(result.results.half_width) < 30


def test_a_refit_is_given_up_if_a_fault_would_blow_up_its_intervals():
    table = changed(plant(1000), slice(920, 960), nox=5000.0)
    assert not train(table, method="boosting", refit=True).model.provenance.refitted
