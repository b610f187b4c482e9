"""What an engineer decides about a sensor, apart from its model."""

from typing import Self

from pydantic import Field

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Frozen
from engine.model.model import Model
from engine.study.recipe import Range


class Control(Frozen):
    """An input that operators can move, and how far."""

    tag: str
    low: float
    high: float
    step: float = Field(gt=0)
    """The largest change that one piece of advice may ask for."""


class Setup(Frozen):
    alarms: tuple[Range, ...] = ()
    units: dict[str, str] = Field(default_factory=dict)
    """For targets whose history gave none."""
    controls: tuple[Control, ...] = ()
    aliases: dict[str, str] = Field(default_factory=dict)
    """From a tag of the model to the name that exports now give it."""

    def alarm(self, target: str) -> Range:
        return next((alarm for alarm in self.alarms if alarm.tag == target), Range(tag=target))

    def checked(self) -> Self:
        """A form's controls may be incomplete."""
        for control in self.controls:
            if None in (control.low, control.high, control.step) or control.step <= 0:
                message = _("Give “{tag}” a lowest and a highest value, and a move above zero.")
                raise InputError(message.format(tag=control.tag))
        ranges: tuple[Range | Control, ...] = (*self.alarms, *self.controls)
        for one in ranges:
            if one.low is not None and one.high is not None and one.low >= one.high:
                raise InputError(
                    _("The low limit of “{tag}” must be under its high limit.").format(tag=one.tag)
                )
        return self


def usual_control(model: Model, tag: str) -> Control:
    """A start for the engineer: the training range, in moves of a fifth of it."""
    known, column = model.calibrated.familiarity, model.cleaner.column_of(tag)
    low, high = known.low[column], known.high[column]
    low, high, step = (float(f"{value:.3g}") for value in (low, high, (high - low) / 5 or 1))
    return Control(tag=tag, low=low, high=high, step=step)
