"""A run's fits, here or spread over a pool, and how far they have come."""

import threading
import time
from collections.abc import Callable
from functools import partial

from engine.fitting import Point
from engine.run import Task
from engine.training import Attempt, Plan, attempt
from stoker.pool import Pool, report


class Progress:
    """Written by the pool's threads, read by any. Tasks go by their place in the list."""

    def __init__(self, on_change: Callable[[float], None] = lambda _share: None) -> None:
        self.cancelled = threading.Event()
        self.curves: list[list[Point]] = []
        self.started: float | None = None
        self._on_change, self._shares = on_change, [0.0]

    def expect(self, tasks: int) -> None:
        self._shares, self.curves = [0.0] * tasks, [[] for _task in range(tasks)]

    def note(self, task: int, share: float, points: list[Point]) -> None:
        self.started = self.started or time.monotonic()
        self._shares[task] = min(share, 1.0)
        self.curves[task].extend(points)
        self._on_change(self.share)

    @property
    def share(self) -> float:
        return sum(self._shares) / len(self._shares)

    @property
    def seconds_left(self) -> float | None:
        if self.started is None or self.share < 0.02:
            return None
        return (time.monotonic() - self.started) * (1 - self.share) / self.share


def attempt_here(plan: Plan, progress: Progress, tasks: list[Task]) -> list[Attempt]:
    def note(number: int, share: float, point: Point | None) -> None:
        progress.note(number, share, [point] if point else [])

    progress.expect(len(tasks))
    attempts = []
    for number, (prepared, seed) in enumerate(tasks):
        attempts.append(attempt(prepared, plan, seed, partial(note, number)))
        progress.note(number, 1, [])
    return attempts


def attempt_in(pool: Pool, plan: Plan, progress: Progress, tasks: list[Task]) -> list[Attempt]:
    progress.expect(len(tasks))
    futures = [
        pool.submit(
            partial(attempt, prepared, plan, seed, report),
            partial(progress.note, number),
            progress.cancelled,
        )
        for number, (prepared, seed) in enumerate(tasks)
    ]
    try:
        attempts = []
        for number, future in enumerate(futures):
            attempts.append(future.result())
            progress.note(number, 1, [])
        return attempts
    except BaseException:
        progress.cancelled.set()  # The other fits are of no use now.
        raise
