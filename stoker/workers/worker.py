"""One worker process, which can be stopped or can crash without harming any other.

It is a bare loky process, not an executor: an executor keeps both ends of its result pipe open,
and so waits for ever on a worker that is killed half-way through an answer.
"""

import importlib
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

import psutil
from joblib.externals.loky.backend.process import LokyProcess

from stoker import ONE_THREAD
from stoker.workers.messages import receive, send

Result = TypeVar("Result")
Listener = Callable[..., None]

_TICK_SECONDS = 0.1
_MOST_OF_THE_MEMORY = 0.9
_MOST_IDLE_BYTES = 2**30
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
listener = ContextVar[Listener]("listener", default=lambda *_news: None)
"""Whom `tell` reaches. In a worker, that is whoever gave it the task."""


class WorkerCrashError(Exception):
    """The worker's process died, most often for want of memory."""


class Worker:
    def __init__(self, preload: str, background: bool) -> None:
        self._preload, self._background = preload, background
        self._start()

    def _start(self) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        far_lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        arguments = (far_end, far_lifeline, self._preload)
        child = LokyProcess(target=_work, args=arguments, daemon=True, env=ONE_THREAD)
        with far_end, far_lifeline:
            child.start()  # If this fails, the dead child stays, and the next task tries again.
        self._child, self._process, self._ready = child, psutil.Process(child.pid), False
        if self._background:  # Pages and shifts then get a core at once, however much is training.
            with suppress(psutil.Error):
                self._process.nice(_LOW_PRIORITY)

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._child.join()
        self._pipe.close()
        self._lifeline.close()

    def run(
        self, task: Callable[[], Result], listen: Listener | None, check: Callable[[], None]
    ) -> Result:
        """An exception from `check` or `listen` stops the task."""
        check()
        if not self._child.is_alive():  # It died while idle, through no fault of this task.
            self._restart()
        try:
            if not self._ready:  # Until it reads, a large task could be neither sent nor stopped.
                self._ready = self._receive(check)[0] == "ready"
            with _as_crash():
                send(self._pipe, task)
            while (message := self._receive(check))[0] == "news":
                if listen:
                    listen(*message[1])
        except BaseException:
            self._restart()
            raise
        if self._bytes_held() > _MOST_IDLE_BYTES:
            self._restart()
        if message[0] == "error":
            raise message[1]
        return message[1]

    def _receive(self, check: Callable[[], None]) -> tuple[str, Any]:
        while True:
            check()
            # Before the machine runs out of memory, and picks a victim of its own.
            held = self._bytes_held()
            if held > _MOST_OF_THE_MEMORY * (held + psutil.virtual_memory().available):
                raise WorkerCrashError
            with _as_crash():
                if self._pipe.poll(_TICK_SECONDS):
                    return receive(self._pipe)
            # On Windows the pipe stays open if the worker dies before it has taken its end.
            if not self._child.is_alive():
                raise WorkerCrashError

    def _bytes_held(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return self._process.memory_info().rss
        return 0

    def _restart(self) -> None:
        self.stop()
        self._start()


@contextmanager
def _as_crash() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise WorkerCrashError from error


def tell(*news: object) -> None:
    listener.get()(*news)


def _work(pipe: Any, lifeline: Any, preload: str) -> None:
    listener.set(lambda *news: send(pipe, ("news", news)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which stops us.
    threading.Thread(target=_die_with_parent, args=[lifeline], daemon=True).start()
    importlib.import_module(preload)
    with suppress(EOFError, OSError, MemoryError):
        send(pipe, ("ready", None))
        while True:
            send(pipe, _perform(receive(pipe)))
    os._exit(1)  # With no memory left, Python's own ending would print tracebacks.


def _perform(task: Callable[[], object]) -> tuple[str, object]:
    try:
        return "result", task()
    except Exception as error:
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        return "error", error


def _die_with_parent(lifeline: Any) -> None:
    """Nothing is ever sent this way, so the read ends only when the parent has gone."""
    try:
        lifeline.recv()
    finally:
        os._exit(1)
