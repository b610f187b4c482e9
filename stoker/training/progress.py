"""A run's fits, here or spread over a pool, and how far they have come."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from functools import partial

from engine.optimisers.curve import Point
from engine.training.run import Task
from engine.training.trial import Plan, Trial, run_trial
from stoker.workers.pool import Pool
from stoker.workers.worker import tell

_NEWS_SECONDS = 0.1


class Progress:
    """Written by the pool's threads, read by any. Tasks go by their place in the list."""

    def __init__(
        self,
        on_change: Callable[[float], None] = lambda _share: None,
        on_finish: Callable[[int, Trial], None] = lambda _task, _attempt: None,
    ) -> None:
        self.cancelled = threading.Event()
        self.curves: list[list[Point]] = []
        self.started: float | None = None
        self.trouble = ""
        """Why the job is held up, as an untranslated sentence."""
        self._on_change, self._on_finish = on_change, on_finish
        self._finished: dict[int, Trial] = {}
        self._shares, self._head_start = [0.0], 0.0

    def resume(self, finished: Mapping[int, Trial]) -> None:
        self._finished = dict(finished)

    def expect(self, tasks: list[Task]) -> dict[int, Task]:
        """Those that are still to do."""
        self._shares = [float(number in self._finished) for number in range(len(tasks))]
        self.curves, self._head_start = [[] for _task in tasks], self.share
        return {number: task for number, task in enumerate(tasks) if number not in self._finished}

    def note(self, task: int, share: float, points: list[Point]) -> None:
        self.started = self.started or time.monotonic()
        self._shares[task] = min(share, 1.0)
        self.curves[task].extend(points)
        self._on_change(self.share)

    def finish(self, task: int, result: Trial) -> None:
        self._finished[task] = result
        if len(self._finished) < len(self._shares):
            self._on_finish(task, result)
        self.note(task, 1, [])

    @property
    def trials(self) -> list[Trial]:
        return [self._finished[number] for number in range(len(self._shares))]

    @property
    def share(self) -> float:
        return sum(self._shares) / len(self._shares)

    @property
    def seconds_left(self) -> float | None:
        if self.started is None or (gained := self.share - self._head_start) < 0.02:
            return None
        return (time.monotonic() - self.started) * (1 - self.share) / gained


def attempt_here(plan: Plan, progress: Progress, tasks: list[Task]) -> list[Trial]:
    for number, task in progress.expect(tasks).items():
        progress.finish(number, _attempt(plan, task, partial(progress.note, number)))
    return progress.trials


def attempt_in(
    pool: Pool, plan: Plan, progress: Progress, tasks: list[Task], lane: str = ""
) -> list[Trial]:
    numbers = {
        pool.submit(
            partial(_attempt, plan, task, tell),
            partial(progress.note, number),
            progress.cancelled,
            lane,
        ): number
        for number, task in progress.expect(tasks).items()
    }
    try:
        for future in as_completed(numbers):
            progress.finish(numbers[future], future.result())
    except BaseException:
        progress.cancelled.set()  # The other fits are of no use now.
        raise
    return progress.trials


def _attempt(plan: Plan, task: Task, note: Callable[[float, list[Point]], None]) -> Trial:
    """Progress is passed on a few times a second, with the points of the curve since then."""
    points: list[Point] = []
    noted_at = 0.0

    def report(share: float, point: Point | None) -> None:
        nonlocal points, noted_at
        points += [point] if point else []
        if time.monotonic() - noted_at > _NEWS_SECONDS:
            note(share, points)
            points, noted_at = [], time.monotonic()

    return run_trial(task[0], plan, task[1], report)
