import pickle
from datetime import datetime
from itertools import product

import numpy as np
import pyarrow as pa
import pytest

from engine.base.errors import InputError
from engine.reading import Question
from engine.reading.times import stamps


def timed(*stamps):
    return "Time;Load\n" + "\n".join(f"{stamp};{400 + at}" for at, stamp in enumerate(stamps))


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-03-15 16:26",
        "2024-03-15T16:26:00Z",
        "2024-03-15T16:26:00+08:00",
        "2024-03-15 16:26:00 -0500",
        "2024/3/15 16:25:59.999998",
        "2024.03.15 16:26:00,000",
        "15.03.2024 16:26",
        "15/03/2024 16.26.00",
        "15/03/24 16:26",
        "3/15/2024 4:26:00 PM",
        "15-Mar-24 16:26:00",
        "Friday, March 15, 2024 4:26 pm",
        "Fri Mar 15 16:26:00 2024",
        "15. März 2024 16:26",
        "2024年3月15日 16时26分",
        "2024年3月15日16:26",
        "2024/3/15 下午 4:26:00",
        "２０２４－０３－１５ １６：２６",
        "20240315 162600",
        "20240315162600",
        "202403151626",
        "45366.684722",
        "1710519960",
        "1710519960000",
    ],
)
def test_ways_to_write_a_time(read, times, stamp):
    assert times(read(timed(stamp))) == ["2024-03-15 16:26"]


@pytest.mark.parametrize(
    ("stamps", "last"),
    [
        (["01/02/2024", "13/02/2024", "03/04/2024"], "2024-04-03 00:00"),
        (["01/02/2024", "02/13/2024", "03/04/2024"], "2024-03-04 00:00"),
        (["01/02/2024 22:00", "01/02/2024 23:00", "02/02/2024 00:00"], "2024-02-02 00:00"),
        (["01/02/2024 22:00", "01/02/2024 23:00", "01/03/2024 00:00"], "2024-01-03 00:00"),
        (["01.02.2024"], "2024-02-01 00:00"),
        (["24/03/01", "24/03/02"], "2024-03-02 00:00"),
        (["14/03/24", "15/03/24"], "2024-03-15 00:00"),
        (["2024-02-29 23:00", "2024-02-29 24:00"], "2024-03-01 00:00"),
        (["2024-03-01 22:00", "2024-03-01 23:00", "2024-03-01 00:00"], "2024-03-02 00:00"),
        (["2024-03-01 02:00", "2024-03-01 01:00", "2024-03-01 00:00"], "2024-03-01 00:00"),
        (["3/15/2024 12:05 AM"], "2024-03-15 00:05"),
        (["2024-03-01 23:00", "23:30"], "2024-03-01 23:30"),
        (["23:00", "01:00"], "2001-01-02 01:00"),
        (["12月31日", "1月1日"], "2002-01-01 00:00"),
        (["2024-10-27T02:30+02:00", "2024-10-27T02:00+01:00"], "2024-10-27 03:00"),
    ],
)
def test_the_column_settles_what_a_cell_leaves_open(read, times, stamps, last):
    assert times(read(timed(*stamps)))[-1] == last


def test_day_or_month_first_is_asked(read, times):
    export = timed("01/02/2024", "01/03/2024", "01/04/2024")
    with pytest.raises(Question, match=r"1\.csv.*01/02/2024") as caught:
        read(export)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.option, str(copy)) == ("day_first", str(caught.value))
    assert times(read(export, day_first=True))[0] == "2024-02-01 00:00"
    assert times(read(export, day_first=False))[0] == "2024-01-02 00:00"


def test_dates_in_both_orders_are_refused(read):
    with pytest.raises(InputError, match="02/13/2024"):
        read(timed("14/02/2024", "15/02/2024", "02/13/2024"))


def test_dates_that_excel_turned_round_are_mended(read, workbook):
    # Opening day-first text, a month-first Excel converts the days up to the 12th, wrongly.
    stamps = [datetime(2024, 11, 3), datetime(2024, 12, 3), "13/03/2024", "14/03/2024"]
    table = read(workbook([["Time", "Load"], *([stamp, 1] for stamp in stamps)]))
    assert list(table.time) == [datetime(2024, 3, day) for day in range(11, 15)]


def test_year_month_and_day_in_columns(read, times):
    table = read("Year,Month,Day,Hour,Load\n2024,3,15,16,400")
    assert (times(table), table.tags) == (["2024-03-15 16:00"], ["Load"])


def test_the_user_decides(read, times):
    export = "Sampled,Reported,Hours run\n2024-03-01,2024-03-05,45000"
    assert times(read(export, time_column="reported")) == ["2024-03-05 00:00"]
    assert read(export, timed=False).time is None
    assert times(read(timed("3月1日"), year=2023)) == ["2023-03-01 00:00"]
    with pytest.raises(InputError, match="no column “When”"):
        read(export, time_column="When")


def test_a_large_reading_is_no_time(read):
    assert read("Running time,Load\n45000,400\n45001,410").time is None


@pytest.mark.parametrize(
    ("clocks", "note"),
    [
        (["03:00", "02:00", "01:00"], "newest row comes first"),
        (["05:00", "07:00", "06:00"], "not in time order"),
        (["05:00", "05:00", "06:00"], "1 row repeats"),
        (["02:00", "02:30", "02:00", "02:30", "03:00"], "clock seems to change"),
    ],
)
def test_disorder_is_reported_and_kept(read, times, clocks, note):
    stamps = [f"2024-10-27 {clock}" for clock in clocks]
    table = read(timed(*stamps))
    assert times(table) == stamps
    assert note in " ".join(table.notes)


@pytest.mark.parametrize("clock", ["13:30", "13.30.00", "0.5625", "1330", "13:30-14:30"])
def test_date_and_time_apart(read, times, clock):
    assert times(read(f"Date,Time,Load\n2024-03-01,{clock},400")) == ["2024-03-01 13:30"]


def test_serials_under_any_header(read, times):
    assert times(read(",Load\n45352.25,1\n45352.5,2\n45352.75,2"))[0] == "2024-03-01 06:00"


@pytest.mark.parametrize("cell", ["12:30", "3/4"])
def test_durations_and_fractions_are_no_times(read, cell):
    assert read(f"Load,Other\n400,{cell}").time is None


def test_french_months_and_hours(read, times):
    table = read("Date;Débit\n15 févr. 2024 08h30;1,5\n15-août-24 09:00;2,5")
    assert times(table) == ["2024-02-15 08:30", "2024-08-15 09:00"]


DAYS = ["2024-03-01", "13.03.24", "3/15/2024", "1-OCT-24", "15-SEPT-24", "2024-02-30", "1.2.3", ""]
CLOCKS = ["8:00", "23:59:59.5", "24:00", "25:00", "8:61", "12:05 AM", "08:00-09:00", "8.30.00", "x"]
ZONES = ["", "Z", "+02:00", " UTC", " PM", " 2024"]


def test_a_long_column_read_in_halves_says_what_its_whole_cells_say(monkeypatch):
    text = pa.array(map("".join, product(DAYS, ["", " ", "T", "  ", ", "], ["", *CLOCKS], ZONES)))
    halved = stamps.Stamps.of(text)
    monkeypatch.setattr(stamps, "MANY_CELLS", len(text) + 1)
    np.testing.assert_array_equal(np.column_stack(halved), np.column_stack(stamps.Stamps.of(text)))
