"""Late lab results, from files to a result, on the command line and in Python."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from plants import plant
from sklearn.base import clone

import stoker
from stoker.cli import main


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = plant(900)
    rows = pd.concat([table.time, table.values], axis=1)
    rows["nox"] += 20 * np.sin(np.arange(900) / 60)
    rows.drop(columns="nox").to_csv("process.csv", index=False)
    lab = rows[5::10][["Time", "nox"]].rename(columns={"Time": "Sample time"})
    lab.to_csv("untimed.csv", index=False)
    lab["Result time"] = lab["Sample time"] + pd.Timedelta(minutes=90)
    lab.sample(frac=1, random_state=0).to_csv("lab.csv", index=False)


def result(options):
    assert main(f"predict m.stoker process.csv {options} --out r.csv".split()) == 0
    return pd.read_csv("r.csv")


def first_corrected(frame):
    return np.argmax(frame["nox_predicted"] != frame["nox_raw"])


@pytest.mark.parametrize("lab", ["lab.csv", "untimed.csv --lab-delay 90min"])
def test_the_command_line_waits_for_results(lab, capsys):
    assert main(f"train process.csv {lab} --target nox --method linear --out m.stoker".split()) == 0
    assert "counts as known after 1.5 h" in capsys.readouterr().err
    timed = result("lab.csv --lab-delay 1d")
    assert (first_corrected(timed), timed["nox"].first_valid_index()) == (96, 5)
    pd.testing.assert_frame_equal(result("untimed.csv"), timed)
    assert first_corrected(result("untimed.csv --lab-delay 4h")) == 246
    assert first_corrected(result("untimed.csv --lab-delay 0")) == 6


@pytest.mark.parametrize("delay", ["4", "4m", "-1h", "soon"])
def test_a_lab_delay_needs_its_unit(delay, capsys):
    line = f"train process.csv lab.csv --target nox --out m.stoker --lab-delay={delay}"
    assert main(line.split()) == 2
    assert "Write it as in 4h, 90min or 1d" in capsys.readouterr().err


def test_python_waits_for_results():
    timed, untimed = (stoker.read("process.csv", lab) for lab in ("lab.csv", "untimed.csv"))
    stoker.SoftSensor("linear").fit(timed.drop(columns="nox"), timed["nox"]).save("m.stoker")
    sensor, expected = stoker.load("m.stoker"), result("lab.csv")["nox_predicted"]
    given = clone(sensor).fit(untimed.drop(columns="nox"), untimed["nox"])
    assert given.lab_delay == timedelta(minutes=90)
    own = untimed.assign(**{"Result time": untimed["Time"] + given.lab_delay})
    for found in (
        given.predict(untimed),
        *(sensor.predict(rows, lab_delay="0") for rows in (timed, own)),
    ):
        assert_allclose(found, expected)
    assert first_corrected(sensor.result(untimed, lab_delay="4h")) == 246
    assert first_corrected(sensor.set_params(lab_delay="1h").result(untimed)) == 66
    with pytest.raises(stoker.InputError, match="Give the target with its name"):
        sensor.fit(timed.drop(columns="nox"), timed["nox"].to_numpy())
