"""DataFrames to and from their columns, in one go.

Column by column, pandas takes longer over a row of thirty tags than a model does.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

_MOST_CELLS_COPIED = 10_000


def columns_of(frame: pd.DataFrame) -> dict[Any, Any]:
    """Numbers and naive times come as NumPy arrays, the rest as pandas' own. Do not change them."""
    if frame.size <= _MOST_CELLS_COPIED and (cells := frame.to_numpy()).dtype == np.float64:
        return dict(zip(frame.columns.tolist(), cells.T, strict=True))
    return {name: column.values for name, column in frame.items()}


def frame_of(columns: Mapping[str, Any]) -> pd.DataFrame:
    arrays = list(columns.values())
    floats = [at for at, array in enumerate(arrays) if array.dtype == np.float64]
    blocks = [(np.array([arrays[at] for at in floats]), np.array(floats))] if floats else []
    for at, array in enumerate(arrays):
        if array.dtype != np.float64:
            own = array.copy()
            blocks.append((own[None] if isinstance(own, np.ndarray) else own, np.array([at])))
    index = pd.RangeIndex(len(arrays[0]))
    return create_dataframe_from_blocks(blocks, index, labels(tuple(columns)).view())


labels = lru_cache(32)(pd.Index)


def usual_size(column: pd.Series) -> float:
    """For choosing its digits. Zeros say nothing of those."""
    return float(column[column != 0].abs().median())
