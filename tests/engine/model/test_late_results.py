"""A lab result corrects only the rows after it became known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plants import changed, in_autumn, plant, some_rows, study, train

from engine.base.errors import InputError
from engine.data.rows import merge, stack
from engine.data.table import Source
from engine.model.model_file import dump_model, load_model
from engine.model.prediction import predict
from engine.model.residual import _MEMORIES, _loadings
from engine.model.stream import TableStream
from engine.study.proposal import propose
from store.packing import pack_table, unpack_table

WAITS = "nox lab turnaround"
_PLANT = plant(1300)
PLANT = changed(_PLANT, slice(None), nox=_PLANT.values["nox"] + 20 * np.sin(np.arange(1300) / 60))
HISTORY, LATER = some_rows(PLANT, slice(1000)), some_rows(PLANT, slice(1000, None))


@pytest.fixture(scope="module")
def model():
    return train(HISTORY, study(real_measurements=True)).model


def with_lab(minutes, table=LATER):
    """Measured only in these rows, whose results each take so many minutes."""
    hours = pd.Series(minutes, dtype=float).reindex(table.values.index) / 60
    measured = table.values["nox"].where(hours.notna())
    return replace(table, values=table.values.assign(nox=measured, **{WAITS: hours}))


def plain_correction(model, results, minutes):
    """Row by row, the mean of the biases given the results known: a Gaussian process."""
    one = model.calibrated.calibrations[0]
    loads = _loadings((results.raw[:, 0] - one.centre) / one.spread)
    residual = results.measured[:, 0] - results.raw[:, 0]

    def covariance(a, b):
        return np.sum(
            one.residual.variances * loads[a] * loads[b] * np.exp(-abs(a - b) / _MEMORIES)
        )

    corrections = np.zeros(len(loads))
    for row in range(len(loads)):
        if known := [sample for sample, wait in minutes.items() if sample + wait < row]:
            among = np.array([[covariance(a, b) for a in known] for b in known])
            weights = np.linalg.solve(
                among + one.residual.noise * np.eye(len(known)), residual[known]
            )
            corrections[row] = weights @ [covariance(sample, row) for sample in known]
    return corrections


@pytest.mark.parametrize(
    ("minutes", "slack"),
    [
        (dict.fromkeys(range(5, 300, 40), 0), 1e-9),
        (dict.fromkeys(range(5, 300, 40), 25), 1e-9),
        (dict.fromkeys(range(5, 300, 40), 100), 1e-9),
        ({10: 150, 50: 110, 90: 70, 200: 0}, 1e-9),  # Three are reported together.
        ({10: 150, 50: 5}, 1e-9),
        ({5: 10, 45: 120, 85: 10, 125: 90, 165: 20}, 0.1),  # Overtaken among others: approximate.
    ],
)
def test_the_correction_is_that_of_a_plain_loop(model, minutes, slack):
    results = predict(model, with_lab(minutes)).results
    expected = plain_correction(model, results, minutes)
    assert np.abs(expected).max() > 2
    found = (results.corrected - results.raw)[:, 0]
    assert_allclose(found, expected, rtol=0, atol=slack * np.abs(expected).max())


def test_a_result_stays_on_its_samples_row_and_is_the_last_one_once_known(model):
    minutes = {10: 30, 100: 100, 120: 10}
    prediction, nox = predict(model, with_lab(minutes)), LATER.values["nox"]
    frame, last = prediction.frame(), prediction.results.last_measured[:, 0]
    assert frame["nox"].dropna().to_dict() == nox[[*minutes]].to_dict()
    assert frame["nox_residual"][100] == nox[100] - frame["nox_predicted"][100]
    assert_array_equal(last, np.repeat([np.nan, nox[10], nox[120]], [41, 90, 169]))


def test_a_lab_delay_is_for_values_without_a_result_time(model):
    table = with_lab({10: 5, 100: 45})
    lacking = changed(table, [100], **{WAITS: np.nan})
    found = predict(model.with_lab_delay(45 * 60), lacking).frame()
    pd.testing.assert_frame_equal(found, predict(model, table).frame())


def test_an_implausible_result_is_ignored_when_it_comes(model):
    table = with_lab({10: 30, 100: 30})
    found = predict(model, changed(table, [100], nox=table.values["nox"][100] + 150)).results
    expected = predict(model, with_lab({10: 30})).results
    assert_allclose(found.corrected, expected.corrected)
    assert_array_equal(found.last_measured, expected.last_measured)
    assert np.flatnonzero(found.reason != expected.reason).tolist() == [131]
    assert "has just come is implausible" in found.reason[131]


def test_results_that_keep_missing_raise_a_doubt_when_the_second_comes(model):
    table = changed(with_lab({10: 60, 30: 60}), [10, 30], nox=[450, 460])
    doubted = [
        "fell far outside" in one or "far from" in one for one in predict(model, table).reason
    ]
    assert np.argmax(doubted) == 91


def test_a_result_is_not_waited_for_across_an_outage(model):
    results = predict(model, some_rows(with_lab({10: 100}), np.r_[0:50, 90:300])).results
    assert_array_equal(results.corrected, results.raw)


def test_a_result_time_is_on_the_wall_clock_when_that_is_set_back(model):
    results = predict(model, in_autumn(with_lab({10: 150}), change_at=120)).results
    assert np.argmax(results.corrected != results.raw) == 10 + 150 + 60 + 1


def test_rows_are_known_again_in_a_piece_that_has_result_times(model):
    table, stream = with_lab({60: 10}), TableStream(model)
    stream.feed(
        replace(first := some_rows(table, slice(50)), values=first.values.drop(columns=WAITS))
    )
    pd.testing.assert_frame_equal(stream.feed(table).frame(), predict(model, table).frame())


def test_result_times_go_wherever_the_rows_go(model):
    table = with_lab({10: 30, 200: 45})
    early = np.arange(300) < 100
    parts = [unpack_table(pack_table(table.take(rows))) for rows in (early, ~early)]
    renamed = replace(
        table, values=table.values.rename(columns=lambda tag: tag.replace("nox", "NOX"))
    )
    for same in (stack(parts), merge([*parts, parts[0]], []), renamed):
        pd.testing.assert_frame_equal(predict(model, same).frame(), predict(model, table).frame())


def test_a_model_remembers_the_typical_turnaround_or_the_one_given():
    history = with_lab({row: 600 if row % 50 == 0 else 90 for row in range(0, 1000, 10)}, HISTORY)
    assert propose(history, ("nox",), study().split).study.inputs == study().inputs
    for given, expected in ((None, (5400,)), (60, (60,)), (0, ())):
        trained = train(history, study().model_copy(update={"lab_delay": given})).model
        assert load_model(Source("m", dump_model(trained))).cleaner.lab_delays == expected


def test_a_late_tag_is_no_input(model):
    history = replace(HISTORY, values=HISTORY.values.assign(**{"air lab turnaround": 2.0}))
    assert "lab result" in propose(history, ("nox",), study().split).left_out["air"]
    for refused in (lambda: train(history), lambda: predict(model, history)):
        with pytest.raises(InputError, match="“air” is known only when its lab result comes"):
            refused()


def test_what_cannot_wait_is_refused(model):
    forecast, late = study(horizon=3), with_lab(dict.fromkeys(range(300), 10))
    for refused in (
        lambda: train(late, forecast),
        lambda: train(HISTORY, forecast.model_copy(update={"lab_delay": 60})),
        lambda: predict(train(HISTORY, forecast).model, late),
    ):
        with pytest.raises(InputError, match="A forecast takes the target's newest value"):
            refused()
    untimed, waiting = replace(LATER, time=None), model.with_lab_delay(60)
    with pytest.raises(InputError, match="the rows have no times"):
        predict(waiting, untimed)
    assert (
        predict(waiting, changed(untimed, slice(None), nox=np.nan)).frame()["nox_predicted"].all()
    )
