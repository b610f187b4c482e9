"""Names that look like markup, formulas or paths come out as the text that they are."""

import csv
import io
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import pytest
from plants import plant, study, train

from engine.analysis.figures import Answer
from engine.model.prediction import predict
from engine.study.preparation import prepare
from stoker.cli import main
from stoker.studies.workbooks import cleaning_workbook
from stoker.workbooks.result import result_csv, result_workbook

NAMES = [
    "**b** [x](y) :smile:",
    "<b>&amp;</b></t>]]>",
    "[bold red]x[/] [/nothing]",
    "\"a\", 'b' {0} %s",
    "../../x",
    "=1+1",
    "@SUM(A1)",
    "#N/A",
    "a\x1b[2Jb\x07\x9b\ufffe",
]


def unit(name):
    """The name is a target, an input, a unit and a state."""
    table = plant(120)
    values = table.values.rename(columns={"nox": name, "air": f"{name} 2"})
    values["mill"] = [name, "on"] * 60
    table = replace(table, values=values, units={name: name}, time=table.time.rename(f"{name} 3"))
    return table, study(inputs=("load", f"{name} 2", "mill")).model_copy(
        update={"targets": (name,)}
    )


@pytest.mark.parametrize("name", NAMES)
def test_in_workbooks(name):
    table, definition = unit(name)
    prediction = predict(train(table, definition).model, table)
    shown = re.sub("[\x1b\x07\ufffe]", " ", name)
    result = result_workbook([Answer(name, prediction)], [name, "\udcff.csv"])
    for content in (result, cleaning_workbook(table, prepare(table, definition))):
        archive = zipfile.ZipFile(io.BytesIO(content))
        parts = {part: ElementTree.fromstring(archive.read(part)) for part in archive.namelist()}
        book = openpyxl.load_workbook(io.BytesIO(content))
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
        assert {cell.data_type for cell in cells} <= {"s", "n", "d"}
        assert sum(cell.value == shown for cell in cells) >= 60
        assert not any(shown in title for title in book.sheetnames)
        if content is result:
            assert [text.text for text in parts["xl/charts/chart1.xml"].iterfind(".//{*}t")] == [
                shown
            ]


@pytest.mark.parametrize("name", NAMES)
def test_in_csv(name):
    table, definition = unit(name)
    text = result_csv(predict(train(table, definition).model, table)).decode("utf-8-sig")
    header, first, *rest = csv.reader(io.StringIO(text, newline=""))
    shown = "'" * (name[0] in "=@") + name
    assert {f"{shown}_predicted", f"{shown} 2", f"{shown} 3"} <= set(header)
    assert (first[header.index("mill")], len(rest)) == (shown, 119)


@pytest.mark.parametrize("name", NAMES)
def test_in_a_terminal(name, tmp_path, capsys):
    with (path := tmp_path / "[red]=1+1.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["Load", f"x {name} x"], *([n * n, ""] for n in range(9))])
    assert main(["inspect", "--encoding", "utf-8", str(path), str(path)]) == 0
    said = capsys.readouterr().out
    assert re.sub("[\x1b\x07\x9b]", " ", f"“x {name} x”") in said
    assert "“[red]=1+1.csv”" in said
    assert not re.search("[\x1b\x07\x9b]", said)
