"""A shift's wait on an idle server, on one that trains, and on one with twenty users as well."""

import asyncio
import itertools
import random
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.async_api import Browser, ViewportSize, async_playwright

from benchmarks.load import users
from benchmarks.load.plant import ENGINEERS, OPERATORS, SENSOR, Plant
from benchmarks.load.users import Step, Tally, User
from benchmarks.tables import table
from stoker.access.people import Person
from tests.servers import Server

_REQUEST = "HTTP: a shift's workbook"
_ROUTE = f"/api/sensors/{SENSOR}/predict"
_SCREEN = ViewportSize(width=1366, height=768)
_CROWD_SECONDS = 100
_PAUSE_SECONDS = (10, 30)
_REPEATS = 5


def measure(plant: Plant) -> Iterator[str]:
    shifts = _write_shifts(plant.folder)
    with Server(plant.folder, headers={"Authorization": f"Bearer {plant.token}"}) as server:
        # With a shift stored, Overview has a chart, so browsers load Plotly as they arrive.
        stored = server.http.post(_ROUTE, params={"store": "true"}, content=shifts[0].read_bytes())
        stored.raise_for_status()
        yield from asyncio.run(_measure(server, shifts))


async def _measure(server: Server, shifts: list[Path]) -> list[str]:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu"],  # An emulated one would take much of the server's cores.
        )
        arrive = partial(_arrive, browser, server, asyncio.Semaphore(2))
        first = await arrive(users.OPERATORS_START, OPERATORS[0])
        alone = partial(_alone, server, first, shifts[0])
        tallies = {"Idle": await alone()}

        others, reviewers, trainer = await asyncio.gather(
            asyncio.gather(*(arrive(users.OPERATORS_START, one) for one in OPERATORS[1:])),
            asyncio.gather(*(arrive(users.REVIEWERS_START, one) for one in ENGINEERS[1:])),
            arrive(users.TRAINERS_START, ENGINEERS[0]),
        )
        await trainer.start_training()
        tallies["Training"] = await alone()

        operators = zip([first, *others], shifts, strict=True)
        rounds = {user: user.operating(shift) for user, shift in operators}
        rounds |= {user: user.reviewing() for user in reviewers}
        before, started = _processor_seconds(server), time.perf_counter()
        tallies[f"Training, {len(rounds) + 1} users"] = await _together(server, rounds, shifts[0])
        seconds = time.perf_counter() - started
        cores = {
            name: (spent - before[name]) / seconds
            for name, spent in _processor_seconds(server).items()
        }
        still_training = trainer.page.get_by_role("button", name="Cancel").first.wait_for
        await trainer.take(("Still training", still_training), last := Tally())
    return [_waits(tallies), _totals([*tallies.values(), last], cores, server)]


def _write_shifts(folder: Path) -> list[Path]:
    """One for each operator, following on from the one before."""
    shift = pd.read_excel(folder / "shift.xlsx", engine="calamine")
    paths = [folder / f"shift {number}.xlsx" for number in range(len(OPERATORS))]
    for path in paths:
        shift.to_excel(path, index=False)
        shift["Time"] += pd.Timedelta(minutes=len(shift))
    return paths


async def _arrive(
    browser: Browser, server: Server, door: asyncio.Semaphore, path: str, person: Person
) -> User:
    async with door:
        page = await browser.new_page(base_url=server.address, viewport=_SCREEN)
        page.set_default_timeout(60_000)
        await (user := User(page)).sign_in(person.name, path)
    print(f"{person.name} has signed in", file=sys.stderr)
    return user


async def _alone(server: Server, user: User, shift: Path) -> Tally:
    tally = Tally()
    for _repeat in range(_REPEATS):
        for step in user.operating(shift):
            await user.take(step, tally)
        for _request in range(_REPEATS):
            _ask(server, shift, tally)
    return tally


async def _together(server: Server, rounds: Mapping[User, Sequence[Step]], shift: Path) -> Tally:
    tally, end = Tally(), time.monotonic() + _CROWD_SECONDS

    async def work(user: User, chance: random.Random) -> None:
        steps = itertools.cycle(rounds[user])
        await asyncio.sleep(chance.uniform(0, sum(_PAUSE_SECONDS) / 2))
        while time.monotonic() < end:
            await user.take(next(steps), tally)
            await asyncio.sleep(min(chance.uniform(*_PAUSE_SECONDS), end - time.monotonic()))

    def keep_asking() -> None:
        while time.monotonic() < end:
            _ask(server, shift, tally)
            time.sleep(2)

    working = [work(user, random.Random(seed)) for seed, user in enumerate(rounds)]
    await asyncio.gather(asyncio.to_thread(keep_asking), *working)
    return tally


def _ask(server: Server, shift: Path, tally: Tally) -> None:
    answer = server.http.post(_ROUTE, content=shift.read_bytes())
    if answer.is_success:
        tally.waits[_REQUEST].append(answer.elapsed.total_seconds())
    else:
        tally.failures.append(f"{_REQUEST}: {answer.text}")


def _processor_seconds(server: Server) -> dict[str, float]:
    main, workers = psutil.Process(server.process.pid), server.children()
    groups = {
        "the server": [main],
        "its workers": workers,
        "the browsers": set(psutil.Process().children(recursive=True)) - {main, *workers},
    }
    seconds = dict.fromkeys(groups, 0.0)
    for name, processes in groups.items():
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                seconds[name] += sum(process.cpu_times()[:2])
    return seconds


def _waits(tallies: Mapping[str, Tally]) -> str:
    def spread(waits: list[float]) -> str:
        if not waits:
            return "not timed"
        return f"{np.median(waits):.2f} / {np.percentile(waits, 95):.2f} ({len(waits)})"

    names = sorted({name for tally in tallies.values() for name in tally.waits}, reverse=True)
    rows = [[name, *(spread(tally.waits[name]) for tally in tallies.values())] for name in names]
    return table(["Seconds: median / 95th percentile (times)", *tallies], rows)


def _totals(tallies: Sequence[Tally], cores: Mapping[str, float], server: Server) -> str:
    failures = [text for tally in tallies for text in tally.failures]
    boxes = [text for tally in tallies for text in tally.error_boxes]
    print(*failures, *boxes, sep="\n", file=sys.stderr)
    rows = [
        ("Failed steps", len(failures)),
        ("Error boxes", len(boxes)),
        ("Tracebacks in the server's log", server.log.count("Traceback")),
        ("Server MB at the end", round(psutil.Process(server.process.pid).memory_info().rss / 1e6)),
        *(
            (f"Cores used by {name}, all users at work", f"{one:.2f}")
            for name, one in cores.items()
        ),
    ]
    return table(["Measure", "Result"], rows)
