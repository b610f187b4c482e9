"""How the simulated unit is run: the grid's demand, the operators' settings and the weather."""

import numpy as np
import pandas as pd

from engine.base.schema import Floats
from engine.simulator.process import RATED_LOAD, lagged

DAY = 1440
START = pd.Timestamp("2025-05-05 08:00")
RAMP_RATE = 6.0  # MW a minute
LOWEST_DEMAND = 230.0
# Hour and MW: a low-load night, a morning peak, a dip for solar power and an evening peak.
DEMAND = {0: 330, 2: 240, 5: 240, 8: 520, 10: 570, 13: 390, 16: 480, 19: 600, 21: 570, 24: 330}
# Minutes from the breaker opening, and the most that the unit can then give.
SHUTDOWN = {-120: RATED_LOAD, -25: 200, -1: 40, 0: 0, 300: 0, 301: 30, 370: 200, 500: RATED_LOAD}


def plan_operation(rows: int, rng: np.random.Generator, drift: bool) -> pd.DataFrame:
    """The independent causes, one row a minute. Some, such as wear, no instrument shows."""
    minute = np.arange(rows)
    hour = (START.hour + minute / 60) % 24
    load = _dispatch(hour, rng)
    low = 1 - load / RATED_LOAD
    weather = 2.5 * np.sin(2 * np.pi * (hour - 10) / 24) + 3 * np.tanh(_wander(rows, 240, rng))
    oxygen = 2.9 + 5 * low**2 + 0.7 * _settings(rows, 90, rng) + 0.12 * _wander(rows, 4, rng)
    return pd.DataFrame(
        {
            "Load": load,
            "Pressure bias": 0.6 * _settings(rows, 70, rng) + 0.08 * _wander(rows, 8, rng),
            "Main steam temperature set-point": 564 + 2 * _settings(rows, 480, rng).round(),
            "Steam temperature swing": 2.5 * _wander(rows, 12, rng),
            "Flue gas O2": lagged(oxygen, 0, 2),
            "Burner tilt": (10 * low + 15 * _settings(rows, 60, rng)).round(),
            "Overfire air damper": lagged(55 + 28 * _settings(rows, 80, rng), 0, 1),
            "Reheat gas damper": lagged(42 + 40 * low + 18 * _settings(rows, 50, rng), 0, 2),
            "Top mill": lagged(load, 0, 10) > 490 + 50 * _settings(rows, 240, rng),
            "Cooling water temperature": 22 + weather,
            "Cooling water flow": 1.0,
            "Calorific value": 21500 + 250 * _wander(rows, 180, rng),
            "Wear": drift * np.tanh(minute / (45 * DAY)),
        },
        index=pd.date_range(START, periods=rows, freq="min", name="Time"),
    )


def _dispatch(hour: Floats, rng: np.random.Generator) -> Floats:
    """Load follows half-hourly orders at the ramp rate. A run of two days or more has one stop."""
    rows = len(hour)
    demand = np.interp(hour, list(DEMAND), list(DEMAND.values())) + 70 * _settings(rows, 100, rng)
    orders = demand[::30].clip(LOWEST_DEMAND, RATED_LOAD - 4)
    reached = np.empty(len(orders) + 1)
    reached[0] = orders[0]
    for index, order in enumerate(orders):
        reached[index + 1] = order.clip(*(reached[index] + 30 * RAMP_RATE * np.array([-1, 1])))
    reach = RAMP_RATE * np.arange(1, 31)
    ramps = reached[:-1, None] + np.diff(reached)[:, None].clip(-reach, reach)
    load = lagged(ramps.ravel()[:rows], 0, 2) + 1.5 * _wander(rows, 5, rng)
    if rows < 2 * DAY:
        return load
    since_stop = np.arange(rows) - int(rng.uniform(0.35, 0.45) * rows)
    ceiling = np.interp(since_stop, list(SHUTDOWN), list(SHUTDOWN.values()), np.inf, np.inf)
    return np.minimum(load, ceiling)


def _settings(rows: int, minutes: float, rng: np.random.Generator) -> Floats:
    """A value between -1 and 1 that somebody changes, on average, once in so many minutes."""
    turn = np.cumsum(rng.random(rows) < 1 / minutes)
    return rng.uniform(-1, 1, turn[-1] + 1)[turn]


def _wander(rows: int, minutes: float, rng: np.random.Generator) -> Floats:
    """A smooth disturbance of unit deviation that forgets its past in a few times `minutes`."""
    shocks = np.r_[0, rng.normal(size=rows - 1)]
    return 2 * np.sqrt(minutes) * lagged(lagged(shocks, 0, minutes), 0, minutes)
