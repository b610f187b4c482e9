"""A table's tags under the names that a model has for them."""

from collections.abc import Mapping
from dataclasses import replace

from engine.base.errors import InputError
from engine.base.language import ngettext
from engine.data.table import Table
from engine.model.model import Model
from engine.reading import match_tags
from engine.reading.context import listed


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


def absent_tags(model: Model, found: Mapping[str, str]) -> list[str]:
    return [tag.name for tag in model.cleaner.needed if tag.name not in found]


def by_model_names(model: Model, table: Table, aliases: Mapping[str, str] = {}) -> Table:
    """The model's tags and no others, spelled as the model spells them."""
    cleaner, found = model.cleaner, find_tags(model, table, aliases)
    if absent := [f"“{name}”" for name in absent_tags(model, found)]:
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
    return replace(table, values=values, units=units)
