"""The same rows met again: in the previous shift, in an overlapping upload, or in the history."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base.schema import Mask
from engine.data.clock_change import second_pass
from engine.data.table import Table

_SHORTEST_OVERLAP = 5
_PROBED_TAGS = 8


def identities(table: Table, tags: Sequence[str]) -> pd.Index:
    """What makes a row the same row: its time, or without one its values of these tags."""
    if table.time is not None:
        time = table.time.astype("datetime64[ms]").to_numpy().view(np.int64)
        # A repeated hour's second pass is mirrored to long before any plant's history.
        return pd.Index(np.where(second_pass(table), -time, time))
    hashes = pd.util.hash_pandas_object(table.values.reindex(columns=list(tags)), index=False)
    return pd.Index(hashes.to_numpy().view(np.int64))


def copied_rows(table: Table) -> Mask:
    """In a table without times, the stretches that repeat earlier ones row for row, as where two
    exports overlap. A few equal rows may be chance, or a plant at rest.
    """
    if table.time is not None:
        return np.zeros(len(table), bool)
    probed = table.tags[:: 1 + len(table.tags) // _PROBED_TAGS]
    suspects = identities(table, probed).duplicated(keep=False)
    rows, kind = np.flatnonzero(suspects), identities(table.take(suspects), table.tags)
    _kinds, first, which = np.unique(kind, return_index=True, return_inverse=True)
    distance = np.zeros(len(table), int)
    distance[rows] = rows - rows[first[which]]
    stretch = np.cumsum(np.diff(distance, prepend=0) != 0)
    sure = (distance > 0) & (np.bincount(stretch)[stretch] >= _SHORTEST_OVERLAP)
    # Rows at rest within an overlap are copies too, though of a row further back.
    unbroken = np.cumsum(distance == 0)
    return (distance > 0) & np.isin(unbroken, unbroken[sure])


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
    if whole.time is not None:  # Each table shows its own clock change.
        same = pd.Index(np.concatenate([identities(table, tags) for table in tables]))
    values = whole.values.groupby(same, sort=False).last().reset_index(drop=True)
    return replace(whole.take(~same.duplicated()), values=values)
