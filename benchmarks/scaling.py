"""Training on long and wide tables: every method's time, peak memory, and the gain from a pool.

python -m benchmarks.scaling [METHOD ...]
"""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from benchmarks.tables import table
from engine.data.split import Part
from engine.data.table import Table
from engine.study.definition import Study
from engine.study.preparation import prepare
from engine.study.prepared import Prepared
from engine.training.catalogue import METHODS
from engine.training.plan import Plan
from engine.training.trial import run_trial

Shape = tuple[int, int]
USUAL, LONG, WIDE = SHAPES = (50_000, 30), (500_000, 30), (5000, 500)
_CAUSES = 8
_REPEATS = 16
_ONE_STEP = ("mean", "linear", "fln", "elm")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def history(shape: Shape) -> pd.DataFrame:
    """Noisy mixtures of a few wandering causes, and a target that follows four of those."""
    (rows, tags), rng = shape, np.random.default_rng(1)
    mixture = rng.normal(size=(_CAUSES, tags - 1))
    causes = lfilter([0.2], [1, -0.98], rng.normal(size=(rows, _CAUSES)), axis=0)
    x = causes @ mixture + rng.normal(0, 0.2, (rows, tags - 1))
    load, air, fuel, spray = causes.T[:4]
    y = np.roll(load, 3) + np.tanh(air * fuel) + 0.3 * spray**2 + rng.normal(0, 0.1, rows)
    frame = pd.DataFrame(100 + 10 * x).add_prefix("Tag ").assign(Target=100 + 10 * y).round(3)
    return frame.set_axis(pd.date_range("2024-01-01", periods=rows, freq="min", name="Time"))


@cache
def prepared(shape: Shape, horizon: int) -> Prepared:
    frame = history(shape).reset_index(drop=True)
    study = Study(targets=("Target",), inputs=tuple(frame.columns[:-1]), horizon=horizon)
    return prepare(Table(frame), study)


def method_results(method: str) -> list[str]:
    """Processor time for one seed, the scoring of every row included."""
    seconds, errors = [], []
    for shape in SHAPES:
        rows = prepared(shape, horizon=int(method == "persistence"))
        with threadpool_limits(1):
            start = time.process_time()
            scores = run_trial(rows, Plan(method=method), 0, lambda *_news: None).scores
            seconds.append(time.process_time() - start)
        errors += [f"{one.metrics.rmse:.2f}" for one in scores if one.part == Part.TEST]
    usual, long, wide = (f"{one:.3g}" for one in seconds)
    # Windows counts processor time in steps of 16 ms.
    ratio = f"{seconds[1] / seconds[0]:.1f}x" if seconds[0] else ""
    return [f"`{method}`", usual, long, ratio, wide, " / ".join(errors)]


def train(file: Path, *options: str, watch: bool = True) -> Cost:
    """Wall time, and the peak of the command's and its workers' memory together."""
    words = ["train", str(file), "--target", "Target", "--out", str(file.with_suffix(".stoker"))]
    start, peak = time.perf_counter(), 0
    command = psutil.Popen(
        [sys.executable, "-m", "stoker", *words, *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    if not watch:  # Watching would take from the two cores whose gain is being measured.
        command.wait()
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.05)
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, command.args)
    return Cost(time.perf_counter() - start, peak / 2**20)


def written(folder: Path, shape: Shape) -> Path:
    history(shape).to_csv(file := folder / "history.csv")
    return file


def memory_results(folder: Path) -> Iterator[list[str]]:
    for shape, method in (((500_000, 12), "degwo-bp"), ((525_600, 30), "auto")):
        seconds, megabytes = train(written(folder, shape), "--method", method)
        yield [f"`{method}`", _label(shape), f"{seconds:.0f} s", f"{megabytes:,.0f} MB"]


def command_results(folder: Path) -> list[list[str]]:
    """For the methods whose fit is too quick for its ratio to say much."""
    seconds = {
        (method, shape): train(file, "--method", method, watch=False).seconds
        for shape in (USUAL, LONG)
        for file in [written(folder, shape)]
        for method in _ONE_STEP
    }
    return [
        [f"`{method}`", f"{usual:.2f} s", f"{long:.2f} s", f"{long / usual:.1f}x"]
        for method in _ONE_STEP
        for usual, long in [(seconds[method, USUAL], seconds[method, LONG])]
    ]


def pool_results(folder: Path) -> list[str]:
    file, options = written(folder, USUAL), ("--method", "degwo-bp", "--repeats", str(_REPEATS))
    one, two = (train(file, *options, "--jobs", jobs, watch=False).seconds for jobs in "12")
    work = f"`{' '.join(options)}`, {_label(USUAL)}"
    return [work, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"]


def _label(shape: Shape) -> str:
    return "{:,} x {:,}".format(*shape)


def main(methods: Sequence[str] = ()) -> None:
    """With methods named, only their times."""
    header = ["Seconds", _label(USUAL), _label(LONG), "Ratio", _label(WIDE), "The three test RMSEs"]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        print(table(header, pool.map(method_results, methods or METHODS)), flush=True)
    if not methods:
        with tempfile.TemporaryDirectory() as folder:
            header = ["`stoker train`", _label(USUAL), _label(LONG), "Ratio"]
            print(f"\n{table(header, command_results(Path(folder)))}", flush=True)
            header = ["`stoker train`", "CSV", "Wall time", "Peak memory"]
            print(f"\n{table(header, memory_results(Path(folder)))}", flush=True)
            header = ["`stoker train`", "`--jobs 1`", "`--jobs 2`", "Ratio"]
            print(f"\n{table(header, [pool_results(Path(folder))])}")


if __name__ == "__main__":
    main(sys.argv[1:])
