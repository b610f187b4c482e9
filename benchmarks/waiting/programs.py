"""What a program waits for, on the command line and over HTTP."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

import pandas as pd

Step = tuple[str, Callable[[], object]]
"""A name, and the act to time. What a generator does between its steps is not timed."""
_HISTORY = "history.csv --target Target --out m.stoker"


def commands(folder: Path) -> Iterator[Step]:
    for line in (
        "--help",
        "inspect history.csv",
        f"train {_HISTORY} --method degwo-bp",
        f"train {_HISTORY}",
        "predict m.stoker shift.xlsx --out result.xlsx",
        "predict m.stoker history.csv --out result.csv",
    ):
        command = [sys.executable, "-m", "stoker", *line.split()]
        yield (
            f"`stoker {line.replace(f' {_HISTORY}', '')}`",
            partial(subprocess.run, command, cwd=folder, check=True, capture_output=True),
        )


def requests(address: str, folder: Path) -> Iterator[Step]:
    """The server has a sensor called Target, which has predicted the shift."""
    shift = pd.read_excel(folder / "shift.xlsx", engine="calamine").astype({"Time": str})

    def post(body: bytes, kind: str = "application/json") -> Request:
        return Request(f"{address}/api/sensors/Target/predict", body, {"Content-Type": kind})

    def as_json(rows: pd.DataFrame) -> bytes:
        return rows.to_json(orient="records").encode()

    for name, request in {
        "list the sensors": Request(f"{address}/api/sensors"),
        "one row": post(as_json(shift[:1])),
        "one row, with a stored shift as history": post(as_json(shift[-1:])),
        "480 rows": post(as_json(shift)),
        "the shift's workbook": post((folder / "shift.xlsx").read_bytes(), "application/zip"),
    }.items():
        _fetch(request)
        yield f"HTTP: {name}", partial(_fetch, request)


def _fetch(request: Request) -> None:
    with urlopen(request) as response:
        response.read()
