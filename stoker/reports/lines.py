"""Where a line must break, on a page or in a workbook."""

from typing import TypeVar

import numpy as np
import pandas as pd

from engine.data.timeline import holes

Points = TypeVar("Points", pd.Series, pd.DataFrame)
_PIXELS = 1000


def cut_at_holes(points: Points, times: pd.Index) -> Points:
    """With a blank wherever rows are missing from `times`. A line there would look like data."""
    if not isinstance(times, pd.DatetimeIndex):
        return points
    times = times.dropna().sort_values()
    missing = holes(gaps := np.diff(times.to_numpy()).astype(float))
    visible = missing & (gaps > gaps[~missing].sum() / _PIXELS)
    after = np.unique(points.index.searchsorted(times[1:][visible]))
    after = after[(after > 0) & (after < len(points))]
    rows = np.insert(np.arange(len(points)), after, after)
    cut = points.iloc[rows].astype(float)
    cut.iloc[np.diff(rows, append=-1) == 0] = np.nan
    return cut
