"""A generated history of any size, and the shift that follows it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import csv
from scipy.signal import lfilter

SHIFT_ROWS = 480


class Size(NamedTuple):
    rows: int
    tags: int

    def __str__(self) -> str:
        return f"{self.rows:,} x {self.tags}"


def write_files(folder: Path, size: Size) -> None:
    """Wandering tags a minute apart, and a target that follows three of them late. The history has
    gaps, spikes and a stop, so that cleaning has work to do.
    """
    rng, count = np.random.default_rng(size.rows), size.rows + SHIFT_ROWS
    x = lfilter([0.14], [1, -0.99], rng.normal(size=(count, size.tags - 1)), axis=0)
    y = np.roll(x[:, 0], 5) + np.tanh(x[:, 1] * np.roll(x[:, 2], 12)) + rng.normal(0, 0.1, count)
    values = 100 + 10 * np.column_stack([x, y])
    history = values[: size.rows]
    history[rng.random(history.shape) < 2e-5] *= 3
    history[size.rows // 3 :][: size.rows // 50] *= 0.001
    history[rng.random(history.shape) < 1e-3] = np.nan
    names = ["Load", *(f"Tag {number}" for number in range(1, size.tags - 1)), "Target"]
    frame = pd.DataFrame(values.round(3), columns=names)
    frame.insert(0, "Time", pd.date_range("2024-01-01", periods=count, freq="min", unit="s"))
    cells = pyarrow.Table.from_pandas(frame[: size.rows], preserve_index=False)
    csv.write_csv(cells, folder / "history.csv")
    frame[size.rows :].to_excel(folder / "shift.xlsx", index=False)
