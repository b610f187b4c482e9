"""How far each predicted row can be trusted, and why."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import accumulate

import numpy as np

from engine.base.arrays import tile_length
from engine.base.formatting import quantity
from engine.base.language import _
from engine.base.schema import Floats, Integers, Mask, Texts
from engine.data.split import Part
from engine.data.state import State
from engine.data.tags import Tag, owners
from engine.model.calibration import Band
from engine.model.input_checks import Fault
from engine.model.model import Model
from engine.model.stillness import stillness
from engine.study.cleaner import Screened, Signals
from engine.study.recipe import Rule

_RANGE_MARGIN = 0.1
"""Of the training range: a little way outside it, a model is still on known ground."""
STRANGE = 4
"""The novelty of a row twice as far out as all but one in a hundred of those seen."""
_LATE_STEPS, _LATE_ROWS = 1.75, 4
_MOST_REASONS = 3


class Status(StrEnum):
    OK = "ok"
    CAUTION = "caution"
    NO_PREDICTION = "no prediction"

    @property
    def label(self) -> str:
        return dict(zip(Status, (_("OK"), _("Caution"), _("No prediction")), strict=True))[self]


_STATUSES = np.array([status.value for status in Status], dtype=object)
Doubt = tuple[Mask, str]


def judge(
    model: Model,
    screened: Screened,
    signals: Signals,
    faults: Integers,
    bands: Sequence[Band],
    novelty: Floats,
    leapt: Mask,
    state: State,
    doubt: str = "",
) -> tuple[Texts, Texts, Mask]:
    """For each row in time order: its status, its reason, and whether it is unfamiliar.

    A `doubt` holds for every row. `leapt` is the ignored leaps that may be the plant's own.
    """
    complete = signals.complete
    reasons, counts = np.full(len(complete), "", dtype=object), np.zeros(len(complete), np.int8)

    def explain(doubts: Iterable[Doubt], among: Mask) -> Mask:
        doubted = np.zeros(len(complete), bool)
        for rows, reason in doubts:
            if len(found := (rows & among).nonzero()[0]):
                doubted[found] = True
                found = found[counts[found] < _MOST_REASONS]
                reasons[found[counts[found] > 0]] += "; "
                reasons[found] += reason
                counts[found] += 1
        return doubted

    conditions = ", ".join(f"“{tag.name}”" for tag in model.cleaner.conditions)
    explain(
        [(screened.stopped, _("not running, going by {tags}").format(tags=conditions))], ~complete
    )
    explain(_gaps(model, screened, signals, faults), ~screened.stopped)
    explain(_faults(model, screened, faults, state), complete)
    unfamiliar = explain(_outside(model, signals), complete)
    unfamiliar |= explain(
        _combinations(model, signals, (novelty > STRANGE) & (counts == 0)), complete
    )
    explain([(complete, doubt)] if doubt else [], complete)
    warming = np.any([band.warming_up for band in bands], axis=0)
    explain([(warming, _("warming up: the model needs good earlier rows"))], complete)
    explain(_coarse(model, signals, state), complete)
    explain(_disputed(model, bands, leapt), complete)
    status = _STATUSES[np.where(complete, counts > 0, 2)]
    # A bad measurement says nothing against its row's prediction, so the status stands.
    explain(_ignored(model, screened, bands, leapt), complete)
    return status, reasons, unfamiliar


def _disputed(model: Model, bands: Sequence[Band], leapt: Mask) -> Iterator[Doubt]:
    """Measurements that are ignored, though it may be the model that is wrong."""
    for tag, band, rows in zip(model.cleaner.targets, bands, leapt.T, strict=True):
        reason = _("the measured “{tag}” stays still while the estimate moves, so it is ignored")
        yield band.stuck & ~rows, reason.format(tag=tag.name)
        reason = _("the measured “{tag}” leapt and is ignored, but the leap may be real")
        yield rows, reason.format(tag=tag.name)


def _ignored(
    model: Model, screened: Screened, bands: Sequence[Band], leapt: Mask
) -> Iterator[Doubt]:
    for at, (tag, band) in enumerate(zip(model.cleaner.targets, bands, strict=True)):
        reason = _("the measured “{tag}” is implausible, so it is ignored")
        yield band.rejected & ~band.stuck, reason.format(tag=tag.name)
        if band.refused.any():
            reason = _("the result for “{tag}” that has just come is implausible, so it is ignored")
            yield band.refused & ~band.stuck, reason.format(tag=tag.name)
        reason = _("the measured “{tag}” is outside its limits, so it is ignored")
        yield screened.marks[:, at - len(bands)] == Rule.LIMITS, reason.format(tag=tag.name)
        if (mark := screened.readings.marks[:, at]).any():
            reason = _("“{tag}” is held or drawn between samples, so it is no measurement")
            yield mark == Rule.BETWEEN_SAMPLES, reason.format(tag=tag.name)
            reason = _("the measured “{tag}” leapt as in an analyser's check, so it is ignored")
            yield (mark == Rule.TEST_GAS) & ~leapt[:, at], reason.format(tag=tag.name)


def _inputs(model: Model, cells: Mask) -> Iterator[tuple[int, Tag]]:
    """Each input tag that has one of these cells, with its first column."""
    tags, found = model.cleaner.inputs, np.asarray(cells.any(axis=0))
    if found.any():
        columns = accumulate((tag.width for tag in tags), initial=0)
        yield from ((at, tag) for at, tag in zip(columns, tags, strict=False) if found[at])


def _gaps(model: Model, screened: Screened, signals: Signals, faults: Integers) -> Iterator[Doubt]:
    """Why a row has no prediction."""
    for column, tag in _inputs(model, blank := np.isnan(signals.x)):
        unknown, impossible = blank[:, column], screened.marks[:, column] == Rule.LIMITS
        for fault in (Fault.STILL, Fault.WRONG):
            rows = unknown & (faults[:, column] == fault)
            yield (
                rows,
                _("“{tag}” {fault}, and too little is left without it").format(
                    tag=tag.name, fault=fault.label
                ),
            )
            unknown = unknown & ~rows
        yield unknown & ~impossible, _("“{tag}” is missing").format(tag=tag.name)
        yield unknown & impossible, _("“{tag}” is outside its limits").format(tag=tag.name)


def _faults(model: Model, screened: Screened, faults: Integers, state: State) -> Iterator[Doubt]:
    yield screened.timeless, _("the time cannot be read")
    patience, sound = model.calibrated.patience, faults == Fault.NONE
    held, values = screened.marks[:, : len(patience)] > 0, screened.values[:, : len(patience)]
    frozen = np.empty_like(held)
    for rows, piece in screened.timeline.pieces(tile_length(len(patience))):
        frozen[rows] = stillness(values[rows], piece, state.part("stillness")) >= patience
    for column, tag in _inputs(model, held | frozen | ~sound):
        for fault in (Fault.MISSING, Fault.STILL, Fault.WRONG):
            reason = _("“{tag}” {fault}, so its estimate stands in")
            yield faults[:, column] == fault, reason.format(tag=tag.name, fault=fault.label)
        reason = _("“{tag}” has no good value, so earlier ones stand in")
        yield held[:, column] & sound[:, column], reason.format(tag=tag.name)
        doubtful = faults[:, column] == Fault.DOUBTFUL
        looks_frozen = frozen[:, column] & (sound[:, column] | doubtful) & (not tag.states)
        yield looks_frozen, _("“{tag}” looks frozen").format(tag=tag.name)
        reason = _("“{tag}” may be faulty, but its reading is used")
        yield doubtful & ~looks_frozen, reason.format(tag=tag.name)


def _coarse(model: Model, signals: Signals, state: State) -> Iterator[Doubt]:
    """Rows that keep coming at longer intervals than those that the delays were learned from."""
    if model.calibrated.estimator.remembers:
        late = state.changes("clock", signals.timeline.clock) > _LATE_STEPS
        late = np.append(state.get("late", np.zeros(_LATE_ROWS - 1)), late)
        state.put("late", late[1 - _LATE_ROWS :])
        lasting = np.convolve(late, np.ones(_LATE_ROWS), "valid") == _LATE_ROWS
        yield lasting, _("the rows are further apart than in the model's history")


def _outside(model: Model, signals: Signals) -> Iterator[Doubt]:
    known, x = model.calibrated.familiarity, signals.x
    # A few rows show only part of what is ordinary.
    rows = model.provenance.metrics(model.cleaner.targets[0].name, Part.TRAINING).rows
    share = max(_RANGE_MARGIN, 2 / rows**0.5)
    margin = share * (known.high - known.low) + 1e-9 * abs(known.high)
    outside = (x < known.low - margin) | (x > known.high + margin)
    is_text = [bool(tag.states) for tag in owners(model.cleaner.inputs)]
    for column, tag in _inputs(model, outside | is_text):
        if tag.states:
            unseen = x[:, column : column + tag.width].sum(axis=1) < 0.5
            yield unseen, _("“{tag}” is in a state not seen in training").format(tag=tag.name)
        else:
            reason = _("“{tag}” is outside the training range, {low} to {high}")
            low, high = known.low[column], known.high[column]
            ends = {"low": quantity(low, digits=4), "high": quantity(high, tag.unit, digits=4)}
            yield outside[:, column], reason.format(tag=tag.name, **ends)


def _combinations(model: Model, signals: Signals, rows: Mask) -> Iterator[Doubt]:
    """Each value is usual, but not beside the others. The largest contribution names the tag."""
    if not rows.any():
        return
    culprits = np.full(len(rows), -1)
    culprits[rows] = model.calibrated.familiarity.contributions(signals.x[rows]).argmax(axis=1)
    for column in np.unique(culprits[rows]):
        name = model.cleaner.columns[column].name
        yield culprits == column, _("“{tag}” is unusual beside the other tags").format(tag=name)
