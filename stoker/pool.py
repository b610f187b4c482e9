"""Warm worker processes, each of which can be stopped or can crash without harming the others."""

import importlib
import multiprocessing
import os
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError

from engine.fitting import Point
from stoker import ONE_THREAD

Result = TypeVar("Result")
Listener = Callable[[float, list[Point]], None]
"""Told the share of a task that is done, and the points of its curve since the last call."""

_TICK_SECONDS = 0.1


class WorkerCrashError(Exception):
    """The worker's process died, most often for want of memory."""


class Pool:
    """Tasks start in the order given. Each worker is an executor of its own, because killing one
    process of a shared loky executor fails every task in it.
    """

    def __init__(self, size: int, preload: str) -> None:
        self._closing = threading.Event()
        self._threads = ThreadPoolExecutor(size, "pool")
        self._workers = [_Worker(preload) for _slot in range(size)]
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(
        self,
        task: Callable[[], Result],
        listen: Listener | None = None,
        cancelled: threading.Event | None = None,
    ) -> Future[Result]:
        """Run a picklable task. What it passes to `report` reaches `listen`."""

        def check() -> None:
            if self._closing.is_set() or (cancelled and cancelled.is_set()):
                raise CancelledError

        def run() -> Result:
            check()
            worker = self._idle.get()
            try:
                return worker.run(task, listen, check)
            finally:
                self._idle.put(worker)

        return self._threads.submit(run)

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()


class _Worker:
    def __init__(self, preload: str) -> None:
        self._preload = preload
        self._start()

    def _start(self) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        self._executor = ProcessPoolExecutor(
            1, env=ONE_THREAD, initializer=_Outbox.open, initargs=(far_end,)
        )
        self._executor.submit(_preload, self._preload)

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._pipe.close()

    def run(
        self, task: Callable[[], Result], listen: Listener | None, check: Callable[[], None]
    ) -> Result:
        try:
            future = self._submit(task)
            done = threading.Event()
            future.add_done_callback(lambda _future: done.set())
            while True:
                finished = done.wait(_TICK_SECONDS)
                while self._pipe.poll():
                    news = self._pipe.recv()
                    if listen:
                        listen(*news)
                if finished:
                    return future.result()
                check()
        except CancelledError:
            self._restart()
            raise
        except (TerminatedWorkerError, EOFError, ConnectionError) as error:
            self._restart()
            raise WorkerCrashError from error

    def _submit(self, task: Callable[[], Result]) -> Future[Result]:
        try:
            return self._executor.submit(_perform, task)
        except TerminatedWorkerError:  # It died while idle, through no fault of this task.
            self._restart()
            return self._executor.submit(_perform, task)

    def _restart(self) -> None:
        self.stop()
        self._start()


class _Outbox:
    """The worker's end of its pipe."""

    pipe: Any = None
    points: list[Point]
    sent_at: float

    @classmethod
    def open(cls, pipe: Any) -> None:
        cls.pipe = pipe
        threading.Thread(target=cls._die_with_parent, daemon=True).start()

    @classmethod
    def _die_with_parent(cls) -> None:
        """Nothing is ever sent this way, so the read ends only when the parent has gone."""
        try:
            cls.pipe.recv()
        finally:
            os._exit(1)


def report(share: float, point: Point | None) -> None:
    """For tasks in a worker: pass progress on, a few times a second."""
    if point:
        _Outbox.points.append(point)
    if time.monotonic() - _Outbox.sent_at > _TICK_SECONDS:
        _Outbox.pipe.send((share, _Outbox.points))
        _Outbox.points, _Outbox.sent_at = [], time.monotonic()


def _preload(module: str) -> None:
    importlib.import_module(module)


def _perform(task: Callable[[], Result]) -> Result:
    _Outbox.points, _Outbox.sent_at = [], 0.0
    return task()
