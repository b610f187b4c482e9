"""Short ways to train and serve in a workspace."""

import time
from contextlib import closing

from plants import as_csv, plant, study

from engine.data.table import ReadOptions
from engine.training.plan import make_plan
from stoker.access.people import AT_THE_SERVER, Person, Role
from stoker.administration.accounts import create_account
from stoker.sensors.shifts import read_for, run_all
from stoker.sensors.versions import find_sensor, promote_run
from stoker.server.settings import Settings
from stoker.server.workspace import Workspace
from stoker.studies.records import start_study
from store.jobs import jobs_of
from store.sensors import list_sensors

OPERATOR, ENGINEER = Person("Day operator", Role.OPERATOR), Person("Day engineer", Role.ENGINEER)
PASSWORD = "a long enough secret"
# Without a refit, so that it holds just one worker.
ENDLESS = make_plan("degwo-bp", {"iterations": 100_000, "population": 200}).model_copy(
    update={"refit": False}
)


def opened(folder, workers=2, **settings):
    return closing(Workspace(Settings(data_dir=folder, workers=workers, **settings)))


def start(workspace, table=None, definition=None):
    sources = [as_csv(plant() if table is None else table)]
    read = workspace.preview(sources, ReadOptions())
    return start_study(workspace, ENGINEER, sources, read, definition or study())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def finish(workspace, study_id):
    wait_until(lambda: all(job.state.finished for job in jobs_of(workspace.database, study_id)))
    return jobs_of(workspace.database, study_id)


def trained(workspace, table, definition=None, method="linear", **settings):
    """The run's id."""
    study_id = start(workspace, table, definition)
    workspace.jobs.submit(ENGINEER, study_id, [make_plan(method, settings)])
    return finish(workspace, study_id)[-1].id


def put_in_service(workspace, name, *training, **settings):
    promote_run(workspace, trained(workspace, *training, **settings), ENGINEER, name, "First model")
    return find_sensor(workspace, name)


def upload(workspace, table, name="shift.csv"):
    sensors, sources = list_sensors(workspace.database), [as_csv(table, name)]
    return run_all(
        workspace, OPERATOR, sensors, sources, read_for(workspace, sensors, sources, ReadOptions())
    )


def staff(workspace):
    """An account for each role, named after it."""
    for role in reversed(Role):
        create_account(workspace, AT_THE_SERVER, role.value, role, PASSWORD)
    accounts = workspace.directory.accounts.values()
    return {one.name: Person(one.name, one.role, one.id) for one in accounts}
