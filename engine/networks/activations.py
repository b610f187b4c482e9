"""Hidden units' responses. They overwrite their argument, which saves a pass over memory."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from engine.base.schema import Floats

ActivationName = Literal["tanh", "morlet"]

_FREQUENCY = 1.75
# Further out the envelope, already below 1e-10, would produce denormal numbers, which are slow.
_REACH = 7.0


class Activation(NamedTuple):
    value: Callable[[Floats], Floats]
    value_and_slope: Callable[[Floats], tuple[Floats, Floats]]


def _tanh(z: Floats) -> Floats:
    return np.tanh(z, out=z)


def _tanh_and_slope(z: Floats) -> tuple[Floats, Floats]:
    value = _tanh(z)
    slope = value * value
    return value, np.subtract(1, slope, out=slope)


def _envelope(z: Floats) -> Floats:
    """exp(-z^2 / 2), by way of exp2, which is twice as fast."""
    np.clip(z, -_REACH, _REACH, out=z)
    exponent = z * z
    exponent *= -0.5 / float(np.log(2))
    return np.exp2(exponent, out=exponent)


def _morlet(z: Floats) -> Floats:
    """cos(1.75 z) exp(-z^2 / 2)"""
    envelope = _envelope(z)
    z *= _FREQUENCY
    return np.multiply(np.cos(z, out=z), envelope, out=z)


def _morlet_and_slope(z: Floats) -> tuple[Floats, Floats]:
    """The slope is -1.75 sin(1.75 z) exp(-z^2 / 2) - z * value."""
    envelope = _envelope(z)
    phase = _FREQUENCY * z
    value = np.cos(phase)
    value *= envelope
    slope = np.sin(phase, out=phase)
    slope *= envelope
    slope *= -_FREQUENCY
    slope -= np.multiply(z, value, out=z)
    return value, slope


ACTIVATIONS: dict[ActivationName, Activation] = {
    "tanh": Activation(_tanh, _tanh_and_slope),
    "morlet": Activation(_morlet, _morlet_and_slope),
}
