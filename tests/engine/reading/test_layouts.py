import pytest

from engine.base.errors import InputError
from engine.reading import Question

JANUARY = "Time,Load (MW),O2\n2024-01-31 08:00,400,3\n2024-01-31 09:00,410,4"
FEBRUARY = "Time,o2,LOAD\n2024-02-01 08:00,5,420"


def test_long_table(read, content, times):
    table = read("""
        Tag,Time,Value,Unit,Quality
        Load,2024-03-01 08:00,400,MW,Good
        Load,2024-03-01 08:01,410,MW,Bad
        Total,2024-03-01 08:01,7,t,Good
        Mill,2024-03-01 08:00,On,,Good
    """)
    assert content(table) == {"Load": [400, None], "Total": [None, 7], "Mill": ["On", None]}
    assert table.units == {"Load": "MW", "Total": "t"}
    assert table.missing["Load"] == {"bad quality": 1}
    assert times(table) == ["2024-03-01 08:00", "2024-03-01 08:01"]


def test_long_table_without_a_header(read, content):
    export = "a,2024-03-01,1\nb,2024-03-01,2\na,2024-03-02,3\nb,2024-03-02,4"
    assert content(read(export)) == {"a": [1, 3], "b": [2, 4]}
    assert len(read(export, layout="wide")) == 4


def test_a_state_beside_one_tag_is_no_long_table(read):
    assert read("Time,Coal,Load\n2024-03-01,A,1\n2024-03-02,B,2").tags == ["Coal", "Load"]


def test_tags_in_rows(read, content, times):
    table = read("""
        Weekly report
        Tag,Unit,2024-03-01,2024-03-02,2024-03-03,Average
        Load,MW,400,410,420,410
        NOx,ppm,40,Bad,42,41
    """)
    assert content(table) == {"Load": [400, 410, 420], "NOx": [40, None, 42]}
    assert table.units == {"Load": "MW", "NOx": "ppm"}
    assert content(read("a,1,2\nb,3,4", layout="transposed")) == {"a": [1, 2], "b": [3, 4]}


def test_files_with_the_same_tags_are_stacked_by_name_in_the_order_given(read, content):
    table = read(FEBRUARY, JANUARY)
    assert content(table) == {"o2": [5, 3, 4], "LOAD": [420, 400, 410]}
    assert table.decided.combine == "stack"


def test_overlaps_and_copies_are_reported(read):
    assert "overlap from 2024-01-31 08:00 to" in " ".join(read(JANUARY, JANUARY).notes)
    assert "1 row is a copy" in " ".join(read("a,b\n1,2\n3,4", "a,b\n3,4\n5,6").notes)


def test_a_unit_that_changes_between_files_is_refused(read):
    with pytest.raises(InputError, match=r"2\.csv.*“Load” is in kW"):
        read(JANUARY, FEBRUARY.replace("LOAD", "Load (kW)"))


def test_one_file_settles_the_dates_of_another(read, times):
    assert times(read("Time,a\n01/02/2024,1", "Time,a\n13/02/2024,2"))[0] == "2024-02-01 00:00"


def test_lab_results_join_at_the_time_of_sampling(read, content):
    lab = "Sampled,Carbon\n2024-01-31 08:50,2.5\n2024-01-31 20:00,9.9"
    table = read(lab, JANUARY, FEBRUARY)
    assert content(table) == {"Carbon": [None, 2.5, None], "Load": [400, 410, 420], "O2": [3, 4, 5]}
    assert "1 of the 2 rows" in " ".join(table.notes)


def test_files_in_different_zones_join_on_the_same_instant(read, content):
    local = "Time,a\n2024-03-01T08:00+08:00,1\n2024-03-01T09:00+08:00,2"
    assert content(read(local, "Time,b\n2024-03-01T01:00Z,3"))["b"] == [None, 3]


def test_stack_or_join_is_asked(read):
    other = JANUARY.replace("O2", "NOx")
    with pytest.raises(Question) as caught:
        read(JANUARY, other)
    assert caught.value.option == "combine"
    assert read(JANUARY, other, combine="stack").values.shape == (4, 3)
    assert read(JANUARY, other, combine="join").values.shape == (2, 4)


def test_different_tags_need_times_in_common(read):
    with pytest.raises(InputError, match="no time column"):
        read(JANUARY, "Carbon\n2.5")
    with pytest.raises(InputError, match="No time in"):
        read(JANUARY, "Time,Carbon\n2020-01-01,2.5")


def test_only_the_first_table_of_a_workbook_is_read_unless_more_are_chosen(read, workbook):
    rows = [["a", "b"], *([n, n / 2] for n in range(15))]
    book = workbook({"Cover": [["Report"], ["Unit", 1]], "Empty": [], "May": rows, "June": rows})
    table = read(book)
    assert (len(table), table.decided.sheets) == (15, ("May",))
    assert table.sheets == ("Cover", "Empty", "May", "June")
    assert len(read(book, sheets=("May", "June"))) == 30
    with pytest.raises(InputError, match="no sheet “July”"):
        read(book, sheets=("July",))


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("Good", "True", "False"), ("Questionable", "False", "True"), ("数据质量", "好", "坏")],
)
def test_flags_of_a_long_table(read, content, name, good, bad):
    rows = [f"a,2024-03-01 08:0{n},{n},{mark}" for n, mark in enumerate([bad, bad, good])]
    assert content(read("\n".join([f"Tag,Time,Value,{name}", *rows]))) == {"a": [None, None, 2]}


@pytest.mark.parametrize("second", ["08:01", "08:02"])
def test_compressed_data_from_pi_datalink(read, second):
    table = read(f"""
        LOAD.PV,,NOX.PV,
        Number of Values:,2,Number of Values:,2
        2024-03-01 08:00,300,2024-03-01 08:00,40
        2024-03-01 08:01,301,2024-03-01 {second},41
    """)
    assert table.values.mean().to_dict() == {"LOAD.PV": 300.5, "NOX.PV": 40.5}


def test_tags_in_rows_without_times(read, content):
    assert content(read("a,1,2,3,5\nb,6,7,8,9")) == {"a": [1, 2, 3, 5], "b": [6, 7, 8, 9]}
