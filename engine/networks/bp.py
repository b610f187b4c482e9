"""The back-propagation (BP) network: tanh hidden units and linear outputs."""

import numpy as np

from engine.base.schema import Floats
from engine.networks.layers import Layers, flatten
from engine.networks.network import Differentiable


class BackPropagation(Differentiable):
    """Weights: each unit's bias and input weights, each target's weights, the targets' biases."""

    momentum = 0.9

    @property
    def rates(self) -> Floats:
        return np.full(self.size, 0.01)

    @property
    def decays(self) -> Floats:
        return np.repeat([0.01, 1, 0], [self._inner, self._outer, self.targets])

    @property
    def size(self) -> int:
        return self._inner + self._outer + self.targets

    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        rest = np.repeat([weight_limit, bias_limit], [self._outer, self.targets])
        upper = np.append(self._first_limits(weight_limit, bias_limit), rest).astype(np.float32)
        return -upper, upper

    def layers(self, population: Floats) -> Layers:
        count, inner = len(population), self._inner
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
    def _inner(self) -> int:
        return self.hidden * (1 + self.inputs)

    @property
    def _outer(self) -> int:
        return self.targets * self.hidden
