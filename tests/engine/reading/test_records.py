import pandas as pd
import pytest

from engine.base.errors import InputError
from engine.data.table import Source
from engine.reading import read_records, read_shift, read_table, remember

HISTORY = "Stamp,Load (MW),Mill\n" + "".join(
    f"2024-03-01 08:{minute:02},{400 + minute},{'On' if minute % 2 else 'Off'}\n"
    for minute in range(40)
)
MEMORY = remember(read_table([Source("history.csv", HISTORY.encode())]))


def test_rows_mean_what_they_do_in_a_file():
    rows = [
        {"Stamp": "2024-03-02T08:00:00+08:00", "Load": 410.5, "Mill": "On"},
        {"Stamp": "2024-03-02T00:01:00Z", "Load": -9999, "Mill": "Bad"},
        {"Stamp": "2024-03-02T08:02:00+08:00", "Load": "I/O Timeout", "Mill": None},
        {"Stamp": "2024-03-02T08:03:00+08:00", "Load": "412", "Mill": "Off"},
    ]
    text = pd.DataFrame(rows).to_csv(index=False)
    sent, saved = read_records(rows, MEMORY), read_shift([Source("s.csv", text.encode())], MEMORY)
    pd.testing.assert_frame_equal(sent.values, saved.values)
    pd.testing.assert_series_equal(sent.time, saved.time)
    assert sent.values["Load"].count() == 2


def test_a_unit_in_a_name_is_kept_to_be_checked():
    assert read_records([{"LOAD [kW]": 1}], MEMORY).units == {"Load": "kW"}


def test_an_ambiguous_time_is_refused():
    with pytest.raises(InputError, match="“01/02/2024” is not in ISO form"):
        read_records([{"time": "01/02/2024", "Load": 400}], MEMORY)
