"""Which values in the cleaned rows are not as they were read, and what took their place."""

from enum import IntEnum

import numpy as np

from engine.base.language import _
from engine.base.schema import Integers, Mask
from engine.data.gaps import hold, interpolate
from engine.data.split import Part
from engine.study.prepared import Prepared
from engine.study.recipe import Rule

_STATISTICAL = (Rule.FROZEN, Rule.SPIKE, Rule.SIGMA)


class Fill(IntEnum):
    """A gap is known by how it was filled, and a reading by why it was replaced."""

    NONE = 0
    HELD = 1
    INTERPOLATED = 2
    ESTIMATED = 3
    CODE = 4
    LIMITS = 5

    @property
    def label(self) -> str:
        return {
            Fill.HELD: _("Held"),
            Fill.INTERPOLATED: _("Interpolated"),
            Fill.ESTIMATED: _("Estimated"),
            Fill.CODE: Rule.CODE.label,
            Fill.LIMITS: Rule.LIMITS.label,
        }[self]


def find_fills(prepared: Prepared) -> dict[str, Integers]:
    """The Fill of each row, for the inputs that have any. Removed rows have none."""
    cleaner = prepared.cleaner
    found: dict[str, Integers] = {}
    used = np.isin(prepared.verdict, (Rule.KEPT, Rule.AVERAGED))
    unseen = (prepared.part == Part.TEST) | cleaner.recipe.excludes(prepared.position)
    for tag in cleaner.inputs:
        marks = prepared.marks[:, cleaner.column_of(tag.name)]
        if not (blank := used & (marks > 0)).any():
            continue
        held, interpolated = _bridged(prepared, marks, unseen)
        kinds = {
            Fill.NONE: ~(blank & (held | interpolated | prepared.stood_in)),
            Fill.CODE: marks == Rule.CODE.value,
            Fill.LIMITS: marks == Rule.LIMITS.value,
            Fill.INTERPOLATED: interpolated,
            Fill.HELD: held,
        }
        fills = np.select(list(kinds.values()), list(kinds), Fill.ESTIMATED).astype(np.int8)
        if fills.any():
            found[tag.name] = fills
    return found


def _bridged(prepared: Prepared, marks: Integers, unseen: Mask) -> tuple[Mask, Mask]:
    """The rows that holding reaches and those that a line does, as in `Prepared.cleaned`."""
    recipe, timeline = prepared.cleaner.recipe, prepared.for_scoring.timeline
    held, interpolated = np.zeros((2, len(marks)), bool)
    if recipe.fill == "drop":
        return held, interpolated
    for_training = np.where((marks > 0) | unseen, np.nan, 0)
    cut_out = recipe.cut_out & recipe.excludes(prepared.position)
    for_scoring = np.where(cut_out | (marks > 0) & ~np.isin(marks, _STATISTICAL), np.nan, 0)
    held = ~np.isnan(
        np.where(
            prepared.part == Part.TEST,
            hold(for_scoring, timeline, recipe.fill_rows),
            hold(for_training, timeline, recipe.fill_rows),
        )
    )
    if recipe.fill == "interpolate":
        rows = prepared.part == Part.TRAINING
        line = interpolate(for_training[rows], timeline[rows], recipe.fill_rows)
        interpolated[rows] = ~np.isnan(line)
    return held, interpolated
