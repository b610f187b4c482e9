"""joblib's Dask backend, mended in two places. Only the `cluster` extra can import it."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any

from joblib._dask import DaskDistributedBackend


class Backend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Told of one thread, joblib would do the work here and not on the cluster."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: object, callback: Callable[[Future[Any]], None]) -> Future[Any]:
        """joblib's calls back only with results, and so waits for ever on a task that Dask lost."""
        future = super().submit(func, lambda _result: None)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> object:
        if isinstance(result := future.result(), CancelledError):
            raise result
        return super().retrieve_result_callback(result)
