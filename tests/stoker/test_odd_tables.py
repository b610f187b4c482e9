"""Seeded odd tables and option mixes end in a whole result or in one refusal, with no warning."""

import numpy as np
import pandas as pd
import pytest
from plants import quick

from stoker.cli import main

METHODS = ("linear", "boosting", "degwo-bp", "wnn", "ilso-fln", "gdga-bp", "igwo-bp")
OPTIONS = {
    "--target z": 0.25,
    "--order shuffled": 0.1,
    "--horizon 2": 0.2,
    "--mean-rows 2": 0.15,
    "--shares 70/15/15": 0.4,
    "--fill interpolate": 0.2,
    "--dynamics --delay a=2:3": 0.4,
    "--sigma --spikes --frozen": 0.2,
    "--refit": 0.3,
}


def odd_table(rng):
    count = rng.choice([25, 60, 150])
    rows, (a, b, c, noise) = np.arange(count), rng.normal(size=(4, count))
    frame = pd.DataFrame({"a": a, "b": b.cumsum(), "c": c, "y": 2 * a + noise, "z": c**2 + b})
    for tag in rng.choice(frame.columns, 2, replace=False):
        column = frame[tag]
        frame[tag] = [
            column * 1e15,
            column * 1e-15,
            column + 1e9,
            column.mask(rows > rng.integers(count), 0.1),
            column.mask(rng.random(count) < 0.2),
            column.mask(rows == rng.integers(count), 1e12),
        ][rng.integers(6)]
    seconds = [
        np.full(count, 7 * 86_400),
        rng.integers(1, 200, count),
        np.where(rng.random(count) < 0.1, 3600, 1),
        rng.choice([0, 60], count),
    ][rng.integers(4)]
    frame.insert(0, "Time", pd.Timestamp("2020-01-01") + pd.to_timedelta(seconds.cumsum(), "s"))
    return frame.assign(mill=rng.choice(["on", "off"], count))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(21))
def test_every_row_gets_a_prediction_or_a_reason(seed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng, method = np.random.default_rng(seed), METHODS[seed % len(METHODS)]
    history = odd_table(rng)
    history.to_csv("history.csv", index=False)
    options = [option for option, chance in OPTIONS.items() if rng.random() < chance]
    options += [f"--{name} {value}" for name, value in quick(method).items()]
    line = f"train history.csv --target y --out m.stoker --jobs 1 --method {method}"
    if code := main(" ".join([line, *options]).split()):
        assert code == 2 and capsys.readouterr().err.splitlines()[-1].startswith("stoker: ")
        return
    for shift in (history.iloc[::-1, ::-1], history.tail(1), history.assign(a=np.nan, y=1e30)):
        shift.to_csv("shift.csv", index=False)
        assert main(["predict", "m.stoker", "shift.csv", "--out", "result.csv"]) == 0
        result = pd.read_csv("result.csv", parse_dates=["Time"])
        assert list(result["Time"]) == list(shift["Time"])
        band, blank = (
            result[["y_low", "y_predicted", "y_high"]],
            result["status"] == "no prediction",
        )
        assert band[blank].isna().all(axis=None)
        assert np.isfinite(band[~blank]).all(axis=None) and (np.diff(band[~blank]) >= 0).all()
        assert result["reason"][result["status"] != "ok"].notna().all()
