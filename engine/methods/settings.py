"""A method's settings as one flat list, although they live in its search, refiner and so on.

A field with a title is a setting; the others say what the method is made of.
"""

from collections.abc import Mapping
from copy import copy
from typing import Literal, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from engine.errors import InputError
from engine.language import _
from engine.schema import Frozen

Part = TypeVar("Part", bound=Frozen)


def flat_settings(part: Frozen) -> dict[str, FieldInfo]:
    """Every setting, with its present value as the default."""
    settings: dict[str, FieldInfo] = {}
    for name, field in type(part).model_fields.items():
        value = getattr(part, name)
        if isinstance(value, Frozen):
            settings |= flat_settings(value)
        elif field.title:
            settings[name] = copy(field)
            settings[name].default = value
    return settings


def with_settings(part: Part, settings: Mapping[str, object]) -> Part:
    """A checked copy in which these settings are changed, wherever they live."""
    fields = type(part).model_fields
    values = {}
    for name, value in part:
        if isinstance(value, Frozen):
            value = with_settings(value, settings)
        values[name] = settings.get(name, value) if fields[name].title else value
    try:
        return type(part)(**values)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise InputError(_refusal(name, fields[name], values[name])) from error


def _refusal(name: str, field: FieldInfo, value: object) -> str:
    kinds = get_args(field.annotation) or (field.annotation,)
    limits = {
        side: getattr(rule, side)
        for rule in field.metadata
        for side in ("ge", "gt", "le", "lt")
        if hasattr(rule, side)
    }
    if get_origin(field.annotation) is Literal:
        remedy = _("Choose one of: {choices}.").format(choices=", ".join(kinds))
    elif bool in kinds:
        remedy = _("Switch it on or off.")
    elif int in kinds:
        remedy = _("Give a whole number from {low:,} to {high:,}.")
    elif "gt" in limits:
        remedy = _("Give a number above {low:g}, up to {high:g}.")
    else:
        remedy = _("Give a number from {low:g} to {high:g}.")
    remedy = remedy.format(
        low=limits.get("ge", limits.get("gt")), high=limits.get("le", limits.get("lt"))
    )
    refusal = _("The setting “{name}” cannot be “{value}”. {remedy}")
    return refusal.format(name=name, value=value, remedy=remedy)
