"""What operators and engineers do in a browser, and how long each move keeps them waiting."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from playwright.async_api import Error, Page

from benchmarks.load.plant import EMPTY_STUDY, FINISHED_STUDY, PASSWORD

OPERATORS_START = "/overview"
REVIEWERS_START, TRAINERS_START = f"/model?study={FINISHED_STUDY}", f"/train?study={EMPTY_STUDY}"
Move = Callable[[], Awaitable[object]]
Step = tuple[str, Move]

_ERROR_BOXES = "[data-testid=stAlertContentError], [data-testid=stException]"
_DRAWN = """text => document.querySelector("[data-test-script-state=notRunning]")
  && new RegExp(text).test(document.querySelector("[data-testid=stMain]").textContent)
"""


@dataclass
class Tally:
    waits: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: list[str] = field(default_factory=list)
    error_boxes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class User:
    """Unlike the tests' Dashboard it is asynchronous, so that one Chromium carries everybody."""

    page: Page

    async def take(self, step: Step, tally: Tally) -> None:
        name, move = step
        started = time.perf_counter()
        try:
            await move()
            tally.waits[name].append(time.perf_counter() - started)
        except Error as error:
            tally.failures.append(f"{name}: {error.message}")
        tally.error_boxes += await self.page.locator(_ERROR_BOXES).all_inner_texts()

    async def sign_in(self, name: str, path: str) -> None:
        await self.page.goto(path)
        await self.page.get_by_label("User name").fill(name)
        await self.page.get_by_label("Password").fill(PASSWORD)
        await self.page.get_by_role("button", name="Sign in").click()
        await self.page.get_by_text("sign out").wait_for()
        await self._until("")

    def operating(self, shift: Path) -> list[Step]:
        return [
            ("Operator: open Predict", partial(self._click, "link", "Predict", "needs these tags")),
            ("Operator: upload to chart", partial(self._upload, shift)),
            ("Operator: download the workbook", self._download),
            (
                "Operator: open Overview",
                partial(self._click, "link", "Overview", "Overview.*Shifts"),
            ),
        ]

    def reviewing(self) -> list[Step]:
        click = self._click
        return [
            ("Engineer: open Leaderboard", partial(click, "link", "Leaderboard", "Convergence")),
            ("Engineer: open Model", partial(click, "link", "Model", "Findings.*Measured")),
            ("Engineer: residuals", partial(click, "tab", "Residuals", "Share of rows")),
        ]

    async def start_training(self) -> None:
        """More than the cores can finish meanwhile. The page stays open, following the jobs."""
        await self.page.get_by_text("More methods and settings").click()
        await self.page.get_by_role("spinbutton", name="Seeds per run").fill("50")
        await self.page.keyboard.press("Enter")
        await self.page.get_by_role("button", name="Compare the published methods").click()
        await self.page.get_by_text("seed 0").first.wait_for()

    async def _click(self, role: Literal["link", "tab"], name: str, shows: str) -> None:
        await self.page.get_by_role(role, name=name).first.dispatch_event("click")
        await self._until(shows)

    async def _upload(self, shift: Path) -> None:
        await self.page.locator("input[type=file]").set_input_files(shift)
        await self._until("90% interval.*Predicted")

    async def _download(self) -> None:
        async with self.page.expect_download() as download:
            await self.page.get_by_role("button", name="Download workbook").dispatch_event("click")
        await (await download.value).path()

    async def _until(self, pattern: str) -> None:
        await self.page.wait_for_function(_DRAWN, arg=pattern, polling=50)
