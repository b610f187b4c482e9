"""Time and memory of reading large exports: `python -m benchmarks.reading`. Needs Linux."""

import io
import multiprocessing
import resource
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import table
from engine.preparation import prepare
from engine.proposal import propose, suggest_split
from engine.reading import read_table
from engine.table import Source


def history(rows: int, tags: int) -> pd.DataFrame:
    """Tags that follow a wandering load, at one-minute steps."""
    random = np.random.default_rng(0)
    load = 450 + 100 * np.sin(np.cumsum(random.normal(0, 0.01, (rows, 1)), axis=0))
    values = load * random.uniform(0.1, 3, tags) * random.normal(1, 0.02, (rows, tags))
    times = pd.date_range("2024-01-01", periods=rows, freq="min", name="Time")
    return pd.DataFrame(values.round(3), times, [f"Tag {number}" for number in range(tags)])


def best_seconds(action: Callable[[], object]) -> float:
    return min(timeit.repeat(action, timer=time.process_time, number=1, repeat=3))


def workbook_results() -> list[str]:
    history(30_000, 25).to_excel(file := io.BytesIO())
    ours = best_seconds(lambda: read_table([Source("history.xlsx", file.getvalue())]))
    theirs = best_seconds(lambda: pd.read_excel(file, engine="openpyxl"))
    return ["30,000 x 25", f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x"]


def write_plain(path: Path) -> None:
    history(500_000, 30).to_csv(path)


def write_untidy(path: Path) -> None:
    frame = history(500_000, 30)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.001)
    frame.to_csv(path, sep=";", decimal=",", na_rep="I/O Timeout", date_format="%d.%m.%Y %H:%M")


def read_and_clean(path: Path) -> list[str]:
    def peak() -> str:
        return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB"

    start = time.process_time()
    data = read_table([Source(path.name, path.read_bytes())])
    results = [f"{time.process_time() - start:.1f} s", peak()]
    prepare(data, propose(data, ("Tag 0",), suggest_split(data)).study)
    return [*results, peak()]


def main() -> None:
    writers = {"plain": write_plain, "decimal commas, status words": write_untidy}
    # A fresh process for each step, so that a peak is that step's own.
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        header = ["Workbook", "Stoker", "pandas with openpyxl", "Ratio"]
        print(table(header, [pool.submit(workbook_results).result()]), end="\n\n")
        path, rows = Path(folder, "history.csv"), []
        for form, write in writers.items():
            pool.submit(write, path).result()
            rows.append([form, *pool.submit(read_and_clean, path).result()])
    print(table(["CSV, 500,000 x 30", "Reading", "Peak memory", "Peak with cleaning"], rows))


if __name__ == "__main__":
    main()
