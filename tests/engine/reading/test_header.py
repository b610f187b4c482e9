import pytest

from engine.base.errors import InputError

BOTH = {"Load": [400, 410], "NOx": [40, 41]}


@pytest.mark.parametrize(
    "above",
    [
        "Load,NOx",
        "Unit 1 report\nLoad,NOx",
        "Unit 1 report,\n,\nLoad,NOx",
        "Plant,North\nInterval,60\nLoad,NOx",
        "2024,3\nLoad,NOx",
        "# exported 2024-03-01, by the night shift\nsep=,\nLoad,NOx",
        "Load,NOx\nMW,ppm",
        "Load,NOx\n-,-",
        "Load,NOx\n[MW],[furlongs]\n",
        " Load (MW) , NOx [mg/Nm³]",
    ],
)
def test_what_stands_above_the_values(read, content, above):
    assert content(read(above + "\n400,40\n410,41")) == BOTH


@pytest.mark.parametrize(
    "above",
    [
        ",Load,NOx",
        "Tag,Load,NOx\nDescription,Gross output,At the stack\nUnit,MW,ppm",
        "Time,Load,NOx\nHigh limit,660,50\nLow limit,0,0",
        "Time,Load,NOx\n,Average,Average",
        ",Boiler,\nTime,Load,NOx",
        "Server,North,North\nTime,Load,NOx",
        "From,2024-03-01,2024-03-02\nTime,Load,NOx",
        "2024-03-01,60\nTime,Load,NOx",
    ],
)
def test_what_stands_above_timed_values(read, content, above):
    assert content(read(above + "\n2024-03-01 08:00,400,40\n2024-03-01 08:01,410,41")) == BOTH


@pytest.mark.parametrize(
    "first",
    [
        "1,2,3",
        "Bad,Bad,Bad",
        ",,3",
        "Unheard of,2,3",
        "Odd,Odd,3",
        "-,-,3",
        "Odd,,3",
    ],
)
@pytest.mark.parametrize("header", ["a,b,c\n", "a,b,c\nMW,t/h,%\n"])
def test_an_odd_first_row_is_still_data(read, header, first):
    table = read(f"{header}{first}\n4,5,6\n7,8,9")
    assert (table.tags, len(table)) == (["a", "b", "c"], 3)


def test_a_file_without_a_header_loses_no_row(read, content):
    assert content(read("1.5,On,3\n4.5,Off,6")) == {
        "column_1": [1.5, 4.5],
        "column_2": ["On", "Off"],
        "column_3": [3, 6],
    }
    assert len(read("2024-03-01,Bad,Bad\n2024-03-02,1,2")) == 2
    assert len(read("1,2,3\nOdd,Odd,Odd\n4,5,6\n7,8,9")) == 4


def test_tags_known_by_numbers(read):
    assert read("Time,1001,1002\n2024-03-01,1,2").tags == ["1001", "1002"]
    assert read("0,1,2\n1.5,2.5,3.5").tags == ["0", "1", "2"]
    assert read("1001,1005\n1,2", header_rows=1).tags == ["1001", "1005"]


def test_the_user_places_the_header(read, content):
    table = read("a,b\nLoad,NOx\n0,0\n400,40\n410,41", first_data_row=4, header_rows=2)
    assert content(table) == BOTH


def test_names_are_made_unique(read):
    table = read("Flow (t/h),Flow (%),T,T,T_2\n1,2,3,4,5")
    assert table.tags == ["Flow (t/h)", "Flow (%)", "T", "T_3", "T_2"]
    assert table.units == {"Flow (t/h)": "t/h", "Flow (%)": "%"}


def test_one_row_and_an_empty_column(read, content):
    assert content(read("Load,NOx,Mill\n400,,On")) == {"Load": [400], "NOx": [None], "Mill": ["On"]}
    assert read("Load,NOx\n400,").is_number("NOx")
    assert content(read("Time,Load,NOx\n2024-03-01,,")) == {"Load": [None], "NOx": [None]}
    assert content(read("Load\n400")) == {"Load": [400]}
    assert content(read("Load,a,b,c,d\n400,,,,"))["Load"] == [400]


@pytest.mark.parametrize(
    "below",
    [
        "Total,81",
        "Average,40.5\nMax,41",
        "合计,81",
        "End of report",
        "Rows:,2",
        "Load,NOx",
        ",\n,\n",
        "\n" * 30 + ",7",
    ],
)
def test_what_stands_below_the_values(read, content, below):
    assert content(read("Load,NOx\n400,40\n410,41\n" + below)) == BOTH


def test_pages_repeat_title_and_header(read, content):
    page = "Report\nTime,Load,NOx\n,MW,ppm\n2024-03-0{},{},{}\nPage {} of 2\n"
    assert content(read(page.format(1, 400, 40, 1) + page.format(2, 410, 41, 2))) == BOTH


def test_states_named_like_summaries_stay(read, content):
    assert len(read("Coal,Load\nAverage,1\nPoor,2\nMax,3\nPoor,4")) == 4
    assert len(read("Time,Coal,Load\n2024-03-01,Average,1\n2024-03-02,Max,2")) == 2
    assert len(read("Coal,Load\nPoor,1\nPoor,2\nAverage,1.5")) == 2


def test_rows_with_a_time_or_with_values_stay(read, content, times):
    table = read("Time,Load\n2024-03-01,\n,400\n2024-13-45,410\n2024-03-04,420")
    assert content(table) == {"Load": [None, 400, 410, 420]}
    assert times(table) == ["2024-03-01 00:00", "NaT", "NaT", "2024-03-04 00:00"]


def test_a_second_table_with_other_columns_is_refused(read):
    with pytest.raises(InputError, match="Row 4 starts another table"):
        read("Load,NOx\n400,40\n410,41\nNOx,Load\n42,420")


def test_a_row_longer_than_the_header_is_refused(read):
    with pytest.raises(InputError, match="Row 3 has more values"):
        read("Load,NOx\n400,40\n410,5,41\n420,42")


def test_counters(read):
    rows = "\n".join(f"{n},{n * 10},{n},S-{n}" for n in range(1, 30))
    assert read("No.,Load,NO,Sample\n" + rows).counters == ("No.", "Sample")


def test_a_total_without_a_label_is_left_out(read):
    assert len(read("a,b\n1,2\n3,4\n5,6\n9,12")) == 3
    assert len(read("a,b\n1,2\n3,4\n5,6\n9,13")) == 4


def test_a_sum_in_the_margin_takes_no_row_with_it(read, content):
    assert content(read("a,b,,,\n1,2,,Total,9\n3,4,,,\n5,7,,,")) == {"a": [1, 3, 5], "b": [2, 4, 7]}


@pytest.mark.parametrize(
    ("top", "tags"),
    [("Boiler data, unit 1, March", ["NOx", "O2"]), ("Tag no.,Q1,Q2", ["Q1", "Q2"])],
)
def test_a_title_whose_commas_fill_the_row(read, top, tags):
    assert read(f"{top}\nTime,NOx,O2\n2024-03-01 08:00,40,3").tags == tags
