"""A changed model file is refused, or else it works."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plants import as_csv, quick, slow_plant, study, train

from engine.analysis.figures import Answer
from engine.base.errors import InputError
from engine.data.table import Source
from engine.model.archive import pack, unpack
from engine.model.model_file import dump_model, load_model
from engine.model.prediction import predict
from engine.model.trust import Status
from engine.reading import read_shift
from engine.study.recipe import Range
from stoker.workbooks.result import result_csv, result_workbook

GONE = object()
VALUES = [
    GONE,
    None,
    0,
    -1,
    1,
    7,
    10**9,
    10**30,
    1e-300,
    1e300,
    np.nan,
    "",
    "load",
    "array_0",
    [],
    {},
]
ARRAY_CHANGES = {
    "empty": lambda a: a[:0],
    "first": lambda a: a[:1],
    "shorter": lambda a: a[..., :-1],
    "scalar": lambda a: np.array(1.0),
    "column": lambda a: a[..., None],
    "row": lambda a: a[None],
    "reversed": lambda a: a[::-1],
    "negative": lambda a: -a,
    "zero": lambda a: 0 * a,
    **{kind: lambda a, kind=kind: a.astype(kind) for kind in ("?", "u1", "i8", "f2", "f8", "c16")},
    **{
        f"last is {value}": lambda a, value=value: np.append(a.ravel()[:-1], value).reshape(a.shape)
        for value in (np.nan, np.inf, 1e300, 0, -1, 3, 10**6, -(10**6))
    },
}


def unit(rows, seed=0):
    table = slow_plant(rows, seed)
    mill = np.where(np.arange(rows) // 7 % 3, "on", "off")
    return replace(table, values=table.values.assign(mill=mill, co=table.values["air"] ** 2))


def trained():
    inputs, limits = ("load", "air", "mill"), (Range(tag="air", low=0),)
    running = (Range(tag="spray", low=-1),)
    plain = study(inputs=inputs, limits=limits, running=running)
    studies = {
        "boosting": plain.model_copy(update={"targets": ("nox", "co")}),
        "elm": study(horizon=3),
        "auto": plain,
    }
    table = unit(500)
    return [
        unpack(dump_model(train(table, one, method, **quick(method)).model))
        for method, one in studies.items()
    ]


@pytest.fixture(scope="module")
def models():
    return trained()


def places(node, path=()):
    yield path
    if isinstance(node, dict | list):
        for step in node if isinstance(node, dict) else range(len(node))[:3]:
            yield from places(node[step], (*path, step))


def with_value(description, path, value):
    node = description = copy.deepcopy(description)
    for step in path[:-1]:
        node = node[step]
    if value is GONE:
        del node[path[-1]]
    else:
        node[path[-1]] = value
    return description


SHIFT = as_csv(unit(40, seed=1))


def refused_or_works(description, arrays):
    try:
        model = load_model(Source("m.stoker", pack(description, arrays)))
        prediction = predict(model, read_shift([SHIFT], model.reading))
    except InputError:
        return False
    answered = ~prediction.rows(Status.NO_PREDICTION)
    for one in prediction.estimates:
        assert np.isfinite([one.low[answered], one.high[answered]]).all()
        assert (one.low <= one.high)[answered].all()
    result_csv(prediction)
    result_workbook([Answer("m", prediction)], ["shift.csv"])
    return True


def test_the_unchanged_files_work(models):
    assert all(refused_or_works(*model) for model in models)


@settings(max_examples=60)
@given(st.data())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_changed_field(models, data):
    description, arrays = models[data.draw(st.integers(0, len(models) - 1))]
    path = data.draw(st.sampled_from(list(places(description))[1:]))
    refused_or_works(with_value(description, path, data.draw(st.sampled_from(VALUES))), arrays)


@settings(max_examples=60)
@given(st.data(), st.sampled_from(list(ARRAY_CHANGES)))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_changed_array(models, data, change):
    description, arrays = models[data.draw(st.integers(0, len(models) - 1))]
    name = data.draw(st.sampled_from(list(arrays)))
    refused_or_works(description, arrays | {name: ARRAY_CHANGES[change](arrays[name])})


@pytest.mark.parametrize(
    ("field", "change"),
    [
        *(("links", f"last is {value}") for value in (0, -1, 10**6, -(10**6))),
        *(("columns", f"last is {value}") for value in (-1, 10**6)),
        ("roots", "f8"),
        ("thresholds", "last is nan"),
        ("leaves", "last is inf"),
        ("leaves", "shorter"),
    ],
)
def test_a_broken_branch_is_refused_though_few_rows_reach_it(models, field, change):
    description, arrays = models[0]
    team = description["model"]["outlook"]["estimator"]["teams"][0]
    name = team["members"][0]["predictor"][field]
    assert not refused_or_works(description, arrays | {name: ARRAY_CHANGES[change](arrays[name])})
