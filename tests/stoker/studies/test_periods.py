import pandas as pd
import pytest

from engine.base.errors import InputError
from stoker.reports.cleaning import period_ends
from stoker.studies.periods import read_period


@pytest.mark.parametrize(
    ("start", "end", "first", "last"),
    [
        ("2024-03-01", "2024-03-01", "2024-03-01", "2024-03-01 23:59:59.999"),
        (" 2024/3/1 8:05", "2024.3.2  9:00", "2024-03-01 08:05", "2024-03-02 09:00:59.999"),
        ("2024年3月1日8：05", "2024-03-01T08:05:30", "2024-03-01 08:05", "2024-03-01 08:05:30.999"),
    ],
)
def test_both_typed_ends_count_in_full(start, end, first, last):
    period = read_period(start, end, timed=True)
    found = [pd.Timestamp(at, unit="ms") for at in (period.start, period.end)]
    assert found == [pd.Timestamp(first), pd.Timestamp(last)]


def test_what_is_shown_can_be_typed_again():
    for ends, timed in (
        (("2024-03-01 08:05", "2024-03-02 09:00"), True),
        (("2024-03-01 08:02:59", "2024-03-01 08:03:25"), True),
        (("7", "1,200"), False),
    ):
        assert period_ends(read_period(*ends, timed), timed) == ends


@pytest.mark.parametrize(
    ("start", "end", "timed", "words"),
    [
        ("01/02/2024", "03/02/2024", True, "year first"),
        ("2024-02-30", "2024-03-01", True, "year first"),
        ("", "2024-03-01", True, "both ends"),
        ("2024-03-02", "2024-03-01", True, "ends before it starts"),
        ("1.5", "9", False, "first and last row"),
    ],
)
def test_an_unclear_period_is_refused(start, end, timed, words):
    with pytest.raises(InputError, match=words):
        read_period(start, end, timed)
