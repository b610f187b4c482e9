"""Straight lines and networks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from engine.base.arrays import tile_slices
from engine.base.schema import Array, Floats, Frozen
from engine.networks.activations import ACTIVATIONS, ActivationName
from engine.networks.deep import Stack
from engine.networks.layers import Layers
from engine.networks.sample import Scaling


class LinearPredictor(Frozen):
    kind: Literal["linear"] = "linear"
    slopes: Array
    """targets x inputs"""
    intercepts: Array

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.slopes.ndim != 2 or self.intercepts.shape != self.slopes.shape[:1]:
            raise ValueError("slopes and intercepts do not agree in shape")
        _require_finite(self.slopes, self.intercepts)
        return self

    @classmethod
    def unscaled(cls, weights: Floats, scaling: Scaling) -> Self:
        """From weights over the first rows of a sample's x; the other rows weigh nothing."""
        weights = np.pad(weights, [(0, 0), (0, 1 + len(scaling.x_gain) - weights.shape[1])])
        slopes, intercepts = scaling.for_raw_inputs(weights * scaling.y_spread[:, None])
        return cls(slopes=slopes, intercepts=intercepts + scaling.y_centre)

    @property
    def inputs(self) -> int:
        return self.slopes.shape[1]

    @property
    def targets(self) -> int:
        return len(self.slopes)

    def predict(self, x: Floats) -> Floats:
        return np.asarray(x, np.float64) @ self.slopes.T + self.intercepts


class NetworkPredictor(Frozen):
    """direct(x) + weights @ activation(hidden(x))"""

    kind: Literal["network"] = "network"
    activation: ActivationName
    hidden: LinearPredictor
    weights: Array
    """targets x hidden units"""
    direct: LinearPredictor

    @model_validator(mode="after")
    def _check(self) -> Self:
        shape = (self.targets, self.hidden.targets)
        if self.weights.shape != shape or self.hidden.inputs != self.inputs:
            raise ValueError("the layers do not agree in shape")
        _require_finite(self.weights)
        return self

    @classmethod
    def unscaled(cls, layers: Layers, scaling: Scaling) -> Self:
        """From a lone candidate that was trained on scaled rows."""
        slopes, intercepts = scaling.for_raw_inputs(layers.first[0])
        return cls(
            activation=layers.activation,
            hidden=LinearPredictor(slopes=slopes, intercepts=intercepts),
            weights=layers.second[0] * scaling.y_spread[:, None],
            direct=LinearPredictor.unscaled(layers.direct[0], scaling),
        )

    @classmethod
    def mean(cls, networks: Sequence[Self]) -> Self:
        """Several networks side by side are one wider network."""
        hidden, direct = zip(*((one.hidden, one.direct) for one in networks), strict=True)
        return cls(
            activation=networks[0].activation,
            hidden=LinearPredictor(
                slopes=np.vstack([layer.slopes for layer in hidden]),
                intercepts=np.hstack([layer.intercepts for layer in hidden]),
            ),
            weights=np.hstack([one.weights for one in networks]) / len(networks),
            direct=LinearPredictor(
                slopes=np.mean([layer.slopes for layer in direct], axis=0),
                intercepts=np.mean([layer.intercepts for layer in direct], axis=0),
            ),
        )

    @property
    def inputs(self) -> int:
        return self.direct.inputs

    @property
    def targets(self) -> int:
        return self.direct.targets

    def predict(self, x: Floats) -> Floats:
        y, activate = self.direct.predict(x), ACTIVATIONS[self.activation].value
        for tile in tile_slices(len(x), self.hidden.targets):
            y[tile] += activate(self.hidden.predict(x[tile])) @ self.weights.T
        return y


class StackPredictor(Frozen):
    """The mean of a stack of two-layer networks."""

    kind: Literal["stack"] = "stack"
    layers: tuple[Array, Array, Array]
    biases: tuple[Array, Array, Array]
    direct: Array

    @model_validator(mode="after")
    def _check(self) -> Self:
        copies, inputs, _outputs = self.direct.shape
        widths = [inputs, *(bias.shape[2] for bias in self.biases[:-1]), 1]
        layers = [(copies, *pair) for pair in pairwise(widths)]
        expected = [*layers, *((copies, 1, width) for width in widths[1:]), (copies, inputs, 1)]
        if [array.shape for array in (*self.layers, *self.biases, self.direct)] != expected:
            raise ValueError("the layers do not agree in shape")
        return self

    @classmethod
    def of(cls, stack: Stack) -> Self:
        return cls.model_validate(stack._asdict())

    def predict(self, x: Floats) -> Floats:
        stack, y = Stack(list(self.layers), list(self.biases), self.direct), np.empty((len(x), 1))
        for tile in tile_slices(len(x), 4 * self.biases[0].size):
            # In double precision, or a row's result would depend on how many rows came with it.
            y[tile] = stack.forward(np.asarray(x[tile], np.float64))[0].mean(axis=0)
        return y


def _require_finite(*arrays: Floats) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise ValueError("a weight is not a finite number")
