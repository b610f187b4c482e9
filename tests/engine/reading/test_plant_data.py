import pandas as pd
import pytest

from engine.data.table import Source
from engine.reading import describe


@pytest.fixture
def plant(plant_data, read):
    return lambda pattern: read(
        *(Source(path.name, path.read_bytes()) for path in sorted(plant_data.glob(pattern)))
    )


@pytest.mark.parametrize(
    ("pattern", "shape", "start", "missing"),
    [
        ("Folds5x2_pp.xlsx", (9568, 5), None, 0),
        ("gas_turbine/*.csv", (36733, 11), None, 0),
        ("idaes_coal_plant/data_small.csv", (1846, 99), "2019-12-16T05:20:00", 0),
        ("debutanizer_data.txt", (2394, 8), None, 0),
        ("debutanizer_y_*.csv", (2394, 8), None, 2155),
        ("SRU_data.txt", (10081, 7), None, 0),
        ("steamgen.dat", (9600, 9), None, 0),
        ("gas-furnace.csv", (296, 2), None, 0),
        ("zhengqi_train.txt", (2888, 39), None, 0),
        ("附件一*.xlsx", (325, 369), "2017-04-17T08:00:00", 0),
        ("AirQualityUCI.csv", (9357, 13), "2004-03-10T18:00:00", 16701),
        ("Steel_industry_data.csv", (35040, 10), "2018-01-01T00:15:00", 0),
        ("MainArchive0.csv", (66, 7), "2023-02-10T17:45:20", 3),
        ("有效数据V3.csv", (353, 15), "2001-01-01T00:00:00", 0),
        ("kamyr-digester.csv", (301, 23), None, 352),
        ("Concrete_Data.xls", (1030, 9), None, 0),
    ],
)
def test_public_files(plant, pattern, shape, start, missing):
    summary = describe(plant(pattern))
    assert (summary["rows"], len(summary["columns"])) == shape
    assert (summary["time"] and summary["time"]["start"]) == start
    assert sum(column["missing"] for column in summary["columns"]) == missing


def test_text_and_workbook_agree(plant):
    text, book = plant("AirQualityUCI.csv"), plant("AirQualityUCI.xlsx")
    pd.testing.assert_frame_equal(text.values, book.values, atol=0.51)
    pd.testing.assert_series_equal(text.time, book.time)


def test_midnights_are_mended(plant):
    assert set(plant("Steel_industry_data.csv").time.diff()[1:]) == {pd.Timedelta(minutes=15)}
