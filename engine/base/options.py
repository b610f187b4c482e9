"""Typed settings as plain descriptions, from which forms and command-line options are both made."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from engine.base.errors import InputError
from engine.base.language import _

Record = TypeVar("Record", bound=BaseModel)
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True)
class Option:
    """The title and the help are not yet translated."""

    name: str
    title: str
    help: str
    kind: type
    choices: tuple[str, ...]
    optional: bool
    default: Any
    least: Any
    most: Any


def options_of(fields: Mapping[str, FieldInfo]) -> dict[str, Option]:
    """The fields that are meant for users: those with a title."""
    return {name: _option(name, field) for name, field in fields.items() if field.title}


def spell(choice: str | bool) -> str:
    """An option's choice in the reader's words."""
    words: dict[str | bool, str] = {
        True: _("Yes"),
        False: _("No"),
        "hold": _("Hold the last value"),
        "interpolate": _("Interpolate"),
        "drop": _("Drop the row"),
        "5-fold": _("5-fold"),
        "quick": _("Quick"),
        "standard": _("Standard"),
        "thorough": _("Thorough"),
        "comma": _("Comma"),
        "semicolon": _("Semicolon"),
        "tab": _("Tab"),
        "bar": _("Bar"),
        "spaces": _("Spaces"),
        "point": _("Point"),
        "wide": _("Wide"),
        "long": _("Long"),
        "transposed": _("Transposed"),
        "stack": _("Stack"),
        "join": _("Join"),
        "fusion": _("Fusion"),
        "serial": _("Serial"),
        "parallel": _("Parallel"),
        "training": _("Training"),
        "validation": _("Validation"),
        "lm": "Levenberg-Marquardt",
        "bayesian": _("Bayesian regularisation"),
        "gdm": _("Gradient descent with momentum"),
        "lbfgs": "L-BFGS",
    }
    return words.get(choice, str(choice))


def check_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            nearest = ", ".join(difflib.get_close_matches(name, known, n=5, cutoff=0))
            message = _("There is no setting “{name}”. The nearest are: {nearest}.")
            raise InputError(message.format(name=name, nearest=nearest))


def build(record: type[Record], values: Mapping[str, object]) -> Record:
    """A record from what a user gave, or a plain refusal."""
    try:
        return record.model_validate(values)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        remedy = _remedy(name, record.model_fields[name])
        refusal = _("The setting “{name}” cannot be “{value}”. {remedy}")
        raise InputError(refusal.format(name=name, value=values[name], remedy=remedy)) from error


def _remedy(name: str, field: FieldInfo) -> str:
    option = _option(name, field)
    if option.choices:
        return _("Choose one of: {choices}.").format(choices=", ".join(option.choices))
    if option.kind is bool:
        return _("Switch it on or off.")
    if option.least is None or option.most is None:
        return _("Give a number.")
    if option.kind is int:
        remedy = _("Give a whole number from {low:,} to {high:,}.")
    elif any(hasattr(rule, "gt") for rule in field.metadata):
        remedy = _("Give a number above {low:g}, up to {high:g}.")
    else:
        remedy = _("Give a number from {low:g} to {high:g}.")
    return remedy.format(low=option.least, high=option.most)


def _option(name: str, field: FieldInfo) -> Option:
    union = get_origin(field.annotation) in (Union, UnionType)
    kinds = get_args(field.annotation) if union else (field.annotation,)
    kind: Any = next(kind for kind in kinds if kind is not NoneType)
    choices = get_args(kind) if get_origin(kind) is Literal else ()

    def bound(*names: str) -> Any:
        limits = (getattr(rule, name, None) for rule in field.metadata for name in names)
        return next((limit for limit in limits if limit is not None), None)

    return Option(
        name=name,
        title=field.title or name,
        help=field.description or "",
        kind=str if choices else kind,
        choices=choices,
        optional=NoneType in kinds,
        default=field.default,
        least=bound("ge", "gt"),
        most=bound("le", "lt"),
    )


def seconds_in(span: str | timedelta | None) -> float | None:
    """A lab delay as a user gives it, such as 4h. Only 0 needs no unit."""
    if span is None:
        return None
    if isinstance(span, timedelta) and span >= timedelta():
        return span.total_seconds()
    if found := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(s|min|h|d)|0", str(span).strip().lower()):
        return float(found[1] or 0) * _SECONDS.get(found[2], 0)
    message = _("The lab delay cannot be “{value}”. Write it as in 4h, 90min or 1d.")
    raise InputError(message.format(value=span))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def given(values: Mapping[str, Any], options: Mapping[str, Option]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in options}
