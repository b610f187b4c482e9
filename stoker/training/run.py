"""The one function that trains a model. Where its fits run is up to joblib's `parallel_config`."""

import time
from collections.abc import Iterator, Sequence
from contextvars import copy_context
from importlib import import_module

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.table import Table
from engine.model.model import Model
from engine.optimisers.curve import Point
from engine.study.prepared import Prepared
from engine.training.plan import Plan
from engine.training.run import Run, Task, make_run
from engine.training.trial import Trial, run_trial
from stoker.training.progress import Progress
from stoker.workers.worker import listener, tell

_NEWS_SECONDS = 0.1


def train(
    table: Table,
    files: Sequence[str],
    prepared: Prepared,
    plan: Plan,
    progress: Progress | None = None,
) -> Run:
    """Fits that `progress` has as finished are not done again."""
    progress = progress or Progress(plan.fits)

    def run_tasks(tasks: dict[int, Task]) -> list[Trial]:
        listener.set(progress.note)  # For fits that run in this thread.
        progress.expect(max(tasks) + 1)
        calls = [
            delayed(_fit)(plan, number, *task)
            for number, task in tasks.items()
            if number not in progress.finished
        ]
        parallel = Parallel(batch_size=1, max_nbytes=None, return_as="generator_unordered")
        for number, trial in parallel(calls):
            progress.finish(number, trial)
        return [progress.finished[number] for number in tasks]

    return copy_context().run(make_run, table, files, prepared, plan, run_tasks)


def refit_remarks(plan: Plan, model: Model) -> Iterator[str]:
    if plan.refit and not model.provenance.refitted:
        yield _(
            "The saved model is not refitted: learning from the test rows failed, or made it much "
            "worse on all the others. Look for a stop or a faulty reading among the last rows."
        )


def processes_for(plan: Plan, jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise InputError(_("--jobs must be at least 1."))
    # A baseline is fitted in less time than a process takes to start.
    return 1 if plan.is_baseline else min(jobs or cpu_count(), plan.fits)


def one_thread() -> threadpool_limits:
    """Sums that are shared among threads round differently, and would give another model."""
    import_module("scipy.linalg")  # It has a BLAS of its own, which must be loaded to be limited.
    return threadpool_limits(1)


def _fit(plan: Plan, number: int, prepared: Prepared, seed: int) -> tuple[int, Trial]:
    """Progress is told a few times a second, with the points of the curve since then."""
    points: list[Point] = []
    told_at = 0.0

    def report(share: float, point: Point | None) -> None:
        nonlocal points, told_at
        points += [point] if point else []
        if time.monotonic() - told_at > _NEWS_SECONDS:
            tell(number, share, points)
            points, told_at = [], time.monotonic()

    with one_thread():
        return number, run_trial(prepared, plan, seed, report)
