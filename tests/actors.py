"""`python -m actors ACTOR serve ...` runs a real server, with a busy user inside it.

An actor prints each thing that has been acknowledged, so a test knows what must survive.
"""

import itertools
import sys
import threading
import time
from contextlib import suppress

import duckdb
from plants import plant
from workspaces import ENDLESS, ENGINEER, start, wait_until

from engine.training.plan import make_plan
from stoker import cli
from stoker.sensors.versions import promote_run
from stoker.web import lifespan
from store.jobs import JobState, jobs_of, unfinished_jobs
from store.seeds import seeds_of

SLOW = make_plan("degwo-bp", {"iterations": 2500}, repeats=5)


def say(*words):
    sys.stdout.write(" ".join(map(str, words)) + "\n")
    sys.stdout.flush()


def upload_and_promote(workspace):
    for number in itertools.count():
        promote_run(workspace, 1 + number % 2, ENGINEER, "Toggled", f"turn {time.time_ns()}")
        say("promoted")
        say("study", start(workspace, plant(seed=time.time_ns())))


def train(workspace):
    """Starts the jobs on an empty server, and then reports on them."""
    if not jobs_of(workspace.database, 1):
        workspace.jobs.submit(ENGINEER, start(workspace), [SLOW, make_plan("elm")])
    say("seeds at the start:", len(seeds_of(workspace.database, 3)))
    wait_until(lambda: not unfinished_jobs(workspace.database) or _seeds_kept(workspace))
    say("some seeds are kept")
    wait_until(lambda: not unfinished_jobs(workspace.database))
    say("all finished")


def _seeds_kept(workspace):
    return len(seeds_of(workspace.database, 3)) >= 2


def train_for_ever(workspace):
    if not jobs_of(workspace.database, 1):
        other = ENDLESS.model_copy(update={"seed": 1})
        workspace.jobs.submit(ENGINEER, start(workspace), [ENDLESS, other])
    said = None
    while True:
        jobs = jobs_of(workspace.database, 1)[2:]
        if (states := [_state(workspace, job) for job in jobs]) != said:
            say("jobs:", *sorted(said := states))
        time.sleep(0.05)


def _state(workspace, job):
    progress = workspace.jobs.progress(job.id)
    if job.state == JobState.RUNNING:
        return "training" if progress and progress.started else "starting"
    return f"{job.state}({job.message})"


def _act(actor):
    while True:
        with suppress(IndexError):
            workspace = lifespan.workspace()
            break
        time.sleep(0.05)
    with suppress(duckdb.ConnectionException):  # The server has been stopped.
        actor(workspace)


if __name__ == "__main__":
    threading.Thread(target=_act, args=[globals()[sys.argv[1]]], daemon=True).start()
    sys.exit(cli.main(sys.argv[2:]))
