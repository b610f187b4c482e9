"""How far each predicted row can be trusted, and why."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from engine.cleaning.cleaner import Screened, Signals
from engine.cleaning.recipe import Rule
from engine.formatting import quantity
from engine.language import _
from engine.model import Model
from engine.schema import Floats, Mask
from engine.uncertainty.calibration import Band

_RANGE_MARGIN = 0.1
"""Of the training range: a little way outside it, a model is still on known ground."""
_STRANGE = 4
"""The novelty of a row twice as far out as all but one in a hundred of those seen."""
_MOST_REASONS = 3


class Status(StrEnum):
    OK = "ok"
    CAUTION = "caution"
    NO_PREDICTION = "no prediction"


def judge(
    model: Model, screened: Screened, signals: Signals, bands: Sequence[Band], novelty: Floats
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
    for rows, reason in _strange_combinations(model, signals, (novelty > _STRANGE) & (counts == 0)):
        explain(rows, reason)
    explain(
        np.any([band.warming_up for band in bands], axis=0) & complete,
        _("warming up: the model needs earlier rows"),
    )

    status = np.full(len(complete), Status.OK.value, dtype=object)
    status[counts > 0] = Status.CAUTION.value
    status[~complete] = Status.NO_PREDICTION.value
    # A bad measurement says nothing against its row's prediction, so the status stands.
    for tag, band in zip(model.cleaner.targets, bands, strict=True):
        reason = _("the measured “{tag}” is implausible, and corrects nothing")
        explain(band.rejected, reason.format(tag=tag.name))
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
    known = model.outlook.familiarity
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
        low, high = known.low[column], known.high[column]
        margin = _RANGE_MARGIN * (high - low) + 1e-9 * abs(high)
        yield (
            (values < low - margin) | (values > high + margin),
            _("“{tag}” is outside the training range, {low} to {high}").format(
                tag=name, low=quantity(low, digits=4), high=quantity(high, unit, digits=4)
            ),
        )


def _strange_combinations(model: Model, signals: Signals, rows: Mask) -> Iterator[tuple[Mask, str]]:
    """Each value is usual, but not beside the others. The largest contribution names the tag."""
    culprits = np.full(len(rows), -1)
    culprits[rows] = model.outlook.familiarity.contributions(signals.x[rows]).argmax(axis=1)
    for column in np.unique(culprits[rows]):
        name = model.cleaner.columns[column].name
        yield culprits == column, _("“{tag}” is unusual beside the other tags").format(tag=name)
