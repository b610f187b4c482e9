"""How far each predicted row can be trusted, and why."""

from collections.abc import Iterator
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from engine.cleaning.cleaner import Screened, Signals
from engine.cleaning.recipe import Rule
from engine.formatting import quantity
from engine.language import _
from engine.model import Model
from engine.schema import Mask

_RANGE_MARGIN = 0.1
"""Of the training range: a little way outside it, a model is still on known ground."""
_MOST_REASONS = 3


class Status(StrEnum):
    OK = "ok"
    CAUTION = "caution"
    NO_PREDICTION = "no prediction"


def judge(
    model: Model, screened: Screened, signals: Signals
) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    """The status and the reason of each row, in time order."""
    complete = signals.complete
    reasons = np.full(len(complete), "", dtype=object)
    counts = np.zeros(len(complete), dtype=int)

    def explain(rows: Mask, reason: str) -> None:
        rows = rows & (counts < _MOST_REASONS)
        reasons[rows & (counts > 0)] += "; "
        reasons[rows] += reason
        counts[rows] += 1

    conditions = ", ".join(f"“{tag.name}”" for tag in model.cleaner.conditions)
    explain(screened.stopped, _("not running, going by {tags}").format(tags=conditions))
    for rows, reason in _gaps(model, screened, signals):
        explain(rows & ~screened.stopped, reason)
    for rows, reason in _doubts(model, screened, signals):
        explain(rows & complete, reason)

    status = np.full(len(complete), Status.OK.value, dtype=object)
    status[counts > 0] = Status.CAUTION.value
    status[~complete] = Status.NO_PREDICTION.value
    return status, reasons


def _input_columns(model: Model) -> Iterator[tuple[int, str, str, int]]:
    start = 0
    for tag in model.cleaner.inputs:
        yield start, tag.name, tag.unit, len(tag.states)
        start += tag.width


def _gaps(model: Model, screened: Screened, signals: Signals) -> Iterator[tuple[Mask, str]]:
    for column, name, _unit, _states in _input_columns(model):
        unknown = np.isnan(signals.x[:, column])
        impossible = screened.marks[:, column] == Rule.LIMITS
        yield unknown & ~impossible, _("“{tag}” is missing").format(tag=name)
        yield unknown & impossible, _("“{tag}” is outside its limits").format(tag=name)


def _doubts(model: Model, screened: Screened, signals: Signals) -> Iterator[tuple[Mask, str]]:
    yield screened.timeless, _("the time cannot be read")
    for column, name, unit, states in _input_columns(model):
        values = signals.x[:, column]
        yield (
            screened.marks[:, column] != Rule.KEPT,
            _("“{tag}” has no good value, so earlier ones stand in").format(tag=name),
        )
        if states:
            yield (
                signals.x[:, column : column + states].sum(axis=1) < 0.5,
                _("“{tag}” is in a state not seen in training").format(tag=name),
            )
            continue
        low, high = model.seen[:, column]
        margin = _RANGE_MARGIN * (high - low) + 1e-9 * abs(high)
        yield (
            (values < low - margin) | (values > high + margin),
            _("“{tag}” is outside the training range, {low} to {high}").format(
                tag=name, low=quantity(low, digits=4), high=quantity(high, unit, digits=4)
            ),
        )
