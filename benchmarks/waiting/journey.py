"""An engineer's way from an upload to a sensor, and then an operator's shift."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.waiting.programs import Step, requests
from benchmarks.waiting.stopwatch import Stopwatch

_MOST_WORKBOOK_BYTES = 13 * 2**20
"""Of history. A larger one's cleaning workbook would take much of the benchmark's time."""


def journey(watch: Stopwatch, folder: Path) -> Iterator[Step]:
    yield upload(watch, folder / "history.csv")
    yield from _data(watch)
    yield from _clean(watch, (folder / "history.csv").stat().st_size <= _MOST_WORKBOOK_BYTES)
    yield from _train_and_review(watch)
    yield from _serve(watch, folder)
    yield from requests(watch.user.address, folder)
    watch.click("Predict", "link")()
    watch.user.see("needs these tags")
    history = watch.upload(folder / "history.csv")
    yield watch.step("Predict: the whole history as a shift", history, "90% interval.*Predicted")


def upload(watch: Stopwatch, file: Path) -> Step:
    watch.user.open("data")
    watch.user.see("Upload history")
    return watch.step("Data: upload to preview", watch.upload(file), "Choose what to predict")


def _data(watch: Stopwatch) -> Iterator[Step]:
    yield watch.step("Data: look at a tag", watch.choose("Look closer at", "Target"))
    yield watch.step("Data: choose a target", watch.choose("Targets", "Target"), "Next: check")
    watch.page.keyboard.press("Escape")


def _clean(watch: Stopwatch, workbook: bool) -> Iterator[Step]:
    step = watch.step
    yield step("Clean: store and open", watch.click("Next: check"), "Correlation with")
    yield step("Clean: show a tag", watch.choose("Show", "Load"))
    yield step("Clean: 3-sigma rule", watch.press("Apply the 3-sigma"))
    yield step("Clean: spike rule", watch.press("Remove spikes"))
    yield step("Clean: steadiness rule", watch.press("Keep steady operation"))
    for rule in ("Keep steady operation", "Remove spikes", "Apply the 3-sigma"):
        step(rule, watch.press(rule))[1]()
    yield step("Clean: delays", watch.press("Delays"), "Strongest first")
    if workbook:
        yield watch.download("Clean: download the workbook", "Cleaning workbook")


def _train_and_review(watch: Stopwatch) -> Iterator[Step]:
    step, click = watch.step, watch.click
    yield step("Train: open", click("Next: train"), "Nothing is running")
    yield step("Train: Auto and baselines", click("Start training"), "3 runs are finished")
    yield step("Leaderboard: open", click("Next: see the leaderboard"), "Convergence.*Measured")
    yield watch.download("Leaderboard: download", "Download")
    yield step("Model: open", click("Next: look at the best"), "Findings.*Measured")
    yield step("Model: residuals", click("Residuals", "tab"), "Share of rows")
    yield step("Model: what drives it", click("What drives it", "tab"), "Effect on")
    yield step("Model: how it was made", click("How it was made", "tab"), "Trained on")


def _serve(watch: Stopwatch, folder: Path) -> Iterator[Step]:
    step, click, user = watch.step, watch.click, watch.user
    user.click("Put in service")
    yield step("Sensors: put in service", click("Confirm"), "Retrain")
    yield step("Sensors: limits and controls", click("Limits and controls", "tab"), "can move")
    user.choose("Inputs that operators can move", "Load")
    user.see("Largest move")
    yield step("Sensors: save", click("Save"))
    yield step("Predict: open", click("Predict a shift"), "needs these tags")
    shift = watch.upload(folder / "shift.xlsx")
    yield step("Predict: upload to chart", shift, "90% interval.*Predicted")
    yield watch.download("Predict: download the workbook", "Download workbook")
    yield watch.download("Predict: download CSV", "CSV")
    yield step("Overview: open", click("Overview", "link"), "Evidence and retraining")
    yield step("Past shifts: open", click("Past shifts", "link"), "90% interval.*Predicted")
    yield step("Past shifts: compare", click("Compare shifts", "tab"), "Hours from the start")
    yield step("What if: open", click("What if", "link"), "Once it has settled")
    user.settle()
    slider = watch.page.get_by_role("slider").last.element_handle()
    key = "PageUp" if slider.evaluate("one => +one.value < +one.max") else "PageDown"
    yield step("What if: move a control", partial(slider.press, key))
    yield step("What if: advice", click("Suggest set-points"))
    yield step("Sensors: open", click("Sensors", "link"), "Retrain")
    yield step("Sensors: versions", click("Versions", "tab"), "Version 1")
    yield watch.download("Sensors: export the model", "Export")
