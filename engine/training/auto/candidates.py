"""The models that Auto tries. Each is fitted on one view of the inputs, standardised."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from engine.base.arrays import in_runs
from engine.base.language import N_
from engine.base.schema import Floats, Integers
from engine.features.regression import FAST, SLOW, prewhitened_ridge
from engine.features.stages import View
from engine.model.predictors import Plain, RescaledPredictor
from engine.model.predictors.kernel import KernelPredictor, likeness
from engine.model.predictors.layered import LinearPredictor, NetworkPredictor, StackPredictor
from engine.networks.deep import Stack, start_stack, train_stack
from engine.networks.sample import Rows
from engine.optimisers.refiners.refinement import Refinement
from engine.optimisers.searches import SEARCHES
from engine.training.methods.boosting import Boosting, as_predictor
from engine.training.methods.monitor import Monitor
from engine.training.methods.narrowing import shortlist
from engine.training.methods.refined import RefinedNetwork
from engine.training.methods.searching import Searching

Choose = Callable[[Floats, Floats], Integers]
_MOST_CENTRES = 7000
_MOST_SWARM_ROWS = 8000
_DEGWO_BP = RefinedNetwork(
    network="bp",
    searching=Searching(search=SEARCHES["degwo"], evaluations=2000),
    refinement=Refinement(epochs=100),
)


class Candidate(NamedTuple):
    view: View
    learn: Callable[[Floats, Floats, Generator], Plain]

    def fit(self, x: Floats, y: Floats, rng: Generator) -> RescaledPredictor:
        # The floor keeps a feature that barely moved in these rows from being magnified.
        centre, spread = x.mean(axis=0), x.std(axis=0) + 0.1
        y_centre, y_spread = y.mean(), y.std() or 1
        return RescaledPredictor(
            inner=self.learn((x - centre) / spread, (y - y_centre) / y_spread, rng),
            centre=centre,
            spread=spread,
            target_centre=y_centre,
            target_spread=y_spread,
        )


def candidates_for(linked: bool, effort: float, wide: bool) -> dict[str, Candidate]:
    """For rows with a history, or for independent samples. Standard effort is 1."""
    usual = _candidates(linked, effort, _every_input)
    if not wide:
        return usual
    # A shortlist would miss a target that depends a little on each of very many inputs.
    networks = usual["Networks with delays" if linked else "Networks"]
    return _candidates(linked, effort, shortlist) | {N_("Networks on all inputs"): networks}


def _every_input(x: Floats, _y: Floats) -> Integers:
    return np.arange(x.shape[1])


def _candidates(linked: bool, effort: float, choose: Choose) -> dict[str, Candidate]:
    copies = round(4 * effort**0.5)
    networks, trees = partial(_networks, choose, copies=copies), partial(_trees, choose)
    if not linked:
        return {
            N_("Ridge"): Candidate("inputs", partial(_ridge, penalty=0.03)),
            N_("PLS"): Candidate("inputs", _partial_least_squares),
            N_("Ridge on chosen inputs"): Candidate("terms", partial(_ridge, penalty=1e-4)),
            N_("Networks"): Candidate(
                "inputs", partial(networks, steps=3000 * effort**0.5, sparsity=3e-4, pairing=0)
            ),
            N_("Boosting"): Candidate("inputs", partial(trees, Boosting(trees=600, leaves=63))),
            N_("Similar rows"): Candidate("inputs", _kernel),
        }
    networks = partial(networks, steps=1500 * effort**0.5, pairing=0.9)
    swarm = partial(_swarm_networks, copies=max(1, copies // 3))
    return {
        N_("Ridge"): Candidate("inputs", partial(_ridge, penalty=1e-4)),
        N_("Ridge on changes"): Candidate("inputs", partial(_ridge, penalty=0.03, memory=5)),
        N_("PLS"): Candidate("both", _partial_least_squares),
        N_("Ridge with delays"): Candidate("terms", partial(_ridge, penalty=1e-4, memory=FAST)),
        N_("Ridge with products"): Candidate(
            "products", partial(_ridge, penalty=1e-4, memory=SLOW)
        ),
        N_("Networks with delays"): Candidate("both", partial(networks, sparsity=1e-3)),
        N_("Networks with products"): Candidate("refined", partial(networks, sparsity=3e-4)),
        N_("DEGWO-BP with delays"): Candidate("terms", swarm),
        N_("DEGWO-BP"): Candidate("inputs", swarm),
        N_("Boosting"): Candidate("inputs", partial(trees, Boosting(trees=250))),
        N_("Boosting with delays"): Candidate("both", partial(trees, Boosting(trees=200))),
    }


def _ridge(
    x: Floats, y: Floats, _rng: Generator, penalty: float, memory: int | None = None
) -> LinearPredictor:
    slopes, intercept = prewhitened_ridge(x, y, penalty, memory)
    return LinearPredictor(slopes=slopes[None], intercepts=np.array([intercept]))


def _partial_least_squares(x: Floats, y: Floats, _rng: Generator) -> LinearPredictor:
    """With one target, PLS with k components is k steps of conjugate gradients on X'X b = X'y."""
    from scipy.sparse.linalg import cg

    def paths(rows: slice, components: int) -> list[Floats]:
        found: list[Floats] = [np.zeros(x.shape[1])]
        gram, cross = x[rows].T @ x[rows], x[rows].T @ y[rows]
        cg(gram, cross, maxiter=components, callback=lambda slopes: found.append(slopes.copy()))
        return found

    cut = len(y) * 3 // 4
    errors = [np.var(y[cut:] - x[cut:] @ slopes) for slopes in paths(slice(cut), 20)]
    slopes = paths(slice(None), max(1, int(np.argmin(errors))))[-1]
    return LinearPredictor(slopes=slopes[None], intercepts=np.zeros(1))


def _networks(
    choose: Choose,
    x: Floats,
    y: Floats,
    rng: Generator,
    copies: int,
    steps: float,
    sparsity: float,
    pairing: float,
) -> StackPredictor:
    kept = choose(x, y)
    stack = start_stack(len(kept), copies, rng)
    train_stack(stack, x[:, kept], y, rng, round(steps), pairing, sparsity)
    widen = np.eye(x.shape[1], dtype=np.float32)[:, kept]
    stack = Stack([widen @ stack.layers[0], *stack.layers[1:]], stack.biases, widen @ stack.direct)
    # The paired loss almost ignores a constant error, so the bias is set afterwards.
    stack.biases[-1] += np.mean(y - StackPredictor.of(stack).predict(x)[:, 0])
    return StackPredictor.of(stack)


def _swarm_networks(x: Floats, y: Floats, rng: Generator, copies: int) -> NetworkPredictor:
    """DEGWO-BP with weight decay, stopped early on the newest 15% of the rows."""
    rows = in_runs(np.arange(len(y)), _MOST_SWARM_ROWS)
    older, newer = (Rows(x[at], y[at, None]) for at in np.split(rows, [len(rows) * 85 // 100]))
    networks = [_DEGWO_BP.fit(older, newer, rng, Monitor()) for _copy in range(copies)]
    return NetworkPredictor.mean(networks)


def _trees(choose: Choose, method: Boosting, x: Floats, y: Floats, rng: Generator) -> Plain:
    # Zeroed and not removed: LightGBM skips constant columns, and the rest keep their numbers.
    kept = np.isin(np.arange(x.shape[1]), choose(x, y))
    return as_predictor([method.grow(x * kept, y, rng)])


def _kernel(x: Floats, y: Floats, rng: Generator) -> KernelPredictor:
    """Kernel ridge regression on the residuals of a straight line."""
    from scipy.linalg import cho_factor, cho_solve

    line = _ridge(x, y, rng, penalty=0.01)
    kept = in_runs(np.arange(len(y)), min(_MOST_CENTRES, int(2e4 / x.shape[1] ** 0.5)))
    centres, residuals = x[kept], (y - line.predict(x)[:, 0])[kept]
    reach = 0.5 * np.abs(centres - np.roll(centres, len(kept) // 2, 0)).sum(axis=1).mean() + 1e-9
    gram = likeness(centres, centres, reach)
    gram[np.diag_indices_from(gram)] += 0.05
    heights = cho_solve(cho_factor(gram.T, overwrite_a=True), residuals)
    return KernelPredictor(line=line, centres=centres, heights=heights, reach=reach)
