import pytest

from engine.data.table import ReadOptions
from engine.reading import Question, Remembered, read_shift, remember

HISTORY = "Time;Load;Carbon;Coal\n" + "\n".join(
    f"{day}/02/2024;{900 + 10 * day};{999 if day % 5 else f'2,{day}'};{'AB'[day % 2]}"
    for day in range(1, 29)
)


@pytest.fixture
def shift(read, text):
    def shift(export, history=HISTORY, **options):
        saved = remember(read(history, **options)).model_dump_json()
        source = text(export) if isinstance(export, str) else export
        return read_shift([source], Remembered.model_validate_json(saved))

    return shift


def test_history_settles_what_one_row_cannot(shift, content, times):
    table = shift("Time;Load;Carbon;Coal\n01/03/2024;1.050;999;1")
    assert content(table) == {"Load": [1050], "Carbon": [None], "Coal": ["1"]}
    assert times(table) == ["2024-03-01 00:00"]


def test_a_reading_stays_a_reading(shift, content):
    table = shift("Load;Carbon\n999;Unheard of\n-9999;Unheard of")
    assert content(table) == {"Load": [999, None], "Carbon": [None, None]}


def test_the_file_wins_over_memory(shift, content, times):
    table = shift("Title\nTime,Load\n03/14/2024,1.050")
    assert (content(table), times(table)) == ({"Load": [1.05]}, ["2024-03-14 00:00"])


def test_memory_of_another_form_does_not_decide_the_decimal_mark(shift):
    with pytest.raises(Question):
        shift("Load;b\n1,050;1", history="Load,b\n1.5,1")


def test_corrections_carry_over_only_where_they_help(shift, content):
    history = "Title\nSecond title\n1001,1005\n0,2\n3,4"
    options = {"first_data_row": 4, "header_rows": 1, "missing_values": "0"}
    assert content(shift("1001,1005\n0,6", history, **options)) == {"1001": [None], "1005": [6]}
    assert len(shift("a,b\n1,2\n3,4", "x\ny\na,b\n1,2", first_data_row=4)) == 2


def test_the_sheet_with_the_tags_is_found(shift, workbook, content):
    limits = [["Low", "High"], *([n, n] for n in range(20))]
    assert content(shift(workbook({"Limits": limits, "Night": [["load"], [950]]}))) == {
        "load": [950]
    }
    units = {"Unit 1": [["Load"], [1]], "Unit 2": [["Load"], [2]]}
    assert content(shift(workbook(units), workbook(units), sheets=("Unit 2",))) == {"Load": [2]}


def test_one_sample_of_tags_in_rows(shift, content):
    history = ",2024-03-01,2024-03-02\na,1,2\nb,3,4"
    assert content(shift(",2024-03-03\na,5\nb,6", history)) == {"a": [5], "b": [6]}


def test_the_user_wins_over_memory(read, text, times):
    source, remembered = text("Time;Load\n01/03/2024;950"), remember(read(HISTORY))
    table = read_shift([source], remembered, ReadOptions(day_first=False))
    assert times(table) == ["2024-01-03 00:00"]


@pytest.mark.parametrize(
    ("history", "cell", "expected"),
    [
        ("0% 45% 100%", "0.5", 50),
        ("0.03 0.05", "4%", 0.04),
        ("3% 5%", "4", 4),
        ("0.5% 0.9%", "0.7", 0.7),
        ("0.5% 0.9%", "0.007", 0.7),
        ("0.5 0.9", "0.7%", 0.7),
        ("0 45 100", "0.5", 0.5),
        ("0 45 100", "50%", 50),
    ],
)
def test_percentages_and_a_workbooks_fractions_meet_on_the_historys_scale(
    shift, content, history, cell, expected
):
    rows = "\n".join(f"{value},1" for value in history.split())
    table = shift(f"Valve,b\n{cell},1", f"Valve (%),b\n{rows}")
    assert content(table)["Valve"] == [pytest.approx(expected)]
