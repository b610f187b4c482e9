"""The wavelet neural network (WNN): Morlet units, each with its own dilation and translation."""

import numpy as np

from engine.base.schema import Floats
from engine.networks.layers import Layers, flatten
from engine.networks.network import Differentiable

USUAL_LIMIT = 3
_LEAST_DILATION = 0.05


class Wavelet(Differentiable):
    """y = v @ morlet((w @ x - b) / a), with the weights laid out as w, v, a, b."""

    momentum = 0.7

    @property
    def rates(self) -> Floats:
        # The published 0.01 and 0.001 apply to half the summed squared error of 90 rows.
        return self._each(w=0.01, v=0.01, a=0.001, b=0.001) * 45

    @property
    def decays(self) -> Floats:
        return self._each(w=0.01, v=1, a=0, b=0)

    @property
    def size(self) -> int:
        return self.hidden * (self.inputs + self.targets + 2)

    def layers(self, population: Floats) -> Layers:
        w, v, a, b = self._split(population)
        return Layers("morlet", np.concatenate([-b, w], axis=2) / a, v, v[..., :0])

    def box(self, weight_limit: float, bias_limit: float) -> tuple[Floats, Floats]:
        """More inputs get smaller weights: a Morlet unit gives zero far from its centre."""
        shared = weight_limit / self.inputs**0.5
        upper = self._each(w=shared, v=shared, a=weight_limit, b=bias_limit).astype(np.float32)
        return self.feasible(-upper), upper

    def start(self, count: int, rng: np.random.Generator) -> Floats:
        lower, upper = self.box(USUAL_LIMIT, USUAL_LIMIT)
        return rng.uniform(lower, upper, (count, self.size)).astype(np.float32)

    def feasible(self, weights: Floats) -> Floats:
        weights = weights.copy()
        end = weights.shape[-1] - self.hidden
        dilations = weights[..., end - self.hidden : end]
        np.maximum(dilations, _LEAST_DILATION, out=dilations)
        return weights

    def chain(self, population: Floats, derivatives: Floats) -> Floats:
        first, a = self.layers(population).first, self._split(population)[2]
        inner = self.hidden * (1 + self.inputs)
        over_first = derivatives[:, :inner].reshape(len(derivatives), self.hidden, -1) / a
        over_a = -np.vecdot(over_first, first)
        return flatten(over_first[..., 1:], derivatives[:, inner:], over_a, -over_first[..., 0])

    def _each(self, w: float, v: float, a: float, b: float) -> Floats:
        return np.repeat([w, v, a, b], self.hidden * np.array([self.inputs, self.targets, 1, 1]))

    def _split(self, population: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        count, hidden = len(population), self.hidden
        w_end, v_end = hidden * self.inputs, hidden * (self.inputs + self.targets)
        return (
            population[:, :w_end].reshape(count, hidden, -1),
            population[:, w_end:v_end].reshape(count, -1, hidden),
            population[:, v_end:-hidden, None],
            population[:, -hidden:, None],
        )
