"""The published comparisons of networks, with public data in place of the papers' own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.claims.comparison import Comparison, Problem, Split, Variant
from engine.base.schema import Floats
from engine.networks.sample import Rows

# The papers score every candidate on every training row.
EVERY_ROW = {"search_rows": None}


def _tables(folder: Path) -> dict[str, Floats]:
    """The target is each table's last column. Independent samples are shuffled, once."""
    shuffle = np.random.default_rng(0).permutation
    cycle, concrete = (
        pd.read_excel(folder / name, engine="calamine").to_numpy(float)
        for name in ("Folds5x2_pp.xlsx", "Concrete_Data.xls")
    )
    steam = pd.read_csv(folder / "zhengqi_train.txt", sep="\t").to_numpy(float)
    return {"Combined cycle": shuffle(cycle), "Concrete": shuffle(concrete), "Boiler steam": steam}


def _cut(table: Floats, *ends: int) -> Split:
    return Split(*(Rows(part[:, :-1], part[:, -1:]) for part in np.split(table, ends)))


def _whole(table: Floats, _seed: int) -> Split:
    return _cut(table, int(0.7 * len(table)), int(0.85 * len(table)))


def _few(table: Floats, seed: int) -> Split:
    """Of 145 rows, 120 make the model and 25 test it."""
    return _cut(np.random.default_rng(seed).permutation(table)[:145], 100, 120)


def _problems(folder: Path, split: Callable[[Floats, int], Split] = _whole) -> dict[str, Problem]:
    return {name: partial(split, table) for name, table in _tables(folder).items()}


def wavelet(comparison: Comparison, _folder: Path) -> str:
    x = np.linspace(-1.45, 0.26, 180)[:, None]
    y = np.exp(-1.9 * (x + 0.5)) * np.sin(10 * x)
    train = Rows(x[::2], y[::2])
    split = Split(train, train, Rows(x[1::2], y[1::2]))  # the paper holds out no validation rows
    trainers = {"GDM-IPSO-GDM": "wnn"} | {
        name.upper(): f"{name}-wnn" for name in ("gdm-ipso", "ipso", "pso", "gdm")
    }
    variants = {name: Variant(method, {"hidden": 6}) for name, method in trainers.items()}
    results = comparison.table({"Test function": lambda _seed: split}, variants)
    return f"### The wavelet network's five trainers\n\n{results}"


def degwo(comparison: Comparison, folder: Path) -> str:
    variants = {
        **{name.upper(): Variant(name, EVERY_ROW) for name in ("degwo-bp", "de-bp", "gwo-bp")},
        "DEGWO-BP, equal cost": Variant("degwo-bp", EVERY_ROW | {"evaluations": 4040}),
        "BP": Variant("bp"),
        "Linear": Variant("linear"),
    }
    return f"### DEGWO-BP\n\n{comparison.table(_problems(folder), variants)}"


def gdga(comparison: Comparison, folder: Path) -> str:
    published = {"size_penalty": 1, "solve_outputs": False}
    variants = {
        "GDGA-BP, as published": Variant("gdga-bp", EVERY_ROW | published),
        "GDGA-BP, defaults": Variant("gdga-bp", EVERY_ROW),
        **{f"BP-{size}": Variant("bp", {"hidden": size, "epochs": 500}) for size in (2, 9, 14)},
    }
    return f"### GDGA-BP\n\n{comparison.table(_problems(folder), variants)}"


def igwo(comparison: Comparison, folder: Path) -> str:
    variants = {"IGWO-BP": Variant("igwo-bp"), "BP, default size": Variant("bp")}
    return f"### IGWO-BP\n\n{comparison.table(_problems(folder), variants)}"


def ilso(comparison: Comparison, folder: Path) -> str:
    tuned = ("ilso-fln", "lso-fln", "awoa-fln", "akh-fln", "qbsa-fln", "pso-elm", "asos-elm")
    by_iterations = {name.upper(): Variant(name, EVERY_ROW) for name in tuned}
    by_iterations["FLN"] = Variant("fln")
    by_evaluations = {name.upper(): Variant(name, {"evaluations": 4040}) for name in tuned}
    sections = [
        "### ILSO-FLN, all rows",
        comparison.table(_problems(folder), by_iterations),
        "### ILSO-FLN, 145 rows",
        comparison.table(_problems(folder, _few), by_iterations),
        "### ILSO-FLN, 145 rows, equal cost",
        comparison.table(_problems(folder, _few), by_evaluations),
    ]
    return "\n\n".join(sections)
