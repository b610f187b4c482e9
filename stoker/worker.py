"""One worker process, which can be stopped or can crash without harming any other.

It is an executor of its own, because killing one process of a loky executor fails all its tasks.
"""

import importlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

import psutil
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError

from stoker import ONE_THREAD

Result = TypeVar("Result")
Listener = Callable[..., None]

_TICK_SECONDS = 0.1
_MOST_OF_THE_MEMORY = 0.9
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_to_parent: list[Any] = []


class WorkerCrashError(Exception):
    """The worker's process died, most often for want of memory."""


class Worker:
    def __init__(self, preload: str, background: bool) -> None:
        self._preload, self._background = preload, background
        self._start()

    def _start(self) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        self._executor = ProcessPoolExecutor(
            1, env=ONE_THREAD, initializer=_settle_in, initargs=(far_end, self._background)
        )
        self._executor.submit(_preload, self._preload)

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._pipe.close()

    def run(
        self, task: Callable[[], Result], listen: Listener | None, check: Callable[[], None]
    ) -> Result:
        """An exception from `check` or `listen` stops the task."""
        check()
        try:
            future = self._submit(task)
            self._follow(future, listen, check)
        except BaseException:
            self._restart()
            raise
        if isinstance(error := future.exception(), TerminatedWorkerError):
            self._restart()
            raise WorkerCrashError from error
        return future.result()

    def _follow(
        self, future: Future[Any], listen: Listener | None, check: Callable[[], None]
    ) -> None:
        done, finished = threading.Event(), False
        future.add_done_callback(lambda _future: done.set())
        while not finished:
            check()
            finished = done.wait(_TICK_SECONDS)
            while listen and self._pipe.poll():
                try:
                    news = self._pipe.recv()
                except (EOFError, OSError) as error:
                    raise WorkerCrashError from error
                listen(*news)

    def _submit(self, task: Callable[[], Result]) -> Future[Result]:
        try:
            return self._executor.submit(task)
        except TerminatedWorkerError:  # It died while idle, through no fault of this task.
            self._restart()
            return self._executor.submit(task)

    def _restart(self) -> None:
        self.stop()
        self._start()


def tell(*news: object) -> None:
    """For a task in a worker: call its listener with these arguments."""
    _to_parent[0].send(news)


def _settle_in(pipe: Any, background: bool) -> None:
    _to_parent.append(pipe)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which stops us.
    if background:  # Pages and shifts then get a core at once, however much is training.
        with suppress(psutil.AccessDenied):  # It is lower still already.
            psutil.Process().nice(_LOW_PRIORITY)
    threading.Thread(target=_watch, args=[pipe], daemon=True).start()


def _watch(pipe: Any) -> None:
    """Die with the parent, and before the machine runs out of memory and picks its own victim.

    Nothing is ever sent this way, so the pipe stirs only when the parent has gone.
    """
    process = psutil.Process()
    try:
        while not pipe.poll(2 * _TICK_SECONDS):
            held = process.memory_info().rss
            if held > _MOST_OF_THE_MEMORY * (held + psutil.virtual_memory().available):
                break
    finally:
        os._exit(1)


def _preload(module: str) -> None:
    importlib.import_module(module)
