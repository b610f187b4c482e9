"""Seconds that a user waits, on the command line and in Chromium, at three sizes of history.

python -m benchmarks.interfaces [ROWS ...]
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from scipy.signal import lfilter

from benchmarks.reading import history
from benchmarks.tables import table
from tests.dashboard import Dashboard, serving

TAGS = 30
SHIFT_ROWS = 480
_PATIENCE = 300
Step = tuple[str, Callable[[], object]]


def write_files(folder: Path, rows: int) -> None:
    """Thirty wandering tags a minute apart, and a target that follows three of them late."""
    rng, count = np.random.default_rng(rows), rows + SHIFT_ROWS
    x = lfilter([0.14], [1, -0.99], rng.normal(size=(count, TAGS - 1)), axis=0)
    y = np.roll(x[:, 0], 5) + np.tanh(x[:, 1] * np.roll(x[:, 2], 12)) + rng.normal(0, 0.1, count)
    frame = pd.DataFrame(100 + 10 * np.column_stack([x, y])).round(3).add_prefix("Tag ")
    frame = frame.rename(columns={f"Tag {TAGS - 1}": "Target"})
    frame.insert(0, "Time", pd.date_range("2024-01-01", periods=count, freq="min"))
    frame[:rows].to_csv(folder / "history.csv", index=False)
    frame[rows:].to_excel(folder / "shift.xlsx", index=False)


def commands(folder: Path) -> Iterator[Step]:
    for line in (
        "--help",
        "inspect history.csv",
        "train history.csv --target Target --out m.stoker --method degwo-bp",
        "train history.csv --target Target --out m.stoker",
        "predict m.stoker shift.xlsx --out result.xlsx",
    ):
        command = [sys.executable, "-m", "stoker", *line.split()]
        name = line.replace(" history.csv", "").replace(" --target Target --out m.stoker", "")
        yield (
            f"`stoker {name}`",
            partial(subprocess.run, command, cwd=folder, check=True, capture_output=True),
        )


def pages(user: Any, folder: Path, first_file: str = "history.csv") -> Iterator[Step]:
    """Each step ends when its last text shows and the page has stopped running."""
    page = user.page

    def step(name: str, act: Callable[[], object], shows: object) -> Step:
        def run() -> None:
            act()
            # Playwright's own waits look only twice a second once a moment has passed.
            text, deadline = page.get_by_text(shows).filter(visible=True), time.time() + _PATIENCE
            while not (
                text.count() and page.locator("[data-test-script-state=notRunning]").count()
            ):
                if time.time() > deadline:
                    raise TimeoutError(name)
                time.sleep(0.02 if "Auto" not in name else 0.5)

        user.settle()
        return name, run

    def click(name: str, role: str = "button") -> Callable[[], object]:
        return page.get_by_role(role, name=name).first.click

    def upload(name: str) -> Callable[[], object]:
        return partial(page.locator("input[type=file]").set_input_files, folder / name)

    user.open("data")
    user.see("Upload history")
    yield step("Data: upload to preview", upload(first_file), "Choose what to predict")
    click("Targets", "combobox")()
    page.keyboard.type("Target")
    yield step("Data: choose a target", click("Target", "option"), "Next: check the cleaning")
    page.keyboard.press("Escape")
    yield step("Clean: store and open", click("Next: check"), "Correlation with")
    yield step("Clean: switch a rule on", page.get_by_text("Apply the 3-sigma").click, "Beyond 3")
    yield step("Train: open", click("Next: train"), "Nothing is running")
    yield step("Train: Auto and baselines", click("Start training"), "3 runs are finished")
    yield step("Leaderboard: open", click("Next: see the leaderboard"), "Predictions")
    yield step("Model: open", click("Next: look at the best"), "Findings")
    yield step("Model: residuals", click("Residuals", "tab"), "Share of rows")
    yield step("Model: what drives it", click("What drives it", "tab"), "Effect on")
    user.click("Put in service")
    user.click("Confirm")
    user.click("Limits and controls", role="tab")
    user.choose("Inputs that operators can move", "Tag 0")
    user.see("Largest move")
    user.click("Save")
    user.see("Saved.")
    yield step("Predict: open", click("Predict a shift"), "needs these tags")
    yield step("Predict: upload to chart", upload("shift.xlsx"), "90% interval")
    yield "Predict: download the workbook", partial(download, page)
    yield step("Overview: open", click("Overview", "link"), "Evidence and retraining")
    yield step("What if: open", click("What if", "link"), "Once it has settled")
    slider = page.get_by_role("slider").last
    yield step("What if: move a control", partial(slider.press, "PageUp"), re.compile(r"^[+-]\d"))
    yield step("What if: advice", click("Suggest set-points"), re.compile("gain|too unlike"))

    shift = pd.read_excel(folder / "shift.xlsx", engine="calamine").astype({"Time": str})
    for name, rows in (
        ("one row", shift[:1]),
        ("one row, with a stored shift as history", shift[-1:]),
        ("480 rows", shift),
    ):
        body, url = rows.to_json(orient="records"), f"{user.address}/api/sensors/Target/predict"
        request = Request(url, body.encode(), {"Content-Type": "application/json"})
        user.settle()
        urlopen(request).close()
        yield f"HTTP: {name}", partial(urlopen, request)


def download(page: Any) -> None:
    with page.expect_download():
        page.get_by_role("button", name="Download workbook").click()


def timed(steps: Iterator[Step]) -> dict[str, float]:
    seconds = {}
    for name, run in steps:
        started = time.perf_counter()
        run()
        seconds[name] = time.perf_counter() - started
        print(f"{name}: {seconds[name]:.3g} s", file=sys.stderr)
    return seconds


def workbook_upload(user: Any, folder: Path) -> Iterator[Step]:
    history(30_000, 25).to_excel(path := folder / "history.xlsx")
    yield "pandas.read_excel with openpyxl", partial(pd.read_excel, path, engine="openpyxl")
    yield next(pages(user, folder, path.name))


def in_browser(folder: Path, steps: Callable[[Any, Path], Iterator[Step]]) -> dict[str, float]:
    with serving(folder) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        return timed(steps(Dashboard(page, address, folder), folder))


def measure(rows: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, rows)
        return timed(commands(folder)) | in_browser(folder, pages)


if __name__ == "__main__":
    sizes = [int(rows) for rows in sys.argv[1:]] or [5_000, 50_000, 500_000]
    found = [measure(rows) for rows in sizes]
    header = ["Seconds", *(f"{rows:,} x {TAGS}" for rows in sizes)]
    print(table(header, [[step, *(f"{one[step]:.3g}" for one in found)] for step in found[0]]))
    with tempfile.TemporaryDirectory() as scratch:
        upload = in_browser(Path(scratch), workbook_upload)
    print(
        table(
            ["A workbook of 30,000 x 25", "Seconds"], [[n, f"{s:.3g}"] for n, s in upload.items()]
        )
    )
