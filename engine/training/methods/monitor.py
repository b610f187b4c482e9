"""Reports a fit's progress, and collects its trace."""

import time

from engine.optimisers.curve import Point
from engine.training.fitting import Report, Trace

_PULSE_SECONDS = 0.1


class Monitor:
    """A fit is a series of stages, each given a part of the whole in line with its cost."""

    def __init__(self, report: Report = lambda _share, _point: None) -> None:
        self.hidden: int | None = None
        self.evaluations, self.stop = 0, ""
        self._curve: list[Point] = []
        self._report = report
        self._done, self._stage_start, self._stage_part = 0.0, 0.0, 1.0
        self._reported = time.monotonic()

    def begin(self, cost: float, cost_after: float = 0) -> None:
        """Start a stage. What is left is divided between it and those after it."""
        self._stage_start = self._done
        self._stage_part = (1 - self._done) * cost / (cost + cost_after)

    def advance(self, share: float, point: Point | None = None) -> None:
        """Note the share of the stage that is done."""
        reached = self._stage_start + self._stage_part * min(share, 1)
        self._done = min(max(self._done, reached), 1)
        if point:
            self._curve.append(point)
        self._send(point)

    def pulse(self) -> None:
        """Report again if it has been a while: reports are also the chance to cancel."""
        if time.monotonic() - self._reported > _PULSE_SECONDS:
            self._send(None)

    def finish(self) -> Trace:
        self._report(1.0, None)
        curve = tuple(self._curve)
        return Trace(curve=curve, hidden=self.hidden, evaluations=self.evaluations, stop=self.stop)

    def _send(self, point: Point | None) -> None:
        self._report(self._done, point)
        self._reported = time.monotonic()
