import numpy as np
import pandas as pd
import pytest
from plants import changed, lagged, slow_plant, study, train
from scipy.signal import lfilter

from engine.data.split import Part
from engine.data.table import Table
from engine.data.timeline import Timeline
from engine.features.discovery import Discovery, excerpt
from engine.features.filters import Response, Term
from engine.features.regression import select_forward
from engine.features.training_set import TrainingSet
from engine.model.prediction import predict
from engine.study.definition import Delay
from engine.study.preparation import prepare
from stoker.reports.delays import delay_sentence, find_delays


@pytest.mark.parametrize("seed", range(4))
def test_planted_dead_times_are_recovered_despite_drift(seed):
    found = find_delays(prepare(slow_plant(seed=seed, drift=5), study()), 0)
    assert {delay.tag: (delay.dead_time, delay.response_time) for delay in found} == {
        "air": (7, 0),
        "load": (pytest.approx(20, abs=1), pytest.approx(8, abs=2)),
    }


@pytest.mark.parametrize("delays", [(), (Term(1, Response(5000, 100)),)])
def test_an_excerpt_gives_the_features_of_the_whole_history(delays):
    x = np.random.default_rng(0).normal(size=(40_000, 3)).cumsum(axis=0)
    y = np.roll(x[:, :1], 40) * x[:, 1:2]
    whole = TrainingSet(x, y, Timeline.of_clock(np.arange(40_000.0)), [], delays)
    rows = np.r_[15_000:16_000, 35_000:36_000]
    features = Discovery(whole, rows).staged_features(0, depth=3)
    part, places = excerpt(whole, rows)
    assert len(part.x) < 25_000
    found = features.views(part.x, part.timeline, places)
    for name, view in features.views(x, whole.timeline, rows).items():
        np.testing.assert_allclose(found[name], view, atol=1e-4)


def with_dead_times(air, load, seed=0):
    table = slow_plant(5000, seed)
    tags, noise = table.values, np.random.default_rng(seed).normal(size=5000)
    nox = 10 * lagged(tags["air"], air, 0) + 0.1 * lagged(tags["load"], load, 8) + noise
    return changed(table, slice(None), nox=nox)


@pytest.mark.parametrize(("air", "load"), [(67, 20), (100, 3), (7, 300), (611, 150)])
def test_long_dead_times_are_found(air, load):
    found = find_delays(prepare(with_dead_times(air, load, seed=air), study()), 0)
    assert {delay.tag: (delay.dead_time, delay.response_time) for delay in found} == {
        "air": (air, 0),
        "load": (pytest.approx(load, abs=1), pytest.approx(8, abs=2)),
    }


def test_a_model_uses_a_long_dead_time_and_warms_up_for_as_long():
    model = train(with_dead_times(400, 20), dynamics=True).model
    assert model.provenance.metrics("nox", Part.TEST).rmse < 1.5
    reasons = predict(model, with_dead_times(400, 20, seed=1)).reason
    assert "warming up" in reasons[380]
    assert "warming up" not in reasons[450]


@pytest.mark.parametrize("seed", range(3))
def test_no_delay_is_told_without_skill(seed):
    wandering = np.random.default_rng(seed).normal(size=2500).cumsum()
    table = changed(slow_plant(seed=seed), slice(None), nox=wandering)
    assert find_delays(prepare(table, study()), 0) == []


def test_a_delay_is_told_in_minutes():
    sentence = delay_sentence("NOx", Delay(tag="O2", dead_time=3), step=60)
    assert sentence == "“NOx” follows “O2” after about 3 min."


def error_on_test_rows(definition, **settings):
    model = train(slow_plant(), definition, **settings).model
    return model.provenance.metrics("nox", Part.TEST).rmse


def test_any_method_can_use_the_delays():
    assert error_on_test_rows(study()) > 10
    assert error_on_test_rows(study(), dynamics=True) < 1.3
    assert error_on_test_rows(study(), method="fln", dynamics=True) < 1.5


def test_the_engineers_delay_stands_even_when_it_is_wrong():
    right, wrong = (study(delays=(Delay(tag="air", dead_time=rows),)) for rows in (7, 40))
    assert (
        error_on_test_rows(right, dynamics=True)
        < 1.3
        < 5
        < error_on_test_rows(wrong, dynamics=True)
    )


def test_selection_finds_three_causes_among_hundreds_of_collinear_tags():
    rng = np.random.default_rng(0)
    lines = rng.normal(size=(500, 4)) @ rng.normal(size=(4, 120)) + rng.normal(size=(500, 120))
    target = lines[[5, 77, 300]].sum(axis=0) + rng.normal(0, 0.1, 120)
    assert {5, 77, 300} <= set(chosen := select_forward(lines.astype(np.float32), target, 24, 1))
    assert len(chosen) < 10


def test_no_delay_is_told_for_a_tag_that_only_wanders_alongside():
    rng = np.random.default_rng(3)
    x = lfilter([0.14], [1, -0.99], rng.normal(size=(30_000, 20)), axis=0)
    y = np.roll(x[:, 0], 5) + np.tanh(x[:, 1] * x[:, 2]) + rng.normal(0, 0.1, len(x))
    values = pd.DataFrame(x).add_prefix("tag ")
    prepared = prepare(Table(values.assign(nox=y)), study(inputs=tuple(values)))
    first, *others = find_delays(prepared, 0)
    assert (first.tag, first.dead_time) == ("tag 0", 5)
    assert {delay.tag for delay in others} <= {"tag 1", "tag 2"}
