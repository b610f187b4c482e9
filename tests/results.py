"""Runs and lost jobs put straight into a workspace, and harm done to their files."""

from contextlib import contextmanager

from engine.training.plan import Plan
from store.jobs import add_job, move_job
from store.runs import add_run


def add(workspace, study_id, plan, run):
    with workspace.database.transaction() as transaction:
        job = add_job(transaction, study_id, plan)
    add_run(workspace.database, job.id, run)
    return job.id


def lose(workspace, study_id, method, state, message=""):
    with workspace.database.transaction() as transaction:
        job = add_job(transaction, study_id, Plan(method=method))
        move_job(transaction, job.id, state, message)


def file_of(workspace, run_id, column):
    name = workspace.database.value(f"SELECT {column} FROM runs WHERE id = ?", run_id)
    return workspace.database.files.folder / name


@contextmanager
def damaged(workspace, run_id, column):
    path = file_of(workspace, run_id, column)
    sound = path.read_bytes()
    path.write_bytes(sound[:-1])
    workspace.library.model.cache_clear()
    try:
        yield
    finally:
        path.write_bytes(sound)
