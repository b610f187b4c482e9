from datetime import datetime

import pandas as pd
import pytest

from engine.base.errors import InputError
from engine.reading import read_records, remember
from engine.reading.frames import read_history_frame, read_shift_frame

PROCESS = "Time,Load\n" + "".join(
    f"2024-03-01 {hour:02}:00,{300 + hour}\n" for hour in range(6, 12)
)
WAITS = "C lab turnaround"
LABS = {
    "plain": """
        Sample time,C,Result time
        2024-03-01 08:00,1.5,2024-03-01 12:00
        2024-03-01 10:00,2.5,2024-03-02 01:30
    """,
    "any order and case": """
        RESULT TIME,sample time,C
        2024-03-02 01:30,2024-03-01 10:00,2.5
        2024-03-01 12:00,2024-03-01 08:00,1.5
    """,
    "Chinese": """
        序号,取样时间,化验时间,C,报告时间
        1,2024-03-01 08:00,2024-03-01 09:00,1.5,2024-03-01 12:00
        2,2024-03-01 10:00,2024-03-01 11:00,2.5,2024-03-02 01:30
    """,
    "between rows": """
        Sample time,Result time,C
        2024-03-01 08:20,2024-03-01 12:00,1.5
        2024-03-01 09:45,2024-03-02 01:30,2.5
    """,
    "dates apart": """
        Sample date,Sample time,Result date,Result time,C
        01.03.2024,08:00,01.03.2024,12:00,1.5
        01.03.2024,10:00,02.03.2024,01:30,2.5
    """,
    "times of day": """
        Date,Sample time,Result time,C
        2024-03-01,08:00,12:00,1.5
        2024-03-01,10:00,01:30,2.5
    """,
    "another zone": """
        Sample time,C,Result time
        2024-03-01T08:00+01:00,1.5,2024-03-01T11:00Z
        2024-03-01T10:00+01:00,2.5,2024-03-02T00:30Z
    """,
    "long": """
        Sample time,Tag,Value,Result time
        2024-03-01 08:00,C,1.5,2024-03-01 12:00
        2024-03-01 08:00,S,0.3,2024-03-01 18:00
        2024-03-01 10:00,C,2.5,2024-03-02 01:30
    """,
}


@pytest.mark.parametrize("form", LABS)
def test_result_times_become_hours_after_the_row(read, content, form):
    table = read(PROCESS, LABS[form])
    assert content(table)["C"] == [None, None, 1.5, None, 2.5, None]
    assert content(table)[WAITS] == pytest.approx([None, None, 4, None, 15.5, None])
    assert {*table.tags} - {"序号", "S", "S lab turnaround"} == {"Load", "C", WAITS}
    assert (table.units[WAITS], [*remember(table).tags].count(WAITS)) == ("h", 0)


def test_a_workbook_and_a_result_that_is_still_to_come(read, workbook, content):
    rows = [["Sample time", "C", "Result time"]]
    rows += [
        [datetime(2024, 3, 1, 7), 1.0, datetime(2024, 3, 2, 1)],
        [datetime(2024, 3, 1, 8), 2.0],
    ]
    rows += [[datetime(2024, 3, 1, 9), None, "pending"], [datetime(2024, 3, 1, 10), 3.0]]
    table = read(PROCESS, workbook(rows))
    assert content(table)[WAITS] == [None, 18, None, None, None, None]
    assert any("2 rows have no result time" in note for note in table.notes)


def test_each_lab_file_keeps_its_own_result_times(read, content):
    other = "Sample time,S,Result time\n2024-03-01 08:00,0.3,2024-03-01 09:00\n"
    table = read(PROCESS, LABS["plain"], other, "Sample time,C\n2024-03-01 11:00,3.5\n")
    assert content(table)[WAITS] == [None, None, 4, None, 15.5, None]
    assert content(table)["S lab turnaround"] == [None, None, 1, None, None, None]
    assert content(table)["C"][-1] == 3.5


def test_a_long_lab_file_does_not_set_the_times_of_a_short_shift(read, content):
    days = "".join(f"2024-03-{day:02} 08:00,{day},2024-03-{day:02} 09:00\n" for day in range(1, 20))
    table = read(PROCESS, "Sample time,C,Result time\n" + days)
    assert content(table)["C"] == [None, None, 1, None, None, None]


def test_such_a_name_may_be_the_only_time_or_a_tag(read, content):
    table = read("报告时间,分析时间\n2024-03-01 08:00,4\n2024-03-01 09:00,5\n")
    assert (table.time.name, content(table)) == ("报告时间", {"分析时间": [4, 5]})


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("2024-03-01 09:00", "2.csv.*row 3, the result time 2024-03-01 09:00 is before the sample"),
        ("tomorrow", "2.csv.*The result time in row 3 cannot be read"),
    ],
)
def test_a_wrong_result_time_is_refused(read, cell, message):
    with pytest.raises(InputError, match=message):
        read(PROCESS, LABS["plain"].replace("2024-03-02 01:30", cell))


def test_a_programs_rows_have_result_times_too(read, content):
    memory = remember(read(PROCESS, LABS["plain"]))
    rows = [
        {"Result time": "2024-03-01T12:00", "Time": "2024-03-01T08:00", "C": 1.5},
        {"Time": "2024-03-01T09:00", "C": None},
    ]
    frame = pd.DataFrame(rows)
    expected = {"C": [1.5, None], "Lab turnaround": [4, None]}
    for table in (
        read_records(rows, memory),
        read_shift_frame(frame, memory),
        read_history_frame(frame),
    ):
        assert content(table) == expected
    with pytest.raises(InputError, match="row 2, the result time 2024-03-01 08:30 is before"):
        read_shift_frame(frame.assign(**{"Result time": pd.Timestamp("2024-03-01 08:30")}), memory)


def test_a_result_with_only_a_date_is_known_when_that_day_ends(read, content):
    lab = "Sample time,C,Result date\n2024-03-01 08:00,1.5,2024-03-01"
    assert content(read(PROCESS, lab))[WAITS][2] == 16
    assert content(read(PROCESS, lab[:-1] + "2 00:00"))[WAITS][2] == 16


@pytest.mark.parametrize("name", ["Result date", "报告日期", "化验日期"])
def test_the_only_date_is_the_rows_own_whatever_its_name(read, name):
    table = read(f"{name},Time,C\n2024-03-01,08:00,1.5\n2024-03-01,09:00,2.5")
    assert (table.tags, table.time[1]) == (["C"], pd.Timestamp("2024-03-01 09:00"))


@pytest.mark.parametrize("name", ["Result time (local)", "Report time", "Date reported"])
def test_other_names_a_lone_date_and_a_sample_without_a_result(read, content, name):
    rows = ["1,2024-03-01 07:00,1.5,2024-03-01 12:00", "2,2024-03-01 08:00,2.5,2024-03-02"]
    lab = "\n".join([f"No.,Sample time,C,{name}", *rows, "3,2024-03-01 09:00,,pending"])
    assert content(read(PROCESS, lab))[WAITS][1:4] == [5, 40, None]


def test_an_analyser_that_sampled_before_each_row_is_known_at_once(read, content):
    rows = [f"2024-03-01 0{hour}:10,{hour},2024-03-01 0{hour}:03" for hour in range(3)]
    assert content(read("\n".join(["Time,C,分析时间", *rows])))["Lab turnaround"] == [0, 0, 0]
