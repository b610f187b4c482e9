"""When lab results became known, kept as the hours after their row's time.

Those hours are a column like any other, so they go wherever a table's rows go. “NOx lab turnaround”
is that of the tag “NOx”. “Lab turnaround” is that of whichever of the table's tags are targets.
"""

from collections.abc import Iterable

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.table import Table
from engine.data.tags import numbers

TURNAROUND, HOURS = "Lab turnaround", "h"
_SUFFIX = " lab turnaround"


def turnaround_of(tag: str) -> str:
    return tag + _SUFFIX


def is_turnaround(name: str) -> bool:
    return name == TURNAROUND or name.endswith(_SUFFIX)


def turnarounds(table: Table, target: str) -> Floats | None:
    """In hours, and blank where a row has no result time. None if the table has none at all."""
    columns = table.values.columns
    names = [name for name in (turnaround_of(target), TURNAROUND) if name in columns]
    if not names:
        return None
    return np.fmax.reduce([numbers(table.values[name]) for name in names])


def comes_late(table: Table, tag: str) -> bool:
    """Whether the tag has result times of its own, and any is after its row."""
    name = turnaround_of(tag)
    return name in table.values and bool((numbers(table.values[name]) > 0).any())


def check_prompt(table: Table, inputs: Iterable[str]) -> None:
    """An input is used in its own row, where a late result is not yet known."""
    for tag in inputs:
        if is_turnaround(tag) or comes_late(table, tag):
            raise InputError(
                _(
                    "“{tag}” is known only when its lab result comes, so it cannot be an input. "
                    "Train without it, or give its values at the times when they became known."
                ).format(tag=tag)
            )


def readings(table: Table) -> list[str]:
    """The tags that a study can use."""
    return [tag for tag in table.tags if not is_turnaround(tag)]
