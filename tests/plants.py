"""Small made-up tables with a known rule, and short ways to train on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.data.split import Split
from engine.data.table import Source, Table
from engine.reading import read_table
from engine.study.definition import Study
from engine.study.preparation import prepare
from engine.study.recipe import Recipe
from engine.training.catalogue import settings_of
from engine.training.plan import Plan
from stoker.training import run

INPUTS = ("load", "air", "spray")
QUICK = {"population": 8, "iterations": 4, "epochs": 15, "effort": "quick", "trees": 20}


def plant(rows=400, seed=0, timed=True):
    rng = np.random.default_rng(seed)
    load, air, spray = rng.uniform((300, 2, 0), (600, 6, 40), (rows, 3)).T
    nox = 100 + 0.2 * load + 8 * (air - 4) ** 2 - spray + rng.normal(0, 1, rows)
    values = pd.DataFrame({"load": load, "air": air, "spray": spray, "nox": nox})
    time = pd.Series(pd.date_range("2024-03-01", periods=rows, freq="min", unit="ms"), name="Time")
    return Table(values, time if timed else None, units={"load": "MW", "nox": "mg/m3"})


def lagged(values, dead_time, response_time):
    """A dead time and a first-order lag, as a plain loop from a steady start."""
    kept = np.exp(-1 / response_time) if response_time else 0
    state, result = values[0], []
    for row in range(len(values)):
        state = kept * state + (1 - kept) * values[max(row - dead_time, 0)]
        result.append(state)
    return np.array(result)


def slow_plant(rows=2500, seed=0, drift=0.0):
    """NOx follows air after 7 rows, load after 20 and over 8 more, and spray not at all."""
    table, rng = plant(rows, seed), np.random.default_rng(seed)
    values = table.values.apply(lambda tag: tag.to_numpy()[np.cumsum(rng.random(rows) < 0.1)])
    nox = 10 * lagged(values["air"], 7, 0) + 0.2 * lagged(values["load"], 20, 8)
    bias = drift * np.sin(np.arange(rows) / 150)
    return replace(table, values=values.assign(nox=nox + bias + rng.normal(0, 1, rows)))


def in_autumn(table, change_at, step="1min", moment="2025-10-26 01:00", zone="Europe/Berlin"):
    """In local time, with the clock set back at this row. The moment is in UTC."""
    start = pd.Timestamp(moment, tz="UTC") - change_at * pd.Timedelta(step)
    time = pd.date_range(start, periods=len(table), freq=step, unit="ms").tz_convert(zone)
    return replace(table, time=pd.Series(time.tz_localize(None), name="Time"))


def simulated(simulation):
    return read_table([Source("unit.csv", simulation.export.to_csv(index=False).encode())])


def changed(table, rows, **columns):
    values = table.values.copy()
    for tag, value in columns.items():
        values.loc[rows, tag] = value
    return replace(table, values=values)


def some_rows(table, rows):
    time = None if table.time is None else table.time.iloc[rows].reset_index(drop=True)
    return replace(table, values=table.values.iloc[rows].reset_index(drop=True), time=time)


def study(order="time", shares="70/15/15", inputs=INPUTS, horizon=0, delays=(), **recipe):
    split = Split(order=order, shares=shares)
    return Study(
        targets=("nox",),
        inputs=inputs,
        recipe=Recipe(**recipe),
        split=split,
        horizon=horizon,
        delays=delays,
    )


def train(table, definition=None, method="linear", repeats=1, refit=False, **settings):
    prepared = prepare(table, definition or study())
    plan = Plan(method=method, settings=settings, repeats=repeats, refit=refit)

    return run.train(table, ["history.csv"], prepared, plan)


def quick(method):
    return {name: value for name, value in QUICK.items() if name in settings_of(method)}


def as_csv(table, name="history.csv"):
    frame = pd.concat([table.time, table.values], axis=1)
    return Source(name, frame.to_csv(index=False).encode())


def shift(number, rows=400, offset=0.0):
    """Of the slow plant, after its first 2,000 rows."""
    table = some_rows(slow_plant(6000), slice(2000 + 400 * number, 2000 + 400 * number + rows))
    return changed(table, slice(None), nox=table.values["nox"] + offset)


def unchecked(model):
    """As a model of format 1 is, or one of very few rows."""
    return model.model_copy(update={"checks": None})
