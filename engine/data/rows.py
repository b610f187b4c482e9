"""The same rows met again: in the previous shift, in an overlapping upload, or in the history."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.data.table import Table


def identities(table: Table, tags: Sequence[str]) -> pd.Index:
    """What makes a row the same row: its time, or without one its values of these tags."""
    if table.time is not None:
        return pd.Index(table.time.astype("datetime64[ms]").to_numpy().view(np.int64))
    hashes = pd.util.hash_pandas_object(table.values.reindex(columns=list(tags)), index=False)
    return pd.Index(hashes.to_numpy().view(np.int64))


def stack(tables: Sequence[Table]) -> Table:
    """One after another, under the first one's units. Times are kept only if all have them."""
    values = pd.concat([table.values for table in tables], ignore_index=True)
    times = [table.time for table in tables if table.time is not None]
    if len(times) < len(tables):
        return replace(tables[0], values=values, time=None)
    time = pd.concat(times, ignore_index=True).rename(str(times[0].name))
    return replace(tables[0], values=values, time=time)


def merge(tables: Sequence[Table], tags: Sequence[str]) -> Table:
    """Each row once. A later table's values win, but its blanks erase nothing."""
    whole = stack(tables)
    same = identities(whole, tags)
    values = whole.values.groupby(same, sort=False).last().reset_index(drop=True)
    return replace(whole.take(~same.duplicated()), values=values)
