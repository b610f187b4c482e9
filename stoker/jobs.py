"""The queue of training jobs. It belongs to the server, so jobs go on when a tab closes."""

import logging
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial

from engine.errors import InputError
from engine.language import _
from engine.preparation import check_trainable
from engine.run import make_run
from engine.training import Plan
from stoker.library import Library
from stoker.plans import baselines_of
from stoker.pool import Pool, WorkerCrashError
from stoker.seeds import Progress, attempt_in
from store.database import Database
from store.jobs import JobRecord, State, add_job, move_job, unfinished_jobs
from store.runs import add_run

logger = logging.getLogger(__name__)


class JobQueue:
    """Workers get arrays and return results; only this process writes to the database."""

    def __init__(self, database: Database, library: Library, workers: int) -> None:
        self._database, self._library = database, library
        self._pool = Pool(workers, preload="engine.training")
        # As many jobs at once as workers, so that jobs of one seed still fill the cores.
        self._runners = ThreadPoolExecutor(workers, "job")
        self._progress: dict[int, Progress] = {}
        for job in unfinished_jobs(database):
            self._enqueue(job)

    def submit(self, study_id: int, plans: Sequence[Plan]) -> list[JobRecord]:
        """Queue the plans that the study does not have yet, after its baselines."""
        record = self._library.study(study_id)
        check_trainable(self._library.prepared(record.dataset_id, record.study))
        with self._database.transaction() as cursor:
            added = [
                add_job(cursor, study_id, plan) for plan in (*baselines_of(record.study), *plans)
            ]
        jobs = [job for job in added if job]
        for job in jobs:
            self._enqueue(job)
        return jobs

    def progress(self, job_id: int) -> Progress | None:
        return self._progress.get(job_id)

    def cancel(self, job_id: int) -> None:
        self._move(job_id, State.CANCELLED)
        if progress := self.progress(job_id):
            progress.cancelled.set()

    def close(self) -> None:
        """Unfinished jobs stay in the database, and run at the next start."""
        self._runners.shutdown(wait=False, cancel_futures=True)
        for progress in list(self._progress.values()):
            progress.cancelled.set()
        self._runners.shutdown()
        self._pool.close()

    def _enqueue(self, job: JobRecord) -> None:
        self._progress[job.id] = Progress()
        self._runners.submit(self._see_through, job)

    def _move(self, job_id: int, state: State, message: str = "") -> bool:
        with self._database.transaction() as cursor:
            return move_job(cursor, job_id, state, message)

    def _see_through(self, job: JobRecord) -> None:
        try:
            if self._move(job.id, State.RUNNING):
                self._train(job)
        except CancelledError:
            pass
        except Exception as error:
            logger.exception("Job %d failed: %s", job.id, job.plan)
            self._move(job.id, State.FAILED, _explain(error))
        finally:
            del self._progress[job.id]

    def _train(self, job: JobRecord) -> None:
        record = self._library.study(job.study_id)
        prepared = self._library.prepared(record.dataset_id, record.study)
        attempt_all = partial(attempt_in, self._pool, job.plan, self._progress[job.id])
        table = self._library.table(record.dataset_id)
        add_run(
            self._database, job.id, make_run(table, record.files, prepared, job.plan, attempt_all)
        )


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, WorkerCrashError | MemoryError):
        return _(
            "Training stopped unexpectedly, perhaps for want of memory. Try again, or use fewer "
            "inputs or a smaller network."
        )
    return _("Stoker met a fault of its own ({kind}). The server's log has the details.").format(
        kind=type(error).__name__
    )
