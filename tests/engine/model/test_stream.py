"""Rule 9: the same rows give the same result whole, in pieces, and however often they are sent."""

import pickle
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from plants import INPUTS, changed, in_autumn, quick, slow_plant, some_rows, study, train

from engine.base.errors import InputError
from engine.data.state import State
from engine.data.table import Source
from engine.data.turnaround import is_turnaround, turnaround_of
from engine.model.arrivals import LONGEST_WAIT
from engine.model.matching import by_model_names
from engine.model.prediction import advance, predict
from engine.model.stream import TableStream, dump_state, load_state
from engine.study.definition import Delay
from engine.study.recipe import Range

ROWS = 300
_PLANT = slow_plant(1200, drift=5)
_PLANT = changed(_PLANT, slice(None), air=_PLANT.values["air"] + np.sin(np.arange(1200)) / 50)
PLANT = replace(
    _PLANT,
    values=_PLANT.values.assign(
        mill=pd.Series(np.where(np.arange(1200) // 40 % 2, "On", "Off"), dtype="str"),
        co=_PLANT.values["nox"] / 3 + _PLANT.values["spray"],
    ),
)
HISTORY, LATER = some_rows(PLANT, slice(900)), some_rows(PLANT, slice(900, None))
RULES = {"running": (Range(tag="load", low=100),), "limits": (Range(tag="air", high=500),)}
RULES |= {"real_measurements": True}
KINDS = {
    "auto": ("auto", study(inputs=(*INPUTS, "mill"), **RULES)),
    "network": ("degwo-bp", study(**RULES)),
    "wavelet folds": ("wnn", study(shares="5-fold", **RULES)),
    "trees without filling": ("boosting", study(fill="drop", **RULES)),
    "means": ("fln", study(mean_rows=4, fill_rows=8, **RULES)),
    "given delays": ("linear", study(delays=(Delay(tag="air", dead_time=90, response_time=3),))),
    "two targets": ("elm", study(**RULES).model_copy(update={"targets": ("nox", "co")})),
    "forecast": ("linear", study(horizon=5, **RULES)),
    "samples": ("auto", study(order="shuffled", **RULES)),
    "doubted and bounded": ("mean", study(bounds=(Range(tag="nox", low=125),), **RULES)),
    "no times": ("linear", study(**RULES)),
}


@cache
def model_of(kind):
    method, definition = KINDS[kind]
    history = replace(HISTORY, time=None) if kind == "no times" else HISTORY
    options = quick(method) | ({} if method in ("auto", "mean") else {"dynamics": True})
    return train(history, definition, method, **options).model


def rough(rng, kind):
    """The later rows with gaps, stops, outages, jitter, wild values and sparse lab values.

    For some stretches the target is held, drawn between samples, on test gas or far off.
    """
    values = LATER.values.copy()

    def stretches(count, longest):
        starts, lengths = rng.integers(ROWS, size=count), rng.integers(1, longest, count)
        return np.isin(np.arange(ROWS), np.concatenate(list(map(range, starts, starts + lengths))))

    if kind != "forecast":
        for target in ("nox", "co"):
            lab = values[target].where(rng.random(ROWS) < rng.choice([0.05, 0.3, 1]))
            values[target] = lab.ffill(limit=2) if rng.random() < 0.3 else lab
    lab = LATER.values["nox"].where(np.arange(ROWS) % rng.integers(2, 25) == 0)
    for filled in (lab.ffill(), lab.interpolate()):
        values["nox"] = values["nox"].mask(stretches(1, 90), filled)
    values["nox"] = values["nox"].mask(stretches(2, 20), rng.normal(rng.choice([0, 400]), 1, ROWS))
    values.loc[stretches(1, 200) & (rng.random() < 0.3), "nox"] += 600
    values.loc[stretches(3, 3), "nox"] += rng.choice([30, 9000])
    values.loc[stretches(1, 60), "air"] = 4.0
    values.loc[stretches(2, 3), "air"] = rng.choice([60, 600])
    values.loc[stretches(2, 20), "load"] = 0
    for tag in (*INPUTS, "mill"):
        values.loc[stretches(2, 9) | (stretches(1, 50) & (rng.random() < 0.3)), tag] = np.nan
    if kind == "no times":
        return replace(LATER, values=values, time=None)
    minutes = rng.choice([1, 0.1, 0.9, 3, 45], ROWS, p=[0.85, 0.03, 0.05, 0.06, 0.01])
    minutes[stretches(1, 8)] = rng.choice([2, 4])
    minutes[stretches(2, 120)] = 1
    time = LATER.time[0] + pd.to_timedelta((minutes.cumsum() * 60).round(), "s").as_unit("ms")
    return replace(LATER, values=values, time=pd.Series(time, name="Time").mask(stretches(2, 6)))


def with_late_results(rng, model, table):
    """Some results have times of their own, in any order, and the others take a usual time."""
    hours = {
        turnaround_of(tag.name): np.where(
            rng.random(ROWS) < rng.choice([0, 0.5, 1]),
            rng.integers(1, rng.choice([3, 40, 400]), ROWS) / 60,
            np.nan,
        )
        for tag in model.cleaner.targets
    }
    table = replace(table, values=table.values.assign(**hours))
    return model.with_lab_delay(60 * rng.choice([0, 1, 7, 50])), table


def cuts(rng):
    """Pieces of many sizes, with a run of single rows."""
    singles = rng.integers(ROWS - 15) + np.arange(15)
    return pairwise(np.unique([0, *rng.integers(ROWS, size=rng.integers(1, 20)), *singles, ROWS]))


def assert_same(found, expected, forecast=False):
    for name, array in vars(expected).items():
        if array.dtype.kind != "f":
            assert_array_equal(getattr(found, name), array, name)
        elif not (forecast and name == "measured"):  # An outcome may lie in a later piece.
            assert_allclose(getattr(found, name), array, rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(seed=st.integers(0, 2**32))
def test_any_pieces_give_the_result_of_the_whole(kind, seed):
    model, rng = model_of(kind), np.random.default_rng(seed)
    table = by_model_names(model, rough(rng, kind))
    whole, state = predict(model, table), State()
    for start, stop in cuts(rng):
        state, piece = advance(model, state, some_rows(table, slice(start, stop)))
        assert_same(piece.results, whole.results[start:stop], kind == "forecast")
        assert piece.moments().equals(whole.moments()[start:stop].reset_index(drop=True))
        if rng.random() < 0.3:
            state = load_state(Source("state", dump_state(state, "model")), "model")


LATE_KINDS = ["auto", "means", "two targets", "doubted and bounded"]


@pytest.mark.parametrize("kind", LATE_KINDS)
@settings(max_examples=4)
@given(seed=st.integers(0, 2**32))
def test_any_pieces_give_the_result_of_the_whole_with_late_results(kind, seed):
    rng = np.random.default_rng(seed)
    model, table = with_late_results(rng, model_of(kind), rough(rng, kind))
    if rng.random() < 0.3:
        table = in_autumn(table, change_at=120)
    whole, state = predict(model, table).results, State()
    for start, stop in cuts(rng):
        piece = some_rows(table, slice(start, stop))
        blank = [tag for tag in piece.tags if is_turnaround(tag) and not piece.values[tag].count()]
        piece = by_model_names(model, replace(piece, values=piece.values.drop(columns=blank)))
        state, found = advance(model, state, piece)
        assert_same(found.results, whole[start:stop])
        if rng.random() < 0.3:
            state = load_state(Source("state", dump_state(state, "model")), "model")


@pytest.mark.parametrize("kind", LATE_KINDS)
@settings(max_examples=4)
@given(seed=st.integers(0, 2**32))
def test_a_result_changes_no_row_until_it_is_known(kind, seed):
    rng = np.random.default_rng(seed)
    model, table = with_late_results(rng, model_of(kind), rough(rng, kind))
    before, measured = predict(model, table).results, table.values["nox"]
    hours = table.values[turnaround_of("nox")]
    usual = max(model.cleaner.lab_delays, default=0) / 3600
    known = table.time + pd.to_timedelta(hours.fillna(usual), "h").dt.round("ms")
    late = (known > table.time)[table.time.notna()]
    # A repeat that is known at once would give the result away.
    repeated = (measured[late.index].diff(-1) == 0) & ~late.shift(-1, fill_value=True)
    for row in rng.permutation(late.index[late & measured[late.index].notna() & ~repeated])[:3]:
        other = changed(table, [row], nox=measured[row] + rng.choice([-2, 30, 9000]))
        after, rows = predict(model, other).results, (table.time <= known[row]).to_numpy()
        assert_array_equal(after.status[rows], before.status[rows])
        for name in ("corrected", "half_width", "last_measured"):
            assert_allclose(getattr(after, name)[rows], getattr(before, name)[rows], 1e-12, 0)


def test_awaited_results_do_not_grow_the_state_and_leave_nothing_behind():
    model, table = model_of("given delays"), slow_plant(LONGEST_WAIT + 2000)

    def size(seconds, rows):
        state = advance(model.with_lab_delay(seconds), State(), some_rows(table, slice(rows)))[0]
        return sum(array.nbytes for array in state.arrays().values())

    assert size(4 * 3600, 1000) == size(4 * 3600, 3000) < size(0, 3000) + 30_000
    assert size(1e9, LONGEST_WAIT + 1000) == size(1e9, LONGEST_WAIT + 2000)
    rows = changed(some_rows(table, slice(100)), slice(50, None), nox=np.nan)
    prompt, late = (advance(model.with_lab_delay(wait), State(), rows)[0] for wait in (0, 600))
    assert late.arrays().keys() == prompt.arrays().keys()


@pytest.mark.parametrize("kind", ["auto", "means", "samples"])
@settings(max_examples=8)
@given(seed=st.integers(0, 2**32))
def test_rows_that_are_sent_again_get_their_first_result(kind, seed):
    model, rng = model_of(kind), np.random.default_rng(seed)
    table, stream = rough(rng, kind), TableStream(model)
    whole = predict(model, table).results
    for start, stop in cuts(rng):
        for _repeat in range(rng.integers(1, 3)):
            rows = rng.permutation(np.arange(max(0, start - rng.choice([0, 1, 50])), stop))
            assert_same(stream.feed(some_rows(table, rows)).results, whole[rows])
            if rng.random() < 0.2:  # A restart.
                saved, stream = stream.dump("model"), TableStream(model)
                stream.load(Source("state", saved), "model")


@pytest.mark.parametrize("kind", ["auto", "means", "forecast"])
@pytest.mark.parametrize("seed", range(2))
def test_the_repeated_hour_follows_the_first_whole_or_in_pieces(kind, seed):
    model, rng = model_of(kind), np.random.default_rng(seed)
    table = by_model_names(model, rough(rng, kind))
    expected = predict(model, replace(table, time=LATER.time)).results
    table, state, stream = in_autumn(table, change_at=120), State(), TableStream(model)
    assert_same(predict(model, table).results, expected)
    for start, stop in pairwise(np.unique([0, *rng.integers(ROWS, size=9), *range(117, 123), 300])):
        state, piece = advance(model, state, some_rows(table, slice(start, stop)))
        assert_same(piece.results, expected[start:stop], kind == "forecast")
        state = load_state(Source("state", dump_state(state, "model")), "model")
        resent = slice(max(0, start - rng.choice([0, 1, 50, 100])), stop)
        found = stream.feed(some_rows(table, resent)).results
        assert_same(found, expected[resent], kind == "forecast")


def test_a_model_that_learned_without_times_takes_its_step_from_the_first_rows():
    model, table = model_of("no times"), some_rows(LATER, np.r_[0:100, 200:300])
    whole, stream = predict(model, table).results, TableStream(model)
    for rows in (slice(0, 1), slice(1, 2), slice(2, 100), slice(100, 101), slice(101, 200)):
        assert_same(stream.feed(some_rows(table, rows)).results, whole[rows])


def test_a_stream_gets_over_a_row_with_a_mistyped_year():
    model, stream = model_of("auto"), TableStream(model_of("auto"))
    stream.feed(replace(first := some_rows(LATER, [0]), time=first.time + pd.Timedelta(days=3650)))
    found = [stream.feed(some_rows(LATER, [row])) for row in (1, 2, 3)]
    assert ["came after later rows" in one.reason[0] for one in found] == [True, True, False]
    rest = stream.feed(some_rows(LATER, slice(4, None))).results
    assert_same(rest, predict(model, some_rows(LATER, slice(3, None))).results[1:])


def test_a_late_row_is_flagged_and_changes_nothing():
    model = model_of("auto")
    table, stream = some_rows(LATER, np.r_[0:150, 151:300]), TableStream(model)
    stream.feed(some_rows(table, slice(200)))
    late = stream.feed(some_rows(LATER, [150]))
    assert (late.status[0], "came after later rows" in late.reason[0]) == ("caution", True)
    rest = stream.feed(some_rows(table, slice(200, None)))
    assert_same(rest.results, predict(model, table).results[200:])


def test_a_step_leaves_the_state_that_it_was_given():
    model = model_of("auto")
    state = advance(model, State(), some_rows(LATER, slice(100)))[0]
    before = dump_state(state, "")
    advance(model, state, changed(some_rows(LATER, slice(100, None)), [3], air=60.0))
    assert dump_state(state, "") == before


def test_the_state_is_small_and_does_not_grow():
    stream, table = TableStream(model_of("auto")), changed(slow_plant(30_000), [100], air=60.0)
    table, sizes = replace(table, values=table.values.assign(mill="On")), []
    for start in range(0, 30_000, 10_000):
        stream.feed(some_rows(table, slice(start, start + 10_000)))
        sizes.append((len(dump_state(stream.state, "")), len(pickle.dumps(stream))))
    assert sizes[1][0] == sizes[2][0] < 100_000
    assert sizes[2][1] < 1.05 * sizes[1][1]


def test_rows_with_and_without_times_are_not_mixed():
    stream = TableStream(model_of("no times"))
    stream.feed(some_rows(LATER, slice(5)))
    with pytest.raises(InputError, match="Some rows have times and others none"):
        stream.feed(replace(some_rows(LATER, [5]), time=None))


@pytest.mark.parametrize("content", [b"", dump_state(State(), "another model")])
def test_a_state_that_is_damaged_or_another_models_is_refused(content):
    with pytest.raises(InputError, match="“state” is damaged, or holds the state of another"):
        load_state(Source("state", content), "model")
