"""Tasks shared fairly among warm worker processes."""

import queue
import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from stoker.workers.worker import Listener, Worker
from stoker.workers.worker import WorkerCrashError as WorkerCrashError

Result = TypeVar("Result")
_Order = tuple[Future[Any], Callable[[Worker], Any]]


class Pool:
    """A free worker goes to the lane that has the fewest. Within a lane, tasks keep their order."""

    def __init__(self, size: int, preload: str, background: bool = False) -> None:
        self._closing = threading.Event()
        self._threads = ThreadPoolExecutor(size, "pool")
        self._workers = [Worker(preload, background) for _slot in range(size)]
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._choosing = threading.Lock()
        self._waiting: dict[str, deque[_Order]] = {}
        self._busy: Counter[str] = Counter()

    def submit(
        self,
        task: Callable[[], Result],
        listen: Listener | None = None,
        cancelled: threading.Event | None = None,
        lane: str = "",
    ) -> Future[Result]:
        """Run a picklable task. What it passes to `tell` reaches `listen`."""

        def check() -> None:
            if self._closing.is_set() or (cancelled and cancelled.is_set()):
                raise CancelledError

        future: Future[Result] = Future()
        with self._choosing:
            orders = self._waiting.setdefault(lane, deque())
            orders.append((future, lambda worker: worker.run(task, listen, check)))
        self._threads.submit(self._run_next)
        return future

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()

    def _run_next(self) -> None:
        with self._choosing:
            lanes = (lane for lane, orders in self._waiting.items() if orders)
            lane = min(lanes, key=self._busy.__getitem__)
            future, run = self._waiting[lane].popleft()
            self._busy[lane] += 1
        worker = self._idle.get()
        try:
            future.set_result(run(worker))
        except BaseException as error:
            future.set_exception(error)
        finally:
            self._idle.put(worker)
            self._step_back(lane)

    def _step_back(self, lane: str) -> None:
        """To the end of the line, which is what settles a tie."""
        with self._choosing:
            self._busy[lane] -= 1
            if orders := self._waiting.pop(lane, None):
                self._waiting[lane] = orders
