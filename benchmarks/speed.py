"""Stoker's kernels against their peers, on one thread: `python -m benchmarks.speed PEERS`.

PEERS is the Python of an environment made from benchmarks/peers-requirements.txt.
"""

import argparse
import json
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy.optimize import least_squares
from threadpoolctl import threadpool_limits

from benchmarks.fitting import fit
from benchmarks.tables import table
from engine.base.arrays import tile_length
from engine.base.schema import Floats
from engine.networks.bp import BackPropagation
from engine.networks.sample import Rows, Scaling
from engine.networks.solved import ExtremeLearning, FastLearning
from engine.networks.wavelet import Wavelet
from engine.optimisers.refiners.levenberg_marquardt import levenberg_marquardt
from engine.optimisers.searches.de import DifferentialEvolution
from engine.optimisers.searches.ga import Genetic

SIZES = (500, 5_000, 50_000)
INPUTS = HIDDEN = 12
CANDIDATES = 40
SWARM = {"hidden": HIDDEN, "population": CANDIDATES, "iterations": 100}
SCIPY_EVALUATIONS = 30

_DE, _GA = DifferentialEvolution(), Genetic()
# Stoker's settings, by mealpy's names. Its PSO keeps its own: with ours it ends far worse.
MEALPY: dict[str, dict[str, object]] = {
    "de": {"wf": _DE.difference_scale, "cr": _DE.crossover_rate},
    "gwo": {},
    "pso": {},
    "ga": {
        "pc": _GA.mating_rate,
        "pm": _GA.mutation_rate,
        "selection": "roulette",
        "crossover": "arithmetic",
    },
}

Solver = Literal["lm", "trf"]


class Timing(NamedTuple):
    seconds: float
    error: float


def made_up(rows: int, inputs: int = INPUTS, targets: int = 1) -> Rows:
    """A smooth, noisy response, already scaled as Stoker would, so all sides see one problem."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (rows, inputs))
    y = np.sin(x @ rng.normal(0, 2 / inputs**0.5, (inputs, 8))) @ rng.normal(size=(8, targets))
    y += rng.normal(0, 0.1 * y.std(axis=0), y.shape)
    return Rows(2 * (x - x.min(0)) / np.ptp(x, axis=0) - 1, (y - y.mean(0)) / y.std(0))


def timed(work: Callable[[], float], repeats: int) -> Timing:
    """The least processor time of several runs."""
    runs = []
    for _ in range(repeats):
        start = time.process_time()
        error = work()
        runs.append(Timing(time.process_time() - start, error))
    return min(runs)


def least_seconds(work: Callable[[], object], calls: int) -> float:
    """For work so short that it is timed many calls at a time."""
    return min(timeit.repeat(work, timer=time.process_time, number=calls, repeat=20)) / calls


def peer(python: Path, name: str, rows: Rows, **settings: object) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.npz")
        np.savez(path, allow_pickle=False, x=rows.x, y=rows.y[:, 0])
        script = Path(__file__).with_name("peers.py")
        answer = subprocess.check_output([python, script, name, path, json.dumps(settings)])
        return Timing(**json.loads(answer))


def compared(theirs: Timing, ours: Timing, per: int = 1) -> list[str]:
    times = [f"{1000 * side.seconds / per:,.4g}" for side in (theirs, ours)]
    return [*times, f"{theirs.seconds / ours.seconds:.1f}x"]


def fitted_error(name: str, settings: Mapping[str, object], rows: Rows) -> float:
    """A whole fit, scaling, curve and predictor included. It ends with the training error."""
    validation = Rows(rows.x[: len(rows) // 5], rows.y[: len(rows) // 5])
    _predictor, trace = fit(name, settings, rows, validation, seed=0)
    return trace.curve[-1].error ** 2


def searches(python: Path) -> Iterator[list[str]]:
    for name, settings in MEALPY.items():
        for size in SIZES:
            rows, repeats = made_up(size), 3 if size < SIZES[-1] else 1
            theirs = peer(python, name, rows, repeats=repeats, **SWARM, **settings)
            alike, default = (
                timed(partial(fitted_error, f"{name}-bp", {**SWARM, "epochs": 0, **more}, rows), 3)
                for more in ({"search_rows": None}, {})
            )
            errors = " / ".join(f"{side.error:.3f}" for side in (theirs, alike, default))
            times = [*compared(theirs, alike), *compared(theirs, default)[1:]]
            yield [name.upper(), f"{size:,}", *times, errors]


def limits() -> Iterator[list[str]]:
    """The kernel beside its bare operations, repeated on one tile that stays in cache."""
    rng, network = np.random.default_rng(0), BackPropagation(INPUTS, HIDDEN, 1)
    population = network.start(CANDIDATES, rng)
    layers = network.layers(population)
    length = tile_length(layers.width)
    first, x = layers.first.reshape(layers.width, -1), rng.random((1 + INPUTS, length), np.float32)
    units, square = first @ x, rng.random((1024, 1024), np.float32)
    inward, outward, tanh = (
        least_seconds(work, 20) / length
        for work in (
            partial(np.matmul, first, x, out=units),
            partial(np.matmul, layers.second, units.reshape(CANDIDATES, HIDDEN, -1)),
            partial(np.tanh, units, out=units),
        )
    )
    peak = 2 * len(square) ** 3 / least_seconds(partial(np.matmul, square, square), 1)
    rates = [f"{flops / 1e9:.0f}" for flops in (2 * first.size / inward, peak)]
    for size in SIZES:
        rows = made_up(size)
        score = partial(network.errors, population, Scaling(rows).sample(rows))
        kernel = least_seconds(score, SIZES[-1] // size)
        bare = size * (inward + outward), size * tanh
        times = [f"{1000 * seconds:.3g}" for seconds in (*bare, kernel)]
        yield [f"{size:,}", *times, f"{sum(bare) / kernel:.0%}", *rates]


def scipy_epochs(rows: Rows, start: Floats, method: Solver, evaluations: int) -> tuple[Timing, int]:
    """SciPy's time per Jacobian and its final error, and the number of Jacobians."""
    x, y = np.column_stack([np.ones(len(rows)), rows.x]), rows.y[:, 0]
    inner = HIDDEN * (1 + INPUTS)

    def units(weights: Floats) -> Floats:
        return np.tanh(x @ weights[:inner].reshape(HIDDEN, -1).T)

    def misses(weights: Floats) -> Floats:
        return units(weights) @ weights[inner:-1] + weights[-1] - y

    def jacobian(weights: Floats) -> Floats:
        hidden = units(weights)
        inward = ((1 - hidden**2) * weights[inner:-1])[:, :, None] * x[:, None]
        return np.hstack([inward.reshape(len(x), -1), hidden, x[:, :1]])

    began = time.process_time()
    result = least_squares(misses, start, jacobian, method=method, max_nfev=evaluations)
    epochs = result.njev or 1
    return Timing((time.process_time() - began) / epochs, 2 * result.cost / len(y)), epochs


def refiner(size: int) -> list[str]:
    rows, network = made_up(size), BackPropagation(INPUTS, HIDDEN, 1)
    sample, start = Scaling(rows).sample(rows), network.start(1, np.random.default_rng(0))[0]
    scipy = partial(scipy_epochs, rows, start.astype(np.float64))
    method = min(get_args(Solver), key=lambda method: scipy(method, 3)[0].seconds)
    theirs, their_epochs = scipy(method, SCIPY_EVALUATIONS)
    errors: list[float] = []

    def catch_up() -> float:
        errors.clear()
        for _weights, error in islice(levenberg_marquardt(network, start, sample, 0), 1000):
            errors.append(error)
            if error <= theirs.error:
                break
        return errors[-1]

    whole = timed(catch_up, 3)
    epochs = len(errors) - 1
    return [
        f"{size:,}",
        *compared(theirs, Timing(whole.seconds / epochs, whole.error)),
        f"{theirs.error:.5f} in {their_epochs} ({method})",
        f"{whole.error:.5f} in {epochs}",
        f"{theirs.seconds * their_epochs / whole.seconds:.1f}x",
    ]


def solved(python: Path, size: int) -> Iterator[list[str]]:
    rows = made_up(size)
    sample = Scaling(rows).sample(rows)
    theirs = peer(python, "elm", rows, repeats=3, hidden=20, candidates=CANDIDATES)
    for name, shape in ("ELM", ExtremeLearning), ("FLN", FastLearning):
        network = shape(INPUTS, 20, 1)
        solve = partial(network.solve, network.start(CANDIDATES, np.random.default_rng(0)), sample)
        ours = timed(lambda: float(solve()[1].min()), 10)  # noqa: B023
        yield [name, f"{size:,}", *compared(theirs, ours, CANDIDATES)]


def wavelets(size: int) -> list[str]:
    rows, network = made_up(size, 4, 2), Wavelet(4, 15, 2)
    sample, population = Scaling(rows).sample(rows), network.start(100, np.random.default_rng(0))

    def one_network(weights: Floats) -> float:
        w, v, a, b = np.split(weights.astype(np.float64), [60, 90, 105])
        z = (rows.x @ w.reshape(15, 4).T - b) / a
        units = np.cos(1.75 * z) * np.exp(-(z**2) / 2)
        return float(np.mean((units @ v.reshape(2, 15).T - rows.y) ** 2))

    theirs = timed(lambda: min(map(one_network, population)), 3)
    ours = timed(lambda: float(network.errors(population, sample).min()), 3)
    return [f"{size:,}", *compared(theirs, ours), f"{abs(ours.error / theirs.error - 1):.0e}"]


def chain() -> list[str]:
    result = timed(partial(fitted_error, "wnn", {}, made_up(30_000, 4, 2)), 1)
    return ["30,000", f"{result.seconds:.1f}", f"{1 - result.error:.3f}"]


def sections(python: Path) -> Iterator[str]:
    ours = ["Stoker, ms", "Ratio"]
    yield "### Searches: a 12-12-1 network, 40 candidates, 100 iterations"
    yield (
        "“Every row” ranks candidates by their error over all rows, as mealpy does. In DE, GWO and "
        "PSO, Stoker stops adding up a candidate's error once it has lost; the GA needs every sum "
        "in full. By default, Stoker compares candidates on 2,000 rows and checks each new leader "
        "on all. The final MSE is always over all rows. mealpy's DE and GA have Stoker's settings."
    )
    stoker = ["Stoker on every row, ms", "Ratio", "Stoker by default, ms", "Ratio"]
    header = ["Search", "Rows", "mealpy, ms", *stoker, "Final MSE of the three"]
    yield table(header, searches(python))
    yield "### The machine's limit: scoring 40 networks of 12-12-1 in full, in single precision"
    times = ["Bare products, ms", "Bare tanh, ms", "Stoker, ms", "Share of the limit"]
    yield table(["Rows", *times, "First product, GFLOP/s", "Large product, GFLOP/s"], limits())
    yield "### One Levenberg-Marquardt epoch: 169 weights, against the faster of SciPy's methods"
    ends = ["SciPy's MSE, epochs", "Stoker's MSE, epochs", "Ratio to that MSE"]
    yield table(["Rows", "SciPy, ms", *ours, *ends], map(refiner, SIZES))
    yield "### One candidate of a tuned ELM or FLN: 12 inputs, 20 units"
    results = (line for size in SIZES for line in solved(python, size))
    yield table(["Network", "Rows", "IntelELM's ELM, ms", *ours], results)
    yield "### Scoring 100 wavelet networks of 4-15-2"
    yield table(["Rows", "NumPy loop, ms", *ours, "Relative difference"], map(wavelets, SIZES))
    yield "### The 4-15-2 wavelet chain, default settings"
    yield table(["Rows", "Seconds", "Training R2"], [chain()])


def print_tables(python: Path) -> None:
    with threadpool_limits(1):
        for section in sections(python):
            print(section, end="\n\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the Python that has mealpy and IntelELM")
    print_tables(parser.parse_args().peers)
