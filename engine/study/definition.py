"""What is to be modelled, and the checks that it can be."""

import difflib

import numpy as np
from pydantic import Field

from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.base.schema import Frozen, Integers
from engine.data.ordering import arrange
from engine.data.rows import copied_rows
from engine.data.split import Split
from engine.data.table import Table
from engine.data.timeline import positions, sampling_step
from engine.reading import find_tag
from engine.study.measurements.history import Measurements, only_measurements
from engine.study.recipe import PLAIN, Recipe

FEWEST_ROWS = 20


class Delay(Frozen):
    """An input's response as the engineer knows it, in rows of the history."""

    tag: str
    dead_time: float = Field(0, ge=0, le=100_000)
    response_time: float = Field(0, ge=0, le=100_000)


class Study(Frozen):
    targets: tuple[str, ...]
    inputs: tuple[str, ...]
    recipe: Recipe = PLAIN
    split: Split = Split()
    delays: tuple[Delay, ...] = ()
    horizon: int = Field(
        0,
        ge=0,
        le=10_000,
        title=N_("Rows ahead to forecast"),
        description=N_(
            "0 estimates the present. More forecasts that many rows ahead, and makes the target's "
            "own past an input, so a shift must then hold it."
        ),
    )
    lab_delay: float | None = Field(None, ge=0, exclude_if=lambda delay: delay is None)
    """Seconds from a sample to its result. None takes what is typical of the history's results."""


def require_tag(table: Table, name: str) -> str:
    """The table's spelling of a tag that the user named."""
    if tag := find_tag(table, name):
        return tag
    nearest = difflib.get_close_matches(name, table.tags, n=8, cutoff=0)
    raise InputError(
        _("There is no tag “{tag}”. The nearest names are {names}.").format(
            tag=name, names=", ".join(f"“{tag}”" for tag in nearest)
        )
    )


def check_targets(table: Table, targets: tuple[str, ...]) -> None:
    if not targets:
        raise InputError(_("Choose at least one target."))
    for target in targets:
        if not table.is_number(target):
            raise InputError(
                _("The target “{tag}” holds text. Choose a tag that holds numbers.").format(
                    tag=target
                )
            )
        column = table.values[target]
        if column.count() < FEWEST_ROWS:
            raise InputError(
                _(
                    "Too few rows: the target “{tag}” has {count} values, and a model needs at "
                    "least {least}. Export a longer period."
                ).format(tag=target, count=column.count(), least=FEWEST_ROWS)
            )
        if column.min() == column.max():
            raise InputError(
                _(
                    "The target “{tag}” is constant at {value:g}, so there is nothing to learn. "
                    "Choose another tag or another period."
                ).format(tag=target, value=column.min())
            )


def measure(
    table: Table, targets: tuple[str, ...], split: Split
) -> tuple[Table, list[Measurements]]:
    """The table with only its targets' real measurements, and how those were found."""
    check_targets(table, targets)
    if split.order == "shuffled":
        return table, []
    found = [Measurements.find(table, target) for target in targets]
    for one in found:
        if one.real.sum() < FEWEST_ROWS and one.marks.any():
            remedy = _("A model needs at least {least}. Export a longer period.")
            raise InputError(" ".join([*one.sentences(), remedy.format(least=FEWEST_ROWS)]))
    return only_measurements(table, found), found


def divide(
    table: Table, targets: tuple[str, ...], split: Split, recipe: Recipe = PLAIN
) -> tuple[Integers, Integers]:
    """The Part of each row in time order, and the block whose mean the row belongs to."""
    check_targets(table, targets)
    order, timeline = arrange(table, sampling_step(table))
    measured = table.values[list(targets)].notna().all(axis=1).to_numpy() & ~copied_rows(table)
    if table.time is not None:
        measured = measured & table.time.notna().to_numpy()
    if measured.sum() < FEWEST_ROWS:
        raise InputError(
            _(
                "Too few rows: only {count} have a value for every target, and a model needs at "
                "least {least}. Model the targets one at a time."
            ).format(count=measured.sum(), least=FEWEST_ROWS)
        )
    remaining = measured & ~recipe.excludes(positions(table))
    # With next to none left, every part shows its excluded rows, and the refusal names that rule.
    if recipe.cut_out and remaining.sum() >= FEWEST_ROWS:
        measured = remaining
    block = np.arange(len(order))
    if (mean_rows := recipe.mean_rows) > 1:
        block = np.round(timeline.clock - (table.time is None)).astype(np.int64) // mean_rows
    return split.assign(measured[order], block), block
