from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
pd.set_option("io.excel.xlsx.reader", "openpyxl")


@pytest.fixture(scope="session")
def plant_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public plant data is not in ../shared/data")
    return folder
