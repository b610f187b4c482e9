"""Small made-up tables with a known rule, and short ways to train on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.cleaning.recipe import Recipe
from engine.preparation import prepare
from engine.split import Split
from engine.study import Study
from engine.table import Source, Table
from engine.training import Plan, attempt, conclude

INPUTS = ("load", "air", "spray")
QUICK = {"population": 8, "iterations": 4, "epochs": 15}


def plant(rows=400, seed=0, timed=True):
    rng = np.random.default_rng(seed)
    load, air, spray = rng.uniform((300, 2, 0), (600, 6, 40), (rows, 3)).T
    nox = 100 + 0.2 * load + 8 * (air - 4) ** 2 - spray + rng.normal(0, 1, rows)
    values = pd.DataFrame({"load": load, "air": air, "spray": spray, "nox": nox})
    time = pd.Series(pd.date_range("2024-03-01", periods=rows, freq="min", unit="ms"), name="Time")
    return Table(values, time if timed else None, units={"load": "MW", "nox": "mg/m3"})


def changed(table, rows, **columns):
    values = table.values.copy()
    for tag, value in columns.items():
        values.loc[rows, tag] = value
    return replace(table, values=values)


def some_rows(table, rows):
    time = None if table.time is None else table.time.iloc[rows].reset_index(drop=True)
    return replace(table, values=table.values.iloc[rows].reset_index(drop=True), time=time)


def study(order="time", shares="70/15/15", inputs=INPUTS, **recipe):
    split = Split(order=order, shares=shares)
    return Study(targets=("nox",), inputs=inputs, recipe=Recipe(**recipe), split=split)


def train(table, definition=None, method="linear", repeats=1, **settings):
    prepared = prepare(table, definition or study())
    plan = Plan(method=method, settings=settings, repeats=repeats)
    attempts = [attempt(prepared, plan, seed, lambda *news: None) for seed in plan.seeds]
    return conclude(table, ["history.csv"], prepared, plan, attempts)


def as_csv(table, name="history.csv"):
    frame = pd.concat([table.time, table.values], axis=1)
    return Source(name, frame.to_csv(index=False).encode())
