"""Two places for joblib to run a job's fits: our pool of workers, and a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

from joblib import ParallelBackendBase, parallel_config

from engine.base.errors import InputError
from engine.base.language import _
from engine.training.plan import MOST_REPEATS
from stoker.training.progress import Progress
from stoker.workers.messages import packed
from stoker.workers.pool import Pool

Call = Callable[[], object]
PRELOAD = "stoker.training.run"
"""The module that a worker should import while it waits for its first fit."""
_PATIENCE_SECONDS, _TICK_SECONDS = 10, 0.1


class _Backend(ParallelBackendBase):  # type: ignore[misc]
    """`start` gives the future of a call, which must end soon after `progress` is cancelled."""

    supports_retrieve_callback = True

    def __init__(
        self, start: Callable[[Call], Future[Any]], slots: int, progress: Progress
    ) -> None:
        super().__init__()
        self._start, self._slots, self._progress = start, slots, progress

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, self._slots)  # Told of one, joblib would do the work in this process.

    def submit(self, func: Call, callback: Callable[[Future[Any]], None]) -> Future[Any]:
        future = self._start(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> object:
        return future.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self._progress.cancelled.set()  # One fit has failed, so the others are of no use.


@contextmanager
def on_pool(pool: Pool, progress: Progress, lane: str = "") -> Iterator[None]:
    """All the fits are queued at once: the pool shares its workers out among the lanes."""
    start = partial(pool.submit, listen=progress.note, cancelled=progress.cancelled, lane=lane)
    with parallel_config(backend=_Backend(start, MOST_REPEATS, progress)):
        yield


def check_dask_installed() -> None:
    if not find_spec("distributed"):
        raise InputError(_("A scheduler needs Dask. Install Stoker with its “cluster” extra."))


@contextmanager
def on_cluster(scheduler: str, progress: Progress) -> Iterator[None]:
    """joblib's own Dask backend cannot be cancelled, and waits for ever on a task that is lost."""
    from distributed import Client

    def see_through(call: Call) -> object:
        with _cluster_errors(scheduler):
            # The rows travel inside the call. Scattered, they would be lost with their worker.
            future = client.submit(packed(call), pure=False)
            while not progress.cancelled.wait(_TICK_SECONDS):
                if future.done():
                    return future.result()
        raise CancelledError

    with ExitStack() as stack:  # Closing the client takes the job's tasks off the cluster.
        with _cluster_errors(scheduler):
            client = Client(scheduler, timeout=_PATIENCE_SECONDS, set_as_default=False)
            slots = sum(stack.enter_context(client).nthreads().values())
        waiters = stack.enter_context(ThreadPoolExecutor(MOST_REPEATS, "cluster"))
        progress.start()
        backend = _Backend(lambda call: waiters.submit(see_through, call), slots, progress)
        with parallel_config(backend=backend):
            yield


@contextmanager
def _cluster_errors(scheduler: str) -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except (OSError, ValueError, CancelledError, ClosedClientError, KilledWorker) as error:
        raise InputError(
            _(
                "The Dask cluster at {address} could not do the job. Check that its scheduler "
                "and workers are running, and have enough memory. ({error})"
            ).format(address=scheduler, error=type(error).__name__)
        ) from error
