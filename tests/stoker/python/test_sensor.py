import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plants import QUICK, changed, plant, quick, slow_plant
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workspaces import ENGINEER, finish

import stoker
from engine.data.table import ReadOptions, Source
from engine.study.proposal import propose, suggest_split
from engine.training.catalogue import METHODS
from engine.training.plan import make_plan
from stoker.cli import main
from stoker.studies.leaderboard import run_file
from stoker.studies.records import start_study


def framed(table):
    return pd.concat([table.time, table.values], axis=1)


ROWS = framed(plant(240))
X, Y = ROWS.drop(columns="nox"), ROWS["nox"]


@pytest.fixture(scope="module")
def sensor():
    return stoker.SoftSensor("linear").fit(X, Y)


@pytest.fixture
def exports(tmp_path, monkeypatch):
    """A history and a shift with units, a row counter, status words, a sentinel and a stop."""
    rows = framed(changed(slow_plant(1100), slice(300, 330), load=0.0, air=0.0, nox=0.0))
    rows = rows.round(dict.fromkeys(rows.columns[1:], 3))
    rows = rows.set_axis(["Time", "Load (MW)", "O2 (%)", "Spray", "NOx (mg/m3)"], axis=1).astype(
        object
    )
    rows.iloc[[50, 950], 2], rows.iloc[[70, 970], 3] = "Bad", -9999
    rows.insert(0, "No.", range(1, len(rows) + 1))
    monkeypatch.chdir(tmp_path)
    rows[:900].to_excel("history.xlsx", index=False)
    rows[900:].to_excel("shift.xlsx", index=False)
    return tmp_path


@pytest.mark.parametrize(("method", "repeats"), [("auto", 1), ("degwo-bp", 2), ("linear", 1)])
def test_the_pages_the_command_line_and_python_give_one_model(workspace, exports, method, repeats):
    settings = quick(method)
    sources = [Source("history.xlsx", (exports / "history.xlsx").read_bytes())]
    table = workspace.preview(sources, ReadOptions())
    study = propose(table, ("NOx",), suggest_split(table)).study
    study_id = start_study(workspace, ENGINEER, sources, table, study)
    job = workspace.jobs.submit(ENGINEER, study_id, [make_plan(method, settings, repeats)])[-1]
    finish(workspace, study_id)
    (exports / "pages.stoker").write_bytes(run_file(workspace, job.id))

    options = [f"--{name}={value}" for name, value in (settings | {"repeats": repeats}).items()]
    command = f"train history.xlsx --target NOx --method {method} --out command.stoker"
    subprocess.run([sys.executable, "-m", "stoker", *command.split(), *options], check=True)
    assert main(["predict", "command.stoker", "shift.xlsx", "--out", "result.csv"]) == 0

    history, shift = stoker.read("history.xlsx"), stoker.read("shift.xlsx")
    python = stoker.SoftSensor(method, repeats=repeats, **settings)
    result = python.fit(history.drop(columns="NOx"), history["NOx"]).result(shift)
    assert python.model_.provenance.refitted
    for name in ("pages", "command"):
        assert result.equals(stoker.load(f"{name}.stoker").result(shift)), name
    written = pd.read_csv("result.csv", parse_dates=["Time"]).fillna({"reason": ""})
    pd.testing.assert_frame_equal(result, written, check_dtype=False)


def test_a_frame_straight_from_pandas_gives_the_same_model(exports):
    def predictions(read):
        history = read("history.xlsx")
        sensor = stoker.SoftSensor("linear").fit(history.iloc[:, :-1], history.iloc[:, -1])
        return sensor.predict(read("shift.xlsx"))

    def with_text_times(name):
        return pd.read_excel(name).astype({"Time": str})

    for read in (
        pd.read_excel,
        with_text_times,
        lambda name: pd.read_excel(name, index_col="Time"),
    ):
        assert_array_equal(predictions(read), predictions(stoker.read))


@pytest.mark.parametrize("method", [name for name in METHODS if name != "persistence"])
def test_every_method_works_in_scikit_learn(method):
    x = X.drop(columns="Time").to_numpy()
    sensor = stoker.SoftSensor(method, order="shuffled", shares="70/15/15", jobs=1, **QUICK)
    scores = cross_val_score(make_pipeline(StandardScaler(), sensor), x, Y.to_numpy(), cv=2)
    # A swarm of eight that moves four times, with no refiner after it, learns next to nothing.
    assert scores.min() > (-1 if method == "mean" or "wnn" in method else 0.5)


def test_settings_survive_cloning_and_can_be_searched():
    sensor = stoker.SoftSensor("elm", hidden=3, exclude=["spray"], jobs=1)
    assert clone(sensor).get_params() == sensor.get_params()
    assert "hidden=3" in repr(sensor)
    search = GridSearchCV(sensor, {"hidden": [1, 30], "exclude": [()]}, cv=2).fit(X, Y)
    assert (
        search.best_params_["hidden"]
        == 30
        == search.best_estimator_.model_.provenance.settings["hidden"]
    )
    assert sensor.get_params()["hidden"] == 3


def test_what_goes_into_service_has_learned_from_the_newest_rows():
    """Only the newest tenth shows what spray does."""
    rows = framed(plant(1000))
    rows.loc[:899, "spray"] = np.random.default_rng(0).normal(0, 1e-3, 900)
    rows["nox"] = rows["load"] - 2 * rows["spray"] + np.random.default_rng(1).normal(size=1000)
    x, y = rows.drop(columns="nox"), rows["nox"]
    for refit, works in ((True, True), (False, False)):
        sensor = stoker.SoftSensor("linear", refit=refit, include="load").fit(x, y)
        assert (np.std(sensor.predict(x[900:]) - y[900:]) < 1.2) == works


def test_a_result_keeps_the_index_the_zone_and_its_columns(sensor):
    local = ROWS.assign(Time=ROWS["Time"].dt.tz_localize("Asia/Shanghai"))[100:]
    local.loc[:149, "nox"] = np.nan
    stream = sensor.stream()
    pieces = [
        stream.feed(local[start:stop]) for start, stop in ((0, 0), (0, 1), (1, 30), (30, None))
    ]
    assert len({tuple(piece.columns) for piece in pieces}) == 1
    pd.testing.assert_frame_equal(pd.concat(pieces), whole := sensor.result(local), rtol=1e-9)
    assert whole["Time"].equals(local["Time"])


def test_several_targets_and_a_forecast():
    both = stoker.SoftSensor("linear").fit(X.drop(columns="air"), ROWS[["nox", "air"]])
    assert both.predict(X.drop(columns="air")).shape == (240, 2)
    rows = framed(slow_plant(800))
    forecast = stoker.SoftSensor("persistence", horizon=3).fit(rows, rows["nox"])
    assert_allclose(forecast.predict(rows), rows["nox"])
    change = rows["nox"].diff(3)
    assert forecast.score(rows, rows["nox"]) == pytest.approx(
        1 - (change**2).mean() / rows["nox"][3:].var(ddof=0)
    )


def test_a_sensor_can_be_pickled_and_loaded_for_arrays(sensor, tmp_path):
    sensor.save(tmp_path / "model.stoker")
    loaded, x = stoker.load(tmp_path / "model.stoker"), X.drop(columns="Time").to_numpy()
    for other in (loaded, pickle.loads(pickle.dumps(sensor)), clone(loaded).fit(X, Y)):
        assert_allclose(other.predict(x), sensor.predict(X))


def test_the_callers_rows_are_left_as_they_were(sensor):
    rows = X.assign(air=X["air"].mask(X.index == 5, -9999))
    before = rows.copy()
    assert "“air” has no good value" in sensor.result(rows)["reason"][5]
    stoker.SoftSensor("linear").fit(rows, Y)
    pd.testing.assert_frame_equal(rows, before)


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({"method": "magic"}, X, "There is no method called “magic”"),
        ({"hiden": 3}, X, "There is no setting “hiden”. The nearest are: hidden"),
        ({"method": "bp", "hidden": 0}, X, "“hidden” cannot be “0”"),
        ({"exclude": "coal"}, X, "There is no tag “coal”"),
        ({"limit": {"air": 3}}, X, "Write “air=3” as TAG=LOW:HIGH"),
        ({}, ROWS, "“nox” cannot be both a target and an input"),
        ({}, X[:100], "100 rows of inputs, but 240"),
        ({}, X.assign(Date="2024-03-01"), "“Time”, “Date” all look like times"),
        ({}, X.assign(Time="01/03/2024"), "not in ISO form"),
        ({}, pd.concat([X, X["air"]], axis=1), "Several columns are named “air”"),
        ({}, np.zeros(240), "an array of rows by columns"),
    ],
)
def test_bad_input_names_its_cause(options, rows, message):
    with pytest.raises(stoker.InputError, match=message):
        stoker.SoftSensor(**{"method": "linear"} | options).fit(rows, Y)


def test_bad_rows_to_predict_name_their_cause(sensor):
    with pytest.raises(NotFittedError):
        stoker.SoftSensor().predict(X)
    with pytest.raises(stoker.InputError, match="no column for “load”"):
        sensor.predict(X.drop(columns="load"))
    with pytest.raises(stoker.InputError, match="have 2 columns, but the model learned from 3"):
        sensor.predict(np.zeros((5, 2)))


def test_a_changed_unit_is_refused(exports):
    history = stoker.read("history.xlsx")
    sensor = stoker.SoftSensor("linear").fit(history.drop(columns="NOx"), history["NOx"])
    with pytest.raises(stoker.InputError, match="“Load” is in kW here"):
        sensor.predict(pd.read_excel("shift.xlsx").rename(columns={"Load (MW)": "Load (kW)"}))


def test_the_manuals_examples_run_beside_a_users_own_store_and_pages(exports):
    (exports / "store.py").write_text("MINE = 1")
    (exports / "pages").mkdir()
    (exports / "pages" / "home.py").write_text("MINE = 2")
    page = (stoker.ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    checks = """
import sys, store, pages.home
assert (store.MINE, pages.home.MINE) == (1, 2)
assert not {"duckdb", "streamlit"} & sys.modules.keys()
assert len(trusted) > 100
"""
    (exports / "mine.py").write_text("\n".join([*examples, checks]), encoding="utf-8")
    subprocess.run([sys.executable, "mine.py"], check=True)
    subprocess.run([sys.executable, "-m", "stoker", "reset-password", "--help"], check=True)


def test_a_users_own_engine_is_not_hidden(tmp_path):
    (tmp_path / "engine.py").write_text("MINE = 1")
    script = "import stoker, engine; print(engine.MINE); stoker.read"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (
        done.stdout.strip() == b"1" and b"ImportError: Stoker needs the module name" in done.stderr
    )


def test_help_loads_no_library():
    script = "import sys, stoker.cli; print({'numpy', 'pandas', 'sklearn'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"


def test_a_second_column_of_times_in_a_file_is_only_a_label(tmp_path):
    ROWS.assign(Reported=ROWS["Time"] + pd.Timedelta("4h")).to_csv(tmp_path / "a.csv", index=False)
    rows = stoker.read(tmp_path / "a.csv")
    sensor = stoker.SoftSensor("linear").fit(rows.drop(columns="nox"), rows["nox"])
    assert list(sensor.result(rows).columns[:5]) == [
        "Time",
        "load",
        "air",
        "spray",
        "nox_predicted",
    ]


def test_a_loaded_sensor_trains_again_as_it_was_trained(tmp_path):
    options = {"exclude": "spray", "limit": {"air": (None, 5.9)}, "fill_rows": 2, "refit": False}
    (sensor := stoker.SoftSensor("linear", **options).fit(X, Y)).save(tmp_path / "a.stoker")
    assert_array_equal(
        clone(stoker.load(tmp_path / "a.stoker")).fit(X, Y).predict(X), sensor.predict(X)
    )


def test_a_target_sorted_apart_from_its_inputs_is_refused(sensor):
    for call in (stoker.SoftSensor("linear").fit, sensor.score):
        with pytest.raises(stoker.InputError, match="same index in another order"):
            call(X, Y.sort_values())


@pytest.mark.parametrize(
    "index",
    [
        lambda time: pd.MultiIndex.from_arrays([["A"] * len(time), time]),
        lambda time: pd.PeriodIndex(time, freq="min"),
        lambda time: pd.Index(time.astype(str)).rename(None),
        lambda time: pd.Index(time.astype("timestamp[ms][pyarrow]")),
    ],
)
def test_the_time_may_be_any_kind_of_index(sensor, index):
    newest_first = ROWS[::-1]
    indexed = newest_first.drop(columns="Time").set_axis(index(newest_first["Time"]))
    assert_array_equal(sensor.predict(indexed), sensor.predict(newest_first))
    with pytest.raises(stoker.InputError, match="all look like times"):
        sensor.predict(indexed.assign(Day="2024-03-01"))


def test_a_categorical_column_of_codes_holds_states():
    codes = pd.Series(np.arange(240) % 3)
    sensor = stoker.SoftSensor("linear").fit(
        X.assign(coal=codes.astype("category")), Y + 500 * (codes == 1)
    )
    change = sensor.predict(X.assign(coal=1.0)) - sensor.predict(X.assign(coal=2))
    assert_allclose(change, 500, rtol=0.02)
