"""How far a run's fits have come."""

import threading
import time
from collections.abc import Callable, Mapping

from engine.optimisers.curve import Point
from engine.training.trial import Trial


class Progress:
    """Written by the backend's threads, read by any. The fits go by their numbers in the run."""

    def __init__(
        self,
        fits: int,
        on_change: Callable[[float], None] = lambda _share: None,
        on_finish: Callable[[int, Trial], None] = lambda _number, _trial: None,
    ) -> None:
        self.cancelled = threading.Event()
        self.curves: list[list[Point]] = [[] for _fit in range(fits)]
        self.finished: dict[int, Trial] = {}
        self.started: float | None = None
        self.trouble = ""
        """Why the job is held up, as an untranslated sentence."""
        self._on_change, self._on_finish = on_change, on_finish
        self._shares, self._head_start = [0.0] * fits, 0.0

    def resume(self, finished: Mapping[int, Trial]) -> None:
        self.finished = dict(finished)
        self._shares = [float(number in finished) for number in range(len(self._shares))]
        self._head_start = self.share

    def expect(self, fits: int) -> None:
        """A run may turn out to need more fits than its plan showed."""
        for number in range(len(self._shares), fits):
            self.curves.append([])
            self._shares.append(float(number in self.finished))

    def start(self) -> None:
        self.started = self.started or time.monotonic()

    def note(self, number: int, share: float, points: list[Point]) -> None:
        self.start()
        self._shares[number] = min(share, 1.0)
        self.curves[number].extend(points)
        self._on_change(self.share)

    def finish(self, number: int, trial: Trial) -> None:
        self.finished[number] = trial
        if len(self.finished) < len(self._shares):
            self._on_finish(number, trial)
        self.note(number, 1, [])

    @property
    def share(self) -> float:
        return sum(self._shares) / len(self._shares)

    @property
    def seconds_left(self) -> float | None:
        if self.started is None or (gained := self.share - self._head_start) < 0.02:
            return None
        return (time.monotonic() - self.started) * (1 - self.share) / gained
