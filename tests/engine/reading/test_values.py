import numpy as np
import pytest

from engine.base.errors import InputError
from engine.reading import Question


def column(*cells):
    return "x;other\n" + "\n".join(f"{cell};1" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1 234,5", "1\xa0234,5", "1'234,5"], [1234.5] * 3),
        (["−1.5", "1.5-", "(1.5)", "+1.5e2"], [-1.5, -1.5, -1.5, 150]),
        (["'1.5", '="2.5"', " ３．５ "], [1.5, 2.5, 3.5]),
        (["12.5%", "13 %"], [12.5, 13]),
        (["12.5 MW", "13MW"], [12.5, 13]),
        (["TRUE", "False"], [1, 0]),
        (["0", "Shutdown", "inf", "1e999", "<0.5", "1e30"], [0, None, None, None, None, None]),
        (["Odd", "Odd", "Odd", "1.5"], [None, None, None, 1.5]),
    ],
)
def test_ways_to_write_a_number(read, content, cells, numbers):
    assert content(read(column(*cells)))["x"] == numbers


def test_a_column_may_have_its_own_decimal_mark(read, content):
    table = read("a;b;c\n1,5;2,5;0.125\n1,5;2,5;1.125")
    assert content(table)["c"] == [0.125, 1.125]


@pytest.mark.parametrize("cell", ["1,234", "1.234"])
def test_an_open_decimal_mark_is_asked(read, content, cell):
    with pytest.raises(Question, match=cell) as caught:
        read(column(cell, 987))
    assert caught.value.option == "decimal"
    answers = {content(read(column(cell), decimal=mark))["x"][0] for mark in ("point", "comma")}
    assert answers == {1.234, 1234}


def test_mixed_units_are_refused(read):
    with pytest.raises(InputError, match="“x” has values in both kPa and MPa"):
        read(column("900 kPa", "1.1 MPa"))


@pytest.mark.parametrize(
    ("low", "high", "value", "is_missing"),
    [
        (0, 1, 999, True),
        (530, 545, 999, True),
        (2, 1500, -200, True),
        (0, 2000, -9999, True),
        (0, 100, 65535, True),
        (900, 1100, 999, False),
        (1000, 1030, 999, False),
        (1500, 1600, 999, False),
        (0, 950, 999, False),
        (8000, 9500, 9999, False),
        (-180, -20, -200, False),
        (300, 600, 0, False),
        (0, 1, -1, False),
        (0, 20, 99, False),
        (0, 20, 4321, False),
    ],
)
def test_a_sentinel_is_customary_and_far_from_the_readings(read, low, high, value, is_missing):
    readings = np.random.default_rng(0).uniform(low, high, 200).round(2)
    table = read(column(*readings, value, value))
    assert table.missing == ({"x": {str(value): 2}} if is_missing else {})


def test_a_level_of_a_set_point_is_no_sentinel(read):
    assert not read(column(0, 0, 999, 999, 0)).missing
    assert not read(column(-100, -200, -100)).missing


def test_other_tags_give_a_sentinel_away(read):
    rows = "\n".join(f"{n / 7:.2f},{1500 + n},{900 + 4 * n}" for n in range(50))
    assert read(f"a,b,c\n{rows}\n999,999,999").missing == {"a": {"999": 1}, "b": {"999": 1}}


def test_the_user_adds_and_removes_markers(read, content):
    export = "x,Mill\n0,On\n-9999,Bad\n1.5,???\n2.5,Idle"
    table = read(export, missing_values="0; idle", real_values="-9999;Bad")
    assert content(table) == {"x": [None, -9999, 1.5, 2.5], "Mill": ["On", "Bad", None, None]}


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        ("a,a.Quality,b\n1,Good,2\n3,Bad,4", {"a": [1, None], "b": [2, 4]}),
        ("a,Quality,b,Quality\n1,192,2,0\n3,0,4,192", {"a": [1, None], "b": [None, 4]}),
        ("a,b,Status\n1,2,OK\n3,4,Uncertain", {"a": [1, None], "b": [2, None]}),
        ("Fan,Fan status\n1,0\n3,1", {"Fan": [1, 3], "Fan status": [0, 1]}),
        ("Fan,Status\n1,On\n3,Off", {"Fan": [1, 3], "Status": ["On", "Off"]}),
        ("Flow,Quality\n1,0.98\n3,0.97", {"Flow": [1, 3], "Quality": [0.98, 0.97]}),
        ("Flow,Coal quality\n1,Good\n3,Bad", {"Flow": [1, 3], "Coal quality": ["Good", None]}),
    ],
)
def test_quality_columns_are_told_from_states(read, content, export, expected):
    assert content(read(export)) == expected


def test_a_workbook_stacked_on_text_keeps_one_scale_of_percentages(read, workbook, content):
    table = read("O2,b\n3%,1\n5%,2", workbook([["O2", "b"], [0.04, 3]]))
    assert (content(table)["O2"], table.units) == ([3, 5, 4], {"O2": "%"})


def test_a_tag_that_passes_a_thousand_shows_what_its_comma_means(read, content):
    assert content(read('Flow,b\n997,1\n"1,003",2'))["Flow"] == [997, 1003]


@pytest.mark.parametrize(
    ("low", "step", "odd", "missing"),
    [
        (700, 1, 999, 1),
        (8000, 5, 9999, 1),
        (70, 1, -999.25, 1),
        (700, 5, 999, 0),
        (1005, 0.1, 999, 0),
    ],
)
def test_a_sentinel_beyond_the_reach_of_a_narrow_tag(read, low, step, odd, missing):
    values = [odd, *(low + step * n for n in range(30))]
    assert read("a\n" + "\n".join(map(str, values))).values["a"].isna().sum() == missing
