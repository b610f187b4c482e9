"""The true behaviour of a 600 MW supercritical coal unit (24.2 MPa, 566/566 °C), minute by minute.

The sensitivities are of the size found on such a unit's correction curves. They describe no real
plant.
"""

import numpy as np
import pandas as pd

from engine.base.language import N_
from engine.base.schema import Floats

RATED_LOAD = 600.0
LOWEST_STABLE_LOAD = 180.0
RATED_TEMPERATURE = 566.0
RATED_BACK_PRESSURE = 4.9


def respond(operation: pd.DataFrame) -> pd.DataFrame:
    """Every tag's true value, given how the unit is run (see `schedule.plan_operation`).

    The unit starts settled, so a table of one row gives the steady state of that row.
    """
    given = {str(name): column.to_numpy(float) for name, column in operation.items()}
    tags = _steam_side(given)
    tags |= _reheater(given)
    tags |= _turbine(given, tags)
    tags |= _furnace(given, tags)
    truth = pd.DataFrame(tags, index=operation.index)
    return truth.assign(
        **operation[["Load", "Burner tilt", "Overfire air damper", "Reheat gas damper"]],
        **operation[["Main steam temperature set-point", "Cooling water temperature"]],
        **{N_("Top mill"): np.where(operation["Top mill"], "On", "Off")},
    )


def off_design(load: Floats, back_pressure: Floats, main_steam_temperature: Floats) -> Floats:
    """The factor on heat rate that a performance calculation corrects for."""
    excess = back_pressure - RATED_BACK_PRESSURE
    # A better vacuum gains less and less as the last stage chokes, and counts for more at low load.
    vacuum = 0.006 * (excess + 0.9 * (np.hypot(excess, 1) - 1)) / _share(load).clip(0.3)
    return (1 + vacuum) * (1 + 0.0003 * (RATED_TEMPERATURE - main_steam_temperature))


def lagged(signal: Floats, dead_time: int, time_constant: float) -> Floats:
    """A dead time and a first-order lag, both in minutes, settled at the first value."""
    from scipy.signal import lfilter

    delayed = signal[np.maximum(np.arange(len(signal)) - dead_time, 0)]
    memory = np.exp(-1 / time_constant)
    return signal[0] + lfilter([1 - memory], [1, -memory], delayed - signal[0])


def _share(load: Floats) -> Floats:
    return load / RATED_LOAD


def _firing(load: Floats) -> Floats:
    """1 in normal operation, falling to 0 as the unit shuts down."""
    return np.minimum(load / LOWEST_STABLE_LOAD, 1)


def _steam_side(given: dict[str, Floats]) -> dict[str, Floats]:
    share, firing = _share(given["Load"]), _firing(given["Load"])
    sliding = np.interp(share, [0, 0.3, 0.9], [4.0, 9.5, 24.2])
    ramp = share - lagged(share, 0, 8)
    temperature = given["Main steam temperature set-point"] + given["Steam temperature swing"]
    heat_to_condenser = lagged(share, 1, 4) / lagged(given["Cooling water flow"], 0, 3)
    condensing = given["Cooling water temperature"] + 2 + heat_to_condenser * (12 + given["Wear"])
    saturation = 0.6108 * np.exp(17.27 * condensing / (condensing + 237.3))  # Tetens, kPa
    return {
        "Main steam pressure": lagged(sliding + given["Pressure bias"] * firing, 1, 4),
        "Main steam temperature": lagged(temperature + 25 * ramp - 150 * (1 - firing), 2, 5),
        "Feedwater temperature": lagged(282 * np.maximum(share, 0.02) ** 0.22, 1, 5),
        "Back pressure": saturation,
    }


def _reheater(given: dict[str, Floats]) -> dict[str, Floats]:
    share, tilt = _share(given["Load"]), given["Burner tilt"]
    unsprayed = (
        571
        + lagged(-55 * (1 - share) ** 2 - 90 * (1 - _firing(given["Load"])), 2, 6)
        + lagged(9 * np.tanh(tilt / 18) + 3 * given["Top mill"], 3, 6)
        + lagged(10 * np.tanh((given["Reheat gas damper"] - 55) / 30), 5, 10)
        + lagged(2.5 * (given["Flue gas O2"] - 4), 3, 8)
        + 2 * given["Wear"]
    )
    too_hot = np.maximum(unsprayed - 568, 0)
    mean = unsprayed - 0.7 * lagged(too_hot, 1, 2)
    # Swirl left over from the corner burners heats one side more; overfire air counters it.
    skew = lagged(share * (5 - 0.07 * given["Overfire air damper"] + 0.08 * tilt), 3, 6)
    return {
        "Reheat temperature A": mean + skew,
        "Reheat temperature B": mean - skew,
        "Reheater spray": 2.6 * too_hot * share,
    }


def _turbine(given: dict[str, Floats], tags: dict[str, Floats]) -> dict[str, Floats]:
    share = _share(given["Load"])
    part = share.clip(0.05)
    reheat = (tags["Reheat temperature A"] + tags["Reheat temperature B"]) / 2
    # Throttling is least at each valve point, and a higher pressure closes the valves further.
    valve_loops = 0.007 * np.sin(np.pi * (1 - part) / 0.3) ** 2
    pressure = 0.002 * (given["Pressure bias"] - 0.4 + 1.2 * (1 - part)) ** 2 / part
    heat_rate = (
        7560
        * (1 + 0.06 * (1 / part - 1) + 0.09 * (1 - part) ** 2 + valve_loops + pressure)
        * off_design(given["Load"], tags["Back pressure"], tags["Main steam temperature"])
        * (1 + 0.00025 * (RATED_TEMPERATURE - reheat))
        * (1 + 0.00013 * tags["Reheater spray"] / part)
        * (1 + 0.004 * given["Wear"])
    )
    steam = 1690 * share * (0.86 + 0.14 * share) * heat_rate / 7560
    spray = steam * np.maximum(0.03 + 0.003 * given["Steam temperature swing"], 0)
    return {
        "Heat rate": np.where(share > 0, lagged(heat_rate, 0, 1), np.nan),
        "Main steam flow": steam,
        "Superheater spray": lagged(spray, 1, 2),
        "Feedwater flow": lagged(steam - spray, 0, 1),
        "Reheat steam pressure": 0.0024 * (steam + tags["Reheater spray"]),
    }


def _furnace(given: dict[str, Floats], tags: dict[str, Floats]) -> dict[str, Floats]:
    share, firing = _share(given["Load"]), _firing(given["Load"])
    oxygen, overfire = given["Flue gas O2"], given["Overfire air damper"] / 100
    efficiency = 0.94 - 0.004 * (oxygen - 3) - 0.02 * np.exp(-2 * (oxygen - 2))
    heat = given["Load"] * np.nan_to_num(tags["Heat rate"]) / efficiency  # MJ/h
    overfiring = 1 + 0.5 * (share - lagged(share, 0, 5))  # to charge the boiler's metal on a ramp
    nox = (
        (255 + 260 * (share - 0.75) ** 2)
        * lagged(np.exp(0.13 * (oxygen - 3.5)), 3, 2)
        * lagged(0.86 + 1.1 * (0.8 - overfire) ** 2, 2, 3)
        * lagged(1 + 0.003 * given["Burner tilt"] + 0.12 * given["Top mill"], 2, 4)
        * (1 + 0.04 * given["Wear"])
    )
    return {
        "Coal flow": heat * overfiring / given["Calorific value"],
        "Total air flow": 3.4e-4 * heat * overfiring * 21 / (21 - oxygen),
        "Flue gas O2": oxygen + (20.9 - oxygen) * (1 - firing) ** 2,
        "NOx": nox * firing,
    }
