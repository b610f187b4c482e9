import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plants import as_csv, changed, plant

from stoker.cli import main


@pytest.fixture
def stoker(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("history.csv", plant())

    def run(line):
        return main(line.split()), *capsys.readouterr()

    return run


def write(name, table):
    pd.concat([table.time, table.values], axis=1).to_csv(name, index=False)


def test_train_then_predict(stoker):
    code, out, _ = stoker(
        "train history.csv --target NOX --out m.stoker --method degwo-bp --hidden 6 --json"
    )
    report = json.loads(out)
    assert (code, report["hidden"], report["inputs"]) == (0, 6, ["load", "air", "spray"])
    assert (
        report["scores"]["nox"]["test"]["rmse"]
        < 2
        < report["baselines"]["linear"]["nox"]["test"]["rmse"]
    )

    shift = plant(50, seed=5)
    write("shift.csv", replace(shift, values=shift.values.drop(columns="nox")))
    assert stoker("predict m.stoker shift.csv --out r.csv")[:2] == (0, "")
    assert stoker("predict m.stoker shift.csv --out r.xlsx")[0] == 0
    result = pd.read_csv("r.csv")
    assert np.abs(result["nox_predicted"] - shift.values["nox"]).mean() < 2
    workbook = pd.read_excel("r.xlsx", "Predictions")
    np.testing.assert_allclose(workbook["nox_predicted"], result["nox_predicted"])


def test_options_reach_the_study(stoker):
    options = "--exclude spray --limit nox=:230 --running load=350: --sigma --shares 60/20/20"
    code, out, remarks = stoker(
        f"train history.csv --target nox --method mean --out m.stoker {options}"
    )
    assert code == 0
    assert "Running means “load” ≥ 350. Limits: “nox” ≤ 230." in remarks
    assert "Not running" in out and "Outside engineering limits" in out


def test_the_number_of_jobs_changes_no_model(stoker, tmp_path):
    for jobs in (1, 2):
        stoker(
            f"train history.csv --target nox --method elm "
            f"--repeats 2 --jobs {jobs} --out {jobs}.stoker"
        )
    assert (tmp_path / "1.stoker").read_bytes() == (tmp_path / "2.stoker").read_bytes()


def test_a_setting_of_another_method_is_passed_over_with_a_remark(stoker):
    code, _, remarks = stoker(
        "train history.csv --target nox --out m.stoker --method linear --hidden 6 --delay air=3"
    )
    assert code == 0
    assert "--hidden is ignored" in remarks and "--delay has no effect" in remarks


def test_a_console_without_chinese_still_gets_its_report(stoker, monkeypatch):
    table = plant()
    write("history.csv", replace(table, values=table.values.rename(columns={"air": "风量"})))
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", console)
    assert stoker("inspect history.csv")[0] == 0
    assert rb"\u98ce" in console.buffer.getvalue()


def test_inspect(stoker):
    described = json.loads(stoker("inspect history.csv --json")[1])
    assert (described["rows"], len(described["columns"])) == (400, 4)
    assert "400 rows of 4 tags, 2024-03-01 00:00 to" in stoker("inspect history.csv")[1]


def test_methods_and_their_settings_are_listed(stoker):
    assert "ilso-fln" in stoker("methods")[1]
    assert "--population" in stoker("methods degwo-bp")[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"load,air,nox\n", "no "),
        (as_csv(plant(5)).content, "Too few rows"),
        (as_csv(changed(plant(), slice(None), nox=1.0)).content, "constant"),
        (b"load,nox\n" + b"1,high\n2,low\n" * 30, "holds text"),
        (b"load,air\n" + b"1,2\n3,4\n" * 30, "no tag “nox”"),
    ],
    ids=["empty", "header only", "few rows", "constant", "text", "no target"],
)
def test_a_bad_file_gets_one_message_and_no_model(stoker, tmp_path, content, cause):
    (tmp_path / "bad.csv").write_bytes(content)
    code, out, remarks = stoker("train bad.csv --target nox --out m.stoker")
    assert (code, out) == (2, "")
    assert cause in remarks.splitlines()[-1]
    assert not (tmp_path / "m.stoker").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train absent.csv --target nox --out m.stoker", "absent.csv"),
        ("train history.csv --out m.stoker", "--target"),
        ("train history.csv --target nox --out history.csv", ".stoker"),
        ("train history.csv --target nox --out nowhere/m.stoker", "nowhere"),
        ("train history.csv --target nox --out m.stoker --method magic", "magic"),
        ("train history.csv --target nox --out m.stoker --method bp --hidden 0", "idden"),
        ("train history.csv --target nox --out m.stoker --repeats 0", "repeats"),
        ("train history.csv --target nox --out m.stoker --limit nox", "TAG=LOW:HIGH"),
        ("train history.csv --target nox --out m.stoker --hidden 0", "hidden"),
        ("train history.csv --target nox --out m.stoker --delay nox=3", "not a numeric input"),
        ("predict history.csv history.csv --out r.csv", "not a Stoker model"),
        ("predict m.stoker history.csv --out history.csv", "one of the input files"),
    ],
)
def test_a_bad_command_gets_one_message(stoker, line, cause):
    code, out, remarks = stoker(line)
    assert (code, out) == (2, "")
    assert cause in remarks.splitlines()[-1]
