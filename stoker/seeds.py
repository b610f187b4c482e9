"""A run's seeds spread over a pool, and how far they have come."""

import threading
import time
from collections.abc import Callable
from functools import partial

from engine.fitting import Point
from engine.preparation import Prepared
from engine.training import Attempt, Plan, attempt
from stoker.pool import Pool, report


class Progress:
    """Written by the pool's threads, read by any."""

    def __init__(self, plan: Plan) -> None:
        self.cancelled = threading.Event()
        self.curves: dict[int, list[Point]] = {seed: [] for seed in plan.seeds}
        self.on_change: Callable[[], None] = lambda: None
        self.started: float | None = None
        self._shares = dict.fromkeys(plan.seeds, 0.0)

    def note(self, seed: int, share: float, points: list[Point]) -> None:
        self.started = self.started or time.monotonic()
        self._shares[seed] = min(share, 1.0)
        self.curves[seed].extend(points)
        self.on_change()

    @property
    def share(self) -> float:
        return sum(self._shares.values()) / len(self._shares)

    @property
    def seconds_left(self) -> float | None:
        if self.started is None or self.share < 0.02:
            return None
        return (time.monotonic() - self.started) * (1 - self.share) / self.share


def attempt_here(prepared: Prepared, plan: Plan, progress: Progress) -> list[Attempt]:
    def note(seed: int, share: float, point: Point | None) -> None:
        progress.note(seed, share, [point] if point else [])

    attempts = []
    for seed in plan.seeds:
        attempts.append(attempt(prepared, plan, seed, partial(note, seed)))
        progress.note(seed, 1, [])
    return attempts


def attempt_seeds(pool: Pool, prepared: Prepared, plan: Plan, progress: Progress) -> list[Attempt]:
    futures = {
        seed: pool.submit(
            partial(attempt, prepared, plan, seed, report),
            partial(progress.note, seed),
            progress.cancelled,
        )
        for seed in plan.seeds
    }
    try:
        attempts = []
        for seed, future in futures.items():
            attempts.append(future.result())
            progress.note(seed, 1, [])
        return attempts
    except BaseException:
        progress.cancelled.set()  # The other seeds are of no use now.
        raise
