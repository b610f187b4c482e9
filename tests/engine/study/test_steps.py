import numpy as np
import pytest
from plants import changed, slow_plant, some_rows, study, train

from engine.model.prediction import predict
from engine.study.preparation import prepare
from engine.study.steps import onset
from stoker.reports.targets import about_targets

PLANT, ROW = slow_plant(3300), np.arange(3300)
NOX = PLANT.values["nox"]


def history(nox, **inputs):
    return some_rows(changed(PLANT, slice(None), nox=nox, **inputs), slice(3000))


@pytest.mark.parametrize(("row", "size", "every"), [(2850, 30, 1), (1500, -30, 1), (2700, 40, 20)])
def test_a_step_is_found_and_pointed_out(row, size, every):
    prepared = prepare(history((NOX + size * (row <= ROW)).where(ROW % every == 0)), study())
    [step] = prepared.steps
    assert (step.row, step.size) == (pytest.approx(row, abs=2), pytest.approx(size, rel=0.1))
    [finding] = about_targets(prepared)
    assert ("steps up" if size > 0 else "steps down") in finding.title


@pytest.mark.parametrize(
    "nox",
    [
        NOX,
        NOX + ROW / 30,
        NOX + 40 * (ROW >= 2980),
        NOX.mask(ROW >= 2800, np.random.default_rng(0).normal(20, 0.3, 3300)),
    ],
    ids=["nothing", "drift", "too new", "dead analyser"],
)
def test_what_is_no_lasting_step(nox):
    assert prepare(history(nox), study()).steps == []


def test_a_step_that_an_input_explains_is_none():
    moved = 100.0 * (ROW >= 2800)
    table = history(NOX + 0.4 * moved, spray=PLANT.values["spray"] + moved)
    assert prepare(table, study()).steps == []


@pytest.mark.parametrize("method", ["linear", "auto"])
def test_the_refit_starts_from_the_newest_level(method):
    table = history(NOX + 30 * (ROW >= 2850))
    settings = {"effort": "quick"} if method == "auto" else {"dynamics": True}
    model = train(table, study(), method, refit=True, **settings).model
    shift = changed(some_rows(PLANT, slice(3000, None)), slice(None), nox=np.nan)
    found = predict(model, shift).estimates[0]
    assert np.mean((found.predicted - NOX[3000:])[100:]) == pytest.approx(30, abs=1.5)
    scored = train(table, study(newest_level=False), method, **settings).model
    assert model.provenance.scores == scored.provenance.scores


@pytest.mark.parametrize("seed", range(5))
def test_the_onset_is_the_least_squares_step(seed):
    rng = np.random.default_rng(seed)
    residual = rng.normal(size=80) + rng.normal(0, 2) * (np.arange(80) >= rng.integers(70))
    errors = [
        (residual[:at] ** 2).sum() + ((residual[at:] - residual[at:].mean()) ** 2).sum()
        for at in range(76)
    ]
    assert onset(residual) == (at := np.argmin(errors), pytest.approx(residual[at:].mean()))
