"""Errors in engineering units."""

from typing import Self

import numpy as np

from engine.base.schema import Floats, Frozen
from engine.data.split import Part

BLOCKS = 128


class Metrics(Frozen):
    rows: int
    rmse: float
    mae: float
    mape: float | None
    """Per cent; undefined if a measured value is zero."""
    r2: float | None
    """Undefined if the measured values are all equal."""

    @classmethod
    def of(cls, measured: Floats, predicted: Floats) -> Self:
        error = np.abs(predicted - measured)
        squared = np.mean(error**2)
        return cls(
            rows=len(error),
            rmse=np.sqrt(squared),
            mae=error.mean(),
            mape=100 * np.mean(error / np.abs(measured)) if measured.all() else None,
            r2=1 - squared / measured.var() if np.ptp(measured) > 0 else None,
        )


class Score(Frozen):
    """One seed's metrics for one target on one part of the rows."""

    seed: int
    target: str
    part: Part
    metrics: Metrics


def block_losses(losses: Floats) -> Floats:
    """Per-row losses as means of consecutive blocks: all that the paired test needs of a run.

    Two blocks share the row at their edge, so all are of one length and their mean is the rows'.
    """
    edges = np.linspace(0, len(losses), min(BLOCKS, len(losses)) + 1)
    totals = np.interp(edges, np.arange(len(losses) + 1), np.append(0, losses.cumsum()))
    return np.diff(totals) / np.diff(edges)
