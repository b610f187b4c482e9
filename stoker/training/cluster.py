"""A run's fits on a Dask cluster. A local worker coordinates, so that killing it cancels them."""

from concurrent.futures import CancelledError
from functools import partial
from importlib.util import find_spec

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from engine.base.errors import InputError
from engine.base.language import _
from engine.training.run import Task
from engine.training.trial import Plan, Trial, run_trial
from stoker.training.progress import Progress
from stoker.workers.pool import Pool
from stoker.workers.worker import tell

_PATIENCE_SECONDS = 10


def check_installed() -> None:
    if not find_spec("distributed"):
        raise InputError(_("A scheduler needs Dask. Install Stoker with its “cluster” extra."))


def attempt_on(
    scheduler: str, pool: Pool, plan: Plan, progress: Progress, tasks: list[Task], lane: str = ""
) -> list[Trial]:
    def listen(number: int, result: Trial | None) -> None:
        if result:
            progress.finish(number, result)
        else:
            progress.note(number, 0, [])

    coordinate = partial(_coordinate, scheduler, plan, progress.expect(tasks))
    pool.submit(coordinate, listen, progress.cancelled, lane).result()
    return progress.trials


def _coordinate(scheduler: str, plan: Plan, tasks: dict[int, Task]) -> None:
    from distributed import Client, KilledWorker

    from stoker.training.dask_backend import Backend

    # The rows travel inside each task. As arguments they would be scattered, and be lost with
    # the worker that held them.
    calls = [delayed(partial(_attempt, plan, *task))() for task in tasks.items()]
    try:
        with Client(scheduler, timeout=_PATIENCE_SECONDS), parallel_config(backend=Backend()):
            tell(next(iter(tasks)), None)
            for result in Parallel(-1, batch_size=1, return_as="generator_unordered")(calls):
                tell(*result)
    except (OSError, ValueError, CancelledError, KilledWorker) as error:
        raise InputError(
            _(
                "The Dask cluster at {address} could not do the job. Check that its scheduler "
                "and workers are running, and have enough memory. ({error})"
            ).format(address=scheduler, error=type(error).__name__)
        ) from error


def _attempt(plan: Plan, number: int, task: Task) -> tuple[int, Trial]:
    with threadpool_limits(1):  # As in a local worker, so that the model is the same.
        return number, run_trial(task[0], plan, task[1], lambda *_news: None)
