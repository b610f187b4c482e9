"""The peers' side of the speed benchmark: `python peers.py NAME ROWS.npz SETTINGS` prints JSON.

It runs in the peers' own environment, so it imports nothing from Stoker.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from intelelm.model.base_elm import MultiLayerELM
from mealpy import DE, GA, GWO, PSO, FloatVar
from threadpoolctl import threadpool_limits

SEARCHES = {"de": DE.OriginalDE, "gwo": GWO.OriginalGWO, "pso": PSO.OriginalPSO, "ga": GA.BaseGA}


def search(
    name: str, x: Any, y: Any, hidden: int, population: int, iterations: int, **settings: Any
) -> float:
    """The objective is one matrix product into a kept buffer, and tanh in place."""
    x, inner = np.vstack([np.ones(len(x)), x.T]), hidden * (1 + x.shape[1])
    x, units = np.ascontiguousarray(x), np.empty((hidden, len(y)))

    def error(weights: Any) -> float:
        np.matmul(weights[:inner].reshape(hidden, -1), x, out=units)
        misses = weights[inner:-1] @ np.tanh(units, out=units)
        misses += weights[-1]
        misses -= y
        return misses @ misses / len(y)

    upper = np.ones(inner + hidden + 1)
    problem = {"obj_func": error, "bounds": FloatVar(-upper, upper), "log_to": None}
    optimiser = SEARCHES[name](epoch=iterations, pop_size=population, **settings)
    return optimiser.solve(problem, seed=0).target.fitness


def elm(x: Any, y: Any, hidden: int, candidates: int) -> float:
    """What IntelELM's tuned regressor does for each candidate, with a plain NumPy error."""
    network = MultiLayerELM(layer_sizes=[hidden], act_name="tanh", seed=0)
    network.input_size = x.shape[1]
    errors = []
    for weights in np.random.default_rng(0).uniform(-1, 1, (candidates, network.get_ndim())):
        network.decode(weights, x, y)
        errors.append(np.mean((network.predict(x) - y) ** 2))
    return min(errors)


if __name__ == "__main__":
    name, rows, settings = sys.argv[1], np.load(sys.argv[2]), json.loads(sys.argv[3])
    x, y, repeats = rows["x"], rows["y"], settings.pop("repeats")
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            error = elm(x, y, **settings) if name == "elm" else search(name, x, y, **settings)
            times.append(time.process_time() - start)
    print(json.dumps({"seconds": min(times), "error": float(error)}))
