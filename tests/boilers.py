"""A made-up heater whose tags vouch for one another, apart from the weather and the bearing."""

import numpy as np
import pandas as pd
from plants import lagged

from engine.data.table import Table

HISTORY = 3000
INPUTS = ("fuel", "duty", "draught", "air", "damper", "oxygen", "weather", "bearing")


def heater(seed=0, rows=HISTORY + 800, extra_air=0.0):
    """The table, and the true stack temperature. `extra_air` is a real move in the later rows."""
    rng = np.random.default_rng(seed)

    def wander(memory):
        series = lagged(np.append(0, rng.normal(size=rows + 499)), 0, memory)[500:]
        return lagged(series / series.std(), 0, 3)

    later = lagged(1.0 * (np.arange(rows) > HISTORY + 200), 0, 15)
    fuel, excess = 50 + 12 * np.tanh(wander(60)), 0.25 + 0.04 * wander(25) + extra_air * later
    air, weather = 10 * fuel * (1 + excess), 12 + 4 * wander(80)
    true = {
        "fuel": (fuel, 0.1),
        "duty": (0.7 * lagged(fuel, 0, 3), 0.1),
        "draught": (air**2 / 4000, 0.4),
        "air": (air, 1.5),
        "damper": (np.sqrt(air) * 2, 0.06),
        "oxygen": (21 * excess / (1 + excess), 0.03),
        "weather": (weather, 0.05),
        "bearing": (45 + 3 * wander(40), 0.1),
    }
    stack = 60 + 1.5 * lagged(fuel, 2, 4) + 200 * lagged(excess, 1, 3) + 1.2 * weather
    true["stack"] = (stack, 1)
    values = {
        tag: (value + rng.normal(0, noise, rows)).round(3) for tag, (value, noise) in true.items()
    }
    time = pd.Series(pd.date_range("2024-05-01", periods=rows, freq="min", unit="ms"), name="Time")
    return Table(pd.DataFrame(values), time, units={"oxygen": "%", "stack": "°C"}), stack
