"""An ensemble of small multilayer perceptrons (MLPs), all trained in the same array operations."""

from typing import NamedTuple

import numpy as np

from engine.base.schema import Floats

_WIDTHS = (32, 16)
_BATCH = 128
_FARTHEST_PAIR = 64
_RATE, _WARM_UP_STEPS, _DECAY = 0.01, 50, 0.1


class Stack(NamedTuple):
    """The MLPs' weights, stacked along each array's first axis.

    Each has two hidden layers, and a linear skip connection, `direct`, that lets it extrapolate.
    """

    layers: list[Floats]
    biases: list[Floats]
    direct: Floats

    def forward(self, x: Floats) -> tuple[Floats, list[Floats], list[Floats]]:
        """The outputs, each layer's input, and the slopes of the hidden units (SiLU)."""
        values, slopes = [x], list[Floats]()
        for layer, bias in zip(self.layers[:-1], self.biases, strict=False):
            summed = values[-1] @ layer + bias
            gate = 0.5 + 0.5 * np.tanh(summed)
            values.append(summed * gate)
            slopes.append(gate + 2 * values[-1] * (1 - gate))
        return values[-1] @ self.layers[-1] + self.biases[-1] + x @ self.direct, values, slopes

    def gradient(self, x: Floats, y: Floats, pairing: float, sparsity: float) -> "Stack":
        """Of  mean(e * (e - pairing * partner's e)) / 2 + sparsity * sum of each input's norm.

        A row's partner is half a batch away. Ignoring the error that nearby rows share keeps the
        fit from following drift. The norm (a group lasso) switches useless inputs off.
        """
        output, values, slopes = self.forward(x)
        error, count = output - y, y.shape[1]
        errors = [(error - pairing * np.roll(error, count // 2, axis=1)) / count]
        for layer, slope in zip(self.layers[:0:-1], slopes[::-1], strict=True):
            errors.insert(0, errors[0] @ layer.mT * slope)
        layers = [value.mT @ error for value, error in zip(values, errors, strict=True)]
        norms = np.sqrt((self.layers[0] ** 2).sum(axis=2, keepdims=True) + self.direct**2 + 1e-6)
        layers[0] += sparsity / norms * self.layers[0]
        return Stack(
            layers,
            [error.sum(axis=1, keepdims=True) for error in errors],
            x.mT @ errors[-1] + sparsity / norms * self.direct,
        )

    def arrays(self) -> list[Floats]:
        return [*self.layers, self.direct, *self.biases]


def start_stack(inputs: int, copies: int, rng: np.random.Generator) -> Stack:
    def draw(size: float, *shape: int) -> Floats:
        return size * rng.standard_normal((copies, *shape), np.float32)

    first, second = _WIDTHS
    return Stack(
        [draw(0.5 / inputs**0.5, inputs, first), draw(0.09, first, second), draw(0.025, second, 1)],
        [draw(0.5, 1, first), draw(0.5, 1, second), draw(0, 1, 1)],
        draw(0, inputs, 1),
    )


def train_stack(
    stack: Stack,
    x: Floats,
    y: Floats,
    rng: np.random.Generator,
    steps: int,
    pairing: float,
    sparsity: float,
) -> None:
    """AdamW, in place, on standardised rows in time order."""
    x, y = np.ascontiguousarray(x, np.float32), y.astype(np.float32)
    first = rng.integers(len(y), size=(steps, len(stack.direct), _BATCH // 2))
    # Each row is paired with an earlier one, at a log-uniform distance.
    partner = np.abs(first - ((_FARTHEST_PAIR + 1) ** rng.random(first.shape)).astype(int)) % len(y)
    means, squares = ([np.zeros_like(array) for array in stack.arrays()] for _moment in range(2))
    for step, rows in enumerate(np.concatenate([first, partner], axis=-1), start=1):
        gradient = stack.gradient(x[rows], y[rows, None], pairing, sparsity)
        rate = _RATE * min(step / _WARM_UP_STEPS, 1 - step / steps)
        for weights in (*stack.layers, stack.direct):
            weights *= 1 - _DECAY * rate
        for weights, slope, mean, square in zip(
            stack.arrays(), gradient.arrays(), means, squares, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
