"""Seconds that a user waits, in Chromium, on the command line and over HTTP.

python -m benchmarks.interfaces [shift] [usual] [long] [wide] [runs] [workbook]
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect, sync_playwright

from benchmarks.reading import history
from benchmarks.tables import table
from benchmarks.waiting import crowd
from benchmarks.waiting.files import SHIFT_ROWS, Size, write_files
from benchmarks.waiting.journey import journey, upload
from benchmarks.waiting.programs import Step, commands
from benchmarks.waiting.stopwatch import Stopwatch
from tests.dashboard import Dashboard
from tests.servers import Server

SIZES = {
    "shift": Size(SHIFT_ROWS, 30),
    "usual": Size(50_000, 30),
    "long": Size(500_000, 30),
    "wide": Size(5_000, 500),
}
PARTS = (*SIZES, "runs", "workbook")
Seconds = dict[str, float]


def timed(steps: Iterator[Step]) -> Seconds:
    seconds = {}
    for name, run in steps:
        started = time.perf_counter()
        run()
        seconds[name] = time.perf_counter() - started
        print(f"{name}: {seconds[name]:.3g} s", file=sys.stderr)
    return seconds


def in_browser(folder: Path, steps: Callable[[Stopwatch, Path], Iterator[Step]]) -> Seconds:
    with Server(folder) as server, sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        return timed(steps(Stopwatch(Dashboard(page, server.address, folder)), folder))


def every_feature(size: Size, folder: Path) -> Seconds:
    write_files(folder, size)
    return timed(commands(folder)) | in_browser(folder, journey)


def many_runs(runs: int, folder: Path) -> Seconds:
    write_files(folder, SIZES["usual"])
    crowd.store_study(folder, runs)
    return in_browser(folder, crowd.review)


def workbook_upload(folder: Path) -> Seconds:
    history(30_000, 25).to_excel(path := folder / "history.xlsx")

    def steps(watch: Stopwatch, _folder: Path) -> Iterator[Step]:
        yield "pandas.read_excel with openpyxl", partial(pd.read_excel, path, engine="openpyxl")
        yield upload(watch, path)

    return in_browser(folder, steps)


def report(corner: str, columns: Mapping[str, Callable[[Path], Seconds]]) -> None:
    found = []
    for measure in columns.values():
        with tempfile.TemporaryDirectory() as folder:
            found.append(measure(Path(folder)))
    rows = [
        [name, *(f"{one[name]:.3g}" if name in one else "not timed" for one in found)]
        for name in max(found, key=len)
    ]
    print(table([corner, *columns], rows), end="\n\n", flush=True)


def main(parts: Sequence[str] = PARTS) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"There is no part “{min(unknown)}”. Choose from {', '.join(PARTS)}.")
    if sizes := [SIZES[part] for part in parts if part in SIZES]:
        report("Seconds", {str(size): partial(every_feature, size) for size in sizes})
    if "runs" in parts:
        studies = {f"{runs:,} runs": partial(many_runs, runs) for runs in (10, 1000)}
        report(f"Seconds at {SIZES['usual']}", studies)
    if "workbook" in parts:
        report("A workbook of 30,000 x 25", {"Seconds": workbook_upload})


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
