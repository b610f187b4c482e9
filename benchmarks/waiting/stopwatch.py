"""A move in the browser as a step: from the click until the page has run and shows its result."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.waiting.programs import Step

Move = Callable[[], object]
_PATIENCE_MS = 120_000
_COUNT_RUNS = """
window.finishedRuns = 0;
new MutationObserver(changes => {
  window.finishedRuns += changes.some(one => one.target.dataset.testScriptState == "notRunning");
}).observe(document, {subtree: true, attributeFilter: ["data-test-script-state"]});
"""
_SHOWS = """([runs, text]) => {
  const main = document.querySelector("[data-testid=stMain]");
  if (main.querySelector("[data-testid=stException]")) throw Error(main.textContent);
  return window.finishedRuns > runs
    && document.querySelector("[data-test-script-state=notRunning]")
    && new RegExp(text).test(main.textContent);
}"""


class Stopwatch:
    """Playwright's search for a widget takes as long as some pages, so it is done beforehand."""

    def __init__(self, user: Any) -> None:
        self.user, self.page = user, user.page
        self.page.add_init_script(_COUNT_RUNS)

    def step(self, name: str, move: Move, shows: str = "") -> Step:
        """`shows` is a pattern of the last text to be drawn."""
        # A very quick run may never be drawn as running, so new text is proof enough.
        runs = self.page.evaluate("window.finishedRuns")
        runs -= not self.page.evaluate(_SHOWS, [-1, shows])

        def run() -> None:
            move()
            self.page.wait_for_function(_SHOWS, arg=[runs, shows], polling=20, timeout=_PATIENCE_MS)

        return name, run

    def click(self, name: str, role: str = "button") -> Move:
        self.user.settle()
        return self._aim(self.page.get_by_role(role, name=name))

    def press(self, text: str) -> Move:
        self.user.settle()
        return self._aim(self.page.get_by_text(text))

    def choose(self, label: str, option: str) -> Move:
        self.click(label, "combobox")()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(option)
        return self.click(option, "option")

    def upload(self, file: Path) -> Move:
        self.user.settle()
        return partial(self.page.locator("input[type=file]").set_input_files, file)

    def download(self, name: str, button: str) -> Step:
        click = self.click(button)

        def run() -> None:
            with self.page.expect_download(timeout=_PATIENCE_MS) as download:
                click()
            download.value.path()

        return name, run

    def _aim(self, found: Any) -> Move:
        found.first.hover()

        def click() -> None:
            self.page.mouse.down()
            self.page.mouse.up()

        return click
