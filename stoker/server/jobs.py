"""The queue of training jobs. It belongs to the server, so jobs go on when a tab closes."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.study.prepared import check_trainable
from engine.training.plan import Plan, baselines_of
from engine.training.trial import Trial
from stoker.access.people import Person, Role
from stoker.server.library import Library
from stoker.training.backends import PRELOAD, check_dask_installed, on_cluster, on_pool
from stoker.training.progress import Progress
from stoker.training.run import train
from stoker.workers.pool import Pool, WorkerCrashError
from store import audit
from store.database import Database, StorageError
from store.jobs import (
    JobRecord,
    JobState,
    add_job,
    find_job,
    jobs_of,
    move_job,
    recover_jobs,
    unfinished_jobs,
)
from store.runs import add_run
from store.seeds import add_seed, seeds_of
from store.studies import check_unchanged

logger = logging.getLogger(__name__)
Result = TypeVar("Result")
_RETRY_SECONDS = 3
_OWN_FAULT = N_("Stoker met a fault of its own. The server's log has the details.")


class JobQueue:
    """Workers get arrays and return results; only this process writes to the database."""

    def __init__(self, database: Database, library: Library, workers: int, scheduler: str) -> None:
        if scheduler:
            check_dask_installed()
        self._database, self._library, self._workers = database, library, workers
        if unfinished_jobs(database):
            with suppress(StorageError), database.transaction() as transaction:
                recover_jobs(transaction)
        self._pool = Pool(workers, PRELOAD, background=True)
        self._scheduler = scheduler
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._progress: dict[int, Progress] = {}
        self._closing = threading.Event()
        for job in unfinished_jobs(database):
            self._enqueue(job)

    def submit(self, person: Person, study_id: int, plans: Sequence[Plan]) -> list[JobRecord]:
        """Queue the plans that the study does not have yet, after its baselines."""
        person.require(Role.ENGINEER)
        record = self._library.study(study_id)
        check_trainable(self._library.prepared(record.dataset_id, record.study))
        with self._database.transaction() as transaction:
            check_unchanged(transaction, record)
            alive = [job.plan for job in jobs_of(self._database, study_id) if not job.state.lost]
            ranked = {plan.method for plan in alive if plan.is_baseline}
            baselines = [plan for plan in baselines_of(record.study) if plan.method not in ranked]
            added = [
                add_job(transaction, study_id, plan, person.name) for plan in (*baselines, *plans)
            ]
            jobs = [job for job in added if job]
            for job in jobs:
                subject = f"{record.name} · {job.name}"
                audit.record(transaction, person.name, N_("Started a job"), subject)
        for job in jobs:
            self._enqueue(job)
        return jobs

    def progress(self, job_id: int) -> Progress | None:
        return self._progress.get(job_id)

    def cancel(self, person: Person, job_id: int) -> None:
        person.require(Role.ENGINEER)
        with self._database.transaction() as transaction:
            job = find_job(self._database, job_id)
            if move_job(transaction, job_id, JobState.CANCELLED):
                subject = f"{self._library.study(job.study_id).name} · {job.name}"
                audit.record(transaction, person.name, N_("Cancelled a job"), subject)
            elif job.state != JobState.CANCELLED:
                raise InputError(
                    _("“{job}” had already ended, so it was not cancelled.").format(job=job.name)
                )
        self.stop([job_id])

    def stop(self, job_ids: Iterable[int]) -> None:
        """The work on jobs that are no longer wanted."""
        for progress in filter(None, map(self.progress, job_ids)):
            progress.cancelled.set()

    def close(self) -> None:
        """Unfinished jobs stay in the database, and go on at the next start."""
        self._closing.set()
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)
        self.stop(list(self._progress))
        for lane in self._lanes.values():
            lane.shutdown()
        self._pool.close()

    def _enqueue(self, job: JobRecord) -> None:
        self._progress[job.id] = Progress(job.plan.fits, on_finish=partial(self._keep_seed, job.id))
        # Each person's jobs wait apart, and the pool shares the workers out among them. As many
        # run at once as there are workers, so that jobs of one seed still fill the cores.
        lane = self._lanes.setdefault(job.owner, ThreadPoolExecutor(self._workers, "job"))
        lane.submit(self._see_through, job)

    def _move(self, job_id: int, state: JobState, message: str = "") -> bool:
        with self._database.transaction() as transaction:
            return move_job(transaction, job_id, state, message)

    def _see_through(self, job: JobRecord) -> None:
        try:
            if self._insist(job, partial(self._move, job.id, JobState.RUNNING)):
                self._train(job)
        except Exception as error:
            if isinstance(error, WorkerCrashError):  # A service manager may stop workers first.
                self._closing.wait(_RETRY_SECONDS)
            if self._closing.is_set():  # An orderly stop does not count as an interruption.
                self._move(job.id, JobState.QUEUED)
            elif not isinstance(error, CancelledError):
                self._fail(job, error)
        finally:
            del self._progress[job.id]

    def _fail(self, job: JobRecord, error: Exception) -> None:
        message = _explain(error)
        logger.error("Job %d failed: %s", job.id, message, exc_info=message is _OWN_FAULT)
        self._insist(job, partial(self._move, job.id, JobState.FAILED, message))

    def _train(self, job: JobRecord) -> None:
        progress, record = self._progress[job.id], self._library.study(job.study_id)
        progress.resume(seeds_of(self._database, job.id))
        prepared = self._library.prepared(record.dataset_id, record.study)
        table = self._library.table(record.dataset_id)
        with (
            on_cluster(self._scheduler, progress)
            if self._scheduler
            else on_pool(self._pool, progress, job.owner)
        ):
            run = train(table, record.files, prepared, job.plan, progress)
        self._insist(job, partial(add_run, self._database, job.id, run))

    def _keep_seed(self, job_id: int, task: int, trial: Trial) -> None:
        with suppress(StorageError):  # The job can finish without it.
            add_seed(self._database, job_id, task, trial)

    def _insist(self, job: JobRecord, write: Callable[[], Result]) -> Result:
        """A full disk holds a job up, and costs it nothing."""
        progress = self._progress[job.id]
        while True:
            try:
                result, progress.trouble = write(), ""
                return result
            except StorageError as error:
                progress.trouble = N_("waiting for room on the server's disk")
                if self._closing.wait(_RETRY_SECONDS):
                    raise CancelledError from error


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, WorkerCrashError | MemoryError):
        return N_(
            "Training stopped unexpectedly, perhaps for want of memory. Try again, or use fewer "
            "inputs or a smaller network."
        )
    return _OWN_FAULT
