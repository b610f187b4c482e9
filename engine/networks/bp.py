"""The back-propagation (BP) network: tanh hidden units and linear outputs."""

import numpy as np

from engine.networks.layers import Layers, flatten
from engine.networks.network import Differentiable
from engine.schema import Floats, Mask


class BackPropagation(Differentiable):
    """Weights: each unit's bias and input weights, each target's weights, the targets' biases."""

    momentum = 0.9

    @property
    def rates(self) -> Floats:
        return np.full(self.size, 0.01)

    @property
    def biases(self) -> Mask:
        first = np.tile(np.arange(1 + self.inputs) == 0, self.hidden)
        return np.concatenate([first, np.repeat([False, True], [self._outer, self.targets])])

    def layers(self, population: Floats) -> Layers:
        count, inner = len(population), self.hidden * (1 + self.inputs)
        return Layers(
            "tanh",
            population[:, :inner].reshape(count, self.hidden, -1),
            population[:, inner : inner + self._outer].reshape(count, self.targets, -1),
            population[:, inner + self._outer :, None],
        )

    def start(self, count: int, rng: np.random.Generator) -> Floats:
        """Nguyen-Widrow: the units' active ranges are spread evenly over the inputs' range."""
        layers = self.layers(super().start(count, rng))
        length = 1.4 * self.hidden ** (1 / self.inputs)
        weights = layers.first[..., 1:]
        weights = length * weights / np.linalg.norm(weights, axis=2, keepdims=True)
        places = np.linspace(-1, 1, self.hidden) if self.hidden > 1 else np.zeros(1)
        first = np.dstack([length * places * np.sign(weights[..., 0]), weights])
        return flatten(first, layers.second, layers.direct).astype(np.float32)

    @property
    def _outer(self) -> int:
        return self.targets * self.hidden
