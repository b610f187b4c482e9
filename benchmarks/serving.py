"""Models at work: rows per second, false cautions, and the sulfur unit's published protocol.

python -m benchmarks.serving [DATA_FOLDER]
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.speed import made_up
from benchmarks.tables import table
from benchmarks.waiting.files import Size, write_files
from engine.data.split import Part, Split
from engine.data.table import Source, Table
from engine.model.model import Model
from engine.model.prediction import predict
from engine.model.stream import TableStream
from engine.model.trust import Status
from engine.reading import read_table
from engine.simulator import HISTORY_ROWS, simulate
from engine.study.definition import Study
from engine.study.preparation import prepare
from engine.study.proposal import propose
from engine.training.plan import Plan
from stoker import SoftSensor, read
from stoker.python.reading import shift_of
from stoker.training.run import train


def trained(history: Table, study: Study, method: str) -> Model:
    return train(history, [], prepare(history, study), Plan(method=method)).model


def rows_per_second() -> Iterator[tuple[str, str]]:
    rows = made_up(1_000_000)
    inputs = pd.DataFrame(rows.x).add_prefix("x")
    history = Table(inputs[:5000].assign(y=rows.y[:5000, 0]))
    model = trained(history, Study(targets=("y",), inputs=tuple(inputs.columns)), "degwo-bp")
    started = time.perf_counter()
    predict(model, Table(inputs))
    speed = len(inputs) / (time.perf_counter() - started)
    yield "DEGWO-BP, 12 inputs, with intervals and status: rows a second", f"{speed:,.0f}"


def one_more_row() -> Iterator[tuple[str, str]]:
    """Single rows, every tenth with a measurement, early in a stream and after a long record."""
    with TemporaryDirectory() as folder:
        write_files(Path(folder), Size(101_000, 31))
        frame = read(Path(folder, "history.csv"))
    inputs = frame.drop(columns="Target")
    sensor = SoftSensor().fit(inputs[:10_000], frame["Target"][:10_000])
    frame["Target"] = frame["Target"].where(frame.index % 10 == 0)
    stream, engine, done = sensor.stream(), TableStream(sensor.model_), 0
    for start in (1000, 100_000):
        rows = [frame[done:start], *(frame[at : at + 1] for at in range(start, start + 500))]
        tables = [shift_of(row, sensor.model_) for row in rows]
        feeds: list[tuple[str, Callable[[Any], object], list[Any]]] = [
            ("the step alone", engine.feed, tables),
            ("DataFrame in and out", stream.feed, rows),
        ]
        for name, feed, pieces in feeds:
            seconds = [timeit(partial(feed, piece), number=1) for piece in pieces]
            yield (
                f"Auto, 30 inputs, row {start:,}, {name}: ms",
                f"{1000 * np.median(seconds[1:]):.2f}",
            )
        done = start + 500


def false_cautions() -> Iterator[tuple[str, str]]:
    """Three simulated units without drift: a week to train on, then three days in one file."""
    shares: dict[str, list[float]] = {"degwo-bp": [], "auto": []}
    for seed in range(3):
        unit = simulate(10, seed, drift=False)
        whole = read_table([Source("unit.csv", unit.export.to_csv(index=False).encode())])
        later = np.arange(len(whole)) >= HISTORY_ROWS
        faulty = unit.faults.spikes | unit.faults.frozen | (unit.faults.words != "")
        ordinary = ~(faulty.any(axis=1).to_numpy() | unit.stopped)[later]
        study = propose(whole.take(~later), ("NOx",), Split()).study
        for method, found in shares.items():
            prediction = predict(trained(whole.take(~later), study, method), whole.take(later))
            found.append(1 - prediction.rows(Status.OK)[ordinary].mean())
    for method, found in shares.items():
        yield (
            f"Ordinary rows that `{method}` flags, by unit",
            ", ".join(f"{one:.1%}" for one in found),
        )


def sulfur_unit(folder: Path) -> Iterator[tuple[str, str]]:
    """Rows 1-6,000 train, 2,000 validate and the rest test."""
    history = read_table([Source("SRU", (folder / "SRU_data.txt").read_bytes())])
    split, target = Split(newest=(2000, len(history) - 8000)), history.tags[-1]
    model = trained(
        history, Study(targets=(target,), inputs=tuple(history.tags[:5]), split=split), "auto"
    )
    yield (
        "Sulfur unit, test RMSE of `auto`",
        f"{model.provenance.metrics(target, Part.TEST).rmse:.4f}",
    )


if __name__ == "__main__":
    data = Path(sys.argv[1] if sys.argv[1:] else "../shared/data")
    with threadpool_limits(1):
        print(
            table(
                ["Measure", "Result"],
                [*rows_per_second(), *one_more_row(), *false_cautions(), *sulfur_unit(data)],
            )
        )
