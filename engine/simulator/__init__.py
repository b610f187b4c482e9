"""A seeded simulation of a 600 MW coal unit: Stoker's sample, and a known truth to test against."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.base.schema import Mask
from engine.simulator.instruments import UNITS, Faults, plan_faults, record
from engine.simulator.process import LOWEST_STABLE_LOAD, respond
from engine.simulator.schedule import DAY, plan_operation

TARGETS = ("Heat rate", "NOx", "Reheat temperature A", "Reheat temperature B")
HISTORY_ROWS = 7 * DAY
SHIFT_ROWS = 480
SAMPLE_SEED = 0


@dataclass(frozen=True)
class Simulation:
    """One row a minute in every table. All but the export are indexed by time."""

    export: pd.DataFrame
    operation: pd.DataFrame
    """The causes; `process.respond` turns them, or a changed copy, into the truth."""
    truth: pd.DataFrame
    faults: Faults

    @property
    def units(self) -> Mapping[str, str]:
        return UNITS

    @property
    def stopped(self) -> Mask:
        """Rows in which the unit is off, starting or stopping."""
        return self.truth["Load"].to_numpy() < LOWEST_STABLE_LOAD

    def __getitem__(self, rows: slice) -> "Simulation":
        faults = Faults(self.faults.spikes[rows], self.faults.frozen[rows], self.faults.words[rows])
        export = self.export[rows].reset_index(drop=True).infer_objects()
        return Simulation(export, self.operation[rows], self.truth[rows], faults)


def simulate(days: float, seed: int, drift: bool = True) -> Simulation:
    rng = np.random.default_rng(seed)
    operation = plan_operation(round(days * DAY), rng, drift)
    truth = respond(operation)
    faults = plan_faults(truth, rng)
    return Simulation(record(truth, faults, rng), operation, truth, faults)


def history() -> Simulation:
    """A week to train on."""
    return _sample()[:HISTORY_ROWS]


def shift() -> Simulation:
    """The eight hours after `history`, with three things that an operator should be told of."""
    return _sample()[HISTORY_ROWS:]


def _sample() -> Simulation:
    rng = np.random.default_rng(SAMPLE_SEED)
    operation = plan_operation(HISTORY_ROWS + SHIFT_ROWS, rng, drift=True)
    minutes = operation.index[HISTORY_ROWS:]
    # A cooling water pump trips, and back pressure rises past anything in the history.
    operation.loc[minutes[130:155], "Cooling water flow"] = 0.65
    truth = respond(operation)
    faults = plan_faults(truth, rng)
    # Test rows are never cleaned, and one spike there would swamp the score of a first model.
    faults.spikes.iloc[HISTORY_ROWS * 7 // 10 :] = False
    faults.frozen.loc[minutes[380:425], "Flue gas O2"] = True
    faults.words.loc[minutes[250:275], "Main steam pressure"] = "I/O Timeout"
    return Simulation(record(truth, faults, rng), operation, truth, faults)
