"""A method's settings as one flat list, although they live in its search, refiner and so on.

A field with a title is a setting; the others say what the method is made of.
"""

from collections.abc import Mapping
from copy import copy
from typing import TypeVar

from pydantic.fields import FieldInfo

from engine.base.options import build
from engine.base.schema import Frozen

Component = TypeVar("Component", bound=Frozen)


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


def with_settings(part: Component, settings: Mapping[str, object]) -> Component:
    """A checked copy in which these settings are changed, wherever they live."""
    fields = type(part).model_fields
    values = {}
    for name, value in part:
        if isinstance(value, Frozen):
            value = with_settings(value, settings)
        values[name] = settings.get(name, value) if fields[name].title else value
    return build(type(part), values)
