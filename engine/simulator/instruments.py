"""What the historian makes of the truth: noise, rounding, faults and status words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.base.language import N_
from engine.simulator.process import off_design


class Instrument(NamedTuple):
    unit: str
    noise: float
    digits: int


INSTRUMENTS = {
    N_("Load"): Instrument("MW", 0.6, 1),
    N_("Main steam pressure"): Instrument("MPa", 0.02, 2),
    N_("Main steam temperature"): Instrument("°C", 0.25, 1),
    N_("Main steam temperature set-point"): Instrument("°C", 0, 0),
    N_("Main steam flow"): Instrument("t/h", 6, 1),
    N_("Reheat steam pressure"): Instrument("MPa", 0.012, 3),
    N_("Feedwater temperature"): Instrument("°C", 0.2, 1),
    N_("Feedwater flow"): Instrument("t/h", 9, 1),
    N_("Back pressure"): Instrument("kPa", 0.015, 2),
    N_("Cooling water temperature"): Instrument("°C", 0.05, 2),
    N_("Flue gas O2"): Instrument("%", 0.04, 2),
    N_("Coal flow"): Instrument("t/h", 1.2, 1),
    N_("Total air flow"): Instrument("t/h", 14, 0),
    N_("Superheater spray"): Instrument("t/h", 0.5, 1),
    N_("Reheater spray"): Instrument("t/h", 0.2, 1),
    N_("Burner tilt"): Instrument("°", 0, 0),
    N_("Overfire air damper"): Instrument("%", 0, 0),
    N_("Reheat gas damper"): Instrument("%", 0.15, 1),
    N_("Heat rate"): Instrument("kJ/kWh", 9, 1),
    N_("NOx"): Instrument("mg/Nm³", 3, 1),
    N_("Reheat temperature A"): Instrument("°C", 0.3, 1),
    N_("Reheat temperature B"): Instrument("°C", 0.3, 1),
}
LEAK = N_("Corrected heat rate")
UNITS = {tag: instrument.unit for tag, instrument in INSTRUMENTS.items()} | {LEAK: "kJ/kWh"}

SPIKY = ("Main steam pressure", "Main steam temperature", "Feedwater flow", "Back pressure", "NOx")
SPIKE_RATE = 0.0006
DROPOUT_RATE = 0.002


@dataclass(frozen=True)
class Faults:
    """Where the instruments fail. Each table has the rows of the truth and a column per tag."""

    spikes: pd.DataFrame
    frozen: pd.DataFrame
    words: pd.DataFrame
    """The status word written in place of a number; empty text where there is none."""


def plan_faults(truth: pd.DataFrame, rng: np.random.Generator) -> Faults:
    """Scattered spikes and dropouts, and a thermocouple that sticks early in the run."""
    rows, tags = len(truth), list(INSTRUMENTS)
    spikes = pd.DataFrame(False, truth.index, tags)
    frozen, words = spikes.copy(), pd.DataFrame("", truth.index, tags, dtype=object)
    stopped = truth["Load"] == 0
    for tag in SPIKY:
        spikes[tag] = (rng.random(rows) < SPIKE_RATE) & ~stopped
    sticks = int(rng.uniform(0.12, 0.2) * rows)
    frozen.loc[truth.index[sticks : sticks + min(180, rows // 10)], "Feedwater temperature"] = True
    for start in np.flatnonzero(rng.random(rows) < DROPOUT_RATE):
        dropout = truth.index[start : start + rng.integers(1, 4)]
        words.loc[dropout, rng.choice(tags)] = rng.choice(["Bad", "I/O Timeout"])
    words.loc[stopped, "Heat rate"] = "Calc Failed"
    words.loc[stopped, "NOx"] = "Shutdown"
    return Faults(spikes & (words == ""), frozen & (words == ""), words)


def record(truth: pd.DataFrame, faults: Faults, rng: np.random.Generator) -> pd.DataFrame:
    """The export: a time column, then the tags, with status words among the numbers."""
    readings = pd.DataFrame(index=truth.index)
    for tag, instrument in INSTRUMENTS.items():
        true = truth[tag]
        # Like a flow meter's low cut-off, a true zero reads as zero.
        reading = true + instrument.noise * rng.normal(size=len(true)) * (true != 0)
        size = rng.choice([-1, 1], len(true)) * rng.uniform(0.15, 0.4, len(true))
        reading += faults.spikes[tag] * size * true.median()
        reading = reading.clip(lower=min(0, true.min()))
        readings[tag] = reading.mask(faults.frozen[tag]).ffill().round(instrument.digits)
    # Worked out from the measured heat rate, and so no honest input for predicting it.
    conditions = (
        truth[tag].to_numpy() for tag in ("Load", "Back pressure", "Main steam temperature")
    )
    readings[LEAK] = (readings["Heat rate"] / off_design(*conditions)).round(1)
    words = faults.words.assign(**{LEAK: faults.words["Heat rate"]})
    for tag in words.columns[(words != "").any()]:
        readings[tag] = readings[tag].astype(object).mask(words[tag] != "", words[tag])
    readings.insert(list(INSTRUMENTS).index("Heat rate"), "Top mill", truth["Top mill"])
    return readings.reset_index()
