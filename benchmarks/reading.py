"""Time and memory of reading and writing: `python -m benchmarks.reading`. Needs Linux."""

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
from engine.analysis.figures import Answer
from engine.data.table import Source, Table
from engine.model.prediction import predict
from engine.reading import read_table
from engine.study.preparation import prepare
from engine.study.prepared import Prepared
from engine.study.proposal import propose, suggest_split
from engine.training.plan import Plan
from stoker.studies.workbooks import cleaning_workbook
from stoker.training.run import train
from stoker.workbooks.result import result_csv, result_workbook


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


def write_plain(path: Path, rows: int, tags: int) -> None:
    history(rows, tags).to_csv(path)


def write_untidy(path: Path, rows: int, tags: int) -> None:
    frame = history(rows, tags)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.001)
    frame.to_csv(path, sep=";", decimal=",", na_rep="I/O Timeout", date_format="%d.%m.%Y %H:%M")


def peak() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB"


def seconds(action: Callable[[], object]) -> str:
    return f"{timeit.timeit(action, timer=time.process_time, number=1):.2f} s"


def prepared(data: Table) -> Prepared:
    return prepare(data, propose(data, ("Tag 0",), suggest_split(data)).study)


def read_and_clean(path: Path) -> list[str]:
    start = time.process_time()
    data = read_table([Source(path.name, path.read_bytes())])
    results = [f"{time.process_time() - start:.1f} s", peak()]
    prepared(data)
    return [*results, peak()]


def writing_results(rows: int) -> list[str]:
    frame, plan = history(rows, 30).reset_index(), Plan(method="linear", repeats=1)
    data = Table(frame.drop(columns="Time"), frame["Time"].dt.as_unit("ms"))
    cleaned = prepared(data)

    prediction = predict(train(data, ["history"], cleaned, plan).model, data)
    return [
        f"{rows:,}",
        seconds(lambda: result_csv(prediction)),
        seconds(lambda: result_workbook([Answer("Sensor", prediction)], ["shift"])),
        seconds(lambda: cleaning_workbook(data, cleaned)),
        peak(),
    ]


def main() -> None:
    files = [
        ("plain", write_plain, 50_000, 30),
        ("plain", write_plain, 5000, 500),
        ("plain", write_plain, 500_000, 30),
        ("decimal commas, status words", write_untidy, 500_000, 30),
    ]
    # A fresh process for each step, so that a peak is that step's own.
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        header = ["Workbook", "Stoker", "pandas with openpyxl", "Ratio"]
        print(table(header, [pool.submit(workbook_results).result()]), end="\n\n")
        path, lines = Path(folder, "history.csv"), []
        for form, write, rows, tags in files:
            pool.submit(write, path, rows, tags).result()
            lines.append(
                [f"{rows:,} x {tags}, {form}", *pool.submit(read_and_clean, path).result()]
            )
        print(table(["CSV", "Reading", "Peak memory", "Peak with cleaning"], lines), end="\n\n")
        header = ["Rows of 30 tags", "Result CSV", "Result workbook", "Cleaning workbook"]
        written = pool.map(writing_results, (480, 50_000, 500_000))
        print(table([*header, "Peak with training"], written))


if __name__ == "__main__":
    main()
