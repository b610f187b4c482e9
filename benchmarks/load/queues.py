"""The job queue, driven by a thread inside a real server: no route submits jobs."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks.load.plant import EMPTY_STUDY, ENGINEERS, Plant, wait_until
from benchmarks.tables import table
from engine.training.plan import make_plan
from stoker import cli
from stoker.server.workspace import Workspace
from stoker.web import lifespan as server
from store.jobs import JobRecord, JobState, jobs_of, unfinished_jobs
from store.runs import ranked_runs
from tests.servers import Server

Scenario = Callable[[Workspace], str]
_QUICK_METHODS = ("elm", "fln")
_USUAL_METHOD = "degwo-bp"
_RESULT = Path("result.md")


def many_jobs(workspace: Workspace) -> str:
    """The study's two baselines are the first of the jobs."""
    database, rows, submitted, started = workspace.database, [], 2, time.perf_counter()
    for total in (20, 100, 200):
        for seed in range(submitted, total):
            plan = make_plan(_QUICK_METHODS[seed % len(_QUICK_METHODS)], seed=seed)
            workspace.jobs.submit(ENGINEERS[seed % 3], EMPTY_STUDY, [plan])
        submitted = total
        wait_until(lambda: not unfinished_jobs(database))
        rows.append(
            [
                total,
                sum(job.state == JobState.DONE for job in jobs_of(database, EMPTY_STUDY)),
                len(ranked_runs(database, EMPTY_STUDY)),
                f"{time.perf_counter() - started:.0f}",
                _megabytes([psutil.Process()]),
                _megabytes(psutil.Process().children()),
                f"{database.bytes / 1e6:.0f}",
            ]
        )
    header = ["Jobs", "Done", "Runs stored", "Seconds", "Server MB", "Workers MB", "Database MB"]
    return table(header, rows)


def fairness(workspace: Workspace) -> str:
    workspace.jobs.submit(ENGINEERS[0], EMPTY_STUDY, [make_plan(_USUAL_METHOD)])
    wait_until(lambda: not unfinished_jobs(workspace.database))
    header = ["Jobs in the first queue", "The second user's starts, s", "and is done, s"]
    rows = [_behind(workspace, length, turn) for turn, length in enumerate((0, 10, 200), start=1)]
    return table([*header, "Left in the first queue"], rows)


def _behind(workspace: Workspace, length: int, turn: int) -> list[object]:
    """The second user comes at the worst moment, when the first's fits have just begun."""
    first, second = ENGINEERS[:2]
    plans = [make_plan(_USUAL_METHOD, seed=1000 * turn + seed) for seed in range(length + 1)]
    if ahead := workspace.jobs.submit(first, EMPTY_STUDY, plans[1:]):
        wait_until(partial(_has_begun, workspace, ahead[0]))
    asked = time.perf_counter()
    [job] = workspace.jobs.submit(second, EMPTY_STUDY, plans[:1])
    wait_until(partial(_has_begun, workspace, job))
    begun = time.perf_counter()
    wait_until(lambda: not workspace.jobs.progress(job.id))
    done, left = time.perf_counter(), unfinished_jobs(workspace.database)
    for unwanted in reversed(left):
        workspace.jobs.cancel(first, unwanted.id)
    wait_until(lambda: not any(workspace.jobs.progress(one.id) for one in left))
    return [length, f"{begun - asked:.1f}", f"{done - asked:.1f}", len(left)]


def _has_begun(workspace: Workspace, job: JobRecord) -> bool:
    progress = workspace.jobs.progress(job.id)
    return not progress or progress.started is not None


def _megabytes(processes: list[psutil.Process]) -> str:
    return f"{sum(process.memory_info().rss for process in processes) / 1e6:.0f}"


class _DrivenServer(Server):  # type: ignore[misc]
    def _command(self, python: str, actor: str, _options: object) -> list[str]:
        # As in `stoker serve`, the threads are limited before NumPy loads.
        start = (
            "import os, stoker; os.environ.update(stoker.ONE_THREAD); "
            f"import {__name__} as queues; queues.serve(queues.{actor})"
        )
        return [python, "-c", start, "serve", "--port", str(self.port)]


def measure(scenario: Scenario, plant: Plant) -> Iterator[str]:
    result = plant.folder / _RESULT
    with _DrivenServer(plant.folder, actor=scenario.__name__) as driven:
        result.touch()
        wait_until(lambda: result.stat().st_size or "Traceback" in driven.log)
    yield result.read_text(encoding="utf-8")


def serve(scenario: Scenario) -> None:
    """In the server's process. The scenario starts once the file for its result is there."""

    def act() -> None:
        wait_until(_RESULT.exists)
        _RESULT.write_text(scenario(server.workspace()), encoding="utf-8")

    threading.Thread(target=act, daemon=True).start()
    cli.main(sys.argv[1:])
