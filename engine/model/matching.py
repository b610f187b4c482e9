"""A table's tags under the names that a model has for them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.base.errors import InputError
from engine.base.language import ngettext
from engine.data.table import Table
from engine.data.tags import Tag, owners
from engine.data.turnaround import HOURS, check_prompt, is_turnaround, turnaround_of, turnarounds
from engine.model.model import Model
from engine.reading import match_tags
from engine.reading.context import listed

_MOST_ABSENT = 0.25


def find_tags(model: Model, table: Table, aliases: Mapping[str, str]) -> dict[str, str]:
    """From the model's tags to the table's. An alias counts only where its tag is absent."""
    cleaner = model.cleaner
    wanted = {tag.name: tag.unit for tag in (*cleaner.needed, *cleaner.targets)}
    found = match_tags(table, wanted)
    if not aliases:
        return found
    renamed = {aliases[name]: name for name in wanted.keys() - found.keys() if name in aliases}
    by_alias = match_tags(table, {alias: wanted[name] for alias, name in renamed.items()})
    return found | {renamed[alias]: tag for alias, tag in by_alias.items()}


def _absent_tags(model: Model, found: Mapping[str, str]) -> list[str]:
    """Those that the model needs. None, if they are few and little is lost by standing in."""
    cleaner = model.cleaner
    absent = [tag for tag in cleaner.needed if tag.name not in found]
    if absent and model.checks and _dispensable(model, absent):
        lacking = np.array([[tag in absent for tag in owners(cleaner.inputs)]])
        usual = [model.usual_error(target) for target in range(len(cleaner.targets))]
        if (
            model.checks.cost_without(lacking)
            <= np.minimum(usual, model.checks.stand_ins.useless / 2)
        ).all():
            return []
    return [tag.name for tag in absent]


def _dispensable(model: Model, absent: list[Tag]) -> bool:
    """With many absent it is likely another unit's file, and without a condition no stop shows."""
    cleaner = model.cleaner
    few = len(absent) <= (len(cleaner.inputs) + 1) * _MOST_ABSENT
    return (
        few
        and cleaner.recipe.fill != "drop"
        and not {*absent} & {*cleaner.conditions, *cleaner.targets}
    )


def by_model_names(model: Model, table: Table, aliases: Mapping[str, str] = {}) -> Table:
    """The model's tags, spelled as the model spells them, and any turnarounds of its targets."""
    cleaner, found = model.cleaner, find_tags(model, table, aliases)
    if absent := [f"“{name}”" for name in _absent_tags(model, found)]:
        raise InputError(
            ngettext(
                "The file has no column for {tags}, which this model needs. Export the shift "
                "again with that tag.",
                "The file has no columns for {tags}, which this model needs. Export the shift "
                "again with those tags, or check that it is the right model.",
                len(absent),
            ).format(tags=listed(absent))
        )
    units = {tag.name: tag.unit for tag in (*cleaner.needed, *cleaner.targets)}
    values = table.values
    if table.tags != list(units) or any(name != tag for name, tag in found.items()):
        values = values[list(found.values())].set_axis(list(found), axis=1)
        values = values.reindex(columns=list(units))
    if any(map(is_turnaround, table.tags)):
        inputs = {tag.name for tag in cleaner.needed if tag not in cleaner.targets}
        check_prompt(table, (tag for name, tag in found.items() if name in inputs))
        for name in (tag.name for tag in cleaner.targets if tag.name in found):
            if (hours := turnarounds(table, found[name])) is not None:
                values = values.assign(**{turnaround_of(name): hours})
                units[turnaround_of(name)] = HOURS
    return replace(table, values=values, units=units)
